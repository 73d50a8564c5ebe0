"""The search box."""

from functools import lru_cache

import streamlit as st

from semalign_core.explore.examples import examples
from semalign_core.explore.search import search
from semalign_core.store.exploring import View
from semalign_ui.display import literal, messages
from semalign_ui.explore.hit_list import show_hits
from semalign_ui.page import Page

_search, _examples = lru_cache(maxsize=2)(search), lru_cache(maxsize=2)(examples)
_RULES = (
    "A sentence must satisfy every term. `*` stands for anything and `a|b` for either. "
    "A dictionary form finds its inflections and a concept its senses, unless it is in quotes."
)


def show_search(page: Page, view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        query = _search_box()
        with st.popover("Examples", key=f"examples-{query}"):  # a new key closes it
            _show_examples(view)
    with messages(stop=True):
        hits = _search(view.index, query)
    if hits:
        show_hits(page, view, hits, *st.columns(2, gap="medium"))
    else:
        st.info(
            "No sentence matches all of that. Accents count, and a pairing has its concept first. "
            "To find part of a word, put a `*` on each side."
        )


def _search_box() -> str:
    """Show the box, and return the query.

    On leaving a page, Streamlit adds an entry without the query to the browser's history. Back leads to that entry,
    which empties the box whatever the session says, so the query is put back in a second run.
    """
    if lost := st.session_state.pop("lost_search", ""):
        st.session_state["q"] = lost
    query = st.text_input(
        "Search",
        key="q",
        bind="query-params",
        on_change=st.session_state.pop,
        args=("last_search", ""),
        placeholder="A word, a concept, a :role, a name, a (graph :pattern *), or concept = word",
        icon=":material/search:",
        label_visibility="collapsed",
    )
    last, st.session_state["last_search"] = st.session_state.get("last_search"), query
    if last and not query:
        st.session_state["lost_search"] = last
        st.rerun()
    return query


def _show_examples(view: View) -> None:
    st.caption(_RULES, width=560)
    rows = st.container(gap=None, width=560)
    for what, query in _examples(view.index):
        with rows.container(horizontal=True, vertical_alignment="center"):
            st.caption(what, width=130)
            st.button(
                literal(query),
                f"example-{what}",
                on_click=st.session_state.update,
                args=[{"q": query}],
                type="tertiary",
            )
