"""The home page: corpora and import."""

import streamlit as st

from semalign_ui.corpora.view import show_home
from semalign_ui.navigation import EVERYONE, LEARN, STAFF
from semalign_ui.page import Page

page = Page("Corpora", EVERYONE)
if page.role not in STAFF:
    st.switch_page(LEARN)
show_home(page)
