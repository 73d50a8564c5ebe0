"""Download a corpus with its gold."""

import re

import streamlit as st

from semalign_core.formats import corpus as corpus_files
from semalign_core.formats.corpus import Format
from semalign_core.store.corpora import Corpus
from semalign_core.store.exporting import What, export_records
from semalign_core.store.progress import Progress, progress_by_annotator
from semalign_core.wording import counted
from semalign_ui.page import Page

_WHAT = {What.GOLD: "Gold only", What.CURRENT: "Gold plus proposals"}
_FORMATS = {
    Format.JAMR: "Spans in the header. Hidden subjects, relations and mentions go in extra comment lines.",
    Format.ISI: "Inline ~e.N markers and a header line. Hidden subjects go in an extra comment line.",
    Format.LEAMR: "Links only, without the graphs. Leaves out hidden subjects and wiki links.",
    Format.UMR: "Concepts only. Leaves out constants, hidden subjects, relations and mentions.",
    Format.SBN: "Multi-line SBN, with each line's words and offsets after %.",
    Format.JSONL: "SemAlign's own format. Holds everything, confidences and reasons too.",
}


@st.fragment
def export_menu(page: Page, corpus: Corpus) -> None:
    # Opening reruns this, so that the count includes what was accepted since the page was drawn.
    with st.popover("Export", icon=":material/download:", key=f"exporting-{corpus.id}", on_change="rerun"):
        gold = progress_by_annotator(page.store, corpus).get(page.annotator, Progress()).gold_count
        holds = [f"The {counted(gold, 'sentence')} you accepted.", "Every record: your links, or else the proposal."]
        what = st.radio("What", list(_WHAT), format_func=_WHAT.__getitem__, captions=holds, key=f"what-{corpus.id}")
        to = st.radio(
            "Format",
            [Format.SBN, Format.JSONL] if corpus.is_drs else [f for f in _FORMATS if not f.is_drs],
            format_func=lambda f: f.name,
            horizontal=True,
            key=f"to-{corpus.id}",
        )
        st.caption(_FORMATS[to], width=400)

        def contents() -> bytes:
            return "".join(corpus_files.write(export_records(page.store, corpus, page.annotator, what), to)).encode()

        stem = re.sub(r"[^\w-]+", "-", corpus.name).strip("-") or "corpus"
        st.download_button(
            "Download",
            contents,
            f"{stem}.{what}{to.suffix}",
            "text/plain",
            f"export-{corpus.id}",
            on_click="ignore",
            disabled=what is What.GOLD and not gold,
            type="primary",
        )
