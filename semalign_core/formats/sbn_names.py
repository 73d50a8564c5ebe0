"""The quoted names of a DRS, found and replaced in its text so that every other byte is kept."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from semalign_core.errors import SemAlignError
from semalign_core.formats.sbn import OPENERS, OPERATORS, ROLES, SYNSET
from semalign_core.wording import counted

_CONCEPT = r'[^\s"]+\.[nvar]\.\d\d(?!\S)'
_LABEL = "(?:{})".format("|".join(sorted(ROLES | OPERATORS | OPENERS)))
# A quotation closes before a space. One that never does ends where the DRS visibly goes on.
_GOES_ON = rf'\s(?:{_CONCEPT}|{_LABEL}\s+(?:[-+<>]\d|"))'
_NAME = re.compile(
    rf"""Name(?<!\SName)\s+"(?: (?P<name>(?:[^\s"]++|"(?=\S)|(?!{_GOES_ON})\s)*+)"
    | (?P<unclosed>(?:\S++|(?!{_GOES_ON})\s)*+))""",
    re.VERBOSE,
)
_UNWRITABLE = re.compile(r'["\x00-\x1f\x7f-\x9f\u2028\u2029]')


class WrittenName(NamedTuple):
    """A name with the concept that bears it, and its place in the DRS, inside the quotes."""

    text: str
    concept: str
    start: int
    end: int
    is_closed: bool


def written_names(sbn: str) -> list[WrittenName]:
    if '"' not in sbn:
        return []
    names, concept, at = [], "", 0
    for found in _NAME.finditer(sbn):
        concept = next(filter(SYNSET.fullmatch, reversed(sbn[at : found.start()].split())), concept)
        group, at = found.lastgroup or "", found.end()
        names.append(WrittenName(found[group], concept, *found.span(group), at > found.end(group)))
    return names


def find_names(sbn: str) -> list[str]:
    """List each quoted `Name` in written order.

    >>> find_names('city.n.01 Name "New York" group.n.01 Name ? male.n.02 Name "小林 Time -1')
    ['New York', '小林']
    """
    return [name.text for name in written_names(sbn)]


def can_be_written(name: str) -> bool:
    return bool(name.strip()) and not _UNWRITABLE.search(name) and not (" " in name and re.search(_GOES_ON, name))


def replace_names(sbn: str, names: Sequence[str]) -> str:
    """Put other names in place of a DRS's own, closing a quotation that was left open.

    >>> replace_names('city.n.01  Name "New York"', ["纽约"])
    'city.n.01  Name "纽约"'
    """
    written = written_names(sbn)
    if len(written) != len(names):
        raise SemAlignError(f"The DRS has {counted(len(written), 'name')}, not {len(names)}")
    pieces, at = [], 0
    for old, new in zip(written, names, strict=True):
        if not can_be_written(new) and (new != old.text or not new.strip()):
            raise SemAlignError('A name cannot be empty, or hold a tab, a line break, a " or a piece of a DRS')
        pieces += [sbn[at : old.start], new, "" if old.is_closed else '"']
        at = old.end
    return "".join(pieces) + sbn[at:]
