"""Import a corpus by upload or paste."""

from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus, leamr
from semalign_core.formats.decoding import decode
from semalign_core.store.importing import Imported, import_corpus
from semalign_core.text.detection import likely_language
from semalign_core.text.language import language_codes, load_language
from semalign_ui.method_settings import MethodChoice
from semalign_ui.page import Page, messages
from semalign_ui.proposing import progress_bar

ENCODINGS = ["utf-8", "windows-1252", "gb18030", "big5", "macintosh", "utf-16le"]
_EXAMPLE = "# ::snt Otters swim.\n(s / swim-01 :ARG0 (o / otter))"


def import_form(page: Page) -> None:
    # A new key after each import empties the form; after a failed one, it keeps what was entered.
    with st.form(f"import-{st.session_state.get('imports', 0)}"):
        source = st.session_state.get("imports", 0)
        upload_tab, paste_tab = st.tabs(["Upload", "Paste"])
        file = upload_tab.file_uploader(
            "PENMAN (with or without JAMR or ISI alignments), AMR-BR XML, UMR, SBN or SemAlign JSON Lines",
            key=f"file-{source}",
        )
        pasted = paste_tab.text_area("Sentences and graphs", placeholder=_EXAMPLE, height=140, key=f"pasted-{source}")
        left, right = st.columns(2)
        name = left.text_input(
            "Name",
            placeholder="The file's name",
            help="An existing corpus is added to; its decisions stay.",
            key=f"name-{source}",
        )
        language = right.selectbox(
            "Language", ["", *language_codes()], format_func=lambda code: load_language(code).name if code else "Detect"
        )
        with st.expander("More options"):
            encoding = st.selectbox("Encoding", ENCODINGS)
            links = st.file_uploader(
                "LEAMR alignments for these graphs (JSON)", accept_multiple_files=True, key=f"links-{source}"
            )
            choice = MethodChoice("import", in_form=True)
        if not st.form_submit_button("Import", type="primary"):
            return
        with messages():
            if bool(file) == bool(pasted.strip()):
                raise SemAlignError("Either upload a file or paste text" + (", not both" if file else ""))
            text = decode(file.getvalue(), encoding) if file else pasted
            name = name.strip() or (PurePath(file.name).stem if file else "Pasted")
            imported = _import(page, name, text, language, links, choice)
            st.session_state.update(imports=source + 1, imported=imported.corpus.id, notice=imported.describe())
            st.rerun()


def _import(
    page: Page, name: str, text: str, language: str, links: list[UploadedFile], choice: MethodChoice
) -> Imported:
    language = language or likely_language(corpus.read(text))
    records = corpus.read(text, language)
    if links:
        records = leamr.attach(records, [leamr.read(decode(file.getvalue())) for file in links])
    lines = text.count("\n") + 1
    on_record = progress_bar(lambda _, record: record.line / lines)
    return import_corpus(page.store, name, records, choice.aligner(language), on_record)
