"""The stored corpora, with their progress."""

import streamlit as st

from semalign_core.store import team_gold
from semalign_core.store.assignments import share_sizes
from semalign_core.store.corpora import Corpus, list_corpora, remove_corpus, restore_corpus
from semalign_core.store.exporting import is_team_work
from semalign_core.store.items import Status
from semalign_core.store.journal import last_import
from semalign_core.store.progress import Progress, progress_of
from semalign_core.text.language import load_language
from semalign_core.wording import counted
from semalign_ui.corpora.outcome import undo_dialog
from semalign_ui.corpora.proposing import propose_again_dialog
from semalign_ui.display import literal, show_heading, show_text
from semalign_ui.export_menu import export_menu
from semalign_ui.navigation import AGREEMENT, TEAM, open_corpus
from semalign_ui.page import Page
from semalign_ui.repair.problem_list import show_problems
from semalign_ui.session import finish

_NOTHING_ASSIGNED = "Nothing is assigned to you yet. Your lead gives you a share; meanwhile, Learn has lessons."


def show_corpora(page: Page, just_imported: Corpus | None) -> None:
    corpora = page.corpora()
    if not corpora:
        st.info("No corpora yet. Import one to begin." if page.is_lead else _NOTHING_ASSIGNED)
    for corpus in corpora:
        with st.container(border=True, key=f"corpus-{corpus.id}", gap="xsmall"):
            _card(page, corpus, is_new=corpus == just_imported)
    if page.is_lead and (removed := list_corpora(page.store, removed=True)):
        with st.expander(f"Removed corpora ({len(removed)})"):
            for corpus in removed:
                with st.container(horizontal=True, vertical_alignment="center"):
                    show_text(f"{corpus.name} · {counted(corpus.item_count, 'record')}")
                    if st.button("Restore", f"restore-{corpus.id}"):
                        restore_corpus(page.store, corpus)
                        st.rerun()


def _card(page: Page, corpus: Corpus, *, is_new: bool) -> None:
    own, shares = progress_of(page.store, corpus, page.annotator), share_sizes(page.store, corpus)
    only_leads = bool(shares) and page.annotator not in shares
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        show_heading(corpus.name)
        label = "Agreement" if only_leads else "Continue" if own.statuses else "Review" if corpus.is_names else "Align"
        if st.button(label, f"open-{corpus.id}", type="primary", disabled=not corpus.reviewable_count):
            open_corpus(corpus, AGREEMENT if only_leads else "")
        export_menu(page, corpus)
        if page.is_lead:
            _more(page, corpus)
    if not only_leads:
        _own_progress(corpus, own, shares.get(page.annotator))
    if not page.is_lead:
        return
    if is_team_work(page.store, corpus):
        standings = team_gold.count_standings(page.store, corpus)
        size = standings.total() if shares else corpus.reviewable_count
        st.progress(min(team_gold.gold_count(standings) / max(size, 1), 1.0), team_gold.describe(standings))
    if corpus.problem_count:
        title = f"{counted(corpus.problem_count, 'record')} with problems, {corpus.bad_count:,} unreadable"
        with st.expander(title, expanded=is_new, icon=":material/warning:", type="compact"):
            show_problems(page, corpus)


def _own_progress(corpus: Corpus, own: Progress, share: int | None) -> None:
    size, unit = share or corpus.reviewable_count, "row" if corpus.is_names else "sentence"
    unfinished = {Status.DRAFT: "edited", Status.SKIPPED: "skipped", Status.FLAGGED: "flagged"}
    facts = [
        "English to Chinese" if corpus.is_names else load_language(corpus.language).name,
        f"{own.gold_count:,} of {'your ' if share else ''}{counted(size, unit)} gold",
        *[f"{corpus.idle_count:,} more with no name to review"] * bool(corpus.is_names and corpus.idle_count),
        *(f"{count:,} {word}" for status, word in unfinished.items() if (count := own.statuses[status])),
    ]
    if not share and own.counts("span").gold:
        facts.append(f"proposals' span F1 {100 * own.counts('span').f1:.1f}")
    st.progress(min(own.gold_count / max(size, 1), 1.0), literal(" · ".join(facts)))


def _more(page: Page, corpus: Corpus) -> None:
    pages = {"Assign": TEAM, "Agreement": AGREEMENT}
    action = st.menu_button(
        "More", [*pages, "Propose again", "Undo the last import", "Remove"], key=f"more-{corpus.id}"
    )
    if action in pages:
        open_corpus(corpus, pages[action])
    elif action == "Propose again":
        propose_again_dialog(page, corpus)
    elif action == "Undo the last import":
        undo_dialog(page, corpus, last_import(page.store, corpus))
    elif action == "Remove":
        remove_corpus(page.store, corpus)
        finish(f"{corpus.name} is now under Removed corpora, with all its decisions.")
