"""`semalign agree`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from semalign_core.cli import options
from semalign_core.cli.terminal import aligned_table, warn, write_output
from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats import corpus as corpus_files
from semalign_core.formats.decoding import read_text
from semalign_core.formats.pairs import is_pair_table, read_pairs
from semalign_core.record import Labels
from semalign_core.score.agreement import PAIR_HEADINGS, Agreement
from semalign_core.score.file_agreement import agree_on_links, agree_on_names

_MOST_CONTESTED = 10


def agree(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE FILE...", help="One for each annotator: alignments, or tables with sbn_zh."),
    ] = None,
    corpus: Annotated[str, typer.Option(help="A stored corpus, in place of files.")] = "",
    as_json: options.AsJson = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Measure how far annotators agree, on the sentences that at least two of them have."""
    if (corpus and files) or (not corpus and len(files or ()) < 2):
        raise typer.BadParameter("Name at least two files, or else one --corpus")
    found = _on_files(files, encoding) if files else _on_corpus(corpus)
    write_output([json.dumps(found.to_data(), ensure_ascii=False) + "\n" if as_json else _text(found)], None)


def _on_files(paths: list[Path], encoding: str) -> Agreement:
    labels, tables, graphs = Labels(), {}, {}
    for path in paths:
        name = labels.take(str(path))
        with blaming(path):
            text = read_text(path, encoding)
            if is_pair_table(text):
                tables[name] = read_pairs(text)
            else:
                graphs[name] = list(corpus_files.read(text))
        for entry in tables.get(name) or graphs[name]:
            for problem in entry.problems:
                warn(problem.describe(str(path)))
    if tables and graphs:
        raise SemAlignError(f"{next(iter(tables))} is a table of names, but {next(iter(graphs))} is not")
    notes: list[str] = []
    found = agree_on_names(tables, notes) if tables else agree_on_links(graphs, notes)
    for note in notes:
        warn(note)
    return found


def _on_corpus(name: str) -> Agreement:
    from semalign_core.store.agreement import agreement_on
    from semalign_core.store.corpora import find_corpus
    from semalign_core.store.project import open_project

    store = open_project()
    found = agreement_on(store, find_corpus(store, name))
    if not found.items:
        raise SemAlignError(f"No record of {name} has been accepted by two annotators yet")
    return found


def _text(found: Agreement) -> str:
    parts = [
        aligned_table([PAIR_HEADINGS, *found.pair_rows()]),
        f"Krippendorff's alpha {found.alpha_text}; {found.unanimous:,} of {found.items:,} records unanimous\n",
    ]
    if found.contested:
        rows = [[entry.label, f"{entry.disputed:,} of {entry.total:,}", entry.example] for entry in found.contested]
        parts.append(aligned_table([["Most disagreed on", "Disputed", "As in"], *rows[:_MOST_CONTESTED]]))
    return "\n".join([*parts, found.signature + "\n"])
