import pytest

from semalign_core.alignment import Alignment, Kind
from semalign_core.following import follow
from semalign_core.formats.corpus import read


def record(tokens, graph):
    [found] = read(f"# ::tok {tokens}\n{graph}")
    return found


def link(tokens, *elements, kind=Kind.SUBGRAPH):
    return Alignment(tuple(tokens), frozenset(elements), kind)


@pytest.mark.parametrize(
    ("before", "tokens", "after", "expected"),
    [
        ("小 林 住 在 南京", [4], "小林 住 在 南京", [3]),
        ("小 林 住 在 南京", [0, 1], "小林 住 在 南京", [0]),
        ("小 林 住 在 南京", [1], "小林 住 在 南京", None),
        ("小林 住在 南京", [1], "小林 住 在 南京", [1, 2]),
        ("小 林 住 在 南京", [0, 1], "昨天 小林 住 在 南京", [1]),
        ("the oters swim", [1], "Today the otters swim", [2]),
        ("the house fell", [1], "the mouse fell", None),
        ("born in 1990", [2], "born in 1991", None),
        ("the cat saw a dog", [1], "a dog saw the cat", [4]),
        ("a very very big otter", [1], "a very big otter", None),
        ("otter sees otter", [2], "an otter sees an otter", [4]),
        ("a b c", [1], "a c", None),
    ],
)
def test_links_follow_their_characters(before, tokens, after, expected):
    links, doubts = follow([link(tokens, "x")], record(before, "(x / thing)"), record(after, "(x / thing)"))
    assert (links, len(doubts)) == (((link(expected, "x"),), 0) if expected else ((), 1))


EAT = "(e / eat-01 :ARG0 (o / otter) :ARG1 (f / fish))"
TWO = "(s / see-01 :ARG0 (o / otter :mod (b / big)) :ARG1 (o2 / otter))"


@pytest.mark.parametrize(
    ("before", "after", "expected", "doubts"),
    [
        (EAT, "(e / eat-01 :ARG1 (f / fish) :ARG0 (o / otter))", "o", 0),
        (EAT, "(x / otter :ARG0-of (f / eat-01 :ARG1 (o / fish)))", "x", 0),
        (EAT, "(e / eat-01 :ARG0 (o / fish) :ARG1 (f / otter))", "f", 0),
        (EAT, "(e / eat-01 :ARG0 (x / otter-01) :ARG1 (f / fish))", "x", 0),
        (EAT, "(e / eat-01 :ARG0 (o / heron) :ARG1 (f / fish))", "o", 1),
        (EAT, "(e / eat-01 :ARG1 (o / fish))", None, 1),
        (TWO, "(s / see-01 :ARG1 (o / otter) :ARG0 (o2 / otter :mod (b / big)) :polarity -)", "o2", 0),
        (TWO, "(s / see-01 :ARG1 (o / otter))", None, 1),
        (TWO, "(v0 / see-01 :ARG0 (v1 / otter) :ARG1 (v2 / otter :mod (v3 / big)) :polarity -)", None, 1),
    ],
)
def test_links_follow_their_nodes(before, after, expected, doubts):
    followed = follow([link([0], "o")], record("lontra come", before), record("lontra come", after))
    assert (followed.links, len(followed.doubts)) == ((link([0], expected),) if expected else (), doubts)
