"""Repair a record's tokens or graph."""

from semalign_ui.navigation import STAFF
from semalign_ui.page import Page
from semalign_ui.repair.view import show_repair

page = Page("Repair", STAFF)
show_repair(page, page.choose_corpus(lambda corpus: corpus.item_count))
