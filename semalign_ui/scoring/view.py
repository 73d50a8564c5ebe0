"""Choose what the Score page scores."""

import streamlit as st

from semalign_core.score.tasks import Task
from semalign_ui.page import Page
from semalign_ui.scoring.corpora import score_corpora
from semalign_ui.scoring.two_graphs import two_graphs

_TASKS = {"AMR": Task.AMR, "DRS": Task.DRS, "Alignments": Task.ALIGNMENTS}
_PAIR, _CORPORA = "Two graphs", "Corpora"


def show_score(page: Page) -> None:
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        task = _TASKS[_switch("What", list(_TASKS))]
        is_pair = task is not Task.ALIGNMENTS and _switch("How", [_PAIR, _CORPORA]) == _PAIR
    if is_pair:
        two_graphs(task)
    else:
        score_corpora(page, task, bar)


def _switch(name: str, options: list[str]) -> str:
    return st.segmented_control(
        name,
        options,
        default=options[0],
        required=True,
        key=f"score-{name}",
        label_visibility="collapsed",
        persist_state="session",
    )
