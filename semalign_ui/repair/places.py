"""The Repair page's address, which also says where someone came from."""

from typing import NamedTuple

import streamlit as st

from semalign_core.store.corpora import Corpus
from semalign_ui.navigation import ADJUDICATE, ALIGN, HOME, NAMES, REPAIR, address
from semalign_ui.page import Page

_FROM_HOME = "Corpora"


class Origin(NamedTuple):
    title: str
    path: str
    query: dict[str, str]


def address_from_home(page: Page, corpus: Corpus, label: str) -> str:
    return address(REPAIR, corpus, label, {"from": _FROM_HOME} | _signature(page))


def origin(page: Page, corpus: Corpus) -> Origin:
    came_from, label = st.query_params.get("from"), st.query_params.get("at", st.query_params.get("item"))
    if came_from == _FROM_HOME or not label or not corpus.reviewable_count:
        return Origin(_FROM_HOME, HOME, {})
    query = {"corpus": corpus.name, "item": label} | _signature(page)
    if came_from == "Adjudicate" and page.is_lead:
        return Origin("Adjudicate", ADJUDICATE, query)
    return Origin("Names", NAMES, query) if corpus.is_names else Origin("Align", ALIGN, query)


def turn_to(corpus: Corpus, label: str) -> None:
    """Name another record in the address, and remember the first as the one to go back to."""
    first = st.query_params.get("at", st.query_params.get("item", ""))
    st.query_params.update(corpus=corpus.name, item=label, at=first)


def _signature(page: Page) -> dict[str, str]:
    return {} if page.account else {"by": page.annotator}
