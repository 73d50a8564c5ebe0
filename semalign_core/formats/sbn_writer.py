"""Write DRSs in any layout of SBN, or in a Penman form."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from semalign_core.alignment import Kind, Layer, runs, tokens_by_element
from semalign_core.errors import SemAlignError
from semalign_core.formats import metadata, sbn_layouts, table
from semalign_core.formats.drg_penman import to_penman
from semalign_core.formats.losses import Loss
from semalign_core.formats.sbn import TOKEN, Drg, in_release, read_drs
from semalign_core.formats.sbn_records import fragment
from semalign_core.graph import UNLINKED
from semalign_core.record import AnyRecord, BadRecord, Record

_WIDEST_COLUMN = 100
_NOT_A_DRS = "These graphs are not DRSs; only one that was read from SBN has this format"


def write(records: Iterable[AnyRecord], to: str, losses: Counter[Loss]) -> Iterator[str]:
    if to == "sbn-tsv":
        yield "id\ttext\tsbn\n"
    for number, record in enumerate(records, 1):
        if to == "sbn":
            yield (_multi_line(record, losses) if isinstance(record, Record) else _as_it_came(record)) + "\n\n"
            continue
        text, sbn = text_and_drs(record)
        if isinstance(record, Record):
            losses[Loss.LINKS] += any(layer.alignments for layer in record.layers)
        if to == "sbn-tsv":  # a row with nothing in it would be skipped on reading
            yield table.write_row([record.id if record.id or text or sbn else str(number), text, sbn])
        elif to == "sbn-lines":
            losses[Loss.TEXT] += bool(text or record.id)
            yield f"{sbn}\n"
        elif to == "sbn-blocks":
            yield f"{record.id or number}\n{text or sbn_layouts.NOTHING}\n{sbn or sbn_layouts.NOTHING}\n\n"
        else:
            graph = to_penman(drg_of(record), fine=to == "smatch1") if isinstance(record, Record) else f"# | {sbn}"
            losses[Loss.UNLINKED_BOX] += graph.count(f"{UNLINKED} (")
            header = [metadata.comment([pair]) for pair in (("id", record.id or str(number)), ("snt", text)) if pair[1]]
            yield "\n".join([*header, graph]) + "\n\n"


def for_release(record: AnyRecord, release: int) -> AnyRecord:
    """Rewrite a record's box indices as that release of the PMB has them."""
    if isinstance(record, BadRecord):
        return record
    return replace(record, blocks=(("sbn", in_release(drg_of(record), release)),))


def text_and_drs(record: AnyRecord) -> tuple[str, str]:
    if isinstance(record, Record):
        return " ".join(record.sentence.text.split()), " ".join(TOKEN.findall(_sbn_of(record)))
    entry = next(sbn_layouts.iter_split(_as_it_came(record)), None)
    return (entry.text, entry.sbn) if entry else ("", "")


def drg_of(record: Record) -> Drg:
    return read_drs(_sbn_of(record))


def _sbn_of(record: Record) -> str:
    if "sbn" not in (blocks := dict(record.blocks)):
        raise SemAlignError(_NOT_A_DRS)
    return blocks["sbn"]


def _as_it_came(record: BadRecord) -> str:
    if record.notation not in ("sbn", "jsonl"):
        raise SemAlignError(_NOT_A_DRS)
    return record.source if record.notation == "sbn" else f"%%% id: {record.id}"


def _multi_line(record: Record, losses: Counter[Loss]) -> str:
    drg, sentence, layer = drg_of(record), record.sentence, record.layer() or Layer(())
    tokens_of = tokens_by_element(layer.of_kind(Kind.SUBGRAPH))
    rows, written = [], dict[str, set[int]]()
    for variable, tokens in drg.lines:
        members = fragment(variable, record.graph)
        linked = {token for member in members for token in tokens_of.get(member, ())}
        written |= dict.fromkeys(members, linked)
        offsets = [(sentence.tokens[start].start, sentence.tokens[end - 1].end) for start, end in runs(sorted(linked))]
        comment = " ".join(f"{metadata.one_line(sentence.text[start:end])} [{start}-{end}]" for start, end in offsets)
        rows.append(
            (tokens[0], " ".join(tokens[1:]), comment) if variable[0] == "s" else ("", " ".join(tokens), comment)
        )
    losses[Loss.SBN_LINE] += sum(tokens != tokens_of.get(node, set()) for node, tokens in written.items()) + (
        "b0" in tokens_of
    )
    losses[Loss.LAYER] += len(record.layers[1:])
    for kind in (Kind.IMPLICIT, Kind.RELATION, Kind.REENTRANCY):
        losses[Loss[kind.name]] += len(layer.of_kind(kind))
    by = " ".join(filter(None, [layer.annotator, "(gold)" * layer.gold]))
    header = {
        "id": record.id,
        "text": metadata.one_line(sentence.text),
        "tokens": " ".join(sentence.words),
        "links": by,
    }
    lines = [f"%%% {key}: {value}".rstrip() for key, value in header.items() if value or key == "id"]
    widths = [min(max(len(row[column]) for row in rows), _WIDEST_COLUMN) for column in (0, 1)]
    return "\n".join(lines + [f"{a:{widths[0]}} {b:{widths[1]}} % {comment}".rstrip() for a, b, comment in rows])
