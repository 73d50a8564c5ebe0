"""Settle what annotators disagree on."""

from semalign_ui.export_menu import export_menu
from semalign_ui.page import Page
from semalign_ui.team.agreement import show_adjudication

page = Page("Adjudicate")
corpus = page.choose_corpus(lambda corpus: corpus.reviewable_count)
with page.tools:
    export_menu(page, corpus)
show_adjudication(page, corpus)
