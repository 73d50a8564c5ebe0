"""Several systems' scores side by side: as text, JSON, CSV or LaTeX."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from semalign_core.formats.table import write_csv
from semalign_core.score.metrics import Counts, Credit, Scores

_COLUMNS = ("precision", "recall", "f1", "macro_f1", *Counts._fields, "f1_low", "f1_high", "p_value", "f1_at_most")
_LATEX = {
    "–": "--",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass
class Report:
    """Systems' scores, each after the first tested against it. With `confidence`, each F1 gets an interval."""

    systems: dict[str, Scores]
    titles: dict[str, str]
    confidence: bool = False

    @property
    def signature(self) -> str:
        signature = " ".join(dict.fromkeys(scores.signature for scores in self.systems.values()))
        if not self.confidence and len(self.systems) == 1:
            return signature
        from semalign_core.score.significance import RESAMPLES, SEED

        return f"{signature}|resamples:{RESAMPLES}|seed:{SEED}"

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for scores in self.systems.values() for note in scores.notes))

    @cached_property
    def figures(self) -> dict[str, dict[str, dict[str, Any]]]:
        """The figures by system and metric, with shares from 0 to 1."""
        return {
            system: {name: self._figures(scores, name, total) for name, total in scores.totals.items()}
            for system, scores in self.systems.items()
        }

    def to_data(self, *, per_pair: bool = False) -> dict[str, Any]:
        """Return the first system's figures at the top level and, where there are several, all under `systems`."""
        return self._described(list if per_pair else None)

    def json_pieces(self, *, per_pair: bool = False) -> Iterator[str]:
        """Yield the JSON of `to_data`, a pair at a time."""
        yield from _json_pieces(self._described(iter if per_pair else None))
        yield "\n"

    def text_lines(self, *, per_pair: bool = False) -> Iterator[str]:
        for number, (system, scores) in enumerate(self.systems.items()):
            yield "\n" * bool(number) + f"{system}\n" * (len(self.systems) > 1)
            extra = f"{'macro F1':>10}" + f"{'95% interval':>14}" * self.confidence
            extra += f"{'p':>8}" * any("p_value" in figures for figures in self.figures[system].values())
            headings = _line("metric", "precision", "recall", "F1", "matched", "pred", "gold")
            yield f"{headings}  id\n" * per_pair
            for label, name, counts in _itemised(scores) if per_pair else ():
                yield f"{_counts_line(name, counts)}  {label}\n"
            yield "\n" * per_pair + headings + extra + "\n"
            for name, total in scores.totals.items():
                figures, line = self.figures[system][name], _counts_line(name, total)
                if total.pred or total.gold:
                    line += f"{100 * figures['macro_f1']:>10.1f}"
                    line += f"{interval_text(figures):>14}" if self.confidence else ""
                    line += f"{figures['p_value']:>8.3f}" if "p_value" in figures else ""
                yield line + "\n"
        yield self.signature + "\n"

    def f1_rows(self, *, intervals: bool = False) -> Iterator[list[str]]:
        """Yield the papers' table: a metric a row, a system a column, and * where p is below 0.05."""
        for name in dict.fromkeys(name for figures in self.figures.values() for name in figures):
            found = (figures.get(name) for figures in self.figures.values())
            cells = [_f1_cell(figures, intervals) for figures in found]
            yield [self.titles.get(name, name), *cells]

    def to_csv(self) -> str:
        return write_csv(self.rows())

    def rows(self) -> list[list[str]]:
        """Return the headings, and a row for each system and metric."""
        rows = (
            [system, name, *(str(figures.get(column, "")) for column in _COLUMNS), self.signature]
            for system, metrics in self.figures.items()
            for name, figures in metrics.items()
        )
        return [["system", "metric", *_COLUMNS, "signature"], *rows]

    def pair_rows(self) -> Iterator[list[str]]:
        """Yield the headings, and a row for each system, pair or document, and metric."""
        columns = list(Counts().to_data())
        yield ["system", "id", "metric", *columns]
        for system, scores in self.systems.items():
            for label, name, counts in _itemised(scores):
                yield [system, label, name, *map(str, map(counts.to_data().get, columns))]

    def to_latex(self) -> str:
        def row(cells: list[str]) -> str:
            escaped = (
                re.sub(r"[\\~^<>|&%$#_{}–]", lambda found: _LATEX.get(found[0], f"\\{found[0]}"), c) for c in cells
            )
            return " & ".join(escaped) + r" \\"

        body = [row(["Metric", *self.systems]), r"\hline", *map(row, self.f1_rows(intervals=self.confidence))]
        return "\n".join(
            [
                f"% {self.signature}",
                *["% * differs from the first system, p < 0.05"] * (len(self.systems) > 1),
                rf"\begin{{tabular}}{{l{'r' * len(self.systems)}}}",
                r"\hline",
                *body,
                r"\hline",
                r"\end{tabular}",
                "",
            ]
        )

    def _described(self, collect_pairs: Callable[[Iterator[Any]], object] | None) -> dict[str, Any]:
        def described(system: str) -> dict[str, Any]:
            scores = self.systems[system]
            found = {"metrics": self.figures[system]} | ({"notes": scores.notes} if scores.notes else {})
            if not collect_pairs:
                return found
            documents = {"documents": list(_listed(scores.documents, scores.by_document))} if scores.documents else {}
            return found | {"pairs": collect_pairs(_listed(scores.ids, scores.counts))} | documents

        several = {"systems": {system: described(system) for system in self.systems}} if len(self.systems) > 1 else {}
        return {"signature": self.signature} | described(next(iter(self.systems))) | several

    def _figures(self, scores: Scores, name: str, total: Counts | Credit) -> dict[str, Any]:
        first = next(iter(self.systems.values()))
        counts, firsts = (side.by_document.get(name) or side.counts[name] for side in (scores, first))
        figures = total.to_data() | {"macro_f1": scores.macro_f1(name)}
        if name in scores.unproven:
            figures["f1_at_most"] = scores.f1_at_most(name)
        is_one_document = name in scores.by_document and sum(bool(c.pred or c.gold) for c in counts) < 2
        if (self.confidence or scores is not first) and not is_one_document:  # which gives nothing to resample
            from semalign_core.score.significance import confidence_interval, p_value

            if self.confidence:
                figures["f1_low"], figures["f1_high"] = confidence_interval(counts)
            if scores is not first:
                figures["p_value"] = p_value(firsts, counts)
        return figures


def _itemised(scores: Scores) -> Iterator[tuple[str, str, Counts | Credit]]:
    """Yield each pair's id with each metric and its counts, and then each document's name likewise."""
    for index, label in enumerate(scores.ids):
        yield from ((label, name, counts[index]) for name, counts in scores.counts.items())
    for index, label in enumerate(scores.documents):
        yield from ((label or "document", name, found[index]) for name, found in scores.by_document.items())


def _listed(labels: list[str], metrics: Mapping[str, Sequence[Counts | Credit]]) -> Iterator[dict[str, Any]]:
    for index, label in enumerate(labels):
        yield {"id": label, "metrics": {name: counts[index].to_data() for name, counts in metrics.items()}}


def _json_pieces(value: object) -> Iterator[str]:
    """Write JSON in which a list may be given as an iterator."""
    if isinstance(value, dict):
        yield "{"
        for number, (key, inner) in enumerate(value.items()):
            yield ", " * bool(number) + json.dumps(key, ensure_ascii=False) + ": "
            yield from _json_pieces(inner)
        yield "}"
    elif isinstance(value, Iterator):
        yield "["
        yield from (", " * bool(number) + json.dumps(inner, ensure_ascii=False) for number, inner in enumerate(value))
        yield "]"
    else:
        yield json.dumps(value, ensure_ascii=False)


def _line(name: str, *cells: object) -> str:
    return f"{name:<16}" + "".join(f"{cell:>{width}}" for cell, width in zip(cells, (10, 8, 7, 9, 8, 8), strict=True))


def _counts_line(name: str, counts: Counts | Credit) -> str:
    shares = (counts.precision, counts.recall, counts.f1)
    cells = (f"{100 * share:.1f}" if counts.pred or counts.gold else "–" for share in shares)
    return _line(name, *cells, counts.matched if isinstance(counts, Counts) else "–", counts.pred, counts.gold)


def _f1_cell(figures: dict[str, Any] | None, with_interval: bool) -> str:
    if not figures or not (figures["pred"] or figures["gold"]):
        return "–"
    cell = f"{100 * figures['f1']:.1f}{'*' * (figures.get('p_value', 1) < 0.05)}"
    return f"{cell} ({interval_text(figures)})" if with_interval and "f1_low" in figures else cell


def interval_text(figures: dict[str, Any]) -> str:
    """Return F1's confidence interval, or a dash where there is none."""
    return f"{100 * figures['f1_low']:.1f}–{100 * figures['f1_high']:.1f}" if "f1_low" in figures else "–"
