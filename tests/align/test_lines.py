"""A DRS in another language than its synsets is aligned by the order of its lines."""

import random
from itertools import pairwise, product
from math import prod

import pytest

from semalign_core.align.corpus import align
from semalign_core.align.default.order import room
from tests.support import SHARED, aligner_for, needs_data, read, rows_of, spell

HERON = "heron.n.02 swallow.v.01 Agent -1 Time +1 Patient +3 time.n.08 TPR now tiny.a.01 frog.n.01 Attribute -1"


def links(language, sentence, drs):
    """Return each link as "words=lemma"."""
    [record] = align(read(f"p00/d0001\n{sentence}\n{drs}"), aligner_for(language))
    return " ".join(link.partition(".")[0] for link in spell(record))


@pytest.mark.parametrize(
    ("language", "sentence", "expected"),
    [
        ("de", "Der Reiher schluckte diese winzige Kröte.", "Reiher=heron schluckte=swallow winzige=tiny Kröte=frog"),
        (
            "nl",
            "Die reiger verslond een piepkleine kikker.",
            "reiger=heron verslond=swallow piepkleine=tiny kikker=frog",
        ),
        ("it", "L'airone ingoiò una minuscola rana.", "airone=heron ingoiò=swallow minuscola=tiny rana=frog"),
        ("fi", "Haikara nielaisi pikkuisen sammakon.", "Haikara=heron nielaisi=swallow pikkuisen=tiny sammakon=frog"),
    ],
)
def test_words_that_spell_nothing_follow_the_lines(language, sentence, expected):
    assert links(language, sentence, HERON) == expected


def test_a_compound_takes_a_phrase_where_the_language_writes_it_apart():
    drs = "sewing_machine.n.01 time.n.08 EQU now broken.a.02 Time -1 AttributeOf -2"
    assert links("it", "La macchina da cucire è rotta.", drs) == "macchina da cucire=sewing_machine è=time rotta=broken"


def test_a_function_word_that_spells_a_synset_by_chance_is_passed_over():
    drs = "plant.n.02 die.v.01 Patient -1 Time +1 time.n.08 TPR now"
    assert links("de", "Die Pflanze starb.", drs) == "Pflanze=plant starb=die"


def test_a_verb_with_no_other_word_takes_the_auxiliary():
    drs = "female.n.02 suffer.v.02 Experiencer -1 Time +1 Stimulus +2 time.n.08 EQU now cold.n.01"
    assert links("de", "Sie hat Schnupfen.", drs) == "Sie=female hat=suffer Schnupfen=cold"


def test_a_clitic_is_told_from_an_article():
    drs = "wasp.n.02 female.n.02 sting.v.02 Agent -2 Patient -1 Time +1 time.n.08 TPR now"
    [record] = align(read(f"p00/d0001\nLa vespa la punse.\n{drs}"), aligner_for("it"))
    assert [link.tokens for link in record.layer().alignments] == [(1,), (2,), (3,)]


def test_a_language_without_lists_for_drs_lends_its_pronouns_and_negation():
    drs = "person.n.01 EQU speaker NEGATION <1 swim.v.01 Agent -1 Time +1 time.n.08 EQU now"
    assert links("es", "Yo no buceo.", drs) == "Yo=person no=box buceo=swim"


def test_room_is_what_listing_every_way_gives():
    chance = random.Random(7)

    def weight(way):
        spans = [span for span in way if span]
        is_in_order = all(one[1] <= other[0] for one, other in pairwise(spans))
        return prod(odds for _, _, odds in spans) * is_in_order

    for _ in range(30):
        starts = [chance.sample(range(5), chance.randint(1, 3)) for _ in range(4)]
        items = [[(start, start + chance.randint(1, 2), chance.uniform(0.1, 9)) for start in each] for each in starts]
        for at, found in enumerate(room(items, 6)):
            others = list(product(*([None] if index == at else [None, *item] for index, item in enumerate(items))))
            with_span = [sum(weight([*w[:at], (s, e, 1), *w[at + 1 :]]) for w in others) for s, e, _ in items[at]]
            assert found == pytest.approx([part / sum(map(weight, others)) for part in with_span])


def test_a_long_document_keeps_its_order():
    sentence = " ".join(["Reiher schluckten winzige Kröten"] * 80)
    [record] = align(read(f"p00/d0001\n{sentence}\n{' '.join([HERON] * 80)}"), aligner_for("de"))
    assert {link.partition(".")[0] for link in spell(record)} == {
        *("Reiher=heron", "schluckten=swallow", "winzige=tiny", "Kröten=frog")
    }
    assert len(record.layer().alignments) == 320


@needs_data
@pytest.mark.parametrize("language", ["de", "nl"])
def test_gold_that_nothing_was_fitted_on(language):
    files = SHARED / "data" / "gold" / f"{language}-pmb"
    records = align(read(files.with_suffix(".input.sbn").read_text("utf-8")), aligner_for(language))
    found = {(r.id, node): link.tokens for r in records for link in r.layer().alignments for node in link.elements}
    gold = rows_of(files.with_suffix(".gold.tsv").read_text("utf-8"))
    right = [",".join(map(str, found.get((row["id"], row["node"]), ()))) == row["tokens"] for row in gold]
    assert sum(right) / len(right) > 0.96
