"""Assign a corpus, and follow the annotators' progress."""

import streamlit as st

from semalign_core.store.accounts import Role, list_accounts
from semalign_core.store.assignments import Plan, assign, describe_shares, plan_of, unassign
from semalign_core.store.corpora import Corpus
from semalign_core.store.team_progress import progress_table
from semalign_ui.page import AGREEMENT, Page, literal, messages, show_table


def show_sharing(page: Page, corpus: Corpus) -> None:
    st.subheader(literal(f"Work on {corpus.name}"), anchor=False)
    if notice := st.session_state.pop("notice", ""):
        st.success(literal(notice))
    headings, *rows = progress_table(page.store, corpus)
    if rows:
        with st.container(key="progress"):
            show_table(headings, rows)
        st.page_link(AGREEMENT, label="Agreement and adjudication", icon=":material/arrow_forward:")
    plan = plan_of(page.store, corpus)
    with st.expander("Change the assignment" if plan else "Assign", expanded=not plan):
        _form(page, corpus, plan)
        if plan and st.button("Stop sharing", help="Annotators lose sight of the corpus. Their decisions stay."):
            unassign(page.store, corpus)
            st.rerun()


def _form(page: Page, corpus: Corpus, plan: Plan | None) -> None:
    people = [one for one in list_accounts(page.store) if one.role is not Role.STUDENT and not one.is_revoked]
    offered = [one.name for one in people] or list(plan.annotators if plan else [page.annotator])
    given = plan or Plan(tuple(one.name for one in people if one.role is Role.ANNOTATOR))
    size = corpus.reviewable_count
    with st.form(f"assign-{corpus.id}", border=False):
        chosen = [name for name in given.annotators if name in offered]
        annotators = st.multiselect("Annotators", offered, chosen, accept_new_options=not people, select_all=False)
        left, middle, right, last = st.columns(4)
        sample = left.number_input(
            "Items", 1, size, min(given.sample, size) or size, help=f"Fewer than all {size:,} are drawn at random."
        )
        overlap = middle.number_input(
            "Overlap, %", 0, 100, round(100 * given.overlap), 5, help="The share of items that several people get."
        )
        copies = right.number_input(
            "People an item", 2, value=given.copies or None, placeholder="All", help="How many get such an item."
        )
        seed = last.number_input("Seed", value=given.seed, help="The same seed gives the same shares.")
        hides = st.checkbox(
            "Hide the proposals",
            given.hides_proposals,
            help="Annotators start from nothing, so that their gold can judge an aligner fairly.",
        )
        if plan:
            st.caption("Work that has begun stays with whoever began it.")
        if st.form_submit_button("Assign", type="primary"):
            with messages():
                new = Plan(tuple(annotators), sample % size, seed, overlap / 100, copies or 0, hides)
                st.session_state["notice"] = describe_shares(assign(page.store, corpus, new))
                st.rerun()
