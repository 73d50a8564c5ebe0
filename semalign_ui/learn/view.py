"""Choose what the Learn page shows. The URL holds the choice, so a teacher can hand out a link."""

from pathlib import Path

import streamlit as st

from semalign_ui.display import messages
from semalign_ui.learn.class_results import show_class
from semalign_ui.learn.lessons import show_lesson, show_lessons
from semalign_ui.learn.teaching import show_teaching
from semalign_ui.learn.watch import show_watch
from semalign_ui.page import Page

_STYLE = Path(__file__).with_name("learn.css")
_FOR_ALL = {"lessons": "Lessons", "watch": "Watch the aligner"}
_FOR_LEADS = {"class": "Class", "teach": "Teach"}


def show_learn(page: Page) -> None:
    if key := st.query_params.get("lesson"):
        show_lesson(page, key)
        return
    st.html(_STYLE)
    views = _FOR_ALL | _FOR_LEADS if page.is_lead else _FOR_ALL
    asked = st.query_params.get("view", "")
    view = st.session_state["learn_view"] = asked if asked in views else "lessons"
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    bar.segmented_control(
        "View",
        list(views),
        format_func=views.__getitem__,
        required=True,
        key="learn_view",
        on_change=lambda: st.query_params.from_dict({"view": st.session_state["learn_view"]}),
        label_visibility="collapsed",
    )
    with messages():
        if view == "lessons":
            show_lessons(page)
        elif view == "watch":
            show_watch(page, bar)
        elif view == "class":
            show_class(page, bar)
        else:
            show_teaching(page)
