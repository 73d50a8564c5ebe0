"""Graphs as pictures, and the marks with which a page draws how two graphs differ."""

from typing import Literal

ROOT = "(root)"  # among the marks, it asks for an arrow into the root; no element has this id
Marks = dict[str, Literal["matched", "missing", "extra", "new"]]

__all__ = ["ROOT", "Marks"]
