"""Agreement among annotators' files. They may cover different parts of a corpus, in any order."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.formats.sbn_names import find_names
from semalign_core.pair import Pair
from semalign_core.record import AnyRecord, Record
from semalign_core.score.agreement import Agreement, Judgement, agreement, judge_links, judge_names
from semalign_core.score.alignments import comparable, in_terms_of
from semalign_core.wording import counted

_Item = TypeVar("_Item", Record, Pair)
_NOT_GOLD = ("proposed", "edited", "accepted unseen")  # in the status column of an exported names corpus


def agree_on_links(
    files: Mapping[str, Sequence[AnyRecord]], notes: list[str], methods: Collection[str] = ()
) -> Agreement:
    """In a file that marks some alignments as gold, the others are proposals, and do not count.

    A file that holds only the work of one of the aligners named in `methods` gets a note.
    """
    annotated = {}
    for name, records in files.items():
        layers = [(record, layer) for record in records if isinstance(record, Record) and (layer := record.layer())]
        annotated[name] = [record for record, layer in layers if layer.gold] or [record for record, _ in layers]
        if not annotated[name]:
            raise SemAlignError("It has no alignments", file=name)
        if not any(layer.gold for _, layer in layers) and layers[0][1].annotator in methods:
            notes.append(f"{name} holds no gold, only the proposals of the method {layers[0][1].annotator}")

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
        reviewed = (pair for pair in pairs if not pair.problems and _status(pair) not in _NOT_GOLD)
        annotated[name] = [pair for pair in reviewed if find_names(pair.sbn_zh)]
        if not annotated[name]:
            raise SemAlignError("It has no reviewed names in a column sbn_zh", file=name)

    def judgements() -> Iterator[Judgement]:
        for versions in _matched(annotated, {name: len(pairs) for name, pairs in files.items()}, notes):
            first = next(iter(versions.values()))
            english, spellings = find_names(first.sbn_en), {}
            for name, pair in versions.items():
                if len(spelt := find_names(pair.sbn_zh)) == len(english):
                    spellings[name] = spelt
                else:
                    has = f"{counted(len(spelt), 'name')}, and its English DRS {len(english)}"
                    notes.append(f"Not compared: the row at {name}:{pair.line} has {has}")
            yield judge_names(first.id, first.zh, english, spellings)

    return _required(agreement(judgements()), notes)


def _status(pair: Pair) -> str:
    return next((cell.strip().lower() for name, cell in pair.cells if name.strip().lower() == "status"), "")


def _matched(files: Mapping[str, list[_Item]], sizes: dict[str, int], notes: list[str]) -> list[dict[str, _Item]]:
    """Gather each sentence's versions. Its id tells it from a repeat, unless the files have no id in common."""
    holders = Counter(item_id for items in files.values() for item_id in {item.id for item in items})
    uses_ids = all(any(item.id and holders[item.id] > 1 for item in items) for items in files.values())
    versions: defaultdict[Hashable, dict[str, _Item]] = defaultdict(dict)
    for name, items in files.items():
        seen = Counter[Hashable]()
        for item in items:
            text = item.zh if isinstance(item, Pair) else item.sentence.text
            key = (item.id if uses_ids else "", "".join(text.split()))
            seen[key] += 1
            versions[key, seen[key]][name] = item
    shared = [found for found in versions.values() if len(found) > 1]
    compared = Counter(name for found in shared for name in found)
    for name, items in files.items():
        if unreviewed := sizes[name] - len(items):
            notes.append(f"Not compared: {counted(unreviewed, 'record')} of {name} without an annotator's work")
        if alone := len(items) - compared[name]:
            notes.append(f"Not compared: {counted(alone, 'record')} of {name} that no other file has")
    return shared


def _required(found: Agreement, notes: list[str]) -> Agreement:
    if not found.items:
        raise SemAlignError(". ".join(["No two files have a sentence that can be compared", *notes[-1:]]))
    return found
