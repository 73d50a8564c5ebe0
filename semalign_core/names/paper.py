"""Replace names by word links and a name dictionary, as in section 3.3 of Wang, Zhang and Bos (2023)."""

from collections import Counter
from collections.abc import Mapping, Sequence

from semalign_core.formats.sbn.drs import can_be_written
from semalign_core.model import WordLinks
from semalign_core.names.contexts import NameContext, find_words
from semalign_core.text.chinese import close_up, fold


def linked_spellings(rows: Sequence[Sequence[NameContext]], words: Sequence[WordLinks]) -> dict[str, Counter[str]]:
    """Return the paper's dictionary: how often each name is linked to each run of Chinese words."""
    dictionary: dict[str, Counter[str]] = {}
    for row, each in zip(rows, words, strict=True):
        for context in row:
            if spelling := _linked_words(context, each):
                dictionary.setdefault(context.name, Counter())[spelling] += 1
    return dictionary


def replace_by_links(
    rows: Sequence[Sequence[NameContext]],
    words: Sequence[WordLinks],
    decided: Mapping[str, Mapping[str, int]],
    dictionary: Mapping[str, Mapping[str, int]],
) -> list[list[str]]:
    """Return the words linked to each name. One with none takes the dictionary's spelling if the sentence has it."""

    def look_up(context: NameContext) -> str:
        for counts in (decided.get(context.name, {}), dictionary.get(context.name, {})):
            if present := [spelling for spelling in counts if find_words(spelling, context.zh)]:
                return max(present, key=counts.__getitem__)
        return context.name

    return [
        [
            context.name if context.is_nationality else _linked_words(context, each) or look_up(context)
            for context in row
        ]
        for row, each in zip(rows, words, strict=True)
    ]


def english_positions(context: NameContext, words: Sequence[str]) -> set[int]:
    """Return the positions of the name's English words, found by counting letters, which no tokeniser changes."""
    if context.place is None:
        return set()
    start, end = (sum(map(str.isalnum, context.en[:offset])) for offset in context.place)
    positions, at = set(), 0
    for position, word in enumerate(words):
        letters = sum(map(str.isalnum, word))
        if at < end and start < at + letters and (letters or start < at):
            positions.add(position)
        at += letters
    return positions


def _linked_words(context: NameContext, words: WordLinks) -> str:
    positions = english_positions(context, words.en)
    linked = [words.zh[at] for at in sorted({zh for en, zh in words.links if en in positions})]
    spelling = close_up(" ".join(linked)).replace('"', "").strip("。，、？！：；“”《》「」,?! ")
    if fold(spelling).replace(" ", "") == fold(context.name).replace(" ", "") and context.name in context.zh:
        return context.name
    return spelling if can_be_written(spelling) else ""
