"""Likely inconsistencies, the likeliest first."""

from functools import lru_cache

import streamlit as st

from semalign_core.explore.inconsistencies import inconsistencies
from semalign_core.explore.tables import inconsistencies_csv
from semalign_core.store.exploring import View
from semalign_core.wording import counted
from semalign_ui.display import literal
from semalign_ui.explore.hit_list import show_hits
from semalign_ui.explore.widgets import choose_row, offer_csv, review_button
from semalign_ui.page import Page

_inconsistencies = lru_cache(maxsize=2)(inconsistencies)


def show_inconsistencies(page: Page, view: View) -> None:
    with st.spinner("Comparing the links…"):
        findings = _inconsistencies(view.index)
    if not findings:
        st.info(
            "No link departs from what these sentences do elsewhere. It takes three like cases to show that one does."
        )
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        advice = "" if view.index.sentences["is_gold"].all() else " To check gold alone, choose it at the top right."
        st.caption(f"Links that break a habit of these sentences, the firmest first. Some will be right.{advice}")
        items = {item for finding in findings for item in finding.hits.items}
        review_button(view, items, f"Review all {counted(len(items), 'sentence')}", "review-all")
    ranking, listing, picture = st.columns([3, 4, 5], gap="medium")
    with ranking:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{len(findings):,} found**")
            offer_csv(page, view, lambda: inconsistencies_csv(findings), "inconsistencies")
        row = choose_row(
            "Inconsistency",
            [literal(finding.description) for finding in findings],
            [f"{counted(len(one.hits), 'sentence')}; {one.usual:,} go the other way" for one in findings],
        )
    show_hits(page, view, findings[row].hits, listing, picture)
