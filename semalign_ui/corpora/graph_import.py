"""Import graphs by upload or paste."""

from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats import corpus, leamr
from semalign_core.store.importing import import_corpus
from semalign_core.text.detection import likely_language
from semalign_core.text.language import language_codes, load_language
from semalign_ui.corpora.outcome import finish_import
from semalign_ui.corpora.progress import record_bar
from semalign_ui.display import messages
from semalign_ui.files import choose_encoding, read_upload
from semalign_ui.method_settings import MethodChoice
from semalign_ui.page import Page
from semalign_ui.session import form_key

_EXAMPLE = "# ::snt Otters swim.\n(s / swim-01 :ARG0 (o / otter))"


def graph_import_form(page: Page) -> None:
    with st.form(form_key("import")):
        upload_tab, paste_tab = st.tabs(["Upload", "Paste"])
        file = upload_tab.file_uploader(
            "PENMAN (with or without JAMR or ISI alignments), AMR-BR XML, UMR, SBN or SemAlign JSON Lines",
            key=form_key("file"),
        )
        pasted = paste_tab.text_area("Sentences and graphs", placeholder=_EXAMPLE, height=140, key=form_key("pasted"))
        left, right = st.columns(2)
        name = left.text_input(
            "Name of the corpus",
            placeholder="The file's name",
            help="An existing corpus is added to; its decisions stay.",
            key=form_key("name"),
        )
        language = right.selectbox(
            "Language", ["", *language_codes()], format_func=lambda code: load_language(code).name if code else "Detect"
        )
        with st.expander("More options"):
            encoding = choose_encoding("encoding")
            links = st.file_uploader(
                "LEAMR alignments for these graphs (JSON)", accept_multiple_files=True, key=form_key("links")
            )
            choice = MethodChoice("import", in_form=True)
        outcome = st.container()  # above the button, which may be at the window's edge
        if not st.form_submit_button("Import", type="primary"):
            return
        with outcome, messages():
            if bool(file) == bool(pasted.strip()):
                raise SemAlignError("Either upload a file or paste text" + (", not both" if file else ""))
            text = read_upload(file, encoding, as_written=True) if file else pasted
            layers = [_read_links(one, encoding) for one in links]
            with blaming(file.name if file else ""):
                language = language or likely_language(corpus.read(text))
                records = corpus.read(text, language)
            records = leamr.attach(records, layers) if layers else records
            name = name.strip() or (PurePath(file.name).stem if file else "Pasted")
            lines = text.count("\n") + 1
            aligner = choice.aligner(language)
            with record_bar(lambda _, record: record.line / lines) as on_record:
                imported = import_corpus(page.store, name, records, aligner, on_record)
            finish_import(imported)


def _read_links(file: UploadedFile, encoding: str) -> leamr.Entries:
    with blaming(file.name):
        return leamr.read(read_upload(file, encoding))
