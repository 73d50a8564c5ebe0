import itertools
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.errors import SemAlignError
from semalign_core.formats.pairs.reader import read_pairs
from semalign_core.model.alignment import Alignment, Layer
from semalign_core.score.agreement import agree_on_links, agree_on_names, nominal_alpha
from semalign_core.score.alignments import score_alignments
from semalign_core.score.disputes import split
from tests.support import need, needs_data, read, read_shared


def record(label, links, words="Otters swim", graph="(s / swim-01 :ARG0 (o / otter))", mark=""):
    return f"# ::id {label}\n# ::tok {words}\n# ::alignments {links} {mark}\n{graph}\n\n"


def agree(**files):
    notes = []
    return agree_on_links({name: read(text) for name, text in files.items()}, notes), notes


def test_alpha_is_that_of_krippendorffs_own_example():
    """Four observers with missing values, from Computing Krippendorff's Alpha-Reliability (2011)."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert nominal_alpha([list(unit) for unit in units]) == pytest.approx(0.743, abs=0.0005)
    assert nominal_alpha([["a", "a"]]) is None


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=2, max_size=4), min_size=1, max_size=8))
def test_alpha_equals_nltks(units):
    ratings = [(coder, unit, value) for unit, values in enumerate(units) for coder, value in enumerate(values)]
    has_variety = len({value for *_, value in ratings}) > 1
    oracle = need("nltk.metrics.agreement").AnnotationTask(ratings)
    assert nominal_alpha(units) == (pytest.approx(oracle.alpha()) if has_variety else None)


def test_files_may_cover_other_items_in_another_order_with_other_variables():
    both, verb = "1-2|0 0-1|0.0", "1-2|0"
    found, notes = agree(
        ana=record("a", both) + record("b", both) + record("c", both),
        bo=record("b", both, graph="(x / swim-01 :ARG0 (y / otter))") + record("a", verb),
        chen=record("a", verb),
    )
    assert (found.items, found.unanimous, found.contested) == (2, 1, [("otter", 1, 2, "a")])
    assert found.pair_rows() == [
        ["ana and bo", "2", "85.7", "85.7"],
        ["ana and chen", "1", "66.7", "66.7"],
        ["bo and chen", "1", "100.0", "100.0"],
        ["All pairs", "2", "83.3", "83.3"],
    ]
    assert notes == ["Not compared: 1 record of ana that no other file has"]


def test_a_bad_or_different_record_is_named_and_shifts_nothing():
    good = record("c", "1-2|0")
    found, notes = agree(
        ana=record("a", "1-2|0") + record("b", "1-2|0") + good,
        bo=record("a", "1-2|0", graph="(s / swim-01))") + record("b", "1-2|0", graph="(s / sink-01)") + good,
    )
    assert (found.items, found.unanimous) == (1, 1)
    assert "bo:6, beside ana:6, has two different graphs" in notes[-1]


def test_proposals_beside_gold_are_not_agreement():
    text = record("a", "1-2|0", mark="::gold") + record("b", "1-2|0", mark="::annotator semalign")
    assert agree(ana=text, bo=text)[0].items == 1


def test_files_with_nothing_in_common_are_refused():
    with pytest.raises(SemAlignError, match="No two files have a sentence"):
        agree(ana=record("a", "1-2|0"), bo=record("a", "1-2|0", words="Otters dive"))


def test_an_id_with_two_sentences_is_named():
    good = record("b", "1-2|0")
    found, notes = agree(ana=record("a", "1-2|0") + good, bo=good + record("a", "1-2|0", words="Otters dive"))
    assert (found.items, notes[-1]) == (1, "Id a has one sentence at ana:1 and another at bo:6")


def test_names_of_two_different_english_drss_are_not_compared():
    def table(english):
        row = f'a\tLena swims\t莉娜在游泳\tfemale.n.02 Name "{english}"\tfemale.n.02 Name "莉娜"'
        return read_pairs(f"id\ten\tzh\tsbn_en\tsbn_zh\n{row}\n")

    with pytest.raises(SemAlignError, match="bo:2, beside ana:2, has other names"):
        agree_on_names({"ana": table("Lena"), "bo": table("Oslo")}, [])


def test_names_agree_by_spelling_and_by_character():
    def table(spelling):
        row = f'a\tLena swims\t莉娜在游泳\tfemale.n.02 Name "Lena"\tfemale.n.02 Name "{spelling}"'
        return read_pairs(f"id\ten\tzh\tsbn_en\tsbn_zh\n{row}\n")

    found = agree_on_names({"ana": table("莉娜"), "bo": table("莉娜在")}, [])
    assert (found.totals, found.contested) == ({"span": (0, 1, 1), "link": (2, 3, 2)}, [("Lena", 1, 1, "a")])


@needs_data
def test_two_files_agree_as_one_scores_against_the_other():
    one = read_shared("pt-reference.amr")
    other = [replace(record, layers=(Layer(record.layer().alignments[1:]),)) for record in one]
    assert agree_on_links({"a": one, "b": other}, []).totals == score_alignments(one, other, ["span", "link"]).totals


@st.composite
def sound_links(draw):
    places = draw(st.dictionaries(st.sampled_from("abcde"), st.integers(0, 4)))
    return tuple(Alignment((t,), frozenset(n for n in places if places[n] == t)) for t in set(places.values()))


@given(st.dictionaries(st.sampled_from(["ana", "bo", "chen"]), sound_links(), min_size=2))
def test_any_choice_of_versions_is_sound_and_each_annotator_can_win_all(opinions):
    agreed, disputes = split(opinions)
    for name, links in opinions.items():
        own = [link for options in disputes for option in options if name in option.annotators for link in option.links]
        assert {*agreed, *own} == set(links)
    for choice in itertools.product(*disputes):
        links = [*agreed, *(link for option in choice for link in option.links)]
        claims = [claim for link in links for claim in (*link.elements, *link.tokens)]
        assert len(claims) == len(set(claims))
