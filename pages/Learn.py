"""Lessons and exercises, the aligner at work, and a teacher's class."""

from semalign_ui.learn.view import show_learn
from semalign_ui.navigation import EVERYONE
from semalign_ui.page import Page

show_learn(Page("Learn", EVERYONE))
