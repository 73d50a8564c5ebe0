"""A list of sentences, beside the picture of the chosen one."""

import math
import zlib
from functools import lru_cache, partial
from itertools import groupby

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from semalign_core.alignment import Layer
from semalign_core.draw.picture import PICTURE_FORMATS
from semalign_core.explore.hits import Hits
from semalign_core.explore.tables import sentences_csv
from semalign_core.record import Record
from semalign_core.sentence import Sentence
from semalign_core.store.exploring import Source, View
from semalign_core.store.items import FROM_FILE
from semalign_core.wording import counted
from semalign_ui.display import literal, messages
from semalign_ui.explore.widgets import PANE_HEIGHT, choose_row, offer_csv, review_button
from semalign_ui.files import offer_download
from semalign_ui.navigation import ALIGN
from semalign_ui.page import Page

_PER_PAGE = 20
_TOKENS_SHOWN, _TOKENS_BEFORE = 40, 12


def show_hits(page: Page, view: View, hits: Hits, listing: DeltaGenerator, picture: DeltaGenerator) -> None:
    with listing, messages(stop=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{counted(len(hits), 'sentence')}**")
            review_button(view, hits.items, "Review in Align", "review-hits")
            offer_csv(page, view, lambda: sentences_csv(view.sentences(hits.items)), "hits")
        pane, first = st.container(), 0
        if len(hits) > _PER_PAGE:
            key = f"page-{zlib.crc32(hits.sentences.tobytes())}"
            pages = math.ceil(len(hits) / _PER_PAGE)
            first = _PER_PAGE * (st.pagination(pages, key=key, max_visible_pages=5, persist_state="session") - 1)
        records = [view.record(item) for item in hits.items[first : first + _PER_PAGE]]
        with pane:
            lines = [_marked(record.sentence, hits.marked_tokens(hit)) for hit, record in enumerate(records, first)]
            row = choose_row("Sentence", lines, [literal(f"id {record.id}") for record in records])
    with picture:
        _show_picture(page, view, hits.items[first + row], records[row])


def _show_picture(page: Page, view: View, item: int, record: Record) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        address = {"corpus": view.corpus.name, "item": record.id}
        st.page_link(
            ALIGN,
            label="Open in Align",
            icon=":material/edit:",
            query_params=address,
            disabled=not view.reviewable([item]),
        )
        st.space("stretch")
        for kind in PICTURE_FORMATS:
            offer_download(page, kind.upper(), partial(record.picture, kind), record.id, kind, key=f"picture-{kind}")
    with st.container(height=PANE_HEIGHT, key="pane-picture", horizontal_alignment="center"):
        st.image(_svg(record), alt=record.sentence.text)
    st.caption(literal(f"id {record.id}: {_origin(view, record.layer())}"))


@lru_cache(maxsize=16)
def _svg(record: Record) -> str:
    return record.picture().decode()


def _origin(view: View, layer: Layer | None) -> str:
    if layer is None:
        return "no links yet"
    if layer.gold:
        return "the team’s gold" if view.source is Source.TEAM_GOLD else "your gold"
    if layer.annotator == FROM_FILE:
        return "links from the imported file"
    return f"links by {layer.annotator}, not yet gold"


def _marked(sentence: Sentence, marked: list[int]) -> str:
    """Write the sentence as Markdown, cut down to the part round its first mark."""
    tokens = sentence.tokens
    start = max(0, min(min(marked, default=0) - _TOKENS_BEFORE, len(tokens) - _TOKENS_SHOWN))
    shown = range(start, min(start + _TOKENS_SHOWN, len(tokens)))
    pieces = ["… " * (start > 0)]
    for is_marked, group in groupby(shown, set(marked).__contains__):
        run = list(group)
        text = literal(" ".join(sentence.text[tokens[run[0]].start : tokens[run[-1]].end].split()))
        is_spaced = run[0] > start and tokens[run[0]].start > tokens[run[0] - 1].end
        pieces += [" " * is_spaced, f":orange-background[{text}]" if is_marked else text]
    return "".join([*pieces, " …" * (shown.stop < len(tokens))])
