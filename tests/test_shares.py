from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from semalign_core.project.team.assignments import Plan, deal, draw


@given(st.integers(1, 80), st.integers(2, 6), st.integers(0, 100), st.integers(0, 9), st.data())
def test_shares_are_even_and_overlap_as_asked(size, people, percent, seed, data):
    sample, copies = data.draw(st.integers(1, size)), data.draw(st.integers(2, people))
    plan = Plan(tuple("abcdef"[:people]), sample, seed, percent / 100, copies)
    dealt = deal(list(range(size)), plan, {}, {})
    shared = round(plan.overlap * sample)
    assert Counter(map(len, dealt.values())) == +Counter({copies: shared, 1: sample - shared})
    loads = [sum(name in holders for holders in dealt.values()) for name in plan.annotators]
    assert max(loads) - min(loads) <= 1
    assert deal(list(range(size)), plan, {}, dealt) == dealt


def labels(size):
    return {number: f"s{number}" for number in range(size)}


def test_the_seed_alone_decides_the_draw():
    assert draw(labels(500), 1, {}) == draw(dict(reversed(labels(500).items())), 1, {}) != draw(labels(500), 2, {})


def test_a_grown_corpus_keeps_its_sample_and_its_overlap():
    plan = Plan(("a", "b", "c"), 40, 1, 0.5)
    before = deal(draw(labels(200), 1, {}), plan, {}, {})
    begun = {item: {"a"} for item, holders in before.items() if "a" in holders}
    after = deal(draw(labels(400), 1, before), plan, begun, before)
    assert {item: len(holders) for item, holders in after.items()} == {item: len(h) for item, h in before.items()}


def test_a_begun_item_outside_a_new_sample_keeps_its_second_annotator():
    assert deal([1, 2], Plan(("a", "b"), 1), {2: {"a"}}, {2: {"a", "b"}})[2] == {"a", "b"}
