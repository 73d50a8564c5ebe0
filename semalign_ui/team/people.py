"""Make accounts, and renew or revoke their keys."""

from typing import Literal

import streamlit as st

from semalign_core.formats.spreadsheet import write_csv
from semalign_core.store import accounts
from semalign_core.store.accounts import Account, Role
from semalign_ui import access
from semalign_ui.display import messages, show_heading, show_text
from semalign_ui.files import offer_download
from semalign_ui.page import Page
from semalign_ui.session import finish

_ROLES = {
    Role.ANNOTATOR: "Sees and decides their own share.",
    Role.LEAD: "Imports, assigns, adjudicates and exports.",
    Role.STUDENT: "Learns. Their work never enters gold.",
}
_ROLES_HELP = "\n".join(f"- **{role.capitalize()}**: {may}" for role, may in _ROLES.items())
_MOST_UNSCROLLED, _LIST_HEIGHT = 5, 215  # a class must not push the form off the page


def show_people(page: Page) -> None:
    show_heading("People")
    if not page.account:
        _first_account(page)
        return
    _new_keys(page)
    everyone = accounts.list_accounts(page.store)
    with st.container(height=_height(len(everyone)), gap="xxsmall"):
        for account in everyone:
            _row(page, account)
    with st.form(f"add-accounts-{len(everyone)}"):
        names = st.text_area("Add people, one name a line", height=68)
        role = st.radio("Role", list(_ROLES), format_func=str.capitalize, horizontal=True, help=_ROLES_HELP)
        if st.form_submit_button("Make their keys"):
            with messages():
                keys = accounts.add_accounts(page.store, filter(str.strip, names.splitlines()), role)
                st.session_state.setdefault("new_keys", {}).update(keys)
                st.rerun()


def _height(people: int) -> int | Literal["content"]:
    return _LIST_HEIGHT if people > _MOST_UNSCROLLED else "content"


def _first_account(page: Page) -> None:
    st.markdown(
        "You are working alone, and nobody has to sign in. To work with others, make your own account first. "
        "From then on **everyone signs in with a personal key**, you too."
    )
    with st.form("first-account"):
        name = st.text_input("Your name", page.annotator, help="Keep it, and your decisions so far stay yours.")
        if st.form_submit_button("Make me the lead", type="primary"):
            with messages():
                keys = accounts.add_accounts(page.store, [name], Role.LEAD)
                _keep_signed_in(page, keys)


def _keep_signed_in(page: Page, own_key: dict[str, str]) -> None:
    kept = {name: st.session_state[name] for name in ("last_corpus", "new_keys") if name in st.session_state}
    access.sign_in(page.store, *own_key.values())
    st.session_state.update(kept, new_keys=kept.get("new_keys", {}) | own_key)
    st.rerun()


def _new_keys(page: Page) -> None:
    if not (keys := st.session_state.get("new_keys")):
        return
    with st.container(border=True, key="new-keys"):
        st.markdown("**Copy these keys now.** They are not stored, and cannot be shown again.")
        st.code(
            "\n".join(f"{name}\t{key}" for name, key in keys.items()),
            language=None,
            wrap_lines=True,
            height=_height(len(keys)),
        )
        bar = st.container(horizontal=True)
        with bar:
            offer_download(page, "CSV", lambda: write_csv([("Name", "Key"), *keys.items()]), "keys", "csv")
        if bar.button("I have copied them"):
            del st.session_state["new_keys"]
            st.rerun()


def _row(page: Page, account: Account) -> None:
    name = account.name
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(name)
        show_text(f"{account.role}, revoked" if account.is_revoked else account.role, "chip", fit=True)
        actions = ["New key"] if account.is_revoked or name == page.annotator else ["New key", "Revoke"]
        action = st.menu_button("Key", actions, key=f"key-of-{name}", type="tertiary")
    with messages():
        if action == "Revoke":
            accounts.revoke(page.store, name)
            st.session_state.get("new_keys", {}).pop(name, None)
            finish(f"{name} can no longer sign in. Their decisions stay.")
        elif action:
            key = {name: accounts.renew_key(page.store, name)}
            if name == page.annotator:
                _keep_signed_in(page, key)
            st.session_state.setdefault("new_keys", {}).update(key)
            st.rerun()
