"""What is wrong with a draft, what saving it would do to the links, and its drawing."""

from collections.abc import Iterable

import streamlit as st

from semalign_core.correspondence.elements import ElementMap
from semalign_core.draw.svg import Marks, draw
from semalign_core.errors import SemAlignError
from semalign_core.graph import NodeKind
from semalign_core.record import Record
from semalign_core.store.items import FINAL
from semalign_core.store.remapping import Outcome
from semalign_core.store.repairing import Repairer
from semalign_ui.display import literal, show_drawing
from semalign_ui.repair.editing import Editing

_MOST_LISTED = 6


def show_effects(repairer: Repairer, editing: Editing, result: Record | SemAlignError) -> None:
    if isinstance(result, SemAlignError):
        st.error(literal(_located(result.message, result.line)), icon=":material/error:")
        return
    problems = [_located(problem.message, problem.line) for problem in result.problems]
    if not editing.is_changed:
        own = {problem.message for problem in result.problems}
        problems += [message for message in editing.item.problems if message not in own]
    if problems:
        st.warning(_listed("", problems), icon=":material/warning:")
    if not editing.is_changed:
        return
    carried = repairer.preview(editing.item, result)
    doubts = {_whose(outcome, repairer): outcome.doubts for outcome in carried if outcome.doubts}
    for whose, found in doubts.items():
        st.warning(_listed(f"Saving flags {whose}:", found), icon=":material/flag:")
    if lost := repairer.file_doubts(editing.item, result):
        st.info(_listed("Of the links that came with the file:", lost), icon=":material/description:")
    if whole := [_whose(o, repairer) for o in carried if o.after.links and not o.doubts]:
        st.success(literal(f"These follow whole: {', '.join(whole)}."), icon=":material/check:")
    elif not (doubts or problems):
        st.success("Ready to save.", icon=":material/check:")


def show_graph(editing: Editing, *, is_current: bool) -> None:
    """Draw the last graph that could be read, with what it has gained marked."""
    if (graph := editing.drawn) is None:
        st.caption("The graph is drawn once it can be read.")
        return
    marks: Marks = {}
    if isinstance(old := editing.item.record, Record):
        known = set(ElementMap(old.graph, graph).nodes.values())
        marks = {n.id: "new" for n in graph.nodes if n.kind is not NodeKind.MENTION and n.id not in known}
    with st.container(key="drawing" if is_current else "outdated-drawing", horizontal_alignment="center"):
        show_drawing(draw(graph, marks), "The graph")


def describe_saved(carried: list[Outcome], repairer: Repairer) -> str:
    flagged = [_whose(outcome, repairer) for outcome in carried if outcome.doubts]
    return f" Flagged: {', '.join(flagged)}." if flagged else ""


def _whose(outcome: Outcome, repairer: Repairer) -> str:
    owner = {FINAL: "the adjudicated", repairer.author: "your"}.get(outcome.annotator, f"{outcome.annotator}’s")
    return f"{owner} {'spellings' if repairer.corpus.is_names else 'links'}"


def _located(message: str, line: int) -> str:
    return f"Line {line}: {message}" if line else message


def _listed(heading: str, found: Iterable[str]) -> str:
    lines = list(found)
    if len(lines) > _MOST_LISTED + 1:
        lines[_MOST_LISTED:] = [f"and {len(lines) - _MOST_LISTED:,} more"]
    return "  \n".join(map(literal, filter(None, [heading, *lines])))
