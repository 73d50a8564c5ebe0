"""`semalign score`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from semalign_core.cli import options
from semalign_core.cli.terminal import Source, warn, write_output
from semalign_core.errors import blaming
from semalign_core.formats.decoding import read_text
from semalign_core.score.graphs import TIME_LIMIT
from semalign_core.score.tasks import Task

app = typer.Typer(no_args_is_help=True, help="Score predictions against gold.")
_FORMS = {".csv": "csv", ".tex": "latex", ".json": "json"}
_ABOUT = {
    Task.ALIGNMENTS: "Score alignments by span (Flanigan et al. 2014) and by link.",
    Task.AMR: "Score AMR graphs by exact Smatch, SEMA and Damonte's metrics.",
    Task.DRS: "Score SBN by exact Smatch1 and Smatch2, and the metrics of Wang, Zhang and Bos (2023).",
}


def _add_command(task: Task) -> None:
    is_graphs = task is not Task.ALIGNMENTS

    @app.command(task, help=f"{_ABOUT[task]}\n\nMetrics: {', '.join(task.titles)}.")
    def command(
        gold: Annotated[Path, typer.Option(help="The reference.")],
        pred: Annotated[
            list[Path], typer.Option(help="A system's output. Repeat it to test systems against the first.")
        ],
        metric: Annotated[list[str] | None, typer.Option(help="Score only this metric; may be repeated.")] = None,
        per_pair: Annotated[bool, typer.Option("--per-pair", help="Also score each pair.")] = False,
        confidence: Annotated[bool, typer.Option("--confidence", help="Add 95% bootstrap intervals.")] = False,
        as_json: options.AsJson = False,
        table: Annotated[
            Literal["text", "csv", "latex"] | None,
            typer.Option(help="By default text, or what the ending of -o names."),
        ] = None,
        time_limit: Annotated[
            float, typer.Option(min=0, hidden=not is_graphs, help="Seconds for one huge pair.")
        ] = TIME_LIMIT,
        gold_leamr: Annotated[
            list[Path] | None, typer.Option(hidden=is_graphs, help="LEAMR JSON for the gold.")
        ] = None,
        lang: options.ColumnLanguage = "",
        output: options.Output = None,
        encoding: options.Encoding = "utf-8",
    ) -> None:
        names = [name.lower().replace("-", "_") for name in metric or ()]
        if unknown := [name for name in names if name not in task.titles]:
            raise typer.BadParameter(f"{unknown[0]} is not one of {', '.join(task.titles)}", param_hint="--metric")
        if output and output.resolve() in [path.resolve() for path in (gold, *pred, *(gold_leamr or ()))]:
            raise typer.BadParameter(f"{output} is being scored; the table would replace it", param_hint="--output")
        form = "json" if as_json else table or _FORMS.get(output.suffix.lower() if output else "", "text")
        has_leamr = gold_leamr and not is_graphs
        wanted = list(Source(gold, encoding, lang, gold_leamr)) if has_leamr else _read(task, gold, encoding, lang)
        systems = {str(path): _read(task, path, encoding, lang) for path in pred}
        report = task.report(wanted, systems, names, seconds=time_limit, confidence=confidence)
        for note in report.notes:
            warn(note)
        if form == "json":
            text = json.dumps(report.to_data(per_pair=per_pair), ensure_ascii=False) + "\n"
        elif form == "text":
            text = report.to_text(per_pair=per_pair)
        else:
            text = report.to_csv() if form == "csv" else report.to_latex()
        write_output([text], output)


def _read(task: Task, path: Path, encoding: str, language: str) -> Sequence[Any]:
    with blaming(path):
        entries = task.read(read_text(path, encoding), language)
    for problem in (problem for entry in entries for problem in entry.problems):
        warn(problem.describe(str(path)))
    return entries


for _task in Task:
    _add_command(_task)
