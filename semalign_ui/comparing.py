"""Every aligner side by side, on a corpus and on one sentence."""

import pandas as pd
import streamlit as st

from semalign_core.align.comparison import DEFAULT, Comparison, compare
from semalign_core.align.methods import Settings
from semalign_core.alignment import Kind, Layer, tokens_by_element
from semalign_core.draw.svg import draw
from semalign_core.graph import Node, NodeKind
from semalign_core.store.corpora import Corpus
from semalign_core.store.references import References, find_references
from semalign_core.wording import counted
from semalign_ui.page import Page, show_drawing, show_table, show_text


def run_comparison(page: Page, corpus: Corpus, settings: Settings) -> tuple[Comparison, References]:
    """Compare, unless this session has just compared the same."""
    references = find_references(page.store, corpus, page.annotator)
    asked = (corpus, references.labels, settings)
    if st.session_state.get("compared_on") != asked:
        bar = st.progress(0.0, "Loading the aligners…")

        def on_method(name: str, share: float) -> None:
            bar.progress(share, f"Aligning with {name}…")

        st.session_state["comparison"] = compare(references.records, corpus.language, settings, on_method=on_method)
        st.session_state["compared_on"] = asked
        bar.empty()
    return st.session_state["comparison"], references


def show_corpus(comparison: Comparison, references: References) -> None:
    labelled = sum(layer is not None for layer in references.layers)
    scores = comparison.scores(references.layers if labelled else comparison.layers[DEFAULT])
    if not labelled:
        del scores[DEFAULT]
        size = counted(len(references.records), "sentence")
        note = f"This corpus has no gold yet, so this is each method's agreement with {DEFAULT}, on {size}."
    elif references.gold:
        note = f"Against {references.gold}, {counted(labelled, 'sentence')}. "
        note += "Gold made by reviewing one method's proposals favours that method."
    else:
        note = f"Against the alignments that came with the file, {counted(labelled, 'sentence')}."
    st.caption(note)
    rows = {
        name: [100 * share for share in (row["span"].precision, row["span"].recall, row["span"].f1, row["link"].f1)]
        for name, row in scores.items()
    }
    table, chart = st.columns(2, gap="medium")
    with table:
        headings = ["Aligner", "Span precision", "Span recall", "Span F1", "Link F1"]
        show_table(headings, ([name, *(f"{value:.1f}" for value in row)] for name, row in rows.items()))
    bars = pd.DataFrame({"Span F1": {name.partition(" (")[0]: round(row[2], 1) for name, row in rows.items()}})
    chart.bar_chart(bars, horizontal=True, sort=False, x_label="", y_label="Span F1", height=70 + 30 * len(rows))


def show_sentence(comparison: Comparison, references: References) -> None:
    order = sorted(range(len(comparison.records)), key=comparison.disagreement, reverse=True)
    index = st.selectbox(
        "Sentence, those with most disagreement first",
        order,
        format_func=lambda index: f"{references.labels[index]}: {comparison.records[index].sentence.text[:110]}",
    )
    record, reference = comparison.records[index], references.layers[index]
    layers: dict[str, Layer] = {"Reference": reference} if reference else {}
    layers |= {name: found[index] for name, found in comparison.layers.items()}
    tokens = {name: tokens_by_element(layer.of_kind(Kind.SUBGRAPH)) for name, layer in layers.items()}
    standard = "Reference" if reference else DEFAULT
    words = record.sentence.words

    def cell(name: str, node: str) -> str:
        found = sorted(tokens[name].get(node, ()))
        text = record.sentence.quote(found) or "(none)"
        if found and words.count(words[found[0]]) > 1:
            text += f" (token {found[0]})"
        return text if tokens[name].get(node) == tokens[standard].get(node) else f"≠ {text}"

    def label(node: Node) -> str:
        graph = record.graph
        role = f"{graph.name_of(graph.incoming[node.id].id)} " if node.kind is NodeKind.CONSTANT else ""
        return role + graph.name_of(node.id)

    show_text(record.sentence.text, "sentence")
    table, picture = st.columns([3, 2], gap="medium")
    with table:
        nodes = [node for node in record.graph.nodes if node.kind is not NodeKind.MENTION]
        rows = ([label(node), *(cell(name, node.id) for name in layers)] for node in nodes)
        show_table(["Node", *layers], rows, lambda text: "differs" if text.startswith("≠ ") else "")
        st.caption(f"≠ marks words that differ from {'the reference' if reference else DEFAULT}.")
    with picture:
        show_drawing(draw(record.graph), record.graph.text)
