"""Lessons and exercises, the aligner at work, and a teacher's class."""

from semalign_ui.learn.views import show_learn
from semalign_ui.page import EVERYONE, Page

show_learn(Page("Learn", EVERYONE))
