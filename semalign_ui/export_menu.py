"""Download a corpus with its gold."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from semalign_core.formats.corpus import Format, write
from semalign_core.formats.table import write_csv
from semalign_core.model.decision import FINAL
from semalign_core.project.corpora import Corpus
from semalign_core.project.exports import What, export_format, export_records, is_team_work
from semalign_core.project.names.exports import Part, export_names, names_table
from semalign_core.project.review import progress_by_annotator, progress_of
from semalign_core.project.team.gold import Standing, count_standings, describe, gold_count
from semalign_core.wording import counted
from semalign_ui.display import show_text
from semalign_ui.files import offer_download
from semalign_ui.page import Page

_WHAT = {What.GOLD: "Gold only", What.CURRENT: "Gold plus proposals"}
_SBN_LAYOUTS = (Format.SBN_LINES, Format.SBN_BLOCKS, Format.SBN_TSV, Format.SBN_CSV)
_ONLY_IF_IMPORTED = (Format.IBM, Format.XML, *_SBN_LAYOUTS)
_FORMATS = {
    Format.JAMR: "Spans in the header. Hidden subjects, relations and mentions go in extra comment lines.",
    Format.ISI: "Inline ~e.N markers and a header line. Hidden subjects go in an extra comment line.",
    Format.IBM: "Spans in ::node lines, by variable, and as JAMR has them.",
    Format.XML: "AMR-BR's XML, with JAMR's lines above each graph.",
    Format.LEAMR: "Links only; the second file has the graphs. Leaves out hidden subjects and wiki links.",
    Format.UMR: "Concepts only. Leaves out constants, hidden subjects, relations and mentions.",
    Format.SBN: "Multi-line SBN, with each line's words and offsets after %.",
    **dict.fromkeys(_SBN_LAYOUTS, "Has no room for links. SBN keeps them."),
    Format.JSONL: "SemAlign's own format. Holds everything, confidences and reasons too.",
}
_PARTS = {Part.CORPUS: "Corrected corpus", Part.DICTIONARY: "Dictionary", Part.CORRECTIONS: "Corrections"}


class _File(NamedTuple):
    ending: str
    text: Callable[[], str]
    needs_gold: bool
    companion: "_File | None" = None


def export_menu(page: Page, corpus: Corpus) -> None:
    with st.container(width="content"):  # a fragment would take the whole row
        _menu(page, corpus)


@st.fragment
def _menu(page: Page, corpus: Corpus) -> None:
    page.check()
    # Opening reruns this, so that the count includes what was accepted since the page was drawn.
    menu = st.popover("Export", icon=":material/download:", key=f"exporting-{corpus.id}", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(gap="xsmall"):
        annotator, gold = _choose_annotator(page, corpus)
        file = (_names_file if corpus.is_names else _graphs_file)(page, corpus, annotator, gold)
        is_empty = file.needs_gold and not gold
        look = {"key": f"export-{corpus.id}", "disabled": is_empty, "type": "primary"}
        offer_download(page, "Download", file.text, corpus.name, file.ending, **look)
        if graphs := file.companion:
            look = {"key": f"graphs-{corpus.id}", "disabled": is_empty}
            offer_download(page, "Download the graphs", graphs.text, corpus.name, graphs.ending, **look)


def _choose_annotator(page: Page, corpus: Corpus) -> tuple[str, int]:
    """Return whose gold is wanted, and how much of it there is."""
    annotator = page.annotator
    people = list(progress_by_annotator(page.store, corpus)) if page.is_lead else []
    if page.is_lead and (set(people) - {annotator} or is_team_work(page.store, corpus)):
        annotator = st.selectbox(
            "Whose",
            [FINAL, *people],
            format_func=lambda name: "The team's gold" if name == FINAL else f"Only {name}'s",
            key=f"whose-{corpus.id}",
            label_visibility="collapsed",
        )
    if annotator != FINAL:
        return annotator, progress_of(page.store, corpus, annotator).gold_count
    standings = count_standings(page.store, corpus)
    show_text(describe(standings), "quiet narrow" + " differs" * bool(standings[Standing.DISPUTED]))
    return annotator, gold_count(standings)


def _choose_what(page: Page, corpus: Corpus, gold: int) -> What:
    unit = "row" if corpus.is_names else "sentence"
    accepted = f"The {counted(gold, f'accepted {unit}')}." if gold else f"No {unit} is gold yet."
    if not page.is_lead:
        st.caption(accepted)
        return What.GOLD
    what = st.radio(
        "What",
        list(_WHAT),
        int(corpus.is_names),
        _WHAT.__getitem__,
        f"what-{corpus.id}",
        horizontal=True,
        label_visibility="collapsed",
    )
    st.caption(accepted if what is What.GOLD else "Every record: what was decided, or else the proposal.")
    return what


def _graphs_file(page: Page, corpus: Corpus, annotator: str, gold: int) -> _File:
    what = _choose_what(page, corpus, gold)
    came, default = export_format(page.store, corpus, 0), export_format(page.store, corpus, gold)
    fitting = (to for to in _FORMATS if to.is_drs == corpus.is_drs or to is Format.JSONL)
    formats = [to for to in fitting if to is came or to not in _ONLY_IF_IMPORTED]
    key = f"to-{corpus.id}-{default}"
    to = st.radio("Format", formats, formats.index(default), lambda to: to.upper(), key, horizontal=True)
    st.caption("As it came in, with what was edited. " * (to is came) + _FORMATS[to], width=400)

    def file(to: Format) -> _File:
        def text() -> str:
            return "".join(write(export_records(page.store, corpus, annotator, what), to))

        return _File(f"{what}{to.suffix}", text, what is What.GOLD)

    return file(to)._replace(companion=file(Format.LEAMR_AMR) if to is Format.LEAMR else None)


def _names_file(page: Page, corpus: Corpus, annotator: str, gold: int) -> _File:
    parts = [part for part in _PARTS if page.is_lead or part is not Part.CORRECTIONS]  # they show the proposals
    part = st.radio("Table", parts, format_func=_PARTS.__getitem__, horizontal=True, key=f"part-{corpus.id}")
    what = _choose_what(page, corpus, gold) if part is Part.CORPUS else What.CURRENT
    if part is not Part.CORPUS:
        st.caption("Only what a person has decided, with no proposals.")
    asked, needs_gold = (page.store, corpus, annotator, part, what), what is What.GOLD
    if st.checkbox("As CSV, for a spreadsheet", key=f"csv-{corpus.id}"):
        return _File(f"{part}.csv", lambda: write_csv(names_table(*asked)), needs_gold)
    return _File(f"{part}.tsv", lambda: export_names(*asked), needs_gold)
