"""Random graphs, and records with alignments."""

from hypothesis import strategies as st

from semalign_core.formats.penman import read_graph
from semalign_core.model.alignment import TOKEN_KINDS, Alignment, Kind, Layer, group_by_tokens, in_reading_order
from semalign_core.model.graph import NodeKind
from semalign_core.model.record import Record
from semalign_core.model.sentence import Sentence

CONCEPTS = ["otter", "swim-01", "and", "name", "person", "eu", "date-entity", "pôr-do-sol", "看到-01", "have-degree-91"]
ROLES = [":ARG0", ":ARG1-of", ":mod", ":op1", ":op2", ":polarity", ":name", ":time", ":quant", ":month", ":mode"]
CONSTANTS = ["-", "3", "1.5", "imperative", '"New York"', '"a (b) / :c ~e.1 #d"', r'"say \"hi\""', '"16:00"', '""']
WORDS = [
    "otter",
    "otters",
    "swim",
    "não",
    "e",
    "and",
    ",",
    "?",
    "3",
    "três",
    "me",
    "New",
    "York",
    "看到",
    "::",
    "#",
    "(",
    "-",
]


@st.composite
def graph_texts(draw, roles=ROLES):
    count = draw(st.integers(1, 7))
    branches = {index: [] for index in range(count)}
    for child in range(1, count):
        branches[draw(st.integers(0, child - 1))].append(child)
    for _ in range(draw(st.integers(0, 5))):
        leaf = draw(st.sampled_from([*CONSTANTS, *(f"v{index}" for index in range(count))]))
        branches[draw(st.integers(0, count - 1))].append(leaf)

    def written(node):
        if isinstance(node, str):
            return node
        parts = [
            f"{draw(st.sampled_from([' ', chr(10) + '   ']))}{draw(st.sampled_from(roles))} {written(child)}"
            for child in draw(st.permutations(branches[node]))
        ]
        return f"(v{node} / {draw(st.sampled_from(CONCEPTS))}{''.join(parts)})"

    return written(0)


@st.composite
def records(draw, kinds=TOKEN_KINDS):
    """Draw a record whose links keep to the convention: an element has one link, and fragments share no token."""
    graph = read_graph(draw(graph_texts()))
    words = draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9))
    owner = [draw(st.integers(0, 4)) for _ in words]
    spans = [{i for i, o in enumerate(owner) if o == number} for number in sorted(set(owner))]
    tokens_of = {kind: {} for kind in TOKEN_KINDS}
    for element in graph.extents:
        if element in graph.edge:
            kind = Kind.RELATION
        elif graph.node[element].kind is NodeKind.MENTION:
            kind = Kind.REENTRANCY
        else:
            kind = draw(st.sampled_from([Kind.SUBGRAPH] * 4 + [Kind.IMPLICIT]))
        if kind in kinds and draw(st.booleans()):
            tokens_of[kind][element] = draw(st.sampled_from(spans))
    links: list[Alignment] = [link for kind in TOKEN_KINDS for link in group_by_tokens(tokens_of[kind], kind)]
    layer = Layer(in_reading_order(links), "ana maria", gold=draw(st.booleans()))
    return Record("s1", Sentence.from_words(words), graph, (layer,))


@st.composite
def drs_texts(draw):
    """Draw a well-formed DRS of release 5; offsets all point back, so there is no cycle."""
    tokens, boxes = [], 0
    for concepts in range(draw(st.integers(1, 7))):
        if draw(st.integers(0, 4)) == 0:
            boxes += 1
            tokens += [
                draw(st.sampled_from(["NEGATION", "CONTINUATION", "CONJUNCTION"])),
                f"<{draw(st.integers(0, boxes))}",
            ]
        tokens.append(draw(st.sampled_from(["otter.n.01", "otter.n.02", "swim.v.01", "u.s..n.01", "café/bar.n.01"])))
        for _ in range(draw(st.integers(0, 2))):
            arguments = [
                "now",
                "?",
                '"Babe Ruth"',
                '"新 北市"',
                '"5 % more"',
                "'2008'",
                *(f"-{n + 1}" for n in range(concepts)),
            ]
            tokens += [
                draw(st.sampled_from(["Agent", "Co-Theme", "PartOf", "EQU", "ANA"])),
                draw(st.sampled_from(arguments)),
            ]
        if boxes and draw(st.integers(0, 5)) == 0:
            tokens += ["Proposition", "<1"]
    return " ".join(tokens)
