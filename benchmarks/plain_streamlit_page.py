"""The peer of `page_turns.py`: a button and `st.graphviz_chart` with default settings, saving nothing."""

from pathlib import Path

import graphviz
import streamlit as st

from semalign_core.formats import corpus
from semalign_core.formats.decoding import read_text

records = st.cache_resource(lambda: list(corpus.read(read_text(Path("corpus.amr")))))()
st.session_state["at"] = st.session_state.get("at", 0) + st.button("Accept")
record = records[st.session_state["at"]]
st.text(record.sentence.text)
dot, number = graphviz.Digraph(), {node.id: str(index) for index, node in enumerate(record.graph.nodes)}
for node in record.graph.nodes:
    dot.node(number[node.id], graphviz.escape(record.graph.name_of(node.id)))
for edge in record.graph.edges:
    dot.edge(number[edge.source], number[edge.target], edge.role)
st.graphviz_chart(dot)
