"""`semalign train amr` and `semalign train by-aligner`."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from semalign_core.align.methods import HOW_TO_GET_VECTORS, THRESHOLD, Backend, Settings
from semalign_core.cli import options
from semalign_core.cli.overwriting import keep_apart
from semalign_core.cli.terminal import Source, aligned_table, progress_bar, warn, write_output
from semalign_core.wording import counted

TrainingFile = Annotated[Path, typer.Argument(metavar="TRAIN", help="Sentences with their AMR graphs.")]


def train_amr(
    file: TrainingFile,
    lang: options.LanguageCode,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The folder to write.")],
    leamr: options.LeamrFiles = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Train an AMR parser from the file's alignments, or the default aligner's where it has none."""
    from semalign_core.parse.amr.training import train_model

    source = Source(file, encoding, lang, leamr)
    with progress_bar("Training") as update:
        trained = train_model(source, lang, output, lambda _, share: update(round(100 * share), 100))
    warn(trained.describe())


def _id_range(text: str, option: str) -> range:
    found = re.fullmatch(r"(\d{1,18})[-–](\d{1,18})", text.strip())
    if text and not (found and int(found[1]) <= int(found[2])):
        raise typer.BadParameter("write the first and the last number, as in 146-288", param_hint=option)
    return range(int(found[1]), int(found[2]) + 1) if found else range(0)


def by_aligner(
    file: TrainingFile,
    lang: options.LanguageCode,
    test: Annotated[Path | None, typer.Option(help="The sentences and graphs to score on.")] = None,
    test_ids: Annotated[str, typer.Option(help="Or take them out of TRAIN by id; AMR-BR's are 146-288.")] = "",
    skip_ids: Annotated[str, typer.Option(help="Do not train on these either; AMR-BR's dev part is 1-145.")] = "",
    vectors: options.Vectors = None,
    encoder: options.EncoderName = "",
    threshold: options.Threshold = THRESHOLD,
    lemmatiser: options.Lemmatiser = Backend.SIMPLEMMA,
    as_json: options.AsJson = False,
    output: options.Output = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Train and score the AMR parser once for each aligner: Tables 2 and 3 of Anchiêta and Pardo (2020)."""
    if bool(test) == bool(test_ids):
        raise typer.BadParameter("Give either --test or --test-ids")
    keep_apart(output, file, test, vectors)
    held_out, skipped = _id_range(test_ids, "--test-ids"), _id_range(skip_ids, "--skip-ids")
    from semalign_core.parse.amr import experiment

    training, gold = experiment.split_by_id(list(Source(file, encoding, lang)), held_out, skipped)
    gold += Source(test, encoding, lang) if test else ()
    if not vectors and not encoder:
        warn(f"Two aligners are left out. {HOW_TO_GET_VECTORS}")
    if repeats := experiment.count_repeats(training, gold):
        warn(f"The training part also has {counted(repeats, 'sentence')} of the {len(gold):,} to be scored")
    settings = Settings(vectors, encoder, threshold, lemmatiser)
    with progress_bar("Training") as update:
        report = experiment.compare_by_parsing(training, gold, lang, settings, update)
    for note in report.notes:
        warn(note)
    signature = (
        f"{report.signature}|train:{len(training)}|lemmas:{lemmatiser}|threshold:{threshold}"
        f"|vectors:{vectors.name if vectors else 'none'}|encoder:{encoder or 'none'}"
    )
    if as_json:
        write_output([json.dumps(report.to_data() | {"signature": signature}, ensure_ascii=False), "\n"], output)
    else:
        tables = [aligned_table(table(report)) for table in (experiment.ranking, experiment.fine_grained)]
        write_output(["\n".join([*tables, f"p is against SemAlign, and * marks p < 0.05\n{signature}\n"])], output)
