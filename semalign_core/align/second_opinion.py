"""Rate the alignments that came with a file, so that the doubtful ones are reviewed first."""

from dataclasses import replace

from semalign_core.alignment import Alignment, Kind, Layer
from semalign_core.record import Record

_AGREED, _UNCHECKED, _DISPUTED = 0.9, 0.75, 0.4


def rate(given: Layer, ours: Layer, record: Record) -> Layer:
    """Give each link without a confidence one, by whether our own proposal has it too.

    Agreement counts for nothing where the links may be ours: they are signed so, or say nothing that we would not.
    """
    same = {alignment: alignment for alignment in ours.alignments}
    placed = {node: link for link in ours.of_kind(Kind.SUBGRAPH) for node in link.elements}

    def counterpart(link: Alignment) -> Alignment | None:
        """Find our link to the same words, although a format may have dropped or regrouped some of its nodes."""
        found = (
            [placed.get(node) for node in record.graph.in_order(link.elements)] if link.kind is Kind.SUBGRAPH else []
        )
        is_ours = found and all(other and other.tokens == link.tokens for other in found)
        return same.get(link) or (found[0] if is_ours else None)

    is_echo = given.is_proposal or (not given.gold and all(map(counterpart, given.of_kind(Kind.SUBGRAPH))))

    def rated(link: Alignment) -> Alignment:
        if is_echo and (own := counterpart(link)):
            return replace(link, confidence=own.confidence or 0, reason=own.reason)
        if link in same:
            confidence = max(same[link].confidence or 0, _AGREED)
            return replace(link, confidence=confidence, reason=f"From the file; also, {same[link].reason}")
        if link.kind is not Kind.SUBGRAPH:
            return replace(link, confidence=_UNCHECKED, reason="From the file")
        node = record.graph.in_order(link.elements)[0]
        is_wider = any(set(placed[n].tokens) <= set(link.tokens) for n in link.elements if n in placed)
        if record.graph.is_drg and is_wider and not is_echo:
            # The PMB's spans take in the function words around the one that we choose.
            return replace(link, confidence=_AGREED, reason="From the file; SemAlign chooses a word within this span")
        other, name = placed.get(node), record.graph.name_of(node)
        if other is None:
            doubt = f"leave {name} unaligned"
        else:
            fragment = " + ".join(map(record.graph.name_of, record.graph.in_order(other.elements)))
            doubt = f"link {fragment} to “{record.sentence.quote(other.tokens)}”"
        return replace(link, confidence=_DISPUTED, reason=f"From the file; SemAlign would {doubt}")

    return replace(given, alignments=tuple(rated(a) if a.confidence is None else a for a in given.alignments))
