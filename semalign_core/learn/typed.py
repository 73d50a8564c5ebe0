"""A record from a sentence and a graph that someone has typed."""

import re

from semalign_core.errors import SemAlignError
from semalign_core.formats import penman
from semalign_core.formats.drg_penman import to_penman
from semalign_core.formats.sbn import read_drs
from semalign_core.graph import Graph
from semalign_core.record import Record
from semalign_core.sentence import Sentence
from semalign_core.text.language import load_language
from semalign_core.text.tokeniser import with_tokens

MOST_TOKENS = MOST_NODES = 80
_MOST_CHARACTERS = 10_000


def typed_record(text: str, graph: str, language: str, tokens: str = "") -> Record:
    """Read PENMAN or SBN. The sentence is tokenised unless `tokens` gives them, between spaces."""
    if len(text) + len(graph) + len(tokens) > _MOST_CHARACTERS:
        raise SemAlignError(f"The sentence and its graph are over the limit of {_MOST_CHARACTERS:,} characters")
    graph = re.sub(r"\A(?:\s*#.*+)+", "", graph)  # a graph is often pasted with its file's comments
    if not text.strip() or not graph.strip():
        raise SemAlignError("Give a sentence and its graph")
    text = " ".join(text.split())
    if tokens and "".join(tokens.split()) != text.replace(" ", ""):
        raise SemAlignError("The tokens do not spell the sentence")
    record = Record("", Sentence.from_words(tokens.split(), text), _graph(graph.strip()))
    record = with_tokens(record, load_language(language))
    if not fits(record):
        raise SemAlignError(f"The limit here is {MOST_TOKENS} tokens and {MOST_NODES} nodes")
    return record


def fits(record: Record) -> bool:
    return len(record.sentence.tokens) <= MOST_TOKENS and len(record.graph.nodes) <= MOST_NODES


def _graph(text: str) -> Graph:
    try:
        if not set("(/") & set(text.partition("\n")[0].partition('"')[0]):
            return penman.read_graph(to_penman(read_drs(text)))
        parsed = penman.parse(text)
    except SemAlignError as error:
        where = f", in its line {error.line}" if error.line else ""
        raise SemAlignError(f"The graph cannot be read{where}: {error.message}") from None
    if parsed.problems:
        raise SemAlignError(f"The graph has a fault: {parsed.problems[0].message}")
    return parsed.graph
