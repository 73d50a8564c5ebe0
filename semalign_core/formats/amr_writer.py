"""Write a record as an AMR file holds it, in JAMR's or ISI's notation."""

from collections import Counter
from collections.abc import Iterable

from semalign_core.alignment import Alignment, Kind, Layer
from semalign_core.formats import isi, jamr, metadata, penman
from semalign_core.formats.addresses import isi_addresses, jamr_addresses
from semalign_core.formats.amr_layers import EXTRA_KEYS
from semalign_core.formats.losses import Loss, count_common_losses
from semalign_core.record import Record


def write_jamr(record: Record, losses: Counter[Loss]) -> str:
    graph, lines = record.graph, _header(record)
    addresses = jamr_addresses(graph)
    for layer in record.layers:
        starred = [a for a in layer.of_kind(Kind.REENTRANCY) if a.elements <= addresses.keys() and not a.detail]
        items = jamr.write_items(layer.of_kind(Kind.SUBGRAPH), graph, addresses)
        items += ["*" + item for item in jamr.write_items(starred, graph, addresses)]
        losses[Loss.DETAIL] += sum(bool(a.detail) for a in layer.of_kind(Kind.SUBGRAPH))
        written = set(starred)
        others = [a for a in layer.alignments if a.kind is not Kind.SUBGRAPH and a not in written]
        lines += [_alignments_line(items, layer), *_extra_lines(others, record, losses)]
    if record.layers:
        lines += jamr.node_lines(record.layers[-1].of_kind(Kind.SUBGRAPH), graph)
    count_common_losses(record, losses)
    return "\n".join([*lines, graph.text])


def write_isi(record: Record, losses: Counter[Loss]) -> str:
    graph, lines = record.graph, _header(record)
    markers: dict[str, list[int]] = {}
    for layer in record.layers:
        native = [a for a in layer.alignments if all(isi.natural_kind(e, graph) is a.kind for e in a.elements)]
        markers = isi.to_markers(native, record.sentence)
        groups = isi.numbered_tokens(record.sentence)
        reread = {element: {t for n in numbers for t in groups[n]} for element, numbers in markers.items()}
        as_marked = set(isi.to_alignments(reread, graph))
        for changed in set(layer.of_kind(Kind.SUBGRAPH)) - as_marked:
            losses[Loss.LEADING_TAG if not groups or changed.tokens[0] < groups[0].start else Loss.GROUPING] += 1
        losses[Loss.DETAIL] += sum(bool(alignment.detail) for alignment in layer.of_kind(Kind.SUBGRAPH))
        others = [a for a in layer.alignments if a.kind is not Kind.SUBGRAPH and (a.detail or a not in as_marked)]
        lines += [_alignments_line(isi.write_items(markers, graph), layer), *_extra_lines(others, record, losses)]
    count_common_losses(record, losses)
    return "\n".join([*lines, penman.write_graph(graph, markers)])


def _header(record: Record) -> list[str]:
    """Keep the header, and add the id, sentence and tokens where it lacks them."""
    lines, given = list(record.header), metadata.values(record.header)
    if record.id and "id" not in given:
        lines.insert(0, metadata.comment([("id", record.id)]))
    if not any(key.partition("-")[0] in ("snt", "tok") for key in given):
        lines.append(metadata.comment([("snt", record.sentence.text)]))
    if record.sentence.tokens and "tok" not in given:
        lines.append(metadata.comment([("tok", " ".join(record.sentence.words))]))
    return lines


def _alignments_line(items: list[str], layer: Layer) -> str:
    annotator = [("annotator", layer.annotator)] if layer.annotator else []
    gold = [("gold", "")] if layer.gold else []
    return metadata.comment([("alignments", " ".join(items)), *annotator, *layer.tags, *gold])


def _extra_lines(alignments: Iterable[Alignment], record: Record, losses: Counter[Loss]) -> list[str]:
    lines, graph = [], record.graph
    for kind, key in EXTRA_KEYS.items():
        if chosen := [alignment for alignment in alignments if alignment.kind is kind]:
            addresses = jamr_addresses(graph) if kind is Kind.IMPLICIT else isi_addresses(graph)
            lines.append(metadata.comment([(key, " ".join(jamr.write_items(chosen, graph, addresses)))]))
            losses[Loss[f"{kind.name}_IN_COMMENT"]] += len(chosen)
    return lines
