"""DRSs as records: read from any layout, with the links that `%` comments give."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, pairwise

from semalign_core.alignment import Kind, Layer, group_by_tokens, in_reading_order
from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import sbn_layouts
from semalign_core.formats.amr_reader import sentence_of
from semalign_core.formats.drg_penman import to_penman
from semalign_core.formats.lines import Piece, Text
from semalign_core.formats.penman import read_graph
from semalign_core.formats.sbn import read_drs
from semalign_core.formats.sbn_layouts import SbnText
from semalign_core.formats.sizes import LinkCounter
from semalign_core.graph import Graph, NodeKind
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.sentence import Sentence, Token
from semalign_core.text.language import load_language
from semalign_core.text.tokeniser import tokenise

_OFFSETS = re.compile(r"\[([0-9]{1,4})-([0-9]{1,4})\]")
_Spans = dict[str, list[tuple[str, int, int]]]  # by variable: words, with their character offsets


def read(text: Text, language: str = "") -> Iterator[AnyRecord]:
    return (piece.read() for piece in split(text, language))


def split(text: Text, language: str = "") -> Iterator[Piece[AnyRecord]]:
    entries = sbn_layouts.iter_split(text, language)
    first = list(islice(entries, 100))
    needs_text = any(entry.text for entry in first)
    for entry in chain(first, entries):
        yield Piece(entry.line, partial(_read_entry, entry, language or "en", needs_text))


def fragment(variable: str, graph: Graph) -> list[str]:
    """Return what one line of SBN stands for: a box, or a concept with its constants."""
    return [variable, *(e.target for e in graph.outgoing[variable] if graph.node[e.target].kind is NodeKind.CONSTANT)]


def _read_entry(entry: SbnText, language: str, needs_text: bool) -> AnyRecord:
    try:
        record = _record(entry, language)
        if needs_text and not record.sentence.text:
            raise SemAlignError("The DRS has no text")
    except SemAlignError as error:
        return BadRecord.from_error(error, entry.id, entry.line, _bad_source(entry), "sbn")
    return record


def _bad_source(entry: SbnText) -> str:
    """Keep a bad record in the multi-line layout, from which every other can be written."""
    if entry.source.startswith("%%%"):
        return entry.source
    return "\n".join(
        filter(None, [f"%%% id: {entry.id}".rstrip(), entry.text and f"%%% text: {entry.text}", entry.sbn])
    )


def _record(entry: SbnText, language: str) -> Record:
    drg = read_drs(entry.sbn)
    graph = read_graph(to_penman(drg))
    variables = (variable for variable, _ in drg.lines)
    spans: _Spans = {}
    counter = LinkCounter()
    for code, comment in entry.comments:
        parts = _OFFSETS.split(comment)
        found = [(parts[at].strip(), int(parts[at + 1]), int(parts[at + 2])) for at in range(0, len(parts) - 1, 3)]
        for variable in islice(variables, sbn_layouts.node_count(code)):
            counter.add(len(found))
            spans[variable] = found
    text = entry.text or _text_of(spans)
    sentence = sentence_of(entry.tokens.split(), text)
    problems = list(drg.flaws.values())
    layers: tuple[Layer, ...] = ()
    if any(spans.values()) or entry.tags:
        if not sentence.tokens:
            sentence = _cut(tokenise(text, load_language(language)), spans)
        tokens_of: dict[str, set[int]] = {}
        starts, ends = [token.start for token in sentence.tokens], [token.end for token in sentence.tokens]
        for variable, found in spans.items():
            members = fragment(variable, graph)
            covered = [range(bisect_right(ends, start), bisect_left(starts, end)) for _, start, end in found]
            counter.add(sum(map(len, covered)), len(members))
            inside = set(chain.from_iterable(covered))
            tokens_of |= dict.fromkeys(members, inside)
            problems += [f"The offsets of “{found[0][0][:40]}” are outside the text"] if found and not inside else []
        links = in_reading_order(group_by_tokens(tokens_of, Kind.SUBGRAPH))
        layers = (Layer(links, entry.tags.removesuffix("(gold)").strip(), entry.tags.endswith("(gold)")),)
    noted = tuple(Problem(message, entry.line, entry.id) for message in problems)
    return Record(entry.id, sentence, graph, layers, (), (("sbn", drg.to_sbn()),), noted, entry.line)


def _text_of(spans: _Spans) -> str:
    """Rebuild the sentence from the words after `%`, each at its offset."""
    characters: list[str] = []
    for words, start, _ in sorted({span for found in spans.values() for span in found}, key=lambda span: span[1:]):
        characters += " " * (start + len(words) - len(characters))
        characters[start : start + len(words)] = words
    return "".join(characters)


def _cut(sentence: Sentence, spans: _Spans) -> Sentence:
    """Cut tokens wherever a span begins or ends inside one."""
    edges = {offset for found in spans.values() for _, start, end in found for offset in (start, end)}
    tokens = [
        Token(sentence.text[start:end], start, end)
        for token in sentence.tokens
        for start, end in pairwise(
            [token.start, *(at for at in range(token.start + 1, token.end) if at in edges), token.end]
        )
    ]
    return Sentence(sentence.text, tuple(tokens))
