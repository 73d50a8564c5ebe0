"""Choose a name's spelling, and rate the risk that it is wrong, with reasons in the terms of the paper's Table 6."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress

from rapidfuzz.distance import LCSseq

from semalign_core.formats.sbn.drs import can_be_written
from semalign_core.model import Fault, Reason, Replacement, WordLinks
from semalign_core.names.contexts import NameContext, find_words, optional_endings
from semalign_core.names.model import Model
from semalign_core.names.paper import english_positions
from semalign_core.names.ranking import Candidate, likeliest
from semalign_core.names.sound import sounds
from semalign_core.text.chinese import close_up, fold
from semalign_core.wording import counted

_CONFIDENT = 0.9
_CLEARLY_FOREIGN = 1.5
_ALTERNATIVES = 8
_WORTH_A_REASON = 0.1
_NATIONALITY_RISK = 0.1  # the paper keeps these in English, and its released data do so only in part
_ABSENT_RISK = 0.5
_DECIDED_RISK = 0.3
_UNUSUAL_RISK = 0.1


def choose(context: NameContext, candidates: Sequence[Candidate], decided: Mapping[str, int]) -> str:
    """Return a name's spelling: one decided earlier that the sentence has, in either script, or else the best span.

    A nationality or an absent name stays in English.
    """
    best = likeliest(candidates)
    places = [(find_words(fold(text), context.folded), count) for text, count in decided.items() if text.strip()]
    present = {context.zh[slice(*place)]: count for place, count in places if place}
    longest = [text for text in present if not any(text != other and text in other for other in present)]
    if best.text in present:
        chosen = best.text
    elif usable := [text for text in longest if not _is_part_of(text, best)]:
        chosen = max(usable, key=present.__getitem__)
    else:
        chosen = "" if context.is_nationality else best.text
    return chosen if can_be_written(chosen) else context.name


def assess(
    context: NameContext,
    chinese: str,
    candidates: Sequence[Candidate],
    elsewhere: Counter[str],
    decided: Mapping[str, int],
    model: Model,
) -> Replacement:
    """Return a spelling with its risk, reasons and alternatives.

    `elsewhere` counts the base forms of the name's spellings in the whole corpus, this one included.
    """
    risk, reasons = _risk_in_sentence(context, chinese, candidates, model)
    if chinese in decided and chinese in context.zh:
        risk *= _DECIDED_RISK
        reasons = reasons if risk >= _WORTH_A_REASON else []
    elif chinese.strip() and not context.is_nationality and (unusual := _unusual(context, chinese, elsewhere, decided)):
        risk, reasons = 1 - (1 - risk) * (1 - _UNUSUAL_RISK), [*reasons, unusual]
    others = tuple([each.text for each in candidates if each.text and each.text != chinese][:_ALTERNATIVES])
    return Replacement(context.name, chinese, round(min(max(risk, 0), 1), 4), tuple(reasons), others)


def rivalry(context: NameContext, chinese: str, candidates: Sequence[Candidate]) -> tuple[float, str]:
    """Return the share of the ranking that goes to other spellings than this one, and the best of those."""
    own = base_form(context, chinese)
    is_same = [each.text == chinese or base_form(context, each.text) == own for each in candidates[:4]]
    better = next((each.text for each, same in zip(candidates, is_same, strict=False) if not same), "")
    return 1 - sum([each.probability for each in compress(candidates, is_same)]), better


def base_form(context: NameContext, chinese: str) -> str:
    """Return a spelling in simplified script and without an optional ending, for comparing it with others."""
    folded = fold(chinese)
    for ending in optional_endings(context):
        if folded.endswith(ending) and len(folded) > len(ending) + 1:
            return folded.removesuffix(ending)
    return folded


def linked_to_names(words: WordLinks, contexts: Sequence[NameContext], chosen: Sequence[str]) -> WordLinks:
    """Return the word links with each name's English words linked to the words of its spelling, and to no others."""
    links, joined = set(words.links), "".join(words.zh)
    owners = [position for position, word in enumerate(words.zh) for _ in word]
    for context, spelling in zip(contexts, chosen, strict=True):
        letters, english = spelling.replace(" ", ""), english_positions(context, words.en)
        if english and letters and (start := joined.find(letters)) >= 0 and joined.count(letters) == 1:
            chinese = set(owners[start : start + len(letters)])
            whole = {zh for zh in chinese if words.zh[zh] in letters}
            links = {(en, zh) for en, zh in links if en not in english and zh not in whole}
            links |= {(en, zh) for en in english for zh in chinese}
    return words._replace(links=tuple(sorted(links)))


def _is_part_of(decided: str, best: Candidate) -> bool:
    """Return whether a decided spelling is only the start or end of a longer one here, as 玛丽 is of 玛丽亚."""
    rest = fold(best.text.replace(decided, "", 1))
    is_foreign = all(sounds().foreignness[ord(character)] >= _CLEARLY_FOREIGN for character in rest)
    return decided in best.text and best.probability > _CONFIDENT and is_foreign


def _risk_in_sentence(
    context: NameContext, chinese: str, candidates: Sequence[Candidate], model: Model
) -> tuple[float, list[Reason]]:
    """Return the risk and reasons that follow from this sentence alone."""
    name, best = context.name, likeliest(candidates)
    kept = Reason(Fault.NATIONALITY, f"{name} stands for a nationality, which stays in English")
    if not chinese.strip():
        hint = f"; the sentence has {best.text}" if best.text and not context.is_nationality else ""
        return 1, [Reason(Fault.EMPTY, f"{name} was replaced by nothing{hint}"), *[kept] * context.is_nationality]
    is_there = chinese in context.zh or close_up(chinese) in close_up(context.zh)
    if chinese == name and context.is_nationality:
        return _NATIONALITY_RISK, [kept]
    if chinese == name and not is_there:
        present = sum(each.probability for each in candidates if each.text)
        hint = f"the sentence has {best.text}" if best.text else "the Chinese does not seem to name it"
        return max(present, _ABSENT_RISK), [Reason(Fault.ABSENT, f"{name} is left in English; {hint}")]
    if not is_there:
        reasons = [Reason(Fault.ABSENT, f"the Chinese does not have {chinese}")]
        is_near = best.text and fold(best.text) != fold(chinese) and not set(best.text).isdisjoint(chinese)
        return 1, (_differences(name, chinese, best.text, True) if is_near else []) + reasons
    doubt, better = rivalry(context, chinese, candidates)
    risk = model.calibrated(context, doubt)
    reasons = _differences(name, chinese, better, doubt > 0.9) if risk >= _WORTH_A_REASON else []
    if context.is_nationality:
        return max(risk, _NATIONALITY_RISK), [kept, *reasons]
    return risk, reasons


def _differences(name: str, chinese: str, better: str, is_confident: bool) -> list[Reason]:
    """Return the types of error that the spelling has if `better` is right."""
    if not better:
        return [Reason(Fault.DISLOCATION, f"the Chinese may not name {name} at all")]
    says = f"{name} {'is likely' if is_confident else 'may be'} {better}, not {chinese}"
    shared = LCSseq.similarity(chinese, better)
    if not shared:
        return [Reason(Fault.DISLOCATION, says)]
    faults = [Fault.LEFT_OUT] * (shared < len(better)) + [Fault.TAKEN_IN] * (shared < len(chinese))
    return [Reason(fault, says) for fault in faults]


def _unusual(context: NameContext, chinese: str, elsewhere: Counter[str], decided: Mapping[str, int]) -> Reason | None:
    """Return a reason if the spelling is unlike those decided earlier, or far rarer than the name's usual one."""
    own = base_form(context, chinese)
    if chinese == context.name or (len(elsewhere) < 2 and not decided):
        return None
    if decided and all(base_form(context, spelling) != own for spelling in decided):
        usual = max(decided, key=decided.__getitem__)
        return Reason(Fault.UNUSUAL, f"{context.name} was decided to be {usual}, and here is {chinese}")
    usual, count = elsewhere.most_common(1)[0] if elsewhere else ("", 0)
    if count < max(2, 2 * elsewhere[own]) or elsewhere[own] > 2 or usual == fold(context.name):
        return None
    return Reason(Fault.UNUSUAL, f"{context.name} is {usual} {counted(count, 'time')} elsewhere, and here {chinese}")
