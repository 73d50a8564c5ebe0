"""Parse sentences with a trained model, and send the graphs for review."""

from semalign_ui.navigation import LEADS
from semalign_ui.page import Page
from semalign_ui.parse import choose_model, offer_training, parse_sentences

page = Page("Parse", LEADS)  # it reads paths, loads models and adds to corpora
if model := choose_model():
    parse_sentences(page, model)
else:
    offer_training(page)
