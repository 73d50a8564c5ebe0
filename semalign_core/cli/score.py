"""`semalign score`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from semalign_core.cli.options import AsJson, Encoding, Output
from semalign_core.cli.terminal import Source, warn, write_output
from semalign_core.score.alignments import METRICS, score_alignments
from semalign_core.score.counts import Counts, Scores

app = typer.Typer(no_args_is_help=True, help="Score predictions against gold.")


def _known_metrics(names: list[str] | None) -> list[str] | None:
    if unknown := set(names or ()) - METRICS.keys():
        raise typer.BadParameter(f"{min(unknown)} is not one of {', '.join(METRICS)}")
    return names


@app.command()
def alignments(
    gold: Annotated[Path, typer.Option(help="The reference.")],
    pred: Annotated[Path, typer.Option(help="The alignments to score.")],
    metric: Annotated[
        list[str] | None, typer.Option(callback=_known_metrics, help=f"One of {', '.join(METRICS)}; may be repeated.")
    ] = None,
    gold_leamr: Annotated[list[Path] | None, typer.Option(help="LEAMR JSON with the gold's alignments.")] = None,
    per_pair: Annotated[bool, typer.Option("--per-pair", help="Also score each sentence.")] = False,
    as_json: AsJson = False,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score alignments by span (Flanigan et al. 2014) and by link."""
    reference, predicted = list(Source(gold, encoding, leamr_files=gold_leamr)), list(Source(pred, encoding))
    scores = score_alignments(reference, predicted, metric or ())
    for note in scores.notes:
        warn(note)
    text = json.dumps(scores.to_data(per_pair=per_pair), ensure_ascii=False) if as_json else _table(scores, per_pair)
    write_output([text + "\n"], output)


def _table(scores: Scores, per_pair: bool) -> str:
    def rows(counts: dict[str, Counts]) -> list[str]:
        return [
            f"{name:<12}{100 * c.precision:>10.1f}{100 * c.recall:>8.1f}{100 * c.f1:>7.1f}"
            f"{c.matched:>9}{c.pred:>8}{c.gold:>8}"
            for name, c in counts.items()
        ]

    lines = [f"{'metric':<12}{'precision':>10}{'recall':>8}{'F1':>7}{'matched':>9}{'pred':>8}{'gold':>8}"]
    for label, counts in scores.pairs if per_pair else ():
        lines += [f"{row}  {label}" for row in rows(counts)]
    return "\n".join([*lines, *[""] * per_pair, *rows(scores.totals), scores.signature])
