"""Results as CSV for a spreadsheet."""

from collections.abc import Iterable

from semalign_core.explore.coverage import Coverage
from semalign_core.explore.inconsistencies import Inconsistency
from semalign_core.explore.pairings import Partner
from semalign_core.formats.spreadsheet import write_csv

_MOST_IDS = 200  # in one cell


def sentences_csv(sentences: Iterable[tuple[str, str]]) -> bytes:
    return _csv(["id", "sentence"], sentences)


def partners_csv(subject: str, partners: list[Partner]) -> bytes:
    rows = ((subject, one.text, one.note, one.times, round(one.share, 4)) for one in partners)
    return _csv(["item", "aligned_to", "note", "times", "share"], rows)


def inconsistencies_csv(findings: list[Inconsistency]) -> bytes:
    rows = (
        (
            one.kind,
            one.description,
            round(one.score, 3),
            one.usual,
            len(one.hits),
            " ".join(one.hits.labels[:_MOST_IDS]),
        )
        for one in findings
    )
    return _csv(["kind", "description", "score", "times_otherwise", "sentences", "ids"], rows)


def coverage_csv(coverage: Coverage) -> bytes:
    return _csv(["concept", "aligned", "hidden_subject", "unaligned"], coverage.concepts)


def _csv(headings: list[str], rows: Iterable[Iterable[object]]) -> bytes:
    return write_csv([headings, *rows]).encode("utf-8-sig")  # the mark tells Excel that this is UTF-8
