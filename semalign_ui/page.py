"""The set-up that every page starts with, since a deep link runs a page without `app.py`."""

import getpass
import html
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import streamlit as st

from semalign_core.errors import SemAlignError
from semalign_core.store.corpora import Corpus, clean_name, list_corpora
from semalign_core.store.database import Store
from semalign_core.store.queue import last_corpus_name
from semalign_core.store.samples import add_samples_once

HOME, ALIGN = "app.py", "pages/Align.py"
_LINKS = {
    HOME: ("Corpora", ":material/folder_open:"),
    ALIGN: ("Align", ":material/account_tree:"),
    "pages/Score.py": ("Score", ":material/leaderboard:"),
    "pages/Compare.py": ("Compare", ":material/compare_arrows:"),
}
_ICON = Path(__file__).with_name("icon.svg").read_text("utf-8")  # a Material one would be fetched from Google
_STYLE = Path(__file__).with_name("page.css").read_text("utf-8")


class Page:
    """A page's store, annotator and top bar."""

    def __init__(self, title: str) -> None:
        st.set_page_config(f"{title} · SemAlign", _ICON, layout="wide")
        st.html(f"<style>{_STYLE}</style>")
        with messages(stop=True):
            self.store = _open_store()
        with st.container(horizontal=True, vertical_alignment="center", key="top-bar"):
            st.markdown("**SemAlign**", width="content")
            for path, (label, icon) in _LINKS.items():
                st.page_link(path, label=label, icon=icon)
            st.space("stretch")
            self.tools = st.container(horizontal=True, vertical_alignment="center", width="content")
            self.annotator = self._choose_annotator()

    def choose_corpus(self) -> Corpus:
        """Offer the corpora in the top bar, starting at the one in the URL or else the one last worked on."""
        corpora = {corpus.name: corpus for corpus in list_corpora(self.store) if corpus.readable_count}
        recent = (st.session_state.get("last_corpus"), last_corpus_name(self.store, self.annotator), *corpora)
        name = st.query_params.get("corpus") or next((name for name in recent if name in corpora), "")
        if name not in corpora:
            st.info(literal(f"There is no corpus named {name}." if name else "There is no corpus yet."))
            st.page_link(HOME, label="Choose or import a corpus", icon=":material/arrow_back:")
            st.stop()
        st.session_state["corpus"] = st.session_state["last_corpus"] = name
        self.tools.selectbox(
            "Corpus",
            list(corpora),
            key="corpus",
            on_change=lambda: st.query_params.from_dict({"corpus": st.session_state["corpus"]}),
            label_visibility="collapsed",
            width=240,
        )
        return corpora[name]

    def _choose_annotator(self) -> str:
        if "annotator" not in st.session_state:
            st.session_state["annotator"] = self._first_name()
        name: str = st.session_state["annotator"]
        with st.popover(literal(name), icon=":material/person:", key=f"name-{name}"):  # a new key closes it
            typed = st.text_input("Your name", name, help="Decisions are saved under it. Each name has its own gold.")
            with messages():
                if (typed := clean_name(typed, "annotator")) != name:
                    st.session_state["annotator"] = typed
                    self.store.set_setting("annotator", typed)
                    st.rerun()
        return name

    def _first_name(self) -> str:
        """The Align page keeps the name in its URL, so that a reload never changes who is deciding."""
        with messages(stop=True):
            return clean_name(
                st.query_params.get("by") or self.store.setting("annotator") or _login_name(), "annotator"
            )


def open_corpus(corpus: Corpus) -> None:
    st.session_state["last_corpus"] = corpus.name
    st.switch_page(ALIGN)


def literal(text: str) -> str:
    """Escape users' text for a place that reads Markdown.

    Emoji codes, icons and bare links are found after escapes are undone, so a word joiner breaks them up.
    """
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
    return re.sub(r"(\\[:@]|www|\\-(?=\\[->])|\\[<>](?=\\[-=]))(?=\S)", "\\1\u2060", escaped)


def show_text(text: str, style: str = "", *, fit: bool = False) -> None:
    """Show users' text as it is."""
    st.html(f'<div class="{style}">{html.escape(text)}</div>', width="content" if fit else "stretch")


@contextmanager
def messages(*, stop: bool = False) -> Iterator[None]:
    """Show our own errors as a message."""
    try:
        yield
    except SemAlignError as error:
        st.error(literal(str(error)))
        if stop:
            st.stop()


@st.cache_resource(show_spinner="Opening your corpora…")
def _open_store() -> Store:
    store = Store()
    add_samples_once(store)
    return store


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "annotator"


def show_table(
    headings: list[str], rows: Iterable[Iterable[object]], style: Callable[[str], str] = lambda _: ""
) -> None:
    """Show a small table of users' text, wrapped rather than cut off."""
    head = "".join(f"<th>{html.escape(heading)}</th>" for heading in headings)
    cells = ("".join(f'<td class="{style(text)}">{html.escape(text)}</td>' for text in map(str, row)) for row in rows)
    body = "".join(f"<tr>{row}</tr>" for row in cells)
    st.html(f'<div class="table"><table><tr>{head}</tr>{body}</table></div>')


def show_drawing(svg: str, description: str) -> None:
    source = "data:image/svg+xml," + quote(svg)
    st.html(f'<img class="drawing" alt="{html.escape(description)}" src="{source}">')
