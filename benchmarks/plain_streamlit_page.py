"""The peer of `page_turns.py`: a button and `st.graphviz_chart` with default settings, saving nothing."""

from pathlib import Path

import streamlit as st

from semalign_core.draw.svg import to_dot
from semalign_core.formats import corpus
from semalign_core.formats.decoding import read_text

records = st.cache_resource(lambda: list(corpus.read(read_text(Path("corpus.amr")))))()
st.session_state["at"] = st.session_state.get("at", 0) + st.button("Accept")
record = records[st.session_state["at"]]
st.text(record.sentence.text)
st.graphviz_chart(to_dot(record.graph))
