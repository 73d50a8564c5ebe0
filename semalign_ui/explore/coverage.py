"""Coverage as charts. Users' text goes into a chart's data, never into its specification."""

import pandas as pd
import streamlit as st

from semalign_core.explore.coverage import Covered, coverage
from semalign_core.explore.tables import coverage_csv
from semalign_core.store.exploring import View
from semalign_ui.explore.pairings import open_unaligned
from semalign_ui.explore.widgets import offer_csv
from semalign_ui.page import Page

_STATES = {"Aligned": "#7fa5e8", "Hidden subject": "#7452d6", "Unaligned": "#d9730d"}
_MOST_BARS, _MOST_GAPS = 20, 8
_NAMES = {"type": "nominal", "sort": None, "title": None, "axis": {"labelLimit": 220, "labelOverlap": False}}


def show_coverage(page: Page, view: View) -> None:
    found = coverage(view.index)
    overall, by_concept = st.columns(2, gap="large")
    with overall:
        with st.container(horizontal=True):
            for part in found.overall:
                share = f"{part.aligned / part.total:.1%}" if part.total else "–"
                st.metric(f"{part.name} aligned", share, help=f"{part.aligned:,} of {part.total:,}")
        _show_shares(found.overall)
        st.markdown("**Sentences by their number of unaligned nodes**")
        _show_gaps(found.gaps)
    with by_concept:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Most often unaligned**", width="content")
            st.caption("Click a bar for its sentences.")
            offer_csv(page, view, lambda: coverage_csv(found), "coverage")
        if worst := [concept for concept in found.concepts[:_MOST_BARS] if concept.unaligned]:
            _show_concepts(view, worst)
        else:
            st.success("Every concept and constant is aligned, or is a hidden subject.")


def _show_concepts(view: View, concepts: list[Covered]) -> None:
    def on_select() -> None:
        for bar in st.session_state["unaligned-chart"]["selection"]["bar"]:
            open_unaligned(view, bar["Concept"])

    rows = [(one.name, one.unaligned, f"{one.unaligned:,} of {one.total:,}") for one in concepts]
    scale = {"domainMax": 1.2 * concepts[0].unaligned, "nice": False}  # with room for the longest bar's label
    spec = {
        "encoding": {
            "y": {"field": "Concept", **_NAMES},
            "x": {"field": "Times", "type": "quantitative", "axis": None, "scale": scale},
            "tooltip": [{"field": "Concept"}, {"field": "Unaligned"}],
        },
        "layer": [
            {
                "mark": {"type": "bar", "cursor": "pointer", "color": _STATES["Unaligned"]},
                "params": [{"name": "bar", "select": {"type": "point", "fields": ["Concept"]}}],
            },
            {"mark": {"type": "text", "align": "left", "dx": 5}, "encoding": {"text": {"field": "Unaligned"}}},
        ],
    }
    st.vega_lite_chart(
        pd.DataFrame(rows, columns=["Concept", "Times", "Unaligned"]),
        spec,
        height=20 + 23 * len(concepts),
        key="unaligned-chart",
        on_select=on_select,
        alt="Concepts most often unaligned",
    )


def _show_gaps(gaps: list[int]) -> None:
    counts = {str(number): count for number, count in enumerate(gaps[:_MOST_GAPS])}
    counts |= {f"{_MOST_GAPS}+": sum(gaps[_MOST_GAPS:])} if gaps[_MOST_GAPS:] else {}
    encoding = {
        "x": {"field": "Unaligned nodes", "type": "ordinal", "axis": {"labelAngle": 0}},
        "y": {"field": "Sentences", "type": "quantitative", "axis": {"tickMinStep": 1}},
    }
    st.vega_lite_chart(
        pd.DataFrame(counts.items(), columns=["Unaligned nodes", "Sentences"]),
        {"mark": {"type": "bar", "tooltip": True, "color": _STATES["Aligned"]}, "encoding": encoding},
        height=190,
        alt="Sentences by their number of unaligned nodes",
    )


def _show_shares(parts: list[Covered]) -> None:
    cells = [
        (part.name, state, rank, count)
        for part in parts
        for rank, (state, count) in enumerate(zip(_STATES, (part.aligned, part.hidden, part.unaligned), strict=True))
        if count
    ]
    states = [state for state in _STATES if any(cell[1] == state for cell in cells)]
    colours = {"domain": states, "range": [_STATES[state] for state in states]}
    encoding = {
        "y": {"field": "Of", **_NAMES},
        "x": {"field": "Count", "type": "quantitative", "stack": "normalize", "title": None, "axis": {"format": "%"}},
        "color": {"field": "State", "scale": colours, "legend": {"title": None, "orient": "bottom"}},
        "order": {"field": "Rank"},
        "tooltip": [{"field": "State"}, {"field": "Count", "type": "quantitative", "format": ","}],
    }
    data = pd.DataFrame(cells, columns=["Of", "State", "Rank", "Count"])
    st.vega_lite_chart(data, {"mark": "bar", "encoding": encoding}, height=190, alt="Shares aligned")
