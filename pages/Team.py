"""Accounts, and who annotates what."""

import streamlit as st

from semalign_ui.page import Page
from semalign_ui.team.assignments import show_assignment
from semalign_ui.team.people import show_people

page = Page("Team")
people, assignment = st.columns([2, 3], gap="large")
with people:
    show_people(page)
with assignment:
    show_assignment(page, page.choose_corpus(lambda corpus: corpus.reviewable_count))
