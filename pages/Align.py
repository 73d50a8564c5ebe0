"""Review a corpus's alignments."""

from semalign_ui.export_menu import export_menu
from semalign_ui.navigation import STAFF
from semalign_ui.page import Page
from semalign_ui.workbench.component import workbench

page = Page("Align", STAFF)
corpus = page.choose_corpus()
with page.tools:
    export_menu(page, corpus)
workbench(page, corpus)
