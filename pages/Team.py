"""Accounts, and who annotates what."""

import streamlit as st

from semalign_ui.page import Page
from semalign_ui.team.people import show_people
from semalign_ui.team.sharing import show_sharing

page = Page("Team")
people, sharing = st.columns([2, 3], gap="large")
with people:
    show_people(page)
with sharing:
    show_sharing(page, page.choose_corpus(lambda corpus: corpus.reviewable_count))
