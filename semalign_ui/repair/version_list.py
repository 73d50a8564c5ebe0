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


def show_versions(corpus: Corpus, versions: list[Version], *, is_lead: bool) -> int | None:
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
            is_from_file = is_lead and version.cause in (Cause.IMPORT, Cause.UNDO) and not corpus.is_names
            show_change(corpus, versions[max(at - 1, 0)].record, version.record, with_links=is_from_file)
    return chosen


def _describe(version: Version) -> str:
    deed = _DEEDS[version.cause].format(version.author) if version.cause else "as imported"
    return f"Version {version.number + 1}, {deed}" + (
        f", {version.made_at:%Y-%m-%d %H:%M} UTC" if version.made_at else ""
    )


def show_change(corpus: Corpus, old: AnyRecord, new: AnyRecord, *, with_links: bool = False) -> None:
    """Show the parts that differ, or all of them where none does. The file's links and comments are parts too."""
    if isinstance(new, Record) and not (isinstance(old, Record) or corpus.is_names):
        old = new  # a whole text cannot be compared with parts
    parts = list(zip(_parts(old, corpus), _parts(new, corpus), strict=True))
    changed = [(before, after) for before, after in parts if before != after]
    if with_links and isinstance(old, Record) and isinstance(new, Record):
        changed += [pair for pair in zip(_annotations(old), _annotations(new), strict=True) if pair[0] != pair[1]]
    st.html(
        "".join(
            f'<div class="change">{_marked(before, after)}</div>'
            for before, after in changed or parts
            if before or after
        )
    )


def _parts(record: AnyRecord, corpus: Corpus) -> list[str]:
    graph, sentence, english = draft_of(record, corpus)
    return [english, " ".join(sentence.words) or sentence.text, graph]


def _annotations(record: Record) -> list[str]:
    """Return the comments and the links that came with the file."""
    graph = record.graph
    links = (
        f"{record.sentence.quote(link.tokens)} → {' '.join(map(graph.name_of, graph.in_order(link.elements)))}"
        for layer in record.layers
        for link in layer.alignments
    )
    return ["\n".join(record.header), "\n".join(links)]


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
