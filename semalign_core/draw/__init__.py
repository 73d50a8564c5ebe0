"""Graphs as pictures."""

from semalign_core.draw.svg import ROOT, Marks, draw, themed

__all__ = ["ROOT", "Marks", "draw", "themed"]
