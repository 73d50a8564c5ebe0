"""What the learner has learnt from some gold, as one JSON file, and the weights that it starts from."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec

from semalign_core.align.conventions import Convention, convention_names, load_convention
from semalign_core.errors import SemAlignError, blaming
from semalign_core.files import write_whole
from semalign_core.model import Kind
from semalign_core.paths import RESOURCES

STARTING_WEIGHTS_FILE = RESOURCES / "aligner" / "learner.json"
_FORMAT, _VERSION = "semalign aligner", 1
_INSISTENCE = 6.0  # log odds, by which a setting that a user has changed outweighs the habits of shipped gold
_MOST_BYTES = 100_000_000
_NOT_A_MODEL = "This is not a model that `semalign train aligner` wrote"


class _Stored(msgspec.Struct):
    language: str
    convention: Any
    weights: dict[str, Annotated[float, msgspec.Meta(ge=-1000, le=1000)]]
    unwanted_links: frozenset[Kind]
    has_learnt_roles: bool


@dataclass(frozen=True)
class Model:
    """An aligner's language, convention and weights. With no weights, it proposes as the untrained aligner does.

    `language` is a language's `definition`, so it holds what the user's own file said.
    `unwanted_links` are the kinds of link that the convention allows but its gold does without.
    """

    language: str
    convention: Convention
    weights: dict[str, float] = field(default_factory=dict, repr=False, hash=False)
    unwanted_links: frozenset[Kind] = frozenset()
    has_learnt_roles: bool = False

    def to_data(self) -> dict[str, Any]:
        """Return the model as JSON data."""
        fields = {"convention": self.convention.to_data(), "unwanted_links": sorted(self.unwanted_links)}
        return {"format": _FORMAT, "version": _VERSION} | vars(self) | fields

    @classmethod
    def from_data(cls, data: Any) -> Self:
        """Return the model that `to_data` gave this data for."""
        if not isinstance(data, dict) or data.get("format") != _FORMAT:
            raise SemAlignError(_NOT_A_MODEL)
        if data.get("version") != _VERSION:
            raise SemAlignError("This model is from a newer SemAlign; upgrade, or train it again")
        try:
            stored = msgspec.convert(data, _Stored)
        except msgspec.ValidationError as error:
            raise SemAlignError(f"This model is damaged: {error}") from None
        convention = Convention.from_data(stored.convention)
        return cls(stored.language, convention, stored.weights, stored.unwanted_links, stored.has_learnt_roles)

    def to_bytes(self) -> bytes:
        """Return the contents of the model's file, which has a weight on each line."""
        return (json.dumps(self.to_data(), ensure_ascii=False, indent=0) + "\n").encode()

    @classmethod
    def from_bytes(cls, contents: bytes) -> Self:
        """Return the model in a file's contents."""
        try:
            return cls.from_data(json.loads(contents))
        except (ValueError, RecursionError):
            raise SemAlignError(_NOT_A_MODEL) from None

    def save(self, path: str | Path) -> None:
        """Write the model's file, whole or not at all."""
        write_whole({Path(path): [self.to_bytes()]})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Return the model in a file."""
        with blaming(path):
            try:
                with Path(path).open("rb") as file:
                    return cls.from_bytes(file.read(_MOST_BYTES))
            except OSError as error:
                raise SemAlignError(f"It cannot be read: {error.strerror}") from None


def sum_levels(levels: dict[str, dict[str, float]], convention: str, language: str) -> dict[str, float]:
    """Return the sum of the weights for all corpora, for this convention, and for this convention in this language."""
    total: dict[str, float] = {}
    for level in dict.fromkeys(["", convention, f"{convention} {language}"]):
        for name, weight in levels.get(level, {}).items():
            total[name] = total.get(name, 0.0) + weight
    return total


def starting_weights(convention: Convention, language: str) -> dict[str, float]:
    """Return the weights that come with the package, for a convention and a language's code.

    A user's own convention has those of the shipped one with the same `nodes`, but for the settings that it changes.
    """
    shipped = [convention] if convention.is_shipped else map(load_convention, convention_names())
    origin = next((one for one in shipped if one.nodes == convention.nodes), None)
    if origin is None:
        return _shipped_weights("", language)
    before, after = (msgspec.structs.asdict(one.takes_words_in(language)) for one in (origin, convention))
    changed = [f"ruled for {case}" if after[case] else f"none {case}" for case in after if after[case] != before[case]]
    return _shipped_weights(origin.name, language, *changed)


@cache
def _shipped_weights(convention: str, language: str, *insisted: str) -> dict[str, float]:
    weights = sum_levels(json.loads(STARTING_WEIGHTS_FILE.read_text("utf-8")), convention, language)
    return weights | {name: weights.get(name, 0.0) + _INSISTENCE for name in insisted}
