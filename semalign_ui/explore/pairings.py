"""A concept's words, and a word's concepts."""

import streamlit as st

from semalign_core.explore.pairings import (
    UNALIGNED,
    Partner,
    commonest_concepts,
    commonest_words,
    concepts_of,
    words_of,
)
from semalign_core.explore.tables import partners_csv
from semalign_core.store.exploring import View
from semalign_ui.display import literal
from semalign_ui.explore.hit_list import show_hits
from semalign_ui.explore.widgets import choose_row, offer_csv
from semalign_ui.page import Page

_WAYS = {"Concept": (commonest_concepts, words_of), "Word": (commonest_words, concepts_of)}
_MOST_OFFERED, _MOST_LISTED = 5000, 100


def open_unaligned(view: View, concept: str) -> None:
    """Turn to a concept's pairings, at the sentences in which it has no words."""
    chosen = {"pairing-way": "Concept", _key(view, "Concept"): concept, "unaligned-first": concept}
    st.session_state.update({"explore-part": "Pairings", **chosen})


def show_pairings(page: Page, view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.session_state.setdefault("pairing-way", "Concept")
        way = (
            st.segmented_control(
                "Start from",
                list(_WAYS),
                required=True,
                key="pairing-way",
                persist_state="session",
                label_visibility="collapsed",
            )
            or "Concept"
        )
        commonest, partners_of = _WAYS[way]
        subject = st.selectbox(
            way,
            commonest(view.index, _MOST_OFFERED),
            key=_key(view, way),
            accept_new_options=True,
            filter_mode="contains",
            persist_state="session",
            label_visibility="collapsed",
            width=320,
        )
        st.caption("The commonest come first; type to find another.")
    partners = partners_of(view.index, subject or "")
    if not subject or not partners:
        st.info(literal(f"These sentences have no {way.lower()} {subject or ''}."))
        return
    if subject == st.session_state.get("unaligned-first"):
        partners.sort(key=lambda partner: partner.note != UNALIGNED)
    counts, listing, picture = st.columns([3, 4, 5], gap="medium")
    with counts:
        with st.container(horizontal=True, vertical_alignment="center"):
            uses = sum(partner.times for partner in partners)
            st.markdown(f"**Its {uses:,} uses are aligned to**" if uses > 1 else "**Its one use is aligned to**")
            offer_csv(page, view, lambda: partners_csv(subject, partners), "pairings")
        row = choose_row("Pairing", [_line(partner) for partner in partners[:_MOST_LISTED]])
        if len(partners) > _MOST_LISTED:
            st.caption(f"The CSV has all {len(partners):,}.")
    show_hits(page, view, partners[row].hits, listing, picture)


def _key(view: View, way: str) -> str:
    return f"pairing-{way}-{view.corpus.id}"


def _line(partner: Partner) -> str:
    text = f"{literal(partner.text)} *{partner.note}*" if partner.note else literal(partner.text)
    return f"{text.strip()} :gray-badge[{partner.times:,} · {partner.share:.0%}]"
