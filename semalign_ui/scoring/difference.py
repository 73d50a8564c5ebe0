"""Two graphs side by side, with what matches, what is missing and what is extra."""

import streamlit as st

from semalign_core.draw.svg import draw
from semalign_core.score.differences import Entry, difference, graph_of
from semalign_ui.display import literal, show_drawing


def show_difference(gold: Entry, pred: Entry) -> None:
    wanted, given = graph_of(gold), graph_of(pred)
    found = difference(wanted, given) if wanted and given else None
    sides = (
        ("Gold", gold, wanted, found.gold_marks if found else None),
        ("Prediction", pred, given, found.pred_marks if found else None),
    )
    for column, (title, entry, graph, marks) in zip(st.columns(2, gap="medium"), sides, strict=True):
        with column:
            for problem in entry.problems:
                st.warning(literal(f"{title}, line {problem.line}: {problem.message}"))
            if graph:
                show_drawing(draw(graph, marks), f"{title}: {graph.text}")
            elif entry.source.strip():
                st.code(entry.source[:2000], language=None, wrap_lines=True)
    if found:
        st.caption("Green matches. On the left, ? marks gold that is missing; on the right, ✗ marks what is extra.")
