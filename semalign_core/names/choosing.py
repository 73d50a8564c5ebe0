"""Choose a name's spelling from its ranked spans and earlier decisions, and show the choice as word links."""

from collections.abc import Mapping, Sequence

from semalign_core.formats.sbn_names import can_be_written
from semalign_core.names.mentions import Mention, find_words
from semalign_core.names.paper import english_positions
from semalign_core.names.ranking import Candidate, likeliest
from semalign_core.names.sound import sounds
from semalign_core.pair import WordLinks
from semalign_core.text.chinese import fold

_SURE = 0.9
_CLEARLY_FOREIGN = 1.5


def choose(mention: Mention, candidates: Sequence[Candidate], decided: Mapping[str, int]) -> str:
    """Prefer a decided spelling that the sentence has, in either script. A nationality or an absent name is kept."""
    best = likeliest(candidates)
    places = [(find_words(fold(text), mention.folded), count) for text, count in decided.items() if text.strip()]
    present = {mention.zh[slice(*place)]: count for place, count in places if place}
    longest = [text for text in present if not any(text != other and text in other for other in present)]
    if best.text in present:
        chosen = best.text
    elif usable := [text for text in longest if not _is_part_of(text, best)]:
        chosen = max(usable, key=present.__getitem__)
    else:
        chosen = "" if mention.is_nationality else best.text
    return chosen if can_be_written(chosen) else mention.name


def linked_to_names(words: WordLinks, mentions: Sequence[Mention], chosen: Sequence[str]) -> WordLinks:
    """Link each name's English words to the Chinese words that hold its spelling, and to no others."""
    links, joined = set(words.links), "".join(words.zh)
    owners = [position for position, word in enumerate(words.zh) for _ in word]
    for mention, spelling in zip(mentions, chosen, strict=True):
        letters, english = spelling.replace(" ", ""), english_positions(mention, words.en)
        if english and letters and (start := joined.find(letters)) >= 0 and joined.count(letters) == 1:
            chinese = set(owners[start : start + len(letters)])
            whole = {zh for zh in chinese if words.zh[zh] in letters}
            links = {(en, zh) for en, zh in links if en not in english and zh not in whole}
            links |= {(en, zh) for en in english for zh in chinese}
    return words._replace(links=tuple(sorted(links)))


def _is_part_of(decided: str, best: Candidate) -> bool:
    """Say whether a decided spelling is only the start or end of a longer one here, as 玛丽 is of 玛丽亚."""
    rest = fold(best.text.replace(decided, "", 1))
    is_foreign = all(sounds().foreignness[ord(character)] >= _CLEARLY_FOREIGN for character in rest)
    return decided in best.text and best.chance > _SURE and is_foreign
