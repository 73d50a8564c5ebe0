"""The editors of a record's parts."""

from semalign_core.errors import SemAlignError
from semalign_core.record import Record
from semalign_ui.live_editor import live_editor, live_text
from semalign_ui.repair.editing import Editing
from semalign_ui.repair.token_editor import edited_words, token_editor

_TWO_LINES = "3.5rem"


def read_editors(editing: Editing) -> None:
    keys, draft = editing.keys, editing.draft
    editing.draft = draft._replace(
        graph=live_text(draft.graph, keys["graph"]), english=live_text(draft.english, keys["english"])
    )
    typed = live_text(editing.typed, keys["text"])
    if typed != editing.typed:
        editing.type(typed)
    elif words := edited_words(keys["tokens"]):
        editing.cut(words)


def show_editors(editing: Editing, result: Record | SemAlignError) -> None:
    keys, draft, corpus = editing.keys, editing.draft, editing.corpus
    faulty = [problem.line for problem in result.problems] if isinstance(result, Record) else [result.line]
    if editing.is_source:
        live_editor("The record as it came", draft.graph, keys["graph"], height=_rest(9), faulty=faulty)
    elif corpus.is_names:
        live_editor("English", draft.english, keys["english"], height=_TWO_LINES)
        live_editor("Chinese", editing.typed, keys["text"], height=_TWO_LINES)
        live_editor("English DRS", draft.graph, keys["graph"], height=_rest(20.5), faulty=faulty)
    else:
        token_editor(draft.sentence.words, editing.base.sentence.words, keys["tokens"])
        live_editor("Sentence", editing.typed, keys["text"], height=_TWO_LINES)
        live_editor("DRS" if corpus.is_drs else "Graph", draft.graph, keys["graph"], height=_rest(22), faulty=faulty)


def _rest(rem_above: float) -> str:
    return f"max(10rem, 100vh - {rem_above}rem)"
