"""A record's versions, each with what it changed."""

import re
from html import escape

import streamlit as st
from rapidfuzz.distance import Indel

from semalign_core.record import AnyRecord, Record
from semalign_core.store.corpora import Corpus
from semalign_core.store.drafts import draft_of
from semalign_core.store.versions import Cause, Version
from semalign_ui.display import show_text

_MOST_SHOWN = 20
_DEEDS = {
    Cause.REPAIR: "repaired by {}",
    Cause.RESTORE: "restored by {}",
    Cause.IMPORT: "from a later file",
    Cause.UNDO: "as before an import that was undone",
}


def show_versions(corpus: Corpus, versions: list[Version]) -> int | None:
    """List them, the newest first, and return the number of one to restore."""
    chosen, shown = None, len(versions)
    if shown > _MOST_SHOWN and not st.toggle("Show them all"):
        shown = _MOST_SHOWN
    for at in reversed(range(len(versions) - shown, len(versions))):
        version = versions[at]
        with st.container(key=f"version-{version.number}", gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                show_text(_describe(version), "version")
                if version is not versions[-1] and isinstance(version.record, Record):
                    chosen = version.number if st.button("Restore", f"restore-{version.number}") else chosen
            show_change(corpus, versions[at - 1].record if at else version.record, version.record)
    return chosen


def _describe(version: Version) -> str:
    deed = _DEEDS[version.cause].format(version.author) if version.cause else "as imported"
    return f"Version {version.number + 1}, {deed}" + (
        f", {version.made_at:%Y-%m-%d %H:%M} UTC" if version.made_at else ""
    )


def show_change(corpus: Corpus, old: AnyRecord, new: AnyRecord) -> None:
    """Show the parts that differ, or all of them where none does."""
    if isinstance(new, Record) and not (isinstance(old, Record) or corpus.is_names):
        old = new  # a whole text cannot be compared with parts
    parts = list(zip(_parts(old, corpus), _parts(new, corpus), strict=True))
    changed = [(before, after) for before, after in parts if before != after] or parts
    st.html("".join(f'<div class="change">{_marked(before, after)}</div>' for before, after in changed if after))


def _parts(record: AnyRecord, corpus: Corpus) -> list[str]:
    graph, sentence, english = draft_of(record, corpus)
    return [english, " ".join(sentence.words) or sentence.text, graph]


def _marked(before: str, after: str) -> str:
    old, new = (re.findall(r"\s*(?:[()]|[^\s()]+)", text) for text in (before, after))
    pieces, old_at, new_at = [], 0, 0
    for start, new_start, size in Indel.editops([*map(str.strip, old)], [*map(str.strip, new)]).as_matching_blocks():
        pieces += [_tagged("del", old[old_at:start]), _tagged("ins", new[new_at:new_start])]
        old_at, new_at = start + size, new_start + size
        pieces.append(escape("".join(new[new_start:new_at])))
    return "".join(pieces)


def _tagged(tag: str, words: list[str]) -> str:
    return re.sub(r"\S.*", rf"<{tag}>\g<0></{tag}>", escape("".join(words)))  # indentation stays unmarked
