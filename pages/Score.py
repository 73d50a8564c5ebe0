"""Score graphs and alignments."""

from semalign_ui.navigation import EVERYONE
from semalign_ui.page import Page
from semalign_ui.score.view import show_score

show_score(Page("Score", EVERYONE))
