"""Choose the gold and the systems: uploaded files, or stored corpora."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_core.formats import corpus as corpus_files
from semalign_core.formats.corpus import Format
from semalign_core.record import AnyRecord, Labels
from semalign_core.score.tasks import Task
from semalign_core.store.corpora import Corpus, list_corpora
from semalign_core.store.exporting import What, export_records
from semalign_core.store.references import best_gold, has_file_links, records_as_imported
from semalign_ui.files import choose_encoding, read_upload
from semalign_ui.page import Page
from semalign_ui.scoring.uploads import kept_uploads
from semalign_ui.session import remembered

_FILE = "the file's alignments"


class Input(NamedTuple):
    name: str
    version: object  # changes when the text would
    text: Callable[[], str]


def choose_inputs(page: Page, task: Task, bar: DeltaGenerator) -> tuple[Input | None, list[Input]]:
    """Return the gold and the systems. All that is chosen here lasts while another view or page is shown."""
    offered = [corpus for corpus in list_corpora(page.store) if page.is_lead and not corpus.is_names]
    corpora = {c.name: c for c in offered if task is Task.ALIGNMENTS or c.is_drs == (task is Task.DRS)}
    sides = st.columns(2, gap="medium")
    left, right = (side.container(horizontal=True, gap="xsmall") for side in sides)
    below_left, below_right = (side.container(horizontal=True, gap="xsmall") for side in sides)
    gold_files = kept_uploads("Gold", f"gold-{task}", left, below_left)
    files = kept_uploads("Systems", f"systems-{task}", right, below_right, several=True)
    gold_name, names = None, []
    if corpora:
        look: dict[str, Any] = {"label_visibility": "hidden", "width": 210, "persist_state": "session"}
        gold_name = left.selectbox(
            "Stored gold",
            list(corpora),
            None,
            placeholder="or a stored corpus",
            key=f"stored-gold-{task}",
            disabled=bool(gold_files),
            **look,
        )
        names = right.multiselect(
            "Stored systems", list(corpora), placeholder="or stored corpora", key=f"stored-systems-{task}", **look
        )
    bar.space("stretch")
    with bar.popover("More options", icon=":material/tune:"):
        encoding = choose_encoding("score-encoding", lasts=True)

    def uploaded(file: UploadedFile) -> Input:
        return Input(file.name, (file.file_id, encoding), partial(read_upload, file, encoding))

    if gold_files or not gold_name:
        gold = next(map(uploaded, gold_files), None)
    elif task is Task.ALIGNMENTS:
        gold = _stored_reference(page, corpora[gold_name], below_left)
    else:
        gold = _stored(page, corpora[gold_name], task)
    labels = Labels()
    systems = [*map(uploaded, files), *(_stored(page, corpora[name], task) for name in names)]
    return gold, [system._replace(name=labels.take(system.name)) for system in systems]


def _stored(page: Page, corpus: Corpus, task: Task) -> Input:
    """Return a corpus's graphs with its proposals, so that nobody's decisions are mixed in."""
    name = f"{corpus.name} (proposals)" if task is Task.ALIGNMENTS else corpus.name
    return Input(name, corpus, lambda: _text(export_records(page.store, corpus, "", What.CURRENT)))


def _stored_reference(page: Page, corpus: Corpus, place: DeltaGenerator) -> Input:
    """Return a corpus's gold or its file's alignments, as the user chooses; failing both, its proposals."""
    annotator, gold = best_gold(page.store, corpus, page.annotator)
    offered: dict[str, Callable[[], Iterator[AnyRecord]]] = {}
    if gold:
        offered[gold] = partial(export_records, page.store, corpus, annotator, What.GOLD)
    if remembered("has-file-links", corpus, lambda: has_file_links(page.store, corpus)):
        offered[_FILE] = partial(records_as_imported, page.store, corpus)
    if not offered:
        return _stored(page, corpus, Task.ALIGNMENTS)
    title, *others = offered
    if others:
        look: dict[str, Any] = {"key": f"score-reference-{corpus.id}", "horizontal": True, "persist_state": "session"}
        title = place.radio("Reference", list(offered), format_func=str.capitalize, **look)
    version = (annotator, page.gold_version(corpus))
    return Input(f"{corpus.name} ({title})", version, lambda: _text(offered[title]()))


def _text(records: Iterator[AnyRecord]) -> str:
    return "".join(corpus_files.write((replace(record, origin=None) for record in records), Format.JSONL))
