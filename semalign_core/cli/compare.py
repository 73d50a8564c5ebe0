"""`semalign compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from semalign_core.align import comparison
from semalign_core.align.methods import HOW_TO_GET_VECTORS, THRESHOLD, Backend, Settings
from semalign_core.cli import options
from semalign_core.cli.overwriting import keep_apart
from semalign_core.cli.score import form_of
from semalign_core.cli.terminal import Source, warn, write_output
from semalign_core.errors import SemAlignError
from semalign_core.formats.spreadsheet import row_writer
from semalign_core.record import Record
from semalign_core.score.counts import Counts
from semalign_core.score.gold import Standing, reference_layers
from semalign_core.version import VERSION
from semalign_core.wording import counted


def compare(
    reference: Annotated[Path, typer.Argument(metavar="REFERENCE", help="A corpus with the right alignments.")],
    lang: options.LanguageCode,
    vectors: options.Vectors = None,
    encoder: options.EncoderName = "",
    threshold: options.Threshold = THRESHOLD,
    lemmatiser: options.Lemmatiser = Backend.SIMPLEMMA,
    learn_from: Annotated[
        list[Path] | None, typer.Option(help="More graphs for the methods that learn without labels; may be repeated.")
    ] = None,
    leamr: options.LeamrFiles = None,
    as_json: options.AsJson = False,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Score every aligner against a reference: Table 1 of Anchiêta and Pardo (2020)."""
    keep_apart(output, reference, vectors, *(learn_from or ()), *(leamr or ()))
    if (form := "json" if as_json else form_of(output)) == "latex":
        raise typer.BadParameter("compare writes text, JSON, CSV or TSV, but no LaTeX", param_hint="-o")
    records = [record for record in Source(reference, encoding, lang, leamr) if isinstance(record, Record)]
    layers = reference_layers(records, least=Standing.UNMARKED)
    labelled = [record for record, layer in zip(records, layers, strict=True) if layer]
    unlabelled = [record for record, layer in zip(records, layers, strict=True) if not layer]
    if not labelled:
        but = " but SemAlign's own proposals" * any(reference_layers(records))
        raise SemAlignError(f"The reference has no alignments{but}", file=str(reference))
    if lower := sum(bool(record.layers) for record in unlabelled):
        warn(f"Not scored: {counted(lower, 'record')} with proposals, or not marked ::gold as others are")
    unlabelled += [r for path in learn_from or () for r in Source(path, encoding, lang) if isinstance(r, Record)]
    if not vectors and not encoder:
        warn(f"Two rows are left out. {HOW_TO_GET_VECTORS}")
    settings = Settings(vectors, encoder, threshold, lemmatiser)
    scores = comparison.compare(labelled, lang, settings, unlabelled).scores([r.layer() for r in labelled])
    signature = (
        f"compare|pairs:{len(labelled)}|unlabelled:{len(unlabelled)}|lemmas:{lemmatiser}|threshold:{threshold}"
        f"|vectors:{vectors.name if vectors else 'none'}|encoder:{encoder or 'none'}|semalign:{VERSION}"
    )
    if form == "json":
        methods = {name: {metric: c.to_data() for metric, c in row.items()} for name, row in scores.items()}
        write_output([json.dumps({"signature": signature, "methods": methods}, ensure_ascii=False), "\n"], output)
    elif form in ("csv", "tsv"):
        rows = (
            [name, metric, *map(str, counts.to_data().values()), signature]
            for name, row in scores.items()
            for metric, counts in row.items()
        )
        write_output(map(row_writer(output), [["aligner", "metric", *Counts().to_data(), "signature"], *rows]), output)
    else:
        write_output((f"{line}\n" for line in [*_table(scores), signature]), output)


def _table(scores: dict[str, dict[str, Counts]]) -> list[str]:
    lines = [f"{'aligner':<32}" + "".join(f"{title:>9}" for title in ("span P", "span R", "span F1", "link F1"))]
    for name, row in scores.items():
        shares = (row["span"].precision, row["span"].recall, row["span"].f1, row["link"].f1)
        lines.append(f"{name:<32}" + "".join(f"{100 * share:>9.1f}" for share in shares))
    return lines
