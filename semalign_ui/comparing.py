"""Every aligner side by side, on a corpus and on one sentence."""

from typing import NamedTuple

import streamlit as st

from semalign_core.align.comparison import DEFAULT, Comparison, compare
from semalign_core.align.methods import Settings
from semalign_core.alignment import Kind, Layer, tokens_by_element
from semalign_core.draw.svg import draw
from semalign_core.graph import Node, NodeKind
from semalign_core.score.counts import Counts
from semalign_core.store.corpora import Corpus
from semalign_core.store.references import References, find_references
from semalign_core.wording import counted
from semalign_ui.charts import show_f1_bars
from semalign_ui.display import messages, progress_bar, show_drawing, show_table, show_text
from semalign_ui.method_settings import settings_inputs
from semalign_ui.page import Page
from semalign_ui.session import remembered


class _Compared(NamedTuple):
    comparison: Comparison
    references: References
    scores: dict[str, dict[str, Counts]]
    order: list[int]  # of the sentences, those with most disagreement first


def show_comparison(page: Page, corpus: Corpus) -> None:
    with page.tools.popover("Settings", icon=":material/tune:"):
        settings = settings_inputs("compare")
    with messages(stop=True):
        asked = (page.gold_version(corpus), page.annotator, settings)
        compared = remembered("compared", asked, lambda: _compare(page, corpus, settings))
    on_corpus, on_sentence = st.tabs(["On the corpus", "On a sentence"])
    with on_corpus:
        _show_corpus(compared)
        if not settings.vectors and not settings.encoder:
            st.caption(
                "To add the WMD method and the TAMR-style rules, give word vectors or an encoder under Settings."
            )
    with on_sentence:
        _show_sentence(compared)


def _compare(page: Page, corpus: Corpus, settings: Settings) -> _Compared:
    references = find_references(page.store, corpus, page.annotator)
    comparison = remembered(
        "aligned", (corpus, references.labels, settings), lambda: _align(references, corpus, settings)
    )
    scores = comparison.scores(references.layers if any(references.layers) else comparison.layers[DEFAULT])
    order = sorted(range(len(comparison.records)), key=comparison.disagreement, reverse=True)
    return _Compared(comparison, references, scores, order)


def _align(references: References, corpus: Corpus, settings: Settings) -> Comparison:
    with progress_bar("Loading the aligners…") as advance:
        return compare(
            references.records,
            corpus.language,
            settings,
            on_method=lambda name, share: advance(f"Aligning with {name}…", share),
        )


def _show_corpus(compared: _Compared) -> None:
    references, scores = compared.references, dict(compared.scores)
    labelled = sum(layer is not None for layer in references.layers)
    if not labelled:
        del scores[DEFAULT]
        size = counted(len(references.records), "sentence")
        note = f"This corpus has no gold yet, so this is each aligner's agreement with {DEFAULT}, on {size}."
    elif references.gold:
        note = f"Against {references.gold}, {counted(labelled, 'sentence')}. "
        note += "Gold made by reviewing one aligner's proposals favours that aligner."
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
    with chart:
        show_f1_bars([(name, "", row["span"].f1) for name, row in scores.items()], "Span F1")


def _show_sentence(compared: _Compared) -> None:
    comparison, references, _, order = compared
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
