from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from semalign_core.store.assignments import Plan, deal


@given(st.integers(1, 80), st.integers(2, 6), st.integers(0, 100), st.integers(0, 9), st.data())
def test_shares_are_even_and_overlap_as_asked(size, people, percent, seed, data):
    sample, copies = data.draw(st.integers(1, size)), data.draw(st.integers(2, people))
    plan = Plan(tuple("abcdef"[:people]), sample, seed, percent / 100, copies)
    dealt = deal(list(range(size)), plan, {})
    shared = round(plan.overlap * sample)
    assert Counter(map(len, dealt.values())) == +Counter({copies: shared, 1: sample - shared})
    loads = [sum(name in holders for holders in dealt.values()) for name in plan.annotators]
    assert max(loads) - min(loads) <= 1
    assert deal(list(range(size)), plan, {}) == dealt


def test_a_larger_sample_holds_the_smaller_one_and_another_seed_draws_another():
    small, large, other = (set(deal(list(range(500)), Plan(("a",), *how), {})) for how in ((20, 1), (50, 1), (20, 2)))
    assert small < large
    assert small != other
