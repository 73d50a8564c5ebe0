"""Score graphs and alignments."""

import streamlit as st

from semalign_core.score.tasks import Task
from semalign_ui.page import EVERYONE, Page
from semalign_ui.scoring.corpora import score_corpora
from semalign_ui.scoring.two_graphs import two_graphs

TASKS = {"AMR": Task.AMR, "DRS": Task.DRS, "Alignments": Task.ALIGNMENTS}

page = Page("Score", EVERYONE)
with st.container(horizontal=True):
    task = TASKS[st.segmented_control("What", list(TASKS), default="AMR", required=True, label_visibility="collapsed")]
    is_pair = (
        task is not Task.ALIGNMENTS
        and st.segmented_control(
            "How", ["Two graphs", "Corpora"], default="Two graphs", required=True, label_visibility="collapsed"
        )
        == "Two graphs"
    )
if is_pair:
    two_graphs(task)
else:
    score_corpora(page, task)
