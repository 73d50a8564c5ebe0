"""The faults in a corpus's graphs, and the lexicons that they are checked against."""

from collections import Counter

import streamlit as st

from semalign_core.explore.faults import fault_groups
from semalign_core.explore.statistics import findings_csv
from semalign_core.project import DRS, Corpus
from semalign_core.project.lexicon import Installed
from semalign_core.project.search import View
from semalign_core.wording import counted
from semalign_ui.display import literal, messages, show_text
from semalign_ui.explore.hits import choose_row, offer_csv, review_button, show_hits
from semalign_ui.files import uploads
from semalign_ui.page import Page
from semalign_ui.session import leave_notice

_MOST_LISTED = 200
_HOW_TO_ADD = (
    "Choose an archive of PropBank-style frames or of WordNet, or their files. The page “Checks and frames” of the "
    "manual says where to get them."
)


def show_checks(page: Page, view: View) -> None:
    with messages(stop=True), st.spinner("Checking the graphs…"):
        findings, notes = page.project.lexicon.check(view)
    used = page.project.lexicon.serving(view.corpus.language, is_drs=view.corpus.kind is DRS)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(literal(" ".join([_describe(used, view.corpus), *notes])))
        if page.is_lead:
            with st.popover("WordNet" if view.corpus.kind is DRS else "Frames", key=f"lexicons-{hash(tuple(used))}"):
                _manage(page, view.corpus, used)
        if findings:
            review_button(view, findings, f"Review all {counted(len(findings), 'sentence')}", "review-all")
    if not findings:
        st.success("The checks find nothing wrong in these graphs.")
        return
    groups = fault_groups(view.index, findings)
    rules = Counter(one.rule for found in findings.values() for _, one in found)
    ranking, listing, picture = st.columns([3, 4, 5], gap="medium")
    with ranking:
        with st.container(horizontal=True, vertical_alignment="center"):
            names = {"": f"All {counted(rules.total(), 'finding')}"}
            names |= {rule: f"{rule.replace('-', ' ').capitalize()} ({count:,})" for rule, count in rules.most_common()}
            rule = st.selectbox("Rule", list(names), format_func=names.__getitem__, label_visibility="collapsed")
            offer_csv(page, view, lambda: findings_csv(view.index, findings), "findings")
        groups = [group for group in groups if rule in ("", group.rule)]
        said = [(*group.message.partition("; "), len(group.rows)) for group in groups[:_MOST_LISTED]]
        row = choose_row(
            "Finding",
            [f"{literal(fault)} :gray-badge[{count:,}]" for fault, _, _, count in said],
            [literal(f"{advice[:1].upper()}{advice[1:]}.") for _, _, advice, _ in said],
        )
        if len(groups) > _MOST_LISTED:
            st.caption(f"These are the commonest of {len(groups):,}; the CSV has all.")
    faults = {item: [one.element for _, one in found] for item, found in findings.items()}
    show_hits(page, view, groups[row].hits(view.index), listing, picture, faults)


def _describe(used: list[Installed], corpus: Corpus) -> str:
    if used:
        return f"Checked against the notation and {', '.join(one.name for one in used)}."
    wanted = "WordNet" if corpus.kind is DRS else "frames for this language"
    return f"Checked against the notation alone. Senses are checked once a lead adds {wanted}."


def _manage(page: Page, corpus: Corpus, used: list[Installed]) -> None:
    for one in used:
        with st.container(horizontal=True, vertical_alignment="center"):
            show_text(one.describe())
            if st.button("Remove", f"remove-lexicon-{one.digest}-{one.name}"):
                with messages():
                    page.project.lexicon.remove(one.name, one.language)
                    st.rerun()
    files = st.file_uploader("Add a lexicon", accept_multiple_files=True, key=f"lexicon-files-{hash(tuple(used))}")
    st.caption(_HOW_TO_ADD, width=420)
    if st.button("Add", type="primary", disabled=not files):
        with messages(), st.spinner("Reading the lexicon…"):
            added = page.project.lexicon.add(uploads(files), corpus.language)
            leave_notice(f"Added {'; '.join(one.describe() for one in added)}.")
            st.rerun()
