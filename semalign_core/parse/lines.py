"""Parse text that has one sentence a line."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl, umr
from semalign_core.formats.decoding import normalise
from semalign_core.formats.sbn_layouts import has_concept
from semalign_core.parse.models import Parser
from semalign_core.record import AnyRecord

_BATCH_SIZE = 256
_CORPUS = re.compile(r"\A\s*(?:# ::|%%%|<\?xml |<!DOCTYPE |\([a-z]+\d* / )|^# ::snt ", re.MULTILINE)


def read_sentences(text: str) -> list[str]:
    """Cut text into lines. A blank one keeps its place, unless only blank ones follow.

    >>> read_sentences("Otters  swim.\\r\\n\\r\\nThey dive.\\r\\n\\r\\n")
    ['Otters swim.', '', 'They dive.']
    """
    text = normalise(text).replace("\ufeff", "").rstrip()  # joined files have a byte-order mark in the middle
    if not text:
        raise SemAlignError("There are no sentences; write one on each line")
    if _is_corpus(text):
        raise SemAlignError("This is a corpus with graphs; give only its sentences, one on each line")
    return [" ".join(line.split()) for line in text.split("\n")]


def _is_corpus(text: str) -> bool:
    lines = [line for line in text[:5000].split("\n") if line.strip()]
    # A table of DRSs has one on each line, and blocks have one in three. A stray *art.n.10* makes no corpus.
    drss = sum(map(has_concept, lines))
    is_sbn = drss > 1 and 4 * drss >= len(lines)
    return is_sbn or jsonl.looks_like_jsonl(text) or umr.looks_like_umr(text) or bool(_CORPUS.search(text))


def parse_lines(
    parser: Parser, sentences: list[str], on_progress: Callable[[int, int], None] = lambda *_: None
) -> Iterator[AnyRecord]:
    """Yield a record for each sentence. It and its problems carry the sentence's line number."""
    for start in range(0, len(sentences), _BATCH_SIZE):
        on_progress(start, len(sentences))
        for line, record in enumerate(parser.parse(sentences[start : start + _BATCH_SIZE]), start + 1):
            yield replace(record, line=line, problems=tuple(replace(p, line=line) for p in record.problems))
