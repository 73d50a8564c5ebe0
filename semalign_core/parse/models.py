"""Trained models of any kind. A model is a folder with `model.json` beside its weights."""

import importlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats.decoding import read_text
from semalign_core.record import AnyRecord
from semalign_core.text.language import load_language

MANIFEST, FORMAT = "model.json", 1
# The module that has each kind's `load`. It is imported only for a model of that kind.
_MODULES = {"amr": "semalign_core.parse.amr.parser", "drs": "semalign_core.parse.drs.parser"}


class Parser(Protocol):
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
        return Model(folder, kind, load_language(language).code, details)
