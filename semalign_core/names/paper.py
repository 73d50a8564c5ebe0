"""Replace names by word links and a name dictionary, as in section 3.3 of Wang, Zhang and Bos (2023)."""

from collections import Counter
from collections.abc import Mapping, Sequence

from semalign_core.formats.sbn.drs import can_be_written
from semalign_core.model.pair import WordLinks
from semalign_core.names.mentions import Mention, find_words
from semalign_core.text.chinese import close_up, fold


def linked_spellings(rows: Sequence[Sequence[Mention]], words: Sequence[WordLinks]) -> dict[str, Counter[str]]:
    """Count the words linked to each name: the paper's dictionary."""
    dictionary: dict[str, Counter[str]] = {}
    for row, each in zip(rows, words, strict=True):
        for mention in row:
            if spelling := _linked_words(mention, each):
                dictionary.setdefault(mention.name, Counter())[spelling] += 1
    return dictionary


def replace_by_links(
    rows: Sequence[Sequence[Mention]],
    words: Sequence[WordLinks],
    decided: Mapping[str, Mapping[str, int]],
    dictionary: Mapping[str, Mapping[str, int]],
) -> list[list[str]]:
    """Give each name the words linked to it. One with none takes the dictionary's spelling if the sentence has it."""

    def look_up(mention: Mention) -> str:
        for counts in (decided.get(mention.name, {}), dictionary.get(mention.name, {})):
            if present := [spelling for spelling in counts if find_words(spelling, mention.zh)]:
                return max(present, key=counts.__getitem__)
        return mention.name

    return [
        [m.name if m.is_nationality else _linked_words(m, each) or look_up(m) for m in row]
        for row, each in zip(rows, words, strict=True)
    ]


def english_positions(mention: Mention, words: Sequence[str]) -> set[int]:
    """Say which of the English words are the name's, by counting letters, which no tokeniser changes."""
    if mention.place is None:
        return set()
    start, end = (sum(map(str.isalnum, mention.en[:offset])) for offset in mention.place)
    positions, at = set(), 0
    for position, word in enumerate(words):
        letters = sum(map(str.isalnum, word))
        if at < end and start < at + letters and (letters or start < at):
            positions.add(position)
        at += letters
    return positions


def _linked_words(mention: Mention, words: WordLinks) -> str:
    positions = english_positions(mention, words.en)
    linked = [words.zh[at] for at in sorted({zh for en, zh in words.links if en in positions})]
    spelling = close_up(" ".join(linked)).replace('"', "").strip("。，、？！：；“”《》「」,?! ")
    if fold(spelling).replace(" ", "") == fold(mention.name).replace(" ", "") and mention.name in mention.zh:
        return mention.name
    return spelling if can_be_written(spelling) else ""
