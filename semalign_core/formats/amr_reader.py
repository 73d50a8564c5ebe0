"""Turn one block of an AMR file into a record."""

from dataclasses import dataclass, field, replace

from semalign_core.errors import SemAlignError
from semalign_core.formats import jamr, metadata, penman
from semalign_core.formats.amr_layers import ALIGNMENT_KEYS, EXTRA_KEYS, LayerLines, LayerReader
from semalign_core.formats.blocks import Block
from semalign_core.formats.sizes import check_sentence
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.sentence import Sentence

_EXTRA_KINDS = {key: kind for kind, key in EXTRA_KEYS.items()}
_NEVER_A_TAG = ("id", "snt", "tok")


@dataclass
class _Header:
    lines: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    layers: list[LayerLines] = field(default_factory=list)
    node_rows: list[str] = field(default_factory=list)

    def add(self, number: int, line: str) -> None:
        pairs = metadata.fields(line)
        kept, layer = [], None
        for key, value in pairs:
            if key in ALIGNMENT_KEYS:
                self.layers.append(layer := LayerLines(number, value.split()))
            elif key in _EXTRA_KINDS and (not value or "|" in value):
                self.layers = self.layers or [LayerLines(number)]
                self.layers[-1].extras += [(number, _EXTRA_KINDS[key], item) for item in value.split()]
            elif key == "node":
                self.node_rows.append(value)
            elif layer and key not in _NEVER_A_TAG:
                layer.tags[key] = value
            elif key not in ("root", "edge"):
                kept.append((key, value))
                if value:
                    self.values.setdefault(key, value)
        if len(kept) == len(pairs):
            self.lines.append(line)
        elif kept:
            self.lines.append(metadata.comment(kept))

    def text(self, key: str, language: str) -> str:
        """Find `::tok`, or else `::tok-pt` and the like."""
        variants = (value for name, value in self.values.items() if name.startswith(f"{key}-"))
        return self.values.get(key) or self.values.get(f"{key}-{language}") or next(variants, "")


def read_block(block: Block, language: str = "") -> AnyRecord:
    header = _Header()
    for number, line in block.comments:
        header.add(number, line)
    record_id = header.values.get("id", "")
    try:
        return _read(block, header, record_id, language)
    except SemAlignError as error:
        return BadRecord.from_error(error, record_id, block.line, block.source, "amr")


def parse_lines(lines: list[tuple[int, str]]) -> penman.ParsedGraph:
    """Parse a graph from numbered lines, and report faults by those numbers."""
    text = "\n".join(line for _, line in lines).lstrip()
    try:
        parsed = penman.parse(text)
    except SemAlignError as error:
        raise SemAlignError(error.message, line=lines[error.line - 1][0]) from None
    return parsed._replace(problems=[replace(p, line=lines[p.line - 1][0]) for p in parsed.problems])


def check_length(sentence: Sentence) -> None:
    check_sentence(sentence.text, len(sentence.tokens))


def sentence_of(words: list[str], text: str) -> Sentence:
    """Find the words in the text, unless there is too much of either."""
    check_sentence(text, len(words))
    sentence = Sentence.from_words(words, text)
    check_length(sentence)
    return sentence


def _read(block: Block, header: _Header, record_id: str, language: str) -> Record:
    if not block.graph:
        raise SemAlignError("No graph follows this header")
    if not set("(/") & set(block.graph[0][1]):
        message = "Text stands before the graph; a sentence must be on one line, and a comment must begin with #"
        raise SemAlignError(message, line=block.graph[0][0])
    parsed = parse_lines(block.graph)
    text, tokens = header.text("snt", language), header.text("tok", language)
    if not text and not tokens:
        hint = "; rename ::sent to ::snt" if "sent" in header.values else "; add '# ::snt' and the sentence"
        raise SemAlignError("No ::snt or ::tok" + hint)
    written = [lines for lines in header.layers if lines.items or lines.extras or lines.tags]
    if not written and (items := jamr.items_of_node_lines(header.node_rows, parsed.graph)):
        written = [LayerLines(block.line, items)]
    if not written and header.layers and not parsed.markers and "tok" in header.values:
        written = header.layers[-1:]  # an empty line says that nothing is aligned
    # Without ::tok, token numbers in the file can only count the words between spaces.
    words = (tokens or text).split() if tokens or written or parsed.markers else []
    sentence = sentence_of(words, text)
    reader = LayerReader(parsed, sentence, block.graph[0][0])
    layers = reader.read(written)
    problems = tuple(replace(problem, record_id=record_id) for problem in parsed.problems + reader.problems)
    return Record(record_id, sentence, parsed.graph, layers, tuple(header.lines), (), problems, block.line)
