"""How far a corpus's annotators agree."""

from semalign_ui.export_menu import export_menu
from semalign_ui.page import Page
from semalign_ui.team.agreement import show_agreement

page = Page("Agreement")
corpus = page.choose_corpus(lambda corpus: corpus.reviewable_count)
with page.tools:
    export_menu(page, corpus)
show_agreement(page, corpus)
