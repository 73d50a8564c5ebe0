from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from semalign_core.model.alignment import Alignment
from semalign_core.score.disputes import RULING, reopen, split

VERSION = st.dictionaries(st.sampled_from("abcd"), st.integers(0, 4)).map(
    lambda places: tuple(
        Alignment((token,), frozenset(node)) for token, node in {t: n for n, t in places.items()}.items()
    )
)
OPINIONS = st.dictionaries(st.sampled_from(["ana", "bo", "chen"]), VERSION, min_size=1)


def shown(opinions):
    agreed, disputes = split(opinions)
    disputed = {link for options in disputes for option in options for link in option.links}
    votes = {link: sum(link in links for links in opinions.values()) for link in disputed}
    return (*agreed, *(replace(link, confidence=count / len(opinions)) for link, count in votes.items()))


def open_links(links):
    return {link for link in links if link.confidence is not None}


@given(OPINIONS, VERSION)
def test_a_ruling_stands_while_nobody_changes_anything(opinions, ruling):
    found = reopen(ruling, shown(opinions), opinions)
    assert (set(found.links), open_links(found.links), found.new) == (set(ruling), set(), 0)


@given(OPINIONS, OPINIONS, VERSION)
def test_no_new_link_and_no_part_of_the_ruling_goes_missing(before, after, ruling):
    found = reopen(ruling, shown(before), after)
    offered = {link for options in found.disputes[: found.new] for option in options for link in option.links}
    assert set(shown(after)) - set(shown(before)) - set(ruling) <= open_links(found.links) == offered
    assert set(ruling) <= set(found.links)
    for options in found.disputes[: found.new]:
        assert len(options) > 1
        assert [set(option.links) <= set(ruling) for option in options if RULING in option.annotators] == [True]


@given(OPINIONS, OPINIONS, VERSION)
def test_what_was_opened_stays_open_in_a_saved_draft_and_has_a_dispute(before, after, ruling):
    draft = reopen(ruling, shown(before), after).links
    found = reopen(draft, shown(after), after)
    offered = {link for options in found.disputes for option in options for link in option.links}
    assert open_links(draft) == open_links(found.links) <= offered
    assert set(found.links) == set(draft)
