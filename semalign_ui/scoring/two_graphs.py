"""Score two graphs as they are typed."""

import streamlit as st

from semalign_core.errors import SemAlignError
from semalign_core.formats.drs_entries import read_entry
from semalign_core.score.differences import Entry
from semalign_core.score.tasks import Task
from semalign_ui.display import literal, messages, show_text
from semalign_ui.live_editor import live_editor
from semalign_ui.scoring.difference import show_difference

_EXAMPLES = {
    Task.AMR: (
        "(w / want-01 :polarity -\n   :ARG0 (o / otter)\n   :ARG1 (s / swim-01 :ARG0 o))",
        "(w / want-01\n   :ARG0 (o / otter)\n   :ARG1 (s / sink-01 :ARG1 o))",
    ),
    Task.DRS: (
        'otter.n.01 Name "Lena" NEGATION <1 time.n.08 TPR now swim.v.01 Agent -2 Time -1',
        'otter.n.01 Name "Lina" NEGATION <1 time.n.08 EQU now swim.v.01 Theme -2 Time -1',
    ),
}


def two_graphs(task: Task) -> None:
    texts = []
    for column, title, example in zip(
        st.columns(2, gap="medium"), ("Gold", "Prediction"), _EXAMPLES[task], strict=True
    ):
        with column:
            texts.append(live_editor(title, example, f"graph-{task}-{title}"))
    with messages():
        gold, pred = (_one_entry(task, text) for text in texts)
        with messages():
            report = task.report([gold], {"": [pred]}, seconds=2)
            figures = report.figures[""]
            main = figures["smatch" if task is Task.AMR else "smatch2"]
            extra, missing = main["pred"] - main["matched"], main["gold"] - main["matched"]
            with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
                for name, found in figures.items():
                    if found["gold"] or found["pred"]:
                        counts = f": {main['matched']} triples match, {missing} missing, {extra} extra"
                        text = f"{report.titles[name]} {100 * found['f1']:.1f}{counts * (found is main)}"
                        show_text(text, "chip main" if found is main else "chip", fit=True)
            for note in report.systems[""].notes:
                st.warning(literal(note))
        show_difference(gold, pred)


def _one_entry(task: Task, text: str) -> Entry:
    if task is Task.DRS and "%" not in text:
        return read_entry(" ".join(text.split("\n")), line=1)
    entries = task.read(text)
    if len(entries) != 1:
        hint = "; score several under Corpora" if entries else ", such as (o / otter)"
        raise SemAlignError(f"Give one graph on each side{hint}")
    entry: Entry = entries[0]
    return entry
