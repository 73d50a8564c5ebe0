"""A row of a names corpus as the browser has it. Places in a sentence count code points."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from semalign_core.draw.svg import draw
from semalign_core.formats.sbn.drs import can_be_written
from semalign_core.model.decision import Decision, Item
from semalign_core.model.record import Record
from semalign_core.names.contexts import contexts_of
from semalign_core.project.names import rows
from semalign_ui.workbench.payload import Json, common_data

_MOST_ALTERNATIVES = 8
_LONGEST_ENGLISH = 20


def row_data(item: Item, corrected: dict[str, Counter[str]]) -> Json:
    """`corrected` holds the annotator's own corrections, whose spellings lead the alternatives where they fit."""
    record, pair, zh = item.record, rows.pair_of(item.record), item.record.sentence.text
    ranked = {name["element"]: name["alternatives"] for name in item.tags.get("names", ())}
    seen = [*item.proposal, *(link for decision in item.history for link in decision.links or ())]
    proposed, given = rows.by_element(item.proposal), rows.given_spellings(record)
    shapes = {node.id: f"n{index}" for index, node in enumerate(record.graph.nodes)}
    names, labels = [], {}
    for (element, english), mention in zip(rows.names_of(record), contexts_of(pair), strict=True):
        own = [spelling for spelling, _ in corrected.get(english, Counter()).most_common() if spelling in zh]
        # The page leaves out the spelling that it shows as proposed, which on a decided row may be an earlier one.
        known = [*own, *([proposed[element].spelling] if element in proposed else []), given.get(element, "")]
        alternatives = list(dict.fromkeys([*filter(can_be_written, known), *ranked.get(element, ())]))[
            : _MOST_ALTERNATIVES + 1
        ]
        short = english if len(english) <= _LONGEST_ENGLISH else english[: _LONGEST_ENGLISH - 1] + "…"
        widest = max([3, *(len(link.spelling) for link in seen if element in link.elements)])
        labels[element] = f"{short} → {'字' * min(widest, 10)}"  # room for what the browser writes there
        about = {"id": element, "english": english, "short": short, "place": mention.place, "shape": shapes[element]}
        names.append(about | {"alternatives": alternatives, "own": own, "given": given.get(element)})
    nodes = tuple(node._replace(label=labels.get(node.id, node.label)) for node in record.graph.nodes)
    words = item.tags.get("words", {})
    data = common_data(item)
    for decision, written in zip(item.history, data["history"], strict=True):
        written["faults"] = faults_of(decision, record)
    return data | {
        "en": pair.en,
        "zh": zh,
        "enWords": _places(words.get("en", ()), pair.en),
        "zhWords": _places(words.get("zh", ()), zh),
        "wordLinks": words.get("links", ()),
        "nodes": names,
        "edges": [],
        "svg": draw(replace(record.graph, nodes=nodes)),
    }


def faults_of(decision: Decision, record: Record) -> dict[str, str]:
    return {name.element: name.fault for name in rows.corrections(record, decision.links or (), decision.shown or ())}


def _places(words: Iterable[str], text: str) -> list[tuple[int, int] | None]:
    """Find each word after the one before; a tokeniser may have changed some beyond finding."""
    folded = "".join(character.lower()[0] for character in text)
    places: list[tuple[int, int] | None] = []
    end = missed = 0
    for word in words:
        start = folded.find(word.lower(), end)
        if start < 0 or sum(map(str.isalnum, text[end:start])) > missed:
            places.append(None)
            missed += len(word)
        else:
            end, missed = start + len(word), 0
            places.append((start, end))
    return places
