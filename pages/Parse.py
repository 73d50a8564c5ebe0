"""Parse sentences with a trained model, and send the graphs for review."""

from semalign_ui.navigation import LEADS
from semalign_ui.page import Page
from semalign_ui.parsing.choosing import choose_model
from semalign_ui.parsing.sentences import parse_sentences
from semalign_ui.parsing.training import offer_training

page = Page("Parse", LEADS)  # it reads paths, loads models and adds to corpora
if model := choose_model():
    parse_sentences(page, model)
else:
    offer_training(page)
