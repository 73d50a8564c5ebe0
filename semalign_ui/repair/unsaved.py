"""Unsaved changes, kept in the browser so that they outlast the page, its session and the server."""

import json
from dataclasses import replace
from pathlib import Path

import streamlit as st

from semalign_core.errors import SemAlignError
from semalign_core.sentence import Sentence
from semalign_core.store.drafts import Draft
from semalign_core.store.repairing import Repairer
from semalign_core.store.versions import Cause, Stored
from semalign_ui.repair.editing import Editing

_mount = st.components.v2.component("semalign_unsaved", js=Path(__file__).with_suffix(".js").read_text("utf-8"))


def keep_unsaved(repairer: Repairer, editing: Editing) -> None:
    """Have the browser keep the draft, or forget it once nothing is changed."""
    key, (graph, sentence, english) = _key(editing.item), editing.draft
    shown = {"graph": graph, "english": english, "text": editing.typed, "tokens": sentence.words}
    data = {
        "name": f"semalign-repair {json.dumps([repairer.corpus.uid, editing.item.label, repairer.author])}",
        "draft": {"version": editing.base_version, **shown, "text": sentence.text},
        "editors": {editor: {"part": part, "value": shown[part]} for part, editor in editing.keys.items()},
        "isChanged": editing.is_changed,
        "taken": st.session_state.get(f"{key}-taken", ""),
    }
    with st.container(key="unsaved"):
        _mount(key=key, data=data, on_found_change=lambda: None)


def take_unsaved(repairer: Repairer, item: Stored) -> Editing | None:
    """Return the changes that the browser has just handed back, on the version that they were made to."""
    key = _key(item)
    found = st.session_state.get(key, {}).get("found")
    if not found or found["stamp"] == st.session_state.get(f"{key}-taken"):
        return None
    st.session_state[f"{key}-taken"] = found["stamp"]
    try:
        return _resumed(repairer, item, found["text"])
    except (SemAlignError, ValueError, LookupError, TypeError):  # the browser's copy is damaged
        return None


def _resumed(repairer: Repairer, item: Stored, text: str) -> Editing | None:
    kept, versions = json.loads(text), repairer.versions(item)
    later = [version for version in versions if version.number > kept["version"]]
    if any(version.author == repairer.author and version.cause is Cause.REPAIR for version in later):
        return None  # saving and leaving in one step gives the browser no time to forget
    base = next((version for version in versions if version.number == kept["version"]), versions[-1])
    editing = Editing(repairer.corpus, replace(item, record=base.record, version=base.number))
    sentence = Sentence.from_words(map(str, kept["tokens"]), str(kept["text"]))
    editing.draft, editing.typed = Draft(str(kept["graph"]), sentence, str(kept["english"])), sentence.text
    for part, value in kept["edits"]:
        if part == "tokens":
            editing.cut([str(word) for word in value])
        elif part == "text":
            editing.type(str(value))
        elif part in ("graph", "english"):
            editing.draft = editing.draft._replace(**{part: str(value)})  # type: ignore[arg-type]
    return editing


def _key(item: Stored) -> str:
    return f"unsaved-{item.id}"
