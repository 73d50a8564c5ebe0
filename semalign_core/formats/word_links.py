"""Links between the words of two sentences, as GIZA++ (`A3.final`) and fast_align or eflomal (Pharaoh) write them."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from semalign_core.errors import SemAlignError
from semalign_core.formats.decoding import normalise

Links = tuple[tuple[int, int], ...]
_A3_HEADER = re.compile(r"#\sSentence\spair\s*\((\d{1,9})\)")
_A3_WORD = re.compile(r"(?<!\S)(\S+)\s+\(\{([\d\s]*)\}\)")
_LINK = re.compile(r"([0-9]{1,6})[-?p]([0-9]{1,6})")
_A3_TABLE_ROW = re.compile(r"(?:\d+\s+){4}[\d.e+-]+")


class LinkedPair(NamedTuple):
    """Links are (source, target) positions from 0. A Pharaoh file has no words. `fault` says why it is unreadable."""

    line: int
    links: Links = ()
    source: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    fault: str = ""


def is_a3(text: str) -> bool:
    return bool(_A3_HEADER.search(text))


def read_links(text: str) -> list[LinkedPair]:
    """Read either format, one entry for each sentence pair.

    >>> [entry.links for entry in read_links("0-0 1-2\\n\\n1-0\\n")]
    [((0, 0), (1, 2)), (), ((1, 0),)]
    """
    lines = [line.strip() for line in normalise(text).removesuffix("\n").split("\n")]
    if is_a3(text):
        return list(_read_a3(lines))
    first = next(filter(None, lines), "")
    if _A3_TABLE_ROW.fullmatch(first):
        raise SemAlignError("This is GIZA++'s a3 table of probabilities; the file that ends in A3.final is wanted")
    entries = [_read_pharaoh(number, line) for number, line in enumerate(lines, 1)]
    if not any(entry.links for entry in entries):
        raise SemAlignError("These are not word links; give GIZA++'s A3.final, or a line such as 0-0 1-2 for each pair")
    return entries


def write_pharaoh(all_links: Iterable[Links]) -> str:
    return "".join(" ".join(f"{source}-{target}" for source, target in links) + "\n" for links in all_links)


def _read_pharaoh(number: int, line: str) -> LinkedPair:
    links = []
    for item in line.split():
        if not (link := _LINK.fullmatch(item)):
            return LinkedPair(number, fault=f"{item[:20]} is not a link such as 0-1")
        links.append((int(link[1]), int(link[2])))
    return LinkedPair(number, tuple(links))


def _read_a3(lines: list[str]) -> Iterator[LinkedPair]:
    numbers = {index: int(header[1]) for index, line in enumerate(lines) if (header := _A3_HEADER.search(line))}
    blocks = list(pairwise([*numbers, len(lines)]))
    if len(set(numbers.values())) == len(numbers):  # MGIZA's threads each write a part, which people join end to end
        blocks.sort(key=lambda block: numbers[block[0]])
    for start, end in blocks:
        body = [line for line in lines[start + 1 : end] if line]
        if not 0 < len(body) <= 2 or not body[-1].startswith("NULL"):
            yield LinkedPair(start + 1, fault="a sentence pair needs a line of words, then one that starts with NULL")
            continue
        target, source = tuple(" ".join(body[:-1]).split()), _A3_WORD.findall(body[-1])[1:]
        links = tuple((at, int(found[:9]) - 1) for at, (_, listed) in enumerate(source) for found in listed.split())
        if all(0 <= position < len(target) for _, position in links):
            yield LinkedPair(start + 1, links, tuple(word for word, _ in source), target)
        else:
            yield LinkedPair(start + 1, fault="a link points past the end of its sentence")
