"""Choose a name's spelling, and give the risk that it is wrong, with reasons in the terms of the paper's Table 6."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rapidfuzz.distance import LCSseq

from semalign_core.formats.sbn.drs import can_be_written
from semalign_core.model.pair import Fault, Reason, Replacement, WordLinks
from semalign_core.names.mentions import Mention, find_words, optional_endings
from semalign_core.names.paper import english_positions
from semalign_core.names.ranking import Candidate, likeliest
from semalign_core.names.sound import sounds
from semalign_core.text.chinese import close_up, fold
from semalign_core.wording import counted

_SURE = 0.9
_CLEARLY_FOREIGN = 1.5
_ALTERNATIVES = 8
_WORTH_A_REASON = 0.1
_NATIONALITY_RISK = 0.1  # the paper keeps these in English, and its released data do so only in part
_ABSENT_RISK = 0.5
_DECIDED_RISK = 0.3
_UNUSUAL_RISK = 0.1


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


def assess(
    mention: Mention, chinese: str, candidates: Sequence[Candidate], elsewhere: Counter[str], decided: Mapping[str, int]
) -> Replacement:
    """`elsewhere` counts the folded spellings of the name in the whole corpus, this one included."""
    risk, reasons = _judge(mention, chinese, candidates)
    if chinese in decided and chinese in mention.zh:
        risk *= _DECIDED_RISK
        reasons = reasons if risk >= _WORTH_A_REASON else []
    elif chinese.strip() and not mention.is_nationality and (unusual := _unusual(mention, chinese, elsewhere, decided)):
        risk, reasons = 1 - (1 - risk) * (1 - _UNUSUAL_RISK), [*reasons, unusual]
    others = tuple([each.text for each in candidates if each.text and each.text != chinese][:_ALTERNATIVES])
    return Replacement(mention.name, chinese, round(min(max(risk, 0), 1), 4), tuple(reasons), others)


def stem(mention: Mention, chinese: str) -> str:
    """Give what is left of a spelling without its script or an optional ending."""
    folded = fold(chinese)
    for ending in optional_endings(mention):
        if folded.endswith(ending) and len(folded) > len(ending) + 1:
            return folded.removesuffix(ending)
    return folded


def _judge(mention: Mention, chinese: str, candidates: Sequence[Candidate]) -> tuple[float, list[Reason]]:
    name, best = mention.name, likeliest(candidates)
    kept = Reason(Fault.NATIONALITY, f"{name} stands for a nationality, which stays in English")
    if not chinese.strip():
        hint = f"; the sentence has {best.text}" if best.text and not mention.is_nationality else ""
        return 1, [Reason(Fault.EMPTY, f"{name} was replaced by nothing{hint}"), *[kept] * mention.is_nationality]
    is_there = chinese in mention.zh or close_up(chinese) in close_up(mention.zh)
    if chinese == name and mention.is_nationality:
        return _NATIONALITY_RISK, [kept]
    if chinese == name and not is_there:
        present = sum(each.chance for each in candidates if each.text)
        hint = f"the sentence has {best.text}" if best.text else "the Chinese does not seem to name it"
        return max(present, _ABSENT_RISK), [Reason(Fault.ABSENT, f"{name} is left in English; {hint}")]
    if not is_there:
        reasons = [Reason(Fault.ABSENT, f"the Chinese does not have {chinese}")]
        is_near = best.text and fold(best.text) != fold(chinese) and not set(best.text).isdisjoint(chinese)
        return 1, (_differences(name, chinese, best.text, True) if is_near else []) + reasons
    own = stem(mention, chinese)
    is_same = [each.text == chinese or stem(mention, each.text) == own for each in candidates[:4]]
    risk = 1 - sum([each.chance for each, same in zip(candidates, is_same, strict=False) if same])
    reasons = []
    if risk >= _WORTH_A_REASON:
        rival = next((each.text for each, same in zip(candidates, is_same, strict=False) if not same), "")
        reasons = _differences(name, chinese, rival, risk > 0.9)
    if mention.is_nationality:
        return max(risk, _NATIONALITY_RISK), [kept, *reasons]
    return risk, reasons


def _differences(name: str, chinese: str, rival: str, is_sure: bool) -> list[Reason]:
    if not rival:
        return [Reason(Fault.DISLOCATION, f"the Chinese may not name {name} at all")]
    says = f"{name} {'is likely' if is_sure else 'may be'} {rival}, not {chinese}"
    shared = LCSseq.similarity(chinese, rival)
    if not shared:
        return [Reason(Fault.DISLOCATION, says)]
    faults = [Fault.LEFT_OUT] * (shared < len(rival)) + [Fault.TAKEN_IN] * (shared < len(chinese))
    return [Reason(fault, says) for fault in faults]


def _unusual(mention: Mention, chinese: str, elsewhere: Counter[str], decided: Mapping[str, int]) -> Reason | None:
    own = stem(mention, chinese)
    if chinese == mention.name or (len(elsewhere) < 2 and not decided):
        return None
    if decided and all(stem(mention, spelling) != own for spelling in decided):
        usual = max(decided, key=decided.__getitem__)
        return Reason(Fault.UNUSUAL, f"{mention.name} was decided to be {usual}, and here is {chinese}")
    usual, count = elsewhere.most_common(1)[0] if elsewhere else ("", 0)
    if count < max(2, 2 * elsewhere[own]) or elsewhere[own] > 2 or usual == fold(mention.name):
        return None
    return Reason(Fault.UNUSUAL, f"{mention.name} is {usual} {counted(count, 'time')} elsewhere, and here {chinese}")
