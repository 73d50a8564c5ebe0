from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.errors import SemAlignError
from semalign_core.model.pair import Pair
from semalign_core.names.splits import split

SINGLES = [Pair(f"s{n}", f"Single {n}.", f"单{n}。", "a.n.01") for n in range(20)]


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12))), st.integers())
def test_no_sentence_is_in_two_sets_and_no_row_is_lost(numbers, seed):
    rows = SINGLES + [Pair(str(at), f"Row {en}.", f"行{zh}。", "a.n.01") for at, (en, zh) in enumerate(numbers)]
    found = split(rows, 5, 7, seed)
    assert (len(found.dev), len(found.test), len(found.duplicates)) == (5, 7, len(numbers) - len(set(numbers)))
    assert sorted(row.id for part in found for row in part) == sorted(row.id for row in rows)
    for parts in combinations(found[:3], 2):
        one, other = ({text for row in part for text in (row.en, row.zh)} for part in parts)
        assert one.isdisjoint(other)


def test_the_seed_decides():
    assert split(SINGLES, 5, 5, 1) == split(SINGLES, 5, 5, 1) != split(SINGLES, 5, 5, 2)


def test_script_case_and_spacing_make_no_new_sentence():
    again = Pair("again", "single 0 !", "單 0", "a.n.01")
    assert split([*SINGLES, again], 1, 1).duplicates == [again]


def test_silver_and_the_gold_that_shares_its_sentences_go_to_train():
    silver = Pair("silver", "Single 0.", "别的。", "a.n.01")
    assert split(SINGLES, 9, 10, silver=[silver]).train == [SINGLES[0], silver]
    with pytest.raises(SemAlignError, match="from 19 distinct gold rows"):
        split(SINGLES, 10, 10, silver=[silver])
