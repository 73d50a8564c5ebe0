"""A corpus's problems, each with a link to its repair."""

from html import escape

import streamlit as st

from semalign_core.store.corpora import Corpus, list_problems
from semalign_ui.page import Page
from semalign_ui.repair.places import address_from_home

_MOST_SHOWN = 200


def show_problems(page: Page, corpus: Corpus) -> None:
    problems = sorted(list_problems(page.store, corpus), key=lambda found: found[1])
    rows = ["<th>Line</th><th>Id</th><th>Record</th><th>Problem</th><th></th>"]
    for problem, was_read in problems[:_MOST_SHOWN]:
        cells = (str(problem.line or ""), problem.record_id, "Read" if was_read else "Unreadable", problem.message)
        link = f'<a href="{escape(address_from_home(page, corpus, problem.record_id))}">Repair</a>'
        rows.append("".join(f"<td>{cell}</td>" for cell in (*map(escape, cells), link)))
    st.html(f'<div class="table"><table>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>')
    if len(problems) > _MOST_SHOWN:
        report = "".join(f"{problem.describe()}\n" for problem, _ in problems)
        st.download_button(f"Download all {len(problems):,}", report, "problems.txt", key=f"problems-{corpus.id}")
    st.caption("An unreadable record keeps its place, and is exported as it came until it is repaired.")
