"""What the aligners know about AMR itself, from `resources/amr.toml`."""

import re
import tomllib
from functools import lru_cache

from semalign_core.paths import RESOURCES

_LISTS = tomllib.loads((RESOURCES / "amr.toml").read_text("utf-8"))
_CLASSES = {name: frozenset(entries.split()) for name, entries in _LISTS["classes"].items()}

UNSPOKEN_HEADS = frozenset(_LISTS["unspoken_heads"].split())
FRAME_WORDS: dict[str, list[str]] = {frame: roles.split() for frame, roles in _LISTS["frame_words"].items()}
COORDINATION = _CLASSES["coordination"]
CONTRAST = _CLASSES["contrast"]
DEGREE = _CLASSES["degree"]
POSSIBILITY = _CLASSES["possibility"]
SILENT = _CLASSES["silent"]
SILENT_ROLES = _CLASSES["silent_roles"]
DATE_PARTS = _CLASSES["date_parts"]
DATE_CONCEPTS = _CLASSES["date_concepts"]


@lru_cache(maxsize=100_000)
def spelling(label: str) -> str:
    """Strip a label of its quotes, sense number and capitals.

    >>> [spelling(label) for label in ("have-degree-91", '"B-612"', "-1")]
    ['have-degree', 'b-612', '-1']
    """
    if label.startswith('"'):
        return label[1:-1].lower().replace("’", "'")
    return re.sub(r"(?<=[^\W\d])-\d{2,3}$", "", label).lower()
