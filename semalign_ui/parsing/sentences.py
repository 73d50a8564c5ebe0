"""Type sentences, see their graphs, and send them to a corpus."""

from typing import NamedTuple

import streamlit as st

from semalign_core.draw.svg import draw
from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus
from semalign_core.formats.sbn_writer import text_and_drs
from semalign_core.parse.lines import parse_lines, read_sentences
from semalign_core.parse.models import Model
from semalign_core.record import AnyRecord, Record
from semalign_core.store.parsing import send_for_review
from semalign_core.text.language import load_language
from semalign_core.wording import counted
from semalign_ui.display import literal, messages, show_drawing, show_text
from semalign_ui.files import offer_download
from semalign_ui.navigation import ALIGN
from semalign_ui.page import Page
from semalign_ui.parsing.choosing import load_parser

_MOST_SENTENCES = 100


class _Parsed(NamedTuple):
    model: Model
    sentences: list[str]
    records: list[AnyRecord]
    drawings: list[str]


def parse_sentences(page: Page, model: Model) -> None:
    typing, graphs = st.columns([2, 3], gap="medium")
    with typing, st.form("sentences", border=False):
        # A widget's own state is dropped while another view of the page is on show.
        text = st.text_area("Sentences, one on each line", st.session_state.get("typed", ""), height=170, key="lines")
        if st.form_submit_button("Parse", type="primary"):
            st.session_state.update(typed=text, parsed=None, sent=None)
            with messages():
                st.session_state["parsed"] = _parse(model, text)
    parsed: _Parsed | None = st.session_state.get("parsed")
    if parsed and parsed.model == model:
        with graphs.container(height=505, key="parsed-graphs"):
            _show_graphs(parsed)
        if any(parsed.drawings):
            with typing:
                _offer_review(page, parsed)


def _parse(model: Model, text: str) -> _Parsed:
    sentences = read_sentences(text)
    if len(sentences) > _MOST_SENTENCES:
        raise SemAlignError(f"This page takes {_MOST_SENTENCES} lines at a time; for more, use `semalign parse`")
    parser = load_parser(model)
    with st.spinner("Parsing…"):
        records = list(parse_lines(parser, sentences))
        return _Parsed(model, sentences, records, [draw(r.graph) if isinstance(r, Record) else "" for r in records])


def _show_graphs(parsed: _Parsed) -> None:
    for sentence, record, drawing in zip(parsed.sentences, parsed.records, parsed.drawings, strict=True):
        if not sentence:
            continue
        show_text(f"{record.line}. {sentence[:1000]}", "sentence")
        for problem in record.problems:
            st.warning(literal(problem.message))
        if isinstance(record, Record):
            text = text_and_drs(record)[1] if record.graph.is_drg else record.graph.text
            show_drawing(drawing, text)
            st.expander("As text", type="compact").code(text, language=None, wrap_lines=True)


def _offer_review(page: Page, parsed: _Parsed) -> None:
    model, count = parsed.model, sum(map(bool, parsed.drawings))
    shape = (model.language, model.kind == "drs", False)
    fitting = [c.name for c in page.corpora() if (c.language, c.is_drs, c.is_names) == shape]
    default = f"Parsed {load_language(model.language).name} {model.kind.upper()}"
    with st.container(border=True):
        name = st.selectbox(
            "Corpus to review them in",
            list(dict.fromkeys([default, *fitting])),
            key=f"review-corpus-{model.language}-{model.kind}",  # or it would reset whenever a corpus is added
            persist_state="session",
            accept_new_options=True,
            help="Choose a corpus, or type a new name. Sentences that it has already stay as they are.",
        )
        with st.container(horizontal=True):
            is_sending = st.button(f"Send {counted(count, 'graph')} for review")
            to = corpus.natural_format(parsed.records[0])
            ending = "sbn" if model.kind == "drs" else "amr"
            offer_download(page, "Download", lambda: "".join(corpus.write(parsed.records, to)), "parsed", ending)
        if is_sending:
            st.session_state["sent"] = None
            with messages():
                st.session_state["sent"] = send_for_review(page.store, name or "", parsed.records, model.language)
        if sent := st.session_state.get("sent"):
            with st.container(horizontal=True, vertical_alignment="center"):
                show_text(sent.describe())
                if st.button("Open in Align", type="primary"):
                    st.switch_page(ALIGN, query_params={"corpus": sent.corpus.name, "item": sent.first})
