import io
import json
import random
import re
import zipfile
from itertools import product

import pytest

from semalign.scores import score_amr, score_drs, score_umr
from semalign_core.errors import SemAlignError
from semalign_core.formats import umr
from semalign_core.score import Counts, Credit, Task, closure, umr_sentences
from semalign_core.score.closure import compare_closures
from semalign_core.score.umr import differing_relations
from tests.support import SHARED, needs_data, read


def sentence(number, words, graph, links, relations=""):
    index = " ".join(str(n) for n in range(1, len(words.split()) + 1))
    lines = "".join(f"{link}\n" for link in links.split("; ") if link)
    return (
        f"{'#' * 80}\n# :: snt{number}\nIndex: {index}\nWords: {words}\n\n# sentence level graph:\n{graph}\n\n"
        f"# alignment:\n{lines}\n# document level annotation:\n(s{number}s0 / sentence{relations})\n\n\n"
    )


SENTENCES = [
    sentence(
        1,
        "An otter woke up",
        "(s1w / wake-up-02\n    :ARG1 (s1o / otter)\n    :aspect performance)",
        "s1w: 3-4; s1o: 2-2",
        "\n    :temporal ((document-creation-time :before s1w))"
        "\n    :modal ((root :modal author)\n        (author :full-affirmative s1w))",
    ),
    sentence(
        2,
        "It ate a fish",
        "(s2e / eat-01\n    :ARG0 (s2t / thing)\n    :ARG1 (s2f / fish)\n    :aspect performance)",
        "s2e: 2-2; s2t: 1-1; s2f: 4-4",
        "\n    :temporal ((s1w :after s2e))\n    :modal ((author :full-affirmative s2e))"
        "\n    :coref ((s1o :same-entity s2t))",
    ),
    sentence(
        3,
        "It did n't swim",
        "(s3s / swim-01\n    :ARG0 (s3t / thing)\n    :aspect activity)",
        "s3s: 4-4; s3t: 1-1",
        "\n    :temporal ((s2e :after s3s))\n    :modal ((author :full-negative s3s))"
        "\n    :coref ((s2t :same-entity s3t))",
    ),
]
STORY = "".join(SENTENCES)
OTHER = STORY.replace("otter", "owl").replace("fish", "mouse").replace(":after", ":before")


def renamed(text):
    return re.sub(r"\b(s\d+)([a-z]\d*)\b", r"\1x\2", text)


def scores(gold, pred, **options):
    return score_umr(io.StringIO(gold), io.StringIO(pred), **options)


def imperfect(gold, pred, **options):
    return {name: total for name, total in scores(gold, pred, **options).totals.items() if total.f1 < 1}


def test_variables_and_the_way_of_writing_a_relation_do_not_matter():
    pred = STORY.replace("(s1w :after s2e)", "(s2e :before s1w)").replace(
        "s2t :same-entity s3t", "s3t :same-entity s1o"
    )
    assert imperfect(STORY, renamed(pred)) == {}
    swapped = re.sub("s2[tf]", lambda found: {"s2t": "s2f", "s2f": "s2t"}[found[0]], STORY)
    assert imperfect(STORY, swapped) == {}


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("/ eat-01", "/ dine-01", {"smatch": Counts(16, 17, 17)}),
        ("s1w: 3-4", "s1w: 3-3", {"alignment": Counts(6, 7, 7)}),
        ("s2f: 4-4", "s2f: 0-0", {"alignment": Counts(6, 6, 7)}),
        ("s2t: 1-1\ns2f: 4-4", "s2t: 4-4\ns2f: 1-1", {"alignment": Counts(5, 7, 7)}),
        (":full-negative", ":full-affirmative", {"modal": Counts(3, 4, 4)}),
        # The gold implies four facts. The prediction keeps two of them, and adds one.
        ("(s2e :after s3s)", "(s2e :overlap s3s)", {"temporal": Credit(4 * 2 / 3, 4, 4, 4 * 2 / 4)}),
        ("(s2t :same-entity s3t)", "", {"coreference": Credit(2, 2, 3, 1)}),
        ("(s2t :same-entity s3t)", "(s9q :same-entity s3t)", {"coreference": Credit(2, 4, 3, 1)}),
    ],
)
def test_each_error_costs_its_own_metric_alone(old, new, wanted):
    assert imperfect(STORY, renamed(STORY.replace(old, new))) == wanted


def test_words_tell_apart_nodes_that_the_graph_does_not():
    gold, pred = (
        sentence(
            1, "owl owl", "(s1a / and :mod (s1o / owl) :mod (s1p / owl))", links, f" :coref (({x} :subset-of s1a))"
        )
        for links, x in (("s1o: 1-1; s1p: 2-2", "s1o"), ("s1o: 2-2; s1p: 1-1", "s1p"))
    )
    totals = scores(gold, pred).totals
    assert totals["alignment"].f1 == totals["coreference"].f1 == 1


def test_a_parsers_own_tokens_are_compared_by_their_characters():
    assert imperfect(STORY, STORY.replace("did n't", "didn't").replace("s3s: 4-4", "s3s: 3-3")) == {}


def test_only_what_the_gold_labels_is_judged():
    assert scores(STORY.replace("s2f: 4-4\n", ""), STORY).totals["alignment"] == Counts(6, 6, 6)
    for gold in (
        STORY.replace("s3s: 4-4\ns3t: 1-1", "s3s: 0-0\ns3t: 0-0"),
        STORY.replace("snt3\n", "snt3\n# ::proposed-by semalign\n"),
    ):
        found = scores(gold, STORY)
        assert found.totals["alignment"] == Counts(5, 5, 5)
        assert "alignment of 1 sentence" in found.notes[0]


def test_an_unreadable_prediction_earns_nothing_and_unreadable_gold_is_left_out():
    broken = STORY.replace("(s2f / fish)", "(s2f / fish")
    totals = scores(STORY, broken).totals
    assert (totals["smatch"], totals["modal"]) == (Counts(10, 10, 17), Counts(3, 3, 4))
    found = scores(broken, renamed(STORY))
    assert (found.totals["smatch"], found.totals["temporal"]) == (Counts(10, 10, 10), Credit(2, 2, 2, 2))
    assert "Not scored: 1 pair whose gold is ill-formed, and their relations" in found.notes


def test_an_excerpt_is_not_blamed_for_the_sentences_that_it_lacks():
    excerpt = "".join(SENTENCES[1:])
    assert imperfect(excerpt, renamed(excerpt)) == {}


def test_joined_documents_are_kept_apart_in_any_order():
    found = scores(STORY + OTHER, renamed(OTHER.replace(":full-negative", ":unspecified") + STORY))
    assert found.by_document["modal"] == [Counts(4, 4, 4), Counts(3, 4, 4)]
    assert found.totals["temporal"] == Credit(8, 8, 8, 8)
    assert found.ids[-1] == "2:snt3"
    assert "|documents:2|" in found.signature


@pytest.mark.parametrize(
    ("gold", "pred", "message"),
    [
        (STORY, OTHER, "The sentences differ at record 1"),
        (STORY, SENTENCES[0] + SENTENCES[2], "They part at record 2, where the gold has id snt2"),
        (STORY + OTHER, STORY, "The prediction lacks 1 document: the one that begins at line .* with “An owl woke up”"),
        (STORY, re.sub(r"\(s\d[wes] /", "(", STORY), "No predicted graph can be read"),
        (STORY, "otter.n.01 swim.v.01 Agent -1\n", "score it as DRS"),
    ],
)
def test_sides_that_do_not_belong_together_are_refused(gold, pred, message):
    with pytest.raises(SemAlignError, match=message):
        scores(gold, pred)


def test_translations_can_be_paired_by_id_within_each_document():
    translated = (STORY + OTHER).replace("Words: It", "Words: Es")
    assert scores(STORY + OTHER, translated, pair_by="id").totals["temporal"].f1 == 1


def folder(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, "utf-8")
    return path


def test_a_folder_is_scored_against_an_archive_or_a_joined_file(tmp_path):
    gold = folder(tmp_path / "gold", {"a.umr": STORY, "b.umr": OTHER, "README.md": "Two stories"})
    with zipfile.ZipFile(tmp_path / "pred.zip", "w") as archive:
        archive.writestr("out/1.umr", OTHER.replace("s2f: 4-4", "s2f: 9-9"))
        archive.writestr("out/2.umr", STORY)
    found = score_umr(gold, tmp_path / "pred.zip")
    assert (found.documents, found.totals["alignment"]) == (["a.umr", "b.umr"], Counts(13, 13, 14))
    assert re.search(r"pred.zip.*1.umr, line \d+, id snt2", found.notes[0])
    assert score_umr(gold, io.StringIO(OTHER + STORY)).totals["temporal"].f1 == 1
    with pytest.raises(SemAlignError, match=r"The prediction lacks 1 document: b\.umr"):
        score_umr(gold, folder(tmp_path / "part", {"a.umr": STORY}))


def test_folders_of_graphs_without_sentences_pair_by_their_files_names(tmp_path):
    graphs = {"a.amr": "(o / otter)", "b.amr": "(w / owl)", "c.amr": "(f / fish)"}
    gold = folder(tmp_path / "gold", graphs)
    pred = folder(tmp_path / "pred", {f"{9 - n}/{name}": graph for n, (name, graph) in enumerate(graphs.items())})
    found = score_amr(gold, pred)
    assert (found.ids, found.totals["smatch"].f1) == (list(graphs), 1)
    (pred / "9/a.amr").rename(pred / "9/z.amr")
    with pytest.raises(SemAlignError, match=r"the gold has a\.amr where the prediction has 9/z\.amr"):
        score_amr(gold, pred)
    drss = folder(tmp_path / "pmb", {"p00/d1/en.drs.sbn": "otter.n.01\n", "p00/d2/en.drs.sbn": "owl.n.01\n"})
    assert score_drs(drss, ["otter.n.01", "owl.n.01"]).totals["smatch2"].f1 == 1


def test_records_and_strings_score_as_their_file_does():
    wanted = scores(STORY, OTHER, pair_by="order").totals
    assert score_umr(read(STORY), OTHER.split("#" * 80)[1:], pair_by="order").totals == wanted


def test_documents_are_what_is_resampled():
    def figures(gold, pred):
        wanted, given = Task.UMR.read(gold), Task.UMR.read(pred)
        report = Task.UMR.report(wanted, {"a": wanted, "b": given}, confidence=True)
        assert json.loads("".join(report.json_pieces(per_pair=True)))["documents"][0]["metrics"]["modal"]["f1"] == 1
        assert "Coreference" in report.to_latex()
        assert "temporal" in report.to_csv() and "temporal" in "".join(report.text_lines(per_pair=True))
        return report.figures["b"]["temporal"]

    wrong = STORY.replace(":after", ":overlap")
    assert not {"f1_low", "p_value"} & figures(STORY, wrong).keys()
    found = figures(STORY + OTHER, wrong + OTHER)
    assert (found["f1_low"], found["f1_high"]) == (pytest.approx(scores(STORY, wrong).totals["temporal"].f1), 1)
    assert found["p_value"] == 1


def test_relations_that_only_one_side_has_are_listed():
    pred = STORY.replace("(s1w :after s2e)", "(s2e :before s1w)").replace("(s2e :after s3s)", "(s2e :overlap s3s)")
    assert list(differing_relations(Task.UMR.read(STORY), Task.UMR.read(renamed(pred)), None)) == [
        ("snt3", "temporal", "missing", "s2e / eat-01", ":after", "s3s / swim-01"),
        ("snt3", "temporal", "extra", "s2xe / eat-01", ":overlap", "s3xs / swim-01"),
    ]


def test_the_quick_reader_agrees_with_the_full_one_on_damaged_sentences():
    rng, pieces = random.Random(4), re.findall(r"\s+|[\w-]+|.", STORY)
    for _ in range(600):
        damaged = list(pieces)
        for _ in range(rng.randrange(4)):
            damaged[rng.randrange(len(damaged))] = rng.choice(["", "#", '"', "S1W", "0-0", "\n", *pieces])
        for block in umr.blocks("".join(damaged)):
            assert umr_sentences.read(block) == umr_sentences.from_record(umr.read_block(block))


def implied(relations):
    """The facts that follow by composing two at a time, as (a, kind, b)."""
    kinds = {":after": "<", ":contained": "has", ":subset-of": "has", ":same-entity": "="}
    facts = {(a, kinds[role], b) for a, role, b in relations}
    facts |= {(b, kind, a) for a, kind, b in facts if kind == "="}
    rules = {("<", "<"): "<", ("<", "has"): "<", ("has", "has"): "has", ("=", "="): "="}
    rules |= {("=", "has"): "has", ("has", "="): "has"}
    while True:
        pairs = list(product(facts, repeat=2))
        new = {(a, rules[k, m], d) for (a, k, b), (c, m, d) in pairs if b == c and (k, m) in rules}
        new |= {(b, "<", d) for (a, k, b), (c, m, d) in pairs if a == c and (k, m) == ("has", "<")}
        if new <= facts:
            return {(a, kind, b) for a, kind, b in facts if kind != "=" or a < b}
        facts |= new


@pytest.mark.parametrize("roles", [[":after"], [":contained"], [":same-entity", ":subset-of"]])
def test_closure_equals_a_naive_one_on_connected_graphs_with_cycles(roles):
    rng = random.Random(7)
    for _ in range(60):
        gold, pred = ([(*rng.sample([rng.randrange(b), b], 2),) for b in [*range(1, 6), 5, 4]] for _ in range(2))
        gold, pred = ([(a, rng.choice(roles), b) for a, b in side] for side in (gold, pred))
        wanted, given, credit = implied(gold), implied(pred), compare_closures(gold, pred)
        shared = len(wanted & given)
        assert (credit.precision, credit.recall) == pytest.approx((shared / len(given), shared / len(wanted)))


def test_what_is_after_a_time_is_after_what_the_time_contains():
    gold = [("day", ":contained", "swim"), ("day", ":after", "sleep"), ("day", ":before", "wake")]
    pred = [("swim", ":after", "sleep"), ("wake", ":after", "swim")]
    assert compare_closures(gold, pred).precision == 1


def test_a_long_chain_is_scored_and_a_longer_one_refused(monkeypatch):
    chain = [(n, ":after", n + 1) for n in range(3000)]
    assert compare_closures(chain, chain[:-1]).recall == pytest.approx(2999 / 3001)
    monkeypatch.setattr(closure, "MAX_RELATED_NODES", 3000)
    with pytest.raises(SemAlignError, match="more than 3,000 nodes"):
        compare_closures(chain, [])


@needs_data
def test_the_figures_equal_ancasts_on_its_sample():
    totals = score_umr(*(SHARED / "data" / "layouts" / f"ancast.{side}.umr" for side in ("gold", "pred"))).totals
    assert (totals["modal"].f1, totals["temporal"].f1) == pytest.approx((1 / 2, 6 / 11))


@needs_data
@pytest.mark.parametrize("name", ["amr/english_umr-0004.umr", "layouts/czech_umr-0001.umr"])
def test_a_real_document_equals_itself_under_other_variables(name):
    text = (SHARED / "data" / name).read_text("utf-8")
    totals = scores(text, re.sub(r"\b(s\d+)(?=[^\W\d])", r"\1x", text)).totals
    assert {total.f1 for total in totals.values() if total.gold} == {1}
