"""Who is at the page. With no accounts it is whoever sits at this machine; with accounts, whoever has signed in."""

from typing import NoReturn

import streamlit as st

from semalign_core.errors import SemAlignError
from semalign_core.project import Account, Project, is_loopback
from semalign_ui import cookie
from semalign_ui.display import literal, run_script

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
# The field's code may load after this has run.
_FOCUS_KEY = """(function focus(tries) {
  const field = document.querySelector("input[type=password]");
  if (field) field.focus();
  else if (tries) setTimeout(focus, 100, tries - 1);
})(50)"""
_LOST_KEY = """A key cannot be looked up, but a new one opens all of your work. Your lead or teacher
makes it on the Team page.

If you are the only lead, run `semalign accounts renew NAME` on the machine that serves SemAlign."""


def refuse_if_open_to_others(project: Project) -> None:
    """Raise an error if other machines can reach the page, directly or through a proxy, and nobody has to sign in."""
    is_proxied = any(header in st.context.headers for header in _PROXY_HEADERS)
    if is_proxied or not is_loopback(st.get_option("server.address") or ""):
        project.team.accounts.require_any()


def token() -> str:
    return str(st.session_state.get("token", cookie.read_token()))


def require_sign_in(project: Project) -> Account:
    """Return the account, or ask for a key and show nothing else."""
    account = project.team.accounts.signed_in(token()) or _ask_for_key(project)
    cookie.keep_token(token())
    return account


def _ask_for_key(project: Project) -> NoReturn:
    st.space("large")
    with st.container(horizontal_alignment="center"), st.form("sign-in", width=420):
        st.markdown("### Sign in to SemAlign")
        key = st.text_input("Your key", type="password", autocomplete="current-password")
        st.caption("Your lead or teacher gives you a personal key. This browser stays signed in for 30 days.")
        if st.form_submit_button("Sign in", type="primary"):
            try:
                sign_in(project, key)
            except SemAlignError as error:
                st.error(literal(error.message))
            else:
                st.rerun()
        st.expander("Lost it?", type="compact").markdown(_LOST_KEY)
    run_script(_FOCUS_KEY)
    st.stop()


def sign_in(project: Project, key: str) -> None:
    _start_afresh(project.team.accounts.sign_in(key))


def sign_out(project: Project) -> None:
    project.team.accounts.sign_out(token())
    _start_afresh("")


def _start_afresh(new_token: str) -> None:
    """Clear the session, so that nothing of the person before is kept."""
    st.session_state.clear()
    st.session_state["token"] = new_token
