"""Agreement among annotators' files. They may cover different parts of a corpus, in any order."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.formats.pair_columns import status_of
from semalign_core.formats.sbn_names import find_names
from semalign_core.pair import Pair
from semalign_core.record import AnyRecord, Record
from semalign_core.score.agreement import Agreement, Judgement, agreement, judge_links, judge_names
from semalign_core.score.alignments import comparable, in_terms_of
from semalign_core.score.gold import reference_layers
from semalign_core.score.sentences import sentence_key
from semalign_core.wording import counted

_Item = TypeVar("_Item", Record, Pair)
_NOT_GOLD = ("proposed", "edited", "accepted unseen")  # in the status column of an exported names corpus


def agree_on_links(files: Mapping[str, Sequence[AnyRecord]], notes: list[str]) -> Agreement:
    """Return the agreement among each file's alignments of the highest standing; proposals beside gold do not count."""
    annotated = {}
    for name, records in files.items():
        layers = reference_layers(records)
        annotated[name] = [r for r, layer in zip(records, layers, strict=True) if layer and isinstance(r, Record)]
        if not (first := next(filter(None, layers), None)):
            is_readable = any(isinstance(record, Record) for record in records)
            raise SemAlignError("It has no alignments" if is_readable else "No record can be read", file=name)
        if first.is_proposal:
            notes.append(f"{name} holds no gold, only the proposals of the method {first.annotator}")

    def judgements() -> Iterator[Judgement]:
        for versions in _matched(annotated, {name: len(records) for name, records in files.items()}, notes):
            first_name, first = next(iter(versions.items()))
            opinions = {}
            for name, record in versions.items():
                where = f"Not compared: the record at {name}:{record.line}, beside {first_name}:{first.line},"
                try:
                    if layer := record.layer():
                        opinions[name] = comparable(in_terms_of(first, record, layer, where), first).alignments
                except SemAlignError as error:
                    notes.append(error.message)
            yield judge_links(first.id or f"line {first.line}", first.graph, opinions)

    return _required(agreement(judgements()), notes)


def agree_on_names(files: Mapping[str, Sequence[Pair]], notes: list[str]) -> Agreement:
    """Compare the names in the column `sbn_zh`."""
    annotated = {}
    for name, pairs in files.items():
        reviewed = (pair for pair in pairs if not pair.problems and status_of(pair) not in _NOT_GOLD)
        annotated[name] = [pair for pair in reviewed if find_names(pair.sbn_zh)]
        if not annotated[name]:
            raise SemAlignError("It has no reviewed names in a column sbn_zh", file=name)

    def judgements() -> Iterator[Judgement]:
        for versions in _matched(annotated, {name: len(pairs) for name, pairs in files.items()}, notes):
            first_name, first = next(iter(versions.items()))
            english, spellings = find_names(first.sbn_en), {}
            for name, pair in versions.items():
                if find_names(pair.sbn_en) != english:
                    where = f"the row at {name}:{pair.line}, beside {first_name}:{first.line},"
                    notes.append(f"Not compared: {where} has other names in its English DRS")
                elif len(spelt := find_names(pair.sbn_zh)) == len(english):
                    spellings[name] = spelt
                else:
                    has = f"{counted(len(spelt), 'name')}, and its English DRS {len(english)}"
                    notes.append(f"Not compared: the row at {name}:{pair.line} has {has}")
            yield judge_names(first.id, first.zh, english, spellings)

    return _required(agreement(judgements()), notes)


def _text(item: Record | Pair) -> str:
    return item.zh if isinstance(item, Pair) else item.sentence.text


def _matched(files: Mapping[str, list[_Item]], sizes: dict[str, int], notes: list[str]) -> list[dict[str, _Item]]:
    """Gather each sentence's versions. Its id tells it from a repeat, unless the files have no id in common."""
    holders = Counter(item_id for items in files.values() for item_id in {item.id for item in items})
    uses_ids = all(any(item.id and holders[item.id] > 1 for item in items) for items in files.values())
    versions: defaultdict[Hashable, dict[str, _Item]] = defaultdict(dict)
    for name, items in files.items():
        seen = Counter[Hashable]()
        for item in items:
            key = (item.id if uses_ids else "", sentence_key(_text(item)))
            seen[key] += 1
            versions[key, seen[key]][name] = item
    shared = [found for found in versions.values() if len(found) > 1]
    compared = Counter(name for found in shared for name in found)
    for name, items in files.items():
        if unreviewed := sizes[name] - len(items):
            notes.append(f"Not compared: {counted(unreviewed, 'record')} of {name} without an annotator's work")
        if alone := len(items) - compared[name]:
            notes.append(f"Not compared: {counted(alone, 'record')} of {name} that no other file has")
    notes += _clashes([next(iter(found.items())) for found in versions.values() if len(found) == 1])
    return shared


def _clashes(alone: list[tuple[str, _Item]]) -> list[str]:
    """Name the first id that has one sentence in one file, and another in another."""
    first_seen: dict[str, tuple[str, _Item]] = {}
    for name, item in alone:
        other_name, other = first_seen.setdefault(item.id, (name, item))
        if item.id and other_name != name and sentence_key(_text(item)) != sentence_key(_text(other)):
            return [f"Id {item.id} has one sentence at {other_name}:{other.line} and another at {name}:{item.line}"]
    return []


def _required(found: Agreement, notes: list[str]) -> Agreement:
    if not found.items:
        raise SemAlignError(". ".join(["No two files have a sentence that can be compared", *notes[-1:]]))
    return found
