"""Search a corpus, and see what its links say."""

from semalign_ui.explore.view import show_explore
from semalign_ui.navigation import STAFF
from semalign_ui.page import Page

page = Page("Explore", STAFF)
show_explore(page, page.choose_corpus())
