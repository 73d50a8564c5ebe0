"""Assign a corpus, and follow the annotators' progress."""

import streamlit as st

from semalign_core.project import Corpus, Plan, Role, describe_shares
from semalign_ui.display import messages, show_heading, show_table
from semalign_ui.navigation import AGREEMENT
from semalign_ui.page import Page
from semalign_ui.session import finish


def show_assignment(page: Page, corpus: Corpus) -> None:
    show_heading(f"Work on {corpus.name}")
    campaign = page.project.team.campaign(corpus)
    headings, *rows = campaign.progress_table()
    if rows:
        with st.container(key="progress"):
            show_table(headings, rows)
        st.page_link(AGREEMENT, label="Agreement and adjudication", icon=":material/arrow_forward:")
    plan = campaign.plan()
    with st.expander("Change the assignment" if plan else "Assign", expanded=not plan):
        _form(page, corpus, plan)
        if plan:
            with st.popover("End the assignment"):
                st.markdown(
                    "Annotators lose sight of the corpus, and their decisions stay. Everyone's decisions count again, "
                    "and a record that waits for a second annotator becomes the first one's gold.",
                    width=400,
                )
                if st.button("End it all the same"):
                    with messages():
                        campaign.end()
                        st.rerun()


def _form(page: Page, corpus: Corpus, plan: Plan | None) -> None:
    accounts, campaign = page.project.team.accounts, page.project.team.campaign(corpus)
    people = [one for one in accounts.all() if one.role is not Role.STUDENT and not one.is_revoked]
    offered = [one.name for one in people] or list(plan.annotators if plan else [page.annotator])
    given = plan or Plan(tuple(one.name for one in people if one.role is Role.ANNOTATOR))
    size = corpus.reviewable_count
    with st.form(f"assign-{corpus.id}", border=False):
        chosen = [name for name in given.annotators if name in offered]
        annotators = st.multiselect(
            "Annotators",
            offered,
            chosen,
            accept_new_options=not people,
            select_all=False,
            placeholder="Choose who annotates" if people else "Type their names",
        )
        left, middle, right, last = st.columns(4)
        sample = left.number_input(
            "Records", 1, size, min(given.sample, size) or size, help=f"Fewer than all {size:,} are drawn at random."
        )
        overlap = middle.number_input(
            "Overlap, %",
            0,
            100,
            round(100 * given.overlap),
            5,
            help="The part of those records that several annotators get.",
        )
        copies = right.number_input(
            "Annotators each",
            2,
            value=given.copies or None,
            placeholder="All",
            help="How many get each record in the overlap.",
        )
        seed = last.number_input("Seed", value=given.seed, help="The same seed gives the same shares.")
        hides = st.checkbox(
            "Hide the proposals",
            given.hides_proposals,
            help="Annotators start from nothing, so that their gold can judge an aligner fairly.",
        )
        left_out = []
        if plan:
            holders = sorted({*campaign.share_sizes(), *plan.left_out})
            left_out = st.multiselect("Leave out the work of", holders, plan.left_out, placeholder="Nobody")
            st.caption("Any other work that has begun stays with whoever began it, and counts.")
        if st.form_submit_button("Assign", type="primary"):
            with messages():
                staying = tuple(name for name in annotators if name not in left_out)
                new = Plan(staying, sample % size, seed, overlap / 100, copies or 0, hides, tuple(left_out))
                finish(describe_shares(campaign.assign(new)))
