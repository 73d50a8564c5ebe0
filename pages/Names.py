"""Review the Chinese names that replace a DRS's English ones."""

from semalign_core.project import NAMES
from semalign_ui.export_menu import export_menu
from semalign_ui.navigation import STAFF
from semalign_ui.page import Page
from semalign_ui.workbench.component import workbench

page = Page("Names", STAFF)
corpus = page.choose_corpus(lambda corpus: corpus.kind is NAMES and corpus.reviewable_count)
with page.tools:
    export_menu(page, corpus)
workbench(page, corpus)
