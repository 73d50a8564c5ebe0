from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semalign_core.errors import SemAlignError
from semalign_core.explore.index import Index
from semalign_core.explore.search import search
from semalign_core.formats.penman import read_graph
from semalign_core.model.triples import triples_of
from semalign_core.text.language import load_language
from tests.support import read

pytestmark = pytest.mark.slow


@st.composite
def graph_texts(draw, labels, roles, most_edges):
    """Few labels and roles, so that patterns often match; re-entrancies and loops too."""
    branches = [[]]
    for _ in range(draw(st.integers(0, most_edges))):
        parent, target = draw(st.integers(0, len(branches) - 1)), draw(st.integers(0, len(branches) + 1))
        is_new = target >= len(branches)
        role = draw(st.sampled_from(roles)) + draw(st.sampled_from(["", "-of"]))
        branches[parent].append((role, len(branches) if is_new else target, is_new))
        branches += [[]] * is_new

    def text(node):
        parts = [f" {role} {text(child) if is_new else f'v{child}'}" for role, child, is_new in branches[node]]
        return f"(v{node} / {draw(st.sampled_from(labels))}{''.join(parts)})"

    return text(0)


def matches(pattern, graph):
    """Try every way of giving the pattern's edges different edges of the graph."""
    wanted, held = (triples_of(read_graph(text))[0] for text in (pattern, graph))
    if not wanted.relations:
        return wanted.labels[0] in ("*", *held.labels)
    for chosen in permutations(held.relations, len(wanted.relations)):
        pairs = list(zip(wanted.relations, chosen, strict=True))
        ends = {(ours[end], theirs[end]) for ours, theirs in pairs for end in (0, 2)}
        roles_fit = all(ours[1] in (":*", theirs[1]) for ours, theirs in pairs)
        if (
            roles_fit
            and len(ends) == len(wanted.labels)
            and all(wanted.labels[a] in ("*", held.labels[b]) for a, b in ends)
        ):
            return True
    return False


@settings(max_examples=300)
@given(
    graph_texts(["*", "*", "cat", "dog"], [":*", ":r", ":s"], 3),
    st.lists(graph_texts(["cat", "dog"], [":r", ":s"], 7), min_size=4, max_size=6),
)
def test_a_pattern_finds_what_trying_every_way_finds(pattern, graphs):
    index = Index.of_records(read("\n\n".join(f"# ::tok x\n{graph}" for graph in graphs)), load_language("en"))
    assert search(index, pattern).items == [n for n, graph in enumerate(graphs) if matches(pattern, graph)]


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from([*'()/="*|:\\[?-~ 猫', ":r", "-of", "cat", "word:", "id:", "role:", "name:", " unaligned "])
    )
)
def test_any_query_gets_hits_or_a_message(pieces):
    index = Index.of_records(read("# ::tok cat\n# ::alignments 0-1|0\n(c / cat :r c :s -)"), load_language("en"))
    try:
        assert search(index, "".join(pieces)).items in ([], [0])
    except SemAlignError as error:
        assert len(error.message) > 20
