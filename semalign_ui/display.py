"""Put text on a page. Whatever a user wrote passes through here, so that it stays text."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from typing import NamedTuple

import streamlit as st

from semalign_core.errors import SemAlignError

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds these after escapes are undone: emoji and icon codes, bare links, and arrows between spaces.
_FOUND_LATE = re.compile(
    r":(?=[\w+-]+:|//)|www(?=\.)|(?<=[\w.+-])@(?=[\w-])|(?<!\S)[-<>~](?=(?:->|[->=])(?!\S))", re.IGNORECASE
)


class Link(NamedTuple):
    """A table's cell that leads to another page."""

    text: str
    address: str


def literal(text: str) -> str:
    """Escape users' text for a place that reads Markdown. A word joiner breaks up what no escape protects."""
    return _PUNCTUATION.sub(r"\\\g<0>", _FOUND_LATE.sub("\\g<0>\u2060", " ".join(text.split())))


def show_text(text: str, style: str = "", *, fit: bool = False) -> None:
    st.html(f'<div class="text {style}">{escape(text)}</div>', width="content" if fit else "stretch")


def show_title(title: str, lead: str) -> None:
    st.html(f'<h1 class="text title">{escape(title)}</h1><div class="text quiet">{escape(lead)}</div>')


def show_heading(text: str) -> None:
    st.html(f'<h2 class="text heading">{escape(text)}</h2>')


def show_table(
    headings: list[str], rows: Iterable[Iterable[object]], style: Callable[[str], str] = lambda _: ""
) -> None:
    """Show a small table, wrapped rather than cut off."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    cells = ("".join(f'<td class="{style(str(cell))}">{_cell(cell)}</td>' for cell in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    st.html(f'<div class="table" tabindex="0"><table><tr>{head}</tr>{body}</table></div>')


def run_script(script: str, name: str = "") -> None:
    """Run a script of ours in the browser, never one made from users' text. A page's second script needs a `name`."""
    with st.container(key=f"script{name}"):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


@contextmanager
def messages(*, stop: bool = False) -> Iterator[None]:
    """Show our own errors as a message."""
    try:
        yield
    except SemAlignError as error:
        st.error(literal(str(error)))
        if stop:
            st.stop()


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[str, float], None]]:
    """Show a bar until the job ends or fails. Yield what to call with its step and the share that is done."""
    bar = st.progress(0.0, literal(doing))

    def advance(step: str, share: float) -> None:
        bar.progress(min(share, 1.0), literal(step))

    try:
        yield advance
    finally:
        bar.empty()


def _cell(content: object) -> str:
    if isinstance(content, Link):
        return f'<a href="{escape(content.address)}">{escape(content.text)}</a>'
    return escape(str(content))
