"""Conventions, and the learner that fits a project's own."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.align import Model, convention_names, load_convention, recognise_convention
from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.default.learner import Learner, train
from semalign_core.errors import SemAlignError
from semalign_core.formats.glosses import interlinear
from semalign_core.model import Alignment, Kind, Layer, runs
from semalign_core.paths import RESOURCES
from semalign_core.text import choose_language, load_language
from tests.strategies import records
from tests.support import read, read_one, spell

EN = load_language("en")
VISIT = """# ::tok Ada Byron gave up teaching in Lisbon
(g / give-01 :ARG0 (p / person :wiki - :name (n / name :op1 "Ada" :op2 "Byron")) :ARG1 (t / teach-01)
   :location (c / city :name (m / name :op1 "Lisbon")))"""
ANIMALS = ["otter", "heron", "badger", "marten", "beaver", "falcon", "lizard", "salmon", "weasel", "turtle", "donkey"]


def aligner(convention="jamr", model=None, language=EN):
    return DefaultAligner(language, convention=None if model else load_convention(convention), model=model)


def proposed(text, by, kind=Kind.SUBGRAPH):
    record = by.prepare(read_one(text))
    return spell(record, by.align(record).alignments, kind)


def umr(words, graph, links="", lines=""):
    head = f"{'#' * 80}\n# :: snt1\nWords: {words}\n{lines}\n"
    return f"{head}\n# sentence level graph:\n{graph}\n\n# alignment:\n{links}\n\n# document level annotation:\n\n\n"


def sleeping(animal, links=""):
    """A sentence of a project that takes the auxiliary into the verb's span, and leaves `now` without a word."""
    graph = f"(s1s / sleep-01 :ARG0 (s1a / {animal}) :temporal (s1n / now))"
    return umr(f"The {animal} is sleeping now", graph, links)


def sleepers(links="s1s: 3-4\ns1a: 2-2\ns1n: 0-0"):
    return read("".join(sleeping(animal, links) for animal in ANIMALS[:-1]))


@pytest.mark.parametrize(
    ("convention", "links"),
    [
        ("jamr", ['Ada Byron=person+-+name+"Ada"+"Byron"', "gave=give-01", 'Lisbon=city+name+"Lisbon"']),
        ("leamr", ['Ada Byron=person+-+name+"Ada"+"Byron"', "gave up=give-01", 'Lisbon=city+name+"Lisbon"']),
        ("isi", ['Ada="Ada"', 'Byron="Byron"', "gave=give-01", 'Lisbon="Lisbon"']),
        ("umr", ["Ada Byron=person", "gave=give-01", "Lisbon=city"]),
    ],
)
def test_each_convention_links_a_name_and_a_verb_in_its_own_way(convention, links):
    assert set(proposed(VISIT, aligner(convention))) == {*links, "teaching=teach-01"}


@pytest.mark.parametrize("convention", convention_names())
def test_a_convention_is_recognised_by_its_links(convention):
    record = read_one(VISIT)
    linked = replace(record, layers=(Layer(aligner(convention).align(record).alignments),))
    assert recognise_convention([linked], "en").name == convention


def test_a_file_without_links_has_the_convention_of_its_format():
    assert [recognise_convention(read(text), "en").name for text in (VISIT, sleeping("otter"))] == ["jamr", "umr"]


def test_a_convention_of_ones_own_is_followed_and_travels_with_its_model(tmp_path):
    text = (RESOURCES / "conventions" / "umr.toml").read_text("utf-8")
    (path := tmp_path / "ours.toml").write_text(text.replace("\nname = false", "\nname = true"), "utf-8")
    assert "Lisbon=city+name" in proposed(VISIT, aligner(path))
    model = Model("en", load_convention(path))
    path.unlink()
    assert Model.from_bytes(model.to_bytes()) == model


def test_a_copied_convention_proposes_as_its_original_but_for_what_it_changes(tmp_path):
    text = umr("Pes spí , ale kočka jí .", "(s1c / contrast-91 :ARG1 (s1s / spát-001) :ARG2 (s1j / jíst-001))")
    record, czech = read_one(text), load_language("cs")
    rules = (RESOURCES / "conventions" / "umr.toml").read_text("utf-8")
    (path := tmp_path / "ours.toml").write_text(rules, "utf-8")
    theirs, ours = (aligner(name, language=czech).align(record).alternatives for name in ("umr", path))
    assert (ours, ours["s1c"][0].tokens) == (theirs, (3,))
    path.write_text(rules + "[languages.ces]\nsignal = false", "utf-8")
    assert aligner(path, language=czech).align(record).alternatives["s1c"][0].tokens == ()


def test_a_name_without_a_word_is_no_doubt_where_its_strings_have_the_words():
    unlinked = aligner("isi").align(read_one(VISIT)).unlinked
    assert min(unlinked[node] for node in "pncm") > 0.85


def test_a_node_that_lost_its_word_to_a_twin_is_a_doubt_but_may_well_have_none():
    graph = "(a / and :op1 (h / heron :mod (g / grey)) :op2 (i / heron :mod (w / white)))"
    record = read_one(f"# ::tok grey and white herons\n{graph}")
    [confidence] = aligner().align(record).unlinked.values()
    assert 0.4 < confidence < 0.6


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("gaps", "gapz", "gapz"),
        ("gaps = true", "gaps = 3", "gaps"),
        ("[spans]", "[spans", "TOML"),
        ("languages.arp", "languages.cz", "ours.toml: .*Czech"),
    ],
)
def test_a_faulty_convention_is_refused_with_the_cause(tmp_path, old, new, cause):
    text = (RESOURCES / "conventions" / "umr.toml").read_text("utf-8")
    (path := tmp_path / "ours.toml").write_text(text.replace(old, new), "utf-8")
    with pytest.raises(SemAlignError, match=cause):
        load_convention(path)


def test_a_morpheme_or_a_gloss_gives_a_concept_its_word():
    lines = "Morphemes: ka- tu -n  ilo\nMorpheme Gloss(English): PAST- sing -3SG  bird"
    text = umr("Kadhun ilo .", "(s1t / tu-00 :actor (s1b / bird))", lines=lines)
    assert proposed(text, aligner("umr", language=load_language("arp"))) == ["Kadhun=tu-00", "ilo=bird"]


def test_glosses_follow_their_words_however_the_lines_are_spaced():
    lines = "Morphemes: ka-  tu - n ilo\nGloss: PAST-   sing - 3SG bird\nTranslation: A bird sang"
    found = interlinear(read_one(umr("Katun ilo .", "(s1t / tu-00)", lines=lines)))
    assert found.tiers == {"Morphemes": ["ka- tu -n", "ilo", ""], "Gloss": ["PAST- sing -3SG", "bird", ""]}
    assert found.free_lines == {"Translation": "A bird sang"}


def test_ten_sentences_teach_how_far_a_span_reaches_and_which_nodes_have_none():
    training = train(sleepers(), EN)
    assert (training.f1, training.sentences) == (1, 10)
    assert training.untrained_f1 < 0.5
    model = Model.from_bytes(training.model.to_bytes())
    assert proposed(sleeping(ANIMALS[-1]), aligner(model=model)) == ["donkey=donkey", "is sleeping=sleep-01"]


def test_no_umr_link_is_sure_before_gold_has_shown_the_projects_habits():
    record = read_one(sleeping("stoat"))
    before, after = (
        max(link.confidence for link in by.align(record).alignments)
        for by in (aligner("umr"), aligner(model=train(sleepers(), EN).model))
    )
    assert before < 0.95 < after


def test_gold_that_labels_only_some_nodes_does_not_teach_that_the_others_have_no_word():
    model = train(sleepers("s1s: 3-4"), EN).model
    links = proposed(sleeping(ANIMALS[-1]), aligner(model=model))
    assert links == ["donkey=donkey", "is sleeping=sleep-01", "now=now"]


def test_gold_that_follows_no_rule_does_not_make_the_aligner_worse():
    noisy = [sleeping(a, f"s1s: 4-4\ns1a: {1 + n % 3}-{1 + n % 3}\ns1n: 5-5") for n, a in enumerate(ANIMALS)]
    training = train(read("".join(noisy)), EN)
    assert training.f1 >= training.untrained_f1
    assert "stoat=stoat" in proposed(sleeping("stoat"), aligner(model=training.model))


def test_a_copy_of_the_gold_does_not_raise_the_cross_validated_figure():
    graph = "(s1w / w{0}-01 :ARG0 (s1a / {1}))"
    words = ["dozes", "hunts", "swims", "waits", "feeds", "calls"]
    gold = [
        umr(f"{animal} {word} often", graph.format("xyz"[n % 3] * (n + 3), animal), f"s1w: {2 + n % 2}-{2 + n % 2}")
        for n, (animal, word) in enumerate(zip(ANIMALS, words, strict=False))
    ]
    assert train(read("".join(gold * 2)), EN).f1 < 0.9


def test_a_model_keeps_the_lists_of_the_users_language_file(tmp_path):
    (path := tmp_path / "own.toml").write_text('code = "en"\n[triggers]\ncontrast = "howbeit"', "utf-8")
    model = Model.from_bytes(train(sleepers(), choose_language(path)).model.to_bytes())
    assert aligner(model=model).language is choose_language(path)
    path.write_text('code = "en"\n[triggers]\ncontrast = "albeit"', "utf-8")
    assert aligner(model=model, language=choose_language(path)).language is choose_language(path)


def test_one_correction_carries_over_and_can_be_taken_back():
    learner = Learner(aligner())
    record = read_one("# ::tok The otter , they say , perished\n(d / die-01 :ARG1 (o / otter))")
    learner.learn(1, record, Layer((Alignment((1,), frozenset("o")), Alignment((6,), frozenset("d")))))
    later = "# ::tok Two owls , they say , perish\n(d / die-01 :ARG1 (o / owl))"
    assert "perish=die-01" in proposed(later, aligner(model=learner.fit().model))
    learner.forget(1)
    assert "perish=die-01" not in proposed(later, aligner(model=learner.fit().model))


def test_the_word_of_a_role_is_learnt():
    def text(animal):
        return f"# ::tok The {animal} sleeps amidst reeds\n(s / sleep-01 :ARG0 (a / {animal}) :location (r / reed))"

    learner = Learner(untrained := aligner())
    for animal in ANIMALS[:2]:
        record = read_one(text(animal))
        role = Alignment((3,), frozenset([record.graph.incoming["r"].id]), Kind.RELATION)
        learner.learn(animal, record, Layer((*untrained.align(record).of_kind(Kind.SUBGRAPH), role)))
    assert proposed(text("stoat"), untrained, Kind.RELATION) == []
    assert proposed(text("stoat"), aligner(model=learner.fit().model), Kind.RELATION) == ["amidst=:location"]


def test_our_own_proposals_are_not_learnt_from():
    record = read_one(VISIT)
    with pytest.raises(SemAlignError, match="nothing to learn"):
        train([replace(record, layers=(aligner().align(record),))], EN)


def test_a_model_is_refused_for_another_language_or_convention():
    model = Model("en", load_convention("umr"))
    with pytest.raises(SemAlignError, match="language en, not pt"):
        DefaultAligner(load_language("pt"), model=model)
    with pytest.raises(SemAlignError, match="convention umr"):
        DefaultAligner(EN, convention=load_convention("isi"), model=model)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": "x"}, "not a model"), ({"version": 2}, "newer"), ({"weights": {"a": 1e300}}, "damaged")],
)
def test_a_faulty_model_is_refused_with_the_cause(change, cause):
    with pytest.raises(SemAlignError, match=cause):
        Model.from_bytes(json.dumps(Model("en", load_convention()).to_data() | change).encode())


@given(records(), st.sampled_from(convention_names()), st.booleans())
def test_any_proposal_keeps_to_its_convention_and_rates_every_node(record, name, is_trained):
    convention = load_convention(name)
    by = aligner(name)
    record = by.prepare(record)
    if is_trained:
        learner = Learner(by)
        learner.learn(1, record, record.layer() or Layer(()))
        by = aligner(model=learner.fit().model)
    layer = by.align(record)
    links = layer.of_kind(Kind.SUBGRAPH)
    tokens, linked = [t for link in links for t in link.tokens], [node for link in links for node in link.elements]
    assert len(linked) == len(set(linked))
    assert convention.spans.shared_tokens or len(tokens) == len(set(tokens))
    assert convention.spans.gaps or all(len(runs(link.tokens)) == 1 for link in links)
    assert convention.own_nodes(record.graph) - set(linked) == set(layer.unlinked)
    for node, alternatives in layer.alternatives.items():
        assert alternatives[0].tokens == next((link.tokens for link in links if node in link.elements), ())
        assert () in [alternative.tokens for alternative in alternatives]
        assert sum(alternative.probability for alternative in alternatives) < 1.01
