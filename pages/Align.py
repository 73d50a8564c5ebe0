"""Review a corpus's alignments."""

from semalign_ui.export_menu import export_menu
from semalign_ui.page import Page
from semalign_ui.workbench.component import workbench

page = Page("Align")
corpus = page.choose_corpus()
with page.tools.container(width="content"):
    export_menu(page, corpus)
workbench(page.store, corpus, page.annotator)
