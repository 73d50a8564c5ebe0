"""Parse text that has one sentence a line."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from semalign_core.errors import SemAlignError
from semalign_core.formats.decoding import normalise
from semalign_core.parse.models import Parser
from semalign_core.record import AnyRecord

_BATCH_SIZE = 256


def read_sentences(text: str) -> list[str]:
    """Cut text into lines. A blank one keeps its place, unless only blank ones follow.

    >>> read_sentences("Otters  swim.\\r\\n\\r\\nThey dive.\\r\\n\\r\\n")
    ['Otters swim.', '', 'They dive.']
    """
    text = normalise(text).replace("\ufeff", "").rstrip()  # joined files have a byte-order mark in the middle
    if not text:
        raise SemAlignError("There are no sentences; write one on each line")
    if text.lstrip().startswith(("# ::", "%%%")) or "\n# ::snt " in text:
        raise SemAlignError("This is a corpus with graphs; give only its sentences, one on each line")
    return [" ".join(line.split()) for line in text.split("\n")]


def parse_lines(
    parser: Parser, sentences: list[str], on_progress: Callable[[int, int], None] = lambda *_: None
) -> Iterator[AnyRecord]:
    """Yield a record for each sentence. It and its problems carry the sentence's line number."""
    for start in range(0, len(sentences), _BATCH_SIZE):
        on_progress(start, len(sentences))
        for line, record in enumerate(parser.parse(sentences[start : start + _BATCH_SIZE]), start + 1):
            yield replace(record, line=line, problems=tuple(replace(p, line=line) for p in record.problems))
