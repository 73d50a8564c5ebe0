"""UMR files: for each sentence its words, graph, alignment block and document-level annotation."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from semalign_core.alignment import Kind, Layer, group_by_tokens, in_reading_order, runs, tokens_by_element
from semalign_core.errors import Problem, SemAlignError
from semalign_core.formats import metadata
from semalign_core.formats.amr_reader import parse_lines, sentence_of
from semalign_core.formats.lines import Piece, Text, numbered, overlong_record
from semalign_core.formats.losses import Loss
from semalign_core.formats.sizes import LinkCounter
from semalign_core.graph import Graph, NodeKind
from semalign_core.limits import MAX_RECORD_CHARACTERS
from semalign_core.record import AnyRecord, BadRecord, Record

RULE = "#" * 80
_SECTION = re.compile(r"#\s*(sentence level graph|alignments?|document level annotation)\s*:[^\S\n]*$", re.I)
_ONLY_IN_UMR = re.compile(rf"\n(?:{_SECTION.pattern}|# :: snt\d)", re.I | re.M)
_SENTENCE_NUMBER = re.compile(r"#\s*::\s*(snt\d+)\b\s*(.*)")
_SENTENCE_ID = re.compile(r"sent_id\s*=(.*?)(?:\s::|$)")
_SPAN = re.compile(r"\s*(-?[0-9]{1,9})\s*-\s*(-?[0-9]{1,9})\s*")


@dataclass
class _Block:
    line: int
    lines: list[str] = field(default_factory=list)
    sections: dict[str, list[tuple[int, str]]] = field(default_factory=lambda: {"head": []})


def looks_like_umr(head: str) -> bool:
    return bool(_ONLY_IN_UMR.search("\n" + head))


def read(text: Text) -> Iterator[AnyRecord]:
    return (piece.read() for piece in split(text))


def split(text: Text) -> Iterator[Piece[AnyRecord]]:
    return (Piece(block.line, partial(_read_block, block)) for block in _blocks(text))


def write_record(record: Record, number: int, losses: Counter[Loss]) -> str:
    blocks, words = dict(record.blocks), record.sentence.words or record.sentence.text.split()
    named = [f"# meta-info :: sent_id = {record.id}"] if record.id else []
    head = blocks.get("head") or "\n".join([*named, f"# :: snt{number}"])
    widths = [max(len(word), len(str(index))) for index, word in enumerate(words, 1)]
    lines = [
        RULE,
        head,
        *record.header,
        "Index: " + " ".join(str(index).ljust(width) for index, width in enumerate(widths, 1)).rstrip(),
        "Words: " + " ".join(map(str.ljust, words, widths)).rstrip(),
        *filter(None, [blocks.get("glosses")]),
        f"\n# sentence level graph:\n{record.graph.text}",
        "\n# alignment:",
        *_alignment_lines(record, losses),
        "\n# document level annotation:",
        *filter(None, [blocks.get("document")]),
    ]
    return "\n".join(lines) + "\n"


def _blocks(text: Text) -> Iterator[_Block]:
    block, section, size = _Block(1), "head", 0
    for number, line in numbered(text):
        line = line.rstrip()
        is_rule = line.startswith("#####")
        if is_rule or (section != "head" and (_SENTENCE_NUMBER.match(line) or line.startswith("# meta-info"))):
            if _holds_sentence(block):
                yield block
            block, section, size = _Block(number), "head", 0
        if is_rule:
            continue
        if (size := size + len(line) + 1) > MAX_RECORD_CHARACTERS:
            raise overlong_record(block.line)
        block.lines.append(line)
        if heading := _SECTION.match(line):
            section = heading[1].lower().split()[0].removesuffix("s")
            block.sections.setdefault(section, [])
        elif line.strip():
            block.sections[section].append((number, line))
    if _holds_sentence(block):
        yield block


def _holds_sentence(block: _Block) -> bool:
    return len(block.sections) > 1 or any("::" in line for line in block.lines)


def _read_block(block: _Block) -> AnyRecord:
    head = [line for _, line in block.sections["head"]]
    number_line = next(filter(None, map(_SENTENCE_NUMBER.match, head)), None)
    named = next(filter(None, map(_SENTENCE_ID.search, head)), number_line)
    record_id = named[1].strip() if named else ""
    try:
        return _record(block, record_id, number_line[2] if number_line else "")
    except SemAlignError as error:
        return BadRecord.from_error(error, record_id, block.line, "\n".join(block.lines).strip(), "umr")


def _record(block: _Block, record_id: str, numbered_text: str) -> Record:
    head = [line for _, line in block.sections["head"]]
    comments = [line for line in head if line.startswith("#")]
    header = [line for line in comments if _is_metadata(line)]
    words = next((line[6:] for line in head if line.lower().startswith("words:")), numbered_text).split()
    if not words:
        raise SemAlignError("No 'Words:' line")
    if not block.sections.get("sentence"):
        raise SemAlignError("No sentence level graph")
    parsed = parse_lines(block.sections["sentence"])
    sentence = sentence_of(words, metadata.values(header).get("snt", ""))
    layer, problems = _layer(block.sections.get("alignment", []), parsed.graph, len(words))
    blocks = {
        "head": [line for line in comments if not _is_metadata(line)],
        "glosses": [line for line in head if not line.lower().startswith(("#", "index:", "words:"))],
        "document": [line for _, line in block.sections.get("document", [])],
    }
    return Record(
        record_id,
        sentence,
        parsed.graph,
        (layer,),
        tuple(header),
        tuple((name, "\n".join(lines)) for name, lines in blocks.items() if lines),
        tuple(replace(problem, record_id=record_id) for problem in parsed.problems + problems),
        block.line,
    )


def _is_metadata(line: str) -> bool:
    return bool(re.match(r"# ::\S", line)) and not _SENTENCE_NUMBER.match(line)


def _layer(lines: list[tuple[int, str]], graph: Graph, token_count: int) -> tuple[Layer, list[Problem]]:
    tokens_of: dict[str, set[int]] = {}
    rejected, problems, counter = [], [], LinkCounter()
    for number, line in lines:
        variable, _, written = (part.strip() for part in line.partition(":"))
        try:
            spans = _spans(written, token_count)
            if spans and variable not in graph.node:
                raise SemAlignError(f"the graph has no variable {variable[:40]}")
        except SemAlignError as error:
            spans = []
            rejected.append(line)
            problems.append(Problem(f"Alignment {line[:60]} was left out: {error.message}", number))
        counter.add(sum(map(len, spans)))
        for span in spans:
            tokens_of.setdefault(variable, set()).update(span)
    return Layer(in_reading_order(group_by_tokens(tokens_of, Kind.SUBGRAPH)), rejected=tuple(rejected)), problems


def _spans(written: str, token_count: int) -> list[range]:
    spans = []
    for span in written.split(","):
        match = _SPAN.fullmatch(span)
        if not match:
            raise SemAlignError("it is not of the form s1x: 2-3")
        first, last = int(match[1]), int(match[2])
        if (first, last) not in ((0, 0), (-1, -1)):
            if not 1 <= first <= last <= token_count:
                raise SemAlignError(f"the words are numbered 1 to {token_count}")
            spans.append(range(first - 1, last))
    return spans


def _alignment_lines(record: Record, losses: Counter[Loss]) -> list[str]:
    layer = record.layer() or Layer(())
    tokens_of = tokens_by_element(layer.of_kind(Kind.SUBGRAPH))
    # A variable defined twice has one line, which would be read as the first definition's.
    variables = [node.id for node in record.graph.nodes if node.kind is NodeKind.CONCEPT and " " not in node.id]
    losses[Loss.CONSTANT] += len(tokens_of.keys() - set(variables))
    losses[Loss.LAYER] += len(record.layers[1:])
    losses[Loss.REASON] += sum(bool(alignment.reason) for alignment in layer.alignments)
    losses[Loss.UNALIGNED] += not record.layers
    losses[Loss.GOLD_MARK] += layer.gold
    for kind in (Kind.IMPLICIT, Kind.RELATION, Kind.REENTRANCY):
        losses[Loss[kind.name]] += len(layer.of_kind(kind))
    lines = []
    for variable in variables:
        spans = runs(sorted(tokens_of.get(variable, ())))
        lines.append(f"{variable}: " + (", ".join(f"{start + 1}-{end}" for start, end in spans) or "0-0"))
    return lines
