"""A sentence pair as a stored record: the Chinese sentence, the English DRG, and a link for each name."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, overload

from semalign_core.errors import SemAlignError
from semalign_core.formats.pairs.reader import read_pairs
from semalign_core.formats.pairs.rows import named_cells
from semalign_core.formats.pairs.writer import joined_cells, write_pairs
from semalign_core.formats.penman import read_graph
from semalign_core.formats.sbn.drg import to_penman
from semalign_core.formats.sbn.drs import can_be_written, find_names, read_drs, replace_names
from semalign_core.formats.sbn.entries import read_entry
from semalign_core.limits import MAX_NAME_CHARACTERS
from semalign_core.model.alignment import Alignment, Kind, in_reading_order
from semalign_core.model.decision import Decision, Status
from semalign_core.model.graph import Graph
from semalign_core.model.pair import Fault, Pair, Projection, Remarks
from semalign_core.model.record import AnyRecord, BadRecord, Record
from semalign_core.model.sentence import Sentence
from semalign_core.text.chinese import unsegmented

NOTATION = "pair"
UNFINISHED = (Status.DRAFT, Status.SKIPPED)  # in these, a name that nobody has decided follows the proposal
Links = tuple[Alignment, ...]


class Name(NamedTuple):
    element: str
    english: str


class Correction(NamedTuple):
    element: str
    english: str
    proposed: str
    corrected: str
    fault: str


def is_row(record: Record) -> bool:
    return NOTATION in dict(record.blocks)


def record_of(projection: Projection, *, is_given: bool) -> AnyRecord:
    """`is_given` says that the Chinese DRS came with the row, and so is kept as it came until it is corrected."""
    pair = projection.pair
    try:
        if pair.problems:
            raise SemAlignError(pair.problems[0].message)
        drg = read_drs(pair.sbn_en)
        graph = read_graph(to_penman(drg))
        names = _locate(find_names(pair.sbn_en), graph)
    except SemAlignError as error:
        cause = error if pair.problems else SemAlignError(f"In the English DRS: {error.message}")
        return BadRecord.from_error(cause, pair.id, pair.line, write_pairs([pair]).rstrip("\n"), NOTATION)
    row: dict[str, Any] = {"en": pair.en, "zh": pair.zh, "sbn_en": pair.sbn_en, "cells": pair.cells, "names": names}
    row |= {"en_tokens": pair.en_tokens, "zh_tokens": pair.zh_tokens}
    if any(pair.remarks):
        row["remarks"] = pair.remarks
    if is_given:
        row |= {"sbn_zh": pair.sbn_zh, "given": [replacement.chinese for replacement in projection.replacements]}
    blocks = (("sbn", drg.to_sbn()), (NOTATION, json.dumps(row, ensure_ascii=False)))
    return Record(pair.id, Sentence(unsegmented(pair.zh)), graph, blocks=blocks, line=pair.line)


def proposal_of(projection: Projection, record: Record) -> tuple[Links, dict[str, Any]]:
    """Return the proposed links, and what else the page shows: each name's alternatives, and the word links."""
    links, about = [], []
    for name, replacement in zip(names_of(record), projection.replacements, strict=True):
        reason = "; ".join(f"{fault}: {explanation}" for fault, explanation in replacement.reasons)
        is_nationality = any(fault is Fault.NATIONALITY for fault, _ in replacement.reasons)
        detail, confidence = Fault.NATIONALITY if is_nationality else "", round(1 - replacement.risk, 5)
        links.append(
            Alignment((), frozenset([name.element]), Kind.NAME, detail, confidence, reason, replacement.chinese)
        )
        about.append(name._asdict() | {"alternatives": replacement.alternatives})
    return in_reading_order(links), {"names": about, "words": projection.words._asdict()} if about else {}


def pair_of(record: AnyRecord) -> Pair:
    if isinstance(record, BadRecord):
        return read_pairs(record.source)[0]
    row = _row(record)
    tokens = tuple(row["en_tokens"]), tuple(row["zh_tokens"])
    cells = tuple((name, cell) for name, cell in row["cells"])
    remarks = Remarks(*(tuple(map(tuple, lines)) for lines in row.get("remarks", ())))
    return Pair(record.id, row["en"], row["zh"], row["sbn_en"], row.get("sbn_zh", ""), *tokens, cells, remarks=remarks)


def has_given(record: Record) -> bool:
    """Say whether the row came with a Chinese DRS to be checked."""
    return bool(_row(record).get("sbn_zh", "").strip())


def given_spellings(record: Record) -> dict[str, str]:
    """Return, by element, the names of the Chinese DRS that came to be checked."""
    row = _row(record)
    return {element: spelling for (element, _), spelling in zip(row["names"], row.get("given", ()), strict=False)}


@overload
def with_earlier(old: AnyRecord, new: Record) -> Record: ...
@overload
def with_earlier(old: AnyRecord, new: BadRecord) -> BadRecord: ...
def with_earlier(old: AnyRecord, new: AnyRecord) -> AnyRecord:
    """Return a row's new version with what only the old one has: columns, comments and a Chinese DRS to be checked."""
    earlier, later = pair_of(old), pair_of(new)
    cells, remarks = joined_cells(earlier, later), later.remarks if any(later.remarks) else earlier.remarks
    kept: dict[str, Any] = {"cells": cells} if len(cells) > len(named_cells(later)) else {}
    kept |= {"remarks": remarks} if remarks != later.remarks else {}
    if isinstance(new, BadRecord):
        return replace(new, source=write_pairs([replace(later, **kept)]).rstrip("\n")) if kept else new
    before, row = _row(old) if isinstance(old, Record) else {}, _row(new)
    is_given_before = isinstance(old, Record) and has_given(old) and not has_given(new)
    if is_given_before and find_names(earlier.sbn_en) == find_names(later.sbn_en):
        kept |= {"sbn_zh": before["sbn_zh"], "given": before["given"]}
        if before["sbn_en"] != row["sbn_en"]:  # the names move into the new DRS
            names = zip(before["given"], row["names"], strict=True)
            kept["sbn_zh"] = replace_names(row["sbn_en"], [zh if can_be_written(zh) else en for zh, (_, en) in names])
    blocks = dict(new.blocks) | {NOTATION: json.dumps(row | kept, ensure_ascii=False)}
    return replace(new, blocks=tuple(blocks.items())) if kept else new


def names_of(record: Record) -> list[Name]:
    """List the names in written order."""
    return [Name(*name) for name in _row(record)["names"]]


def by_element(links: Iterable[Alignment]) -> dict[str, Alignment]:
    return {element: link for link in links for element in link.elements}


def spelt(element: str, spelling: str) -> Alignment:
    """Make the link of a person's choice, which has no confidence."""
    return Alignment((), frozenset([element]), Kind.NAME, spelling=spelling)


def with_proposal(decision: Decision, proposal: Links) -> Decision:
    """Return a half-edited row's decision with the latest proposal for the names that it leaves undecided."""
    if decision.status not in UNFINISHED or not decision.links or not decision.shown:
        return decision
    links, shown = (follow_proposal(each, decision.links, proposal) for each in (decision.links, decision.shown))
    return replace(decision, links=links, shown=shown)


def follow_proposal(links: Links, chosen: Links, proposal: Links) -> Links:
    """Return the links, with the proposal's in place of those that still have a confidence in `chosen`."""
    undecided = {link.elements for link in chosen if link.confidence is not None}
    latest = {link.elements: link for link in proposal if link.elements in undecided}
    return tuple(latest.get(link.elements, link) for link in links)


def chinese_drs(record: Record, links: Links, *, mend: bool = False) -> str:
    """Write the DRS with these spellings. A given one that is malformed stays so, unless `mend` says otherwise."""
    row, chosen = _row(record), by_element(links)
    spellings = [chosen[element].spelling if element in chosen else "" for element, _ in row["names"]]
    if not mend and spellings == row.get("given"):
        return str(row["sbn_zh"])
    names = [new if can_be_written(new) else old for new, (_, old) in zip(spellings, row["names"], strict=True)]
    if len(find_names(given := row.get("sbn_zh", ""))) == len(names):
        corrected = replace_names(given, names)
        if read_entry(corrected).drg:
            return corrected
    return replace_names(row["sbn_en"], names)


def check_links(record: Record, links: Links, *, is_gold: bool) -> None:
    """Refuse a spelling that no DRS could hold, and gold that leaves a name open."""
    if not is_row(record):
        if any(link.kind is Kind.NAME for link in links):
            raise SemAlignError("Only the rows of a names corpus take spellings")
        return
    names, chosen = dict(names_of(record)), by_element(links)
    is_sound = all(link.kind is Kind.NAME and len(link.elements) == 1 for link in links)
    if not is_sound or not chosen.keys() <= names.keys() or (is_gold and len(chosen) != len(links)):
        raise SemAlignError("A row takes one spelling for each of its names, and no other links")
    for element, english in names.items():
        link = chosen.get(element)
        if not is_gold and (link is None or link.confidence is not None):
            continue
        check_spelling(link.spelling if link else "", english)


def check_spelling(spelling: str, english: str) -> None:
    if not spelling.strip():
        raise SemAlignError(f"{english} has no spelling yet")
    if spelling != english and (len(spelling) > MAX_NAME_CHARACTERS or not can_be_written(spelling)):
        raise SemAlignError(
            f'A name has at most {MAX_NAME_CHARACTERS} characters, and no ", line break or piece of a DRS'
        )


def corrections(record: Record, links: Links, proposal: Links) -> list[Correction]:
    """List the names that differ from the proposal, each with the error type recorded, or else the likely one."""
    chosen, proposed = by_element(links), by_element(proposal)
    found = []
    for element, english in names_of(record):
        new, old = chosen.get(element), proposed.get(element)
        if new and old and new != old:
            fault = new.detail if new.detail in tuple(Fault) else _likely_fault(old, new.spelling, english, record)
            found.append(Correction(element, english, old.spelling, new.spelling, str(fault)))
    return found


def _likely_fault(proposed: Alignment, corrected: str, english: str, record: Record) -> Fault:
    if not proposed.spelling.strip():
        return Fault.EMPTY
    if proposed.detail == Fault.NATIONALITY and corrected == english:
        return Fault.NATIONALITY
    if set(proposed.spelling) < set(corrected):
        return Fault.LEFT_OUT
    if set(corrected) < set(proposed.spelling):
        return Fault.TAKEN_IN
    return Fault.DISLOCATION if proposed.spelling in record.sentence.text else Fault.ABSENT


def _row(record: Record) -> Any:
    return json.loads(dict(record.blocks)[NOTATION])


def _locate(english: list[str], graph: Graph) -> list[Name]:
    """Find each quoted name's constant. A `Name ?` has a constant too, and is passed over."""
    edges = sorted((edge for edge in graph.edges if edge.role == ":Name"), key=lambda edge: int(edge.source[1:]))
    constants = (graph.node[edge.target] for edge in edges)
    names = []
    for name in english:
        node = next((node for node in constants if _letters(node.label) == _letters(name)), None)
        if node is None:
            raise SemAlignError(f"the name {name} has a quotation mark inside it")
        names.append(Name(node.id, name))
    return names


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name)))
