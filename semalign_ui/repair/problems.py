"""A corpus's problems, each with a link to its repair, and the way back from the Repair page."""

from typing import NamedTuple

import streamlit as st

from semalign_core.project import Corpus
from semalign_ui.display import Link, show_table
from semalign_ui.files import offer_download
from semalign_ui.navigation import ADJUDICATE, ALIGN, HOME, NAMES, REPAIR, address
from semalign_ui.page import Page

_FROM_HOME = "Corpora"
_MOST_SHOWN = 200


class WayBack(NamedTuple):
    title: str
    path: str
    query: dict[str, str]


def way_back(page: Page, corpus: Corpus) -> WayBack:
    came_from, label = st.query_params.get("from"), st.query_params.get("at", st.query_params.get("item"))
    if came_from == _FROM_HOME or not label or not corpus.reviewable_count:
        return WayBack(_FROM_HOME, HOME, {})
    query = {"corpus": corpus.name, "item": label} | _signature(page)
    if came_from == "Adjudicate" and page.is_lead:
        return WayBack("Adjudicate", ADJUDICATE, query)
    return WayBack(corpus.kind.page, ALIGN if corpus.kind.has_alignments else NAMES, query)


def turn_to(corpus: Corpus, label: str) -> None:
    """Name another record in the address, and remember the first as the one to go back to."""
    first = st.query_params.get("at", st.query_params.get("item", ""))
    st.query_params.update(corpus=corpus.name, item=label, at=first)


def _signature(page: Page) -> dict[str, str]:
    """Return the query that keeps a name without an account across pages."""
    return {} if page.account else {"by": page.annotator}


def show_problems(page: Page, corpus: Corpus) -> None:
    problems = sorted(page.project.problems(corpus), key=lambda found: found[1])
    query = {"from": _FROM_HOME} | _signature(page)
    has_files = len({problem.file for problem, _ in problems}) > 1
    rows = (
        [
            *[problem.file] * has_files,
            problem.line or "",
            problem.record_id,
            problem.message if was_read else f"Unreadable: {problem.message}",
            Link("Repair", address(REPAIR, corpus, problem.record_id, query)),
        ]
        for problem, was_read in problems[:_MOST_SHOWN]
    )
    show_table(["File"] * has_files + ["Line", "Id", "Problem", ""], rows)
    if len(problems) > _MOST_SHOWN:
        report = "".join(f"{problem.describe()}\n" for problem, _ in problems)
        label, stem = f"Download all {len(problems):,}", f"{corpus.name}-problems"
        offer_download(page, label, lambda: report, stem, "txt", key=f"problems-{corpus.id}")
    if corpus.bad_count:
        st.caption("An unreadable record keeps its place, and is exported as it came until it is repaired.")
