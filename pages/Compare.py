"""Compare the aligners."""

from semalign_ui.compare import show_comparison
from semalign_ui.page import Page

page = Page("Compare")
show_comparison(page, page.choose_corpus())
