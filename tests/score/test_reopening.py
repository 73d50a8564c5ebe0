from hypothesis import given
from hypothesis import strategies as st

from semalign_core.model.alignment import Alignment
from semalign_core.score.disputes import RULING, overlay, pack_votes, reopen, unpack_votes

VERSION = st.dictionaries(st.sampled_from("abcd"), st.integers(0, 4)).map(
    lambda places: tuple(
        Alignment((token,), frozenset(node)) for token, node in {t: n for n, t in places.items()}.items()
    )
)
OPINIONS = st.dictionaries(st.sampled_from(["ana", "bo", "chen"]), VERSION, min_size=1)


def open_links(links):
    return {link for link in links if link.votes}


@given(OPINIONS, VERSION)
def test_a_ruling_stands_while_nobody_changes_anything(opinions, ruling):
    found = reopen(ruling, overlay(opinions), opinions)
    assert (set(found.links), open_links(found.links), found.new) == (set(ruling), set(), 0)


@given(OPINIONS, OPINIONS, VERSION)
def test_no_new_link_and_no_part_of_the_ruling_goes_missing(before, after, ruling):
    found = reopen(ruling, overlay(before), after)
    offered = {link for options in found.disputes[: found.new] for option in options for link in option.links}
    assert set(overlay(after)) - set(overlay(before)) - set(ruling) <= open_links(found.links) == offered
    assert set(ruling) <= set(found.links)
    for options in found.disputes[: found.new]:
        assert len(options) > 1
        assert [set(option.links) <= set(ruling) for option in options if RULING in option.annotators] == [True]


@given(OPINIONS, OPINIONS, VERSION)
def test_what_was_opened_stays_open_in_a_saved_draft_and_has_a_dispute(before, after, ruling):
    draft = reopen(ruling, overlay(before), after).links
    found = reopen(draft, overlay(after), after)
    offered = {link for options in found.disputes for option in options for link in option.links}
    assert open_links(draft) == open_links(found.links) <= offered
    assert set(found.links) == set(draft)


@given(OPINIONS)
def test_the_disputed_links_have_votes_which_survive_being_stored(opinions):
    links = overlay(opinions)
    for link in links:
        having = tuple(sorted(name for name in opinions if link in opinions[name]))
        assert link.votes == (None if len(having) == len(opinions) else (having, len(having) / len(opinions)))
        assert link.confidence is None
    assert [link.votes for link in unpack_votes(pack_votes(links))] == [link.votes for link in links]
