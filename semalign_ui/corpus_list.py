"""The stored corpora, with their progress."""

import streamlit as st

from semalign_core.store.corpora import Corpus, list_corpora, list_problems, remove_corpus, restore_corpus
from semalign_core.store.items import Status
from semalign_core.store.progress import Progress, progress_by_annotator
from semalign_core.text.language import load_language
from semalign_core.wording import counted
from semalign_ui.export_menu import export_menu
from semalign_ui.page import Page, literal, open_corpus, show_table, show_text
from semalign_ui.proposing import propose_again_dialog

_MOST_SHOWN = 200


def show_corpora(page: Page) -> None:
    corpora = list_corpora(page.store)
    if not corpora:
        st.info("No corpora yet. Import one to begin.")
    for corpus in corpora:
        with st.container(border=True, key=f"corpus-{corpus.id}", gap="small"):
            _card(page, corpus)
    if removed := list_corpora(page.store, removed=True):
        with st.expander(f"Removed corpora ({len(removed)})"):
            for corpus in removed:
                with st.container(horizontal=True, vertical_alignment="center"):
                    show_text(f"{corpus.name} · {corpus.item_count:,} records")
                    st.button("Restore", f"restore-{corpus.id}", on_click=restore_corpus, args=(page.store, corpus))


def show_problems(page: Page, corpus: Corpus) -> None:
    problems = sorted(list_problems(page.store, corpus), key=lambda found: found[1])
    rows = (
        (p.line, p.record_id, "Read" if was_read else "Unreadable", p.message) for p, was_read in problems[:_MOST_SHOWN]
    )
    show_table(["Line", "Id", "Record", "Problem"], rows)
    if len(problems) > _MOST_SHOWN:
        report = "".join(f"{problem.describe()}\n" for problem, _ in problems)
        st.download_button(f"Download all {len(problems):,}", report, "problems.txt", key=f"problems-{corpus.id}")
    st.caption(
        "Unreadable records keep their place and are exported as they came. "
        "Mend them and import them again under the same name."
    )


def _card(page: Page, corpus: Corpus) -> None:
    everyone = progress_by_annotator(page.store, corpus)
    own = everyone.pop(page.annotator, Progress())
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(corpus.name, "corpus-name")
        label = "Continue" if own.statuses else "Align"
        if st.button(label, f"open-{corpus.id}", type="primary", disabled=not corpus.readable_count):
            open_corpus(corpus)
        with st.container(width="content"):
            export_menu(page, corpus)
        action = st.menu_button("More", ["Propose again", "Remove"], key=f"more-{corpus.id}")
    if action == "Propose again":
        propose_again_dialog(page, corpus)
    elif action == "Remove":
        remove_corpus(page.store, corpus)
        st.session_state["notice"] = f"{corpus.name} is now under Removed corpora, with all its decisions"
        st.rerun()
    facts = [load_language(corpus.language).name, f"{own.gold_count:,} of {corpus.readable_count:,} sentences gold"]
    facts += [
        f"{n:,} {status}" for status in (Status.DRAFT, Status.SKIPPED, Status.FLAGGED) if (n := own.statuses[status])
    ]
    if own.span.gold:
        facts.append(f"proposals' span F1 {100 * own.span.f1:.1f}")
    facts += [f"{name} has {progress.gold_count:,} gold" for name, progress in everyone.items()]
    st.progress(own.gold_count / max(corpus.readable_count, 1), literal(" · ".join(facts)))
    if corpus.problem_count:
        title = f"{counted(corpus.problem_count, 'record')} with problems, {corpus.bad_count:,} unreadable"
        is_new = st.session_state.get("imported") == corpus.id
        with st.expander(title, expanded=is_new, icon=":material/warning:"):
            show_problems(page, corpus)
