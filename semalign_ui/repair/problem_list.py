"""A corpus's problems, each with a link to its repair."""

import streamlit as st

from semalign_core.store.corpora import Corpus, list_problems
from semalign_ui.display import Link, show_table
from semalign_ui.files import offer_download
from semalign_ui.page import Page
from semalign_ui.repair.places import address_from_home

_MOST_SHOWN = 200


def show_problems(page: Page, corpus: Corpus) -> None:
    problems = sorted(list_problems(page.store, corpus), key=lambda found: found[1])
    rows = (
        [
            problem.line or "",
            problem.record_id,
            problem.message if was_read else f"Unreadable: {problem.message}",
            Link("Repair", address_from_home(page, corpus, problem.record_id)),
        ]
        for problem, was_read in problems[:_MOST_SHOWN]
    )
    show_table(["Line", "Id", "Problem", ""], rows)
    if len(problems) > _MOST_SHOWN:
        report = "".join(f"{problem.describe()}\n" for problem, _ in problems)
        label, stem = f"Download all {len(problems):,}", f"{corpus.name}-problems"
        offer_download(page, label, lambda: report, stem, "txt", key=f"problems-{corpus.id}")
    if corpus.bad_count:
        st.caption("An unreadable record keeps its place, and is exported as it came until it is repaired.")
