"""Choose the gold and the systems: uploaded files, or stored corpora."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_core.formats import corpus as corpus_files
from semalign_core.formats.corpus import Format
from semalign_core.record import Labels
from semalign_core.score.tasks import Task
from semalign_core.store.corpora import Corpus, list_corpora
from semalign_core.store.exporting import What, export_records
from semalign_core.store.references import best_gold
from semalign_ui.files import choose_encoding, read_upload
from semalign_ui.page import Page

_COLUMN_HELP = "For a table that has both sbn_en and sbn_zh."


class Input(NamedTuple):
    name: str
    version: object  # changes when the text would
    text: Callable[[], str]


def choose_inputs(page: Page, task: Task, bar: DeltaGenerator) -> tuple[Input | None, list[Input], str]:
    """Return the gold, the systems, and the language that picks a table's column."""
    offered = [corpus for corpus in list_corpora(page.store) if page.is_lead and not corpus.is_names]
    corpora = {c.name: c for c in offered if task is Task.ALIGNMENTS or c.is_drs == (task is Task.DRS)}
    sides = st.columns(2, gap="medium")
    left, right = (side.container(horizontal=True, gap="xsmall") for side in sides)
    gold_file = left.file_uploader("Gold", key=f"gold-{task}")
    files = right.file_uploader("Systems", accept_multiple_files=True, key=f"systems-{task}")
    gold_name, names = None, []
    if corpora:
        look: dict[str, Any] = {"label_visibility": "hidden", "width": 210}
        gold_name = left.selectbox(
            "Stored gold",
            list(corpora),
            None,
            placeholder="or a stored corpus",
            key=f"stored-gold-{task}",
            disabled=gold_file is not None,
            **look,
        )
        names = right.multiselect(
            "Stored systems", list(corpora), placeholder="or stored corpora", key=f"stored-systems-{task}", **look
        )
    bar.space("stretch")
    with bar.popover("More options", icon=":material/tune:"):
        encoding = choose_encoding("score-encoding")
        language = st.text_input("Column", placeholder="en or zh", help=_COLUMN_HELP) if task is Task.DRS else ""

    def uploaded(file: UploadedFile) -> Input:
        return Input(file.name, (file.file_id, encoding), partial(read_upload, file, encoding))

    def stored(name: str, *, as_gold: bool) -> Input:
        corpus = corpora[name]
        is_judge = as_gold and task is Task.ALIGNMENTS
        # As a system, a corpus stands for its proposals, so nobody's decisions are mixed in.
        annotator, gold = best_gold(page.store, corpus, page.annotator) if is_judge else ("", "")
        return Input(
            f"{name} ({gold or 'proposals'})" if task is Task.ALIGNMENTS else name,
            (corpus, annotator, gold and page.gold_version(corpus)),
            partial(_stored_text, page, corpus, annotator, What.GOLD if gold else What.CURRENT, task),
        )

    gold = uploaded(gold_file) if gold_file else stored(gold_name, as_gold=True) if gold_name else None
    labels = Labels()
    systems = [*map(uploaded, files), *(stored(name, as_gold=False) for name in names)]
    return gold, [system._replace(name=labels.take(system.name)) for system in systems], language.strip().lower()


def _stored_text(page: Page, corpus: Corpus, annotator: str, what: What, task: Task) -> str:
    to = {Task.AMR: Format.ISI, Task.DRS: Format.SBN_TSV, Task.ALIGNMENTS: Format.JSONL}[task]
    return "".join(corpus_files.write(export_records(page.store, corpus, annotator, what), to))
