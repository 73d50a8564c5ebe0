"""The cookie that keeps a browser signed in.

Streamlit reads cookies as a tab connects, but cannot set them, so a script does. Safari keeps such a cookie for seven
days only. So the script sets it again on every visit, and has `ROUTE` send it back as a header, which has no such cap.
"""

from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from semalign_core.project import SIGN_IN_LASTS

_SECONDS = int(SIGN_IN_LASTS.total_seconds())
_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def read_token() -> str:
    return str(st.context.cookies.get(_name(), ""))


def keep_token(token: str) -> None:
    component = st.components.v2.component("semalign_cookie", js=_SCRIPT)
    component(key="cookie", data={"name": _name(), "token": token, "seconds": _SECONDS})


async def _send_back(request: Request) -> Response:
    response = Response(status_code=204)
    if token := request.cookies.get(_name()):
        is_secure = request.headers.get("origin", "").startswith("https:")  # behind a proxy, our own scheme is http
        response.set_cookie(_name(), token, max_age=_SECONDS, secure=is_secure, samesite="strict")
    return response


def _name() -> str:
    return f"semalign-{st.get_option('server.port')}"  # cookies do not tell ports apart


ROUTE = Route("/stay-signed-in", _send_back, methods=["POST"])
