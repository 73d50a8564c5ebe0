"""Trained models of any kind, and parsing with them. A model is a folder with `model.json` beside its weights."""

import importlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats import jsonl, normalise, read_text, umr
from semalign_core.formats.sbn.lines import has_concept
from semalign_core.model import AnyRecord
from semalign_core.text import load_language

MANIFEST, FORMAT = "model.json", 1
# The module that has each kind's `load`. It is imported only for a model of that kind.
_MODULES = {"amr": "semalign_core.parse.amr.parser", "drs": "semalign_core.parse.drs.parser"}
_BATCH_SIZE = 256
_CORPUS = re.compile(r"\A\s*(?:# ::|%%%|<\?xml |<!DOCTYPE |\([a-z]+\d* / )|^# ::snt ", re.MULTILINE)


class Parser(Protocol):
    """What every trained parser offers."""

    @property
    def language(self) -> str: ...

    def parse(self, sentences: Sequence[str], /) -> list[AnyRecord]:
        """Return one record for each sentence, in order. A blank or overlong sentence gives a bad one."""


@dataclass(frozen=True)
class Model:
    """What a folder's manifest says; `details` is the whole of it."""

    folder: Path
    kind: str
    language: str
    details: dict[str, Any] = field(compare=False)

    def load(self) -> Parser:
        parser: Parser = importlib.import_module(_MODULES[self.kind]).load(self.folder)
        return parser


def is_part_of_a_model(path: Path) -> bool:
    path = path.resolve()
    return path.name.startswith((MANIFEST, "weights.", "vocabulary.json")) and path.with_name(MANIFEST).exists()


def find_model(folder: Path) -> Model:
    """Read a model's manifest, and none of its weights."""
    with blaming(folder):
        try:
            if not (folder / MANIFEST).is_file():
                if (folder / "unfinished").is_dir():
                    raise SemAlignError("Its training has not finished; if it was stopped, the same command resumes it")
                found = f"It has no {MANIFEST}" if folder.is_dir() else "There is no such folder"
                raise SemAlignError(f"{found}; a model is the folder that `semalign train` writes")
            details = json.loads(read_text(folder / MANIFEST))
            kind, version, language = str(details["kind"]), details["format"], str(details["language"])
        except OSError as error:
            raise SemAlignError(f"Cannot read it: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise SemAlignError(f"Its {MANIFEST} is damaged or is not SemAlign's; train the model again") from None
        if kind not in _MODULES or version != FORMAT:
            raise SemAlignError("This model is from another version of SemAlign; train it again")
        return Model(folder, kind, load_language(language).definition, details)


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
