"""A corpus's agreement figures, and the workbench on its disputes."""

import json

import streamlit as st

from semalign_core.errors import SemAlignError
from semalign_core.project import Corpus, Queue, Standing, Standings
from semalign_core.score import PAIR_HEADINGS, Agreement, f1_text
from semalign_core.wording import counted
from semalign_ui.display import Link, messages, show_heading, show_table, show_text
from semalign_ui.files import offer_download
from semalign_ui.navigation import ADJUDICATE, AGREEMENT, TEAM, address, open_corpus
from semalign_ui.page import Page
from semalign_ui.session import remembered
from semalign_ui.workbench.component import workbench

_MOST_ROWS = 50


def show_agreement(page: Page, corpus: Corpus) -> None:
    campaign = page.project.team.campaign(corpus)
    _show_standings(campaign.standings(), corpus)
    with st.spinner("Comparing the annotators…"):
        found = remembered("agreement", campaign.gold_version(), campaign.agreement)
    if found.items:
        _show_figures(page, found, corpus)
    else:
        st.info("Agreement is measured on the records that two annotators have accepted, and there are none yet.")
        st.page_link(TEAM, label="Assign this corpus, with an overlap", icon=":material/arrow_forward:")
    if flags := campaign.open_flags():
        show_heading(counted(len(flags), "open flag"))
        rows = [(Link(label, address(ADJUDICATE, corpus, label)), *rest) for label, *rest in flags[:_MOST_ROWS]]
        show_table(["Id", "Annotator", "Note"], rows)


def _show_standings(standings: Standings, corpus: Corpus) -> None:
    if not standings.total():
        return
    disputed, settled = standings[Standing.DISPUTED], standings[Standing.ADJUDICATED]
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="standing"):
        show_text(standings.describe())
        label = f"Adjudicate {counted(disputed, 'record')}" if disputed else "Look over the adjudicated"
        if (disputed or settled) and st.button(label, type="primary" if disputed else "secondary"):
            open_corpus(corpus, ADJUDICATE)


def _show_figures(page: Page, found: Agreement, corpus: Corpus) -> None:
    unit = corpus.kind.element_word
    if corpus.kind.has_alignments:
        heading, span, pair = "Concept", "Words and fragment must match exactly.", "node and a word"
    else:
        heading, span, pair = "Name", "A name's whole spelling must match.", "name and a character"
    figures = {
        "Span F1": (f1_text(found.totals["span"]), span),
        "Link F1": (f1_text(found.totals["link"]), f"Each pair of a {pair} counts by itself."),
        "Krippendorff's alpha": (found.alpha_text, f"Nominal, on each {unit}'s place in its sentence."),
        "Unanimous records": (f"{found.unanimous:,} of {found.items:,}", "Of those that two or more have accepted."),
    }
    for column, (title, (value, meaning)) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(title, value, help=meaning, border=True)
    pairs, contested = st.columns(2, gap="large")
    with pairs:
        show_heading("Pair by pair")
        show_table(PAIR_HEADINGS, found.pair_rows())
        show_text(f"Before adjudication. {found.signature}", "quiet")
        offer_download(
            page, "JSON", lambda: json.dumps(found.to_data(), ensure_ascii=False), f"{corpus.name}-agreement", "json"
        )
    with contested:
        show_heading("Most disagreed on")
        rows = [
            (
                one.label,
                f"{one.disputed:,} of {one.total:,}",
                Link(one.example, address(ADJUDICATE, corpus, one.example)),
            )
            for one in found.contested[:_MOST_ROWS]
        ]
        if rows:
            show_table([heading, "Disputed", "As in"], rows)
        else:
            st.caption(f"No {unit} has been placed in two ways.")


def show_adjudication(page: Page, corpus: Corpus) -> None:
    queue, label = page.project.team.campaign(corpus).disputes(), st.query_params.get("item", "")
    if queue.following(None, 1) or _has_record(queue, label):
        workbench(page, corpus, adjudicating=True)
        return
    st.info("There is nothing to adjudicate: no record is flagged, and no two annotators differ.")
    if label := st.text_input("To rule on a record all the same, give its id", label, width=400).strip():
        with messages():
            queue.find(label)
            st.query_params.from_dict({"corpus": corpus.name, "item": label})
            st.rerun()
    st.page_link(AGREEMENT, label="Back to Agreement", icon=":material/arrow_back:")


def _has_record(queue: Queue, label: str) -> bool:
    try:
        return bool(label and queue.find(label))
    except SemAlignError:
        return False
