"""The chart that scores share. Users' text goes into its data, never into its specification."""

import pandas as pd
import streamlit as st


def show_f1_bars(scores: list[tuple[str, str, float]], title: str) -> None:
    """Draw a bar for each row, system and F1. With several systems, each has a colour."""
    data = pd.DataFrame(((row, system, round(100 * f1, 1)) for row, system, f1 in scores), columns=["Of", "By", "F1"])
    encoding = {
        "y": {"field": "Of", "sort": None, "title": None, "axis": {"labelLimit": 220, "labelOverlap": False}},
        "x": {"field": "F1", "type": "quantitative", "scale": {"domain": [0, 100]}, "title": title},
        "tooltip": [{"field": "F1"}],
    }
    if data["By"].nunique() > 1:
        encoding["yOffset"] = {"field": "By", "sort": None}
        encoding["color"] = {"field": "By", "sort": None, "legend": {"title": None, "orient": "top"}}
        encoding["tooltip"] = [{"field": "By", "title": "System"}, {"field": "F1"}]
    height = 80 + 16 * data["Of"].nunique() + 10 * len(data)
    st.vega_lite_chart(data, {"mark": "bar", "encoding": encoding}, height=height, alt=title)
