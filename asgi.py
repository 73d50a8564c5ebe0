"""What `semalign serve` runs: the pages of `app.py`, and the route that keeps a browser signed in."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st

from semalign_ui.cookie import ROUTE


@asynccontextmanager
async def _opening_the_browser(_: st.App) -> AsyncIterator[None]:
    """Open the first page, which Streamlit does only for an app without routes."""
    if not st.get_option("server.headless"):
        host = {"0.0.0.0": "localhost", "::": "localhost"}.get(address := st.get_option("server.address"), address)
        url = f"http://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}"
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    yield


app = st.App("app.py", routes=[ROUTE], lifespan=_opening_the_browser)
