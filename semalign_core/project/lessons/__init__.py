"""Stored lessons, and the work of learners. `Project.lessons` is the way in."""

from semalign_core.project.lessons.catalogue import MOST_OFFERED, Lessons, Listing
from semalign_core.project.lessons.work import Study

__all__ = ["MOST_OFFERED", "Lessons", "Listing", "Study"]
