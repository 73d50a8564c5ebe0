"""What a tab keeps from one run of a page to the next."""

from collections.abc import Callable
from typing import NoReturn, TypeVar, cast

import streamlit as st

from semalign_ui.display import literal

T = TypeVar("T")


def remembered(name: str, depends_on: object, make: Callable[[], T]) -> T:
    """Return what `make` made for this tab, calling it again only when what it depends on has changed."""
    if name not in st.session_state or st.session_state[name][0] != depends_on:
        st.session_state[name] = depends_on, make()
    return cast(T, st.session_state[name][1])


def leave_notice(text: str) -> None:
    """Leave a message for the next page that is drawn to show."""
    st.session_state["notice"] = text


def finish(notice: str) -> NoReturn:
    """Draw the page again, saying what was done."""
    leave_notice(notice)
    st.rerun()


def show_notice() -> None:
    if notice := st.session_state.pop("notice", ""):
        st.toast(literal(notice), duration="long")


def form_key(name: str) -> str:
    """Return a widget's key, which lasts until `empty_forms`, so that a failed attempt keeps what was entered."""
    return f"{name}-{st.session_state.get('forms_emptied', 0)}"


def empty_forms() -> None:
    st.session_state["forms_emptied"] = st.session_state.get("forms_emptied", 0) + 1
