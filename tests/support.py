"""Helpers that tests share."""

import importlib
import os
from pathlib import Path

import pytest

from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.formats import corpus
from semalign_core.formats.decoding import read_text
from semalign_core.model.alignment import Kind
from semalign_core.text.language import load_language

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
AMR_DATA = SHARED / "data" / "amr"
NAMES_DATA = SHARED / "data" / "names"
needs_data = pytest.mark.needs_data
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
CLI_TEXT = """# ::id bad
# ::snt Vai
(i / ir-01))

# ::id b ::date 2020
# ::snt A lontra não nada.
(n / nadar-01 :polarity - :ARG0 (l / lontra))
"""


def read(text):
    return list(corpus.read(text))


def read_one(text):
    [record] = read(text)
    return record


def read_shared(name):
    return read(read_text(AMR_DATA / name))


def rows_of(table):
    headings, *rows = (line.split("\t") for line in table.rstrip("\n").split("\n"))
    return [dict(zip(headings, row, strict=True)) for row in rows]


def write(records, to="jamr", losses=None):
    return "".join(corpus.write(records, corpus.Format(to), losses))


def aligner_for(language):
    return DefaultAligner(load_language(language))


def spell(record, alignments=None, kind=Kind.SUBGRAPH):
    """List links as "words=concept+concept", in the sentence's order."""
    graph = record.graph
    return [
        f"{record.sentence.quote(link.tokens)}=" + "+".join(map(graph.name_of, graph.in_order(link.elements)))
        for link in (record.layer().alignments if alignments is None else alignments)
        if link.kind is kind
    ]


def lacking(reason):
    """Skip a test for what this machine lacks. Under CI, which has everything, fail it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need(module):
    """Skip a test that needs an extra, except in CI, which installs them all."""
    return importlib.import_module(module) if os.environ.get("CI") else pytest.importorskip(module)
