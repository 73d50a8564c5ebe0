"""For a teacher: open and close lessons, load edited ones, and make exercise sets from gold."""

import streamlit as st

from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats.decoding import decode
from semalign_core.learn.lesson import MOST_STEPS
from semalign_core.learn.sets import unfit
from semalign_core.record import Record
from semalign_core.store.corpora import Corpus
from semalign_core.store.learn import catalogue
from semalign_core.store.learn.catalogue import Entry
from semalign_core.store.learn.classes import MOST_OFFERED, find_gold
from semalign_core.store.learn.studying import set_aside
from semalign_core.wording import counted
from semalign_ui.display import literal, messages, show_heading, show_text
from semalign_ui.files import offer_download
from semalign_ui.page import Page
from semalign_ui.session import empty_forms, finish, form_key


def show_teaching(page: Page) -> None:
    if warning := st.session_state.pop("teach_warning", ""):
        st.warning(literal(warning))
    listed, adding = st.columns(2, gap="large")
    with listed.container(gap="xxsmall"):
        show_heading("What students see")
        for entry in sorted(catalogue.list_entries(page.store), key=lambda entry: not entry.lesson.is_set):
            _show_entry(page, entry)
    making, loading = adding.tabs(["Make an exercise set", "Load a lesson file"], key="teach-tab")
    with making, messages():
        _make_set(page)
    with loading, messages():
        _load_file(page)


def _done(notice: str) -> None:
    empty_forms()
    finish(notice)


def _show_entry(page: Page, entry: Entry) -> None:
    lesson = entry.lesson
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"entry-{lesson.key}"):
        key = f"is-open-{lesson.key}-{entry.is_open}"  # so that it follows another teacher's change
        if st.toggle(literal(lesson.title), entry.is_open, key=key, width="stretch") != entry.is_open:
            catalogue.set_open(page.store, lesson.key, not entry.is_open)
            st.rerun()
        if entry.is_added:
            kind = (
                f"set of {len(lesson.steps)}" if lesson.is_set else "your copy" if entry.replaces_shipped else "yours"
            )
            show_text(kind, "chip", fit=True)
            _offer_removal(page, entry)
        if not lesson.is_set:
            offer_download(
                page, "File", lambda: entry.text, lesson.key, "toml", key=f"file-{lesson.key}", type="tertiary"
            )


def _offer_removal(page: Page, entry: Entry) -> None:
    with st.popover("Remove", type="tertiary", key=form_key(f"remove-{entry.lesson.key}")):
        if entry.lesson.is_set:
            st.markdown("The set and its scores cannot be brought back. To keep them, switch it off instead.")
        else:
            back = "SemAlign's own lesson comes back. " * entry.replaces_shipped
            st.markdown(f"{back}Students' work counts again if you load the file again.")
        if st.button("Remove it", key=f"really-remove-{entry.lesson.key}"):
            catalogue.remove_added(page.store, entry.lesson.key)
            _done(f"Removed {entry.lesson.title}.")


def _load_file(page: Page) -> None:
    st.markdown(
        "Download a lesson's **File** on the left, edit it in any text editor, and load it here. "
        "With the same `id` it takes that lesson's place; with a new `id` and `title` it is added at the end."
    )
    if file := st.file_uploader("A lesson file", key=form_key("lesson-file"), max_upload_size=1):
        before = catalogue.lessons_for(page.store, page.role)
        with blaming(file.name):
            lesson = catalogue.load_lesson(page.store, _as_text(file.getvalue()))
        if steps := set_aside(page.store, before.get(lesson.key, lesson), lesson):
            st.session_state["teach_warning"] = (
                f"Work on {', '.join(f'“{step.title}”' for step in steps)} no longer counts. "
                "It counts again if you load a file with the earlier words, graph and questions."
            )
        _done(f"Loaded {lesson.title}, with {counted(len(lesson.exercises), 'exercise')}.")


def _as_text(data: bytes) -> str:
    try:
        return decode(data)
    except SemAlignError as error:  # its advice is to name the encoding, but TOML has only one
        raise SemAlignError("A lesson is plain text in UTF-8; save it as that", line=error.line) from None


def _make_set(page: Page) -> None:
    corpora = {corpus.name: corpus for corpus in page.corpora() if corpus.reviewable_count and not corpus.is_names}
    if not corpora:
        st.info("A set is made from a corpus's gold, and there is no corpus yet.")
        return
    left, right = st.columns(2)
    corpus = corpora[left.selectbox("Corpus", list(corpora), key="set-corpus")]
    wanted = right.text_input("Only sentences or ids with", key="set-filter")
    if gold := find_gold(page.store, corpus, wanted):
        rows = hash(tuple(record.id for record in gold))  # ticks are row numbers, and new gold would shift them
        _choose_sentences(page, corpus, gold, form_key(f"{corpus.id}-{rows}"))
    else:
        st.info(
            "No gold sentence has that." if wanted else "This corpus has no gold yet. Accept some on the Align page."
        )


def _choose_sentences(page: Page, corpus: Corpus, gold: list[Record], key: str) -> None:
    """What is ticked is kept while the filter changes, so a set can be gathered from several searches."""
    basket: dict[str, Record] = st.session_state.setdefault(form_key(f"set-basket-{corpus.id}"), {})
    fit = [record for record in gold if not unfit(record, marks_all=False)]
    if st.session_state.get("set-shown") != key or f"set-items-{key}" not in st.session_state:
        ticked = [at for at, record in enumerate(fit) if record.id in basket]
        st.session_state.update({"set-shown": key, "set-ticked": ticked})
    picked = st.dataframe(
        {"Id": [record.id for record in fit], "Sentence": [record.sentence.text for record in fit]},
        hide_index=True,
        height=min(215, 38 + 35 * len(fit)),
        key=f"set-items-{key}",
        on_select="rerun",
        selection_default={"selection": {"rows": st.session_state["set-ticked"]}},
    )["selection"]["rows"]
    for at, record in enumerate(fit):
        basket.update({record.id: record}) if at in picked else basket.pop(record.id, None)
    notes = [f"{len(basket)} ticked, of at most {MOST_STEPS}." if basket else "Tick the sentences for the set."]
    notes += [f"These are the first {MOST_OFFERED}; search for others."] * (len(gold) == MOST_OFFERED)
    notes += [f"Left out: {len(gold) - len(fit)} whose gold is empty or has overlapping links."] * (
        len(fit) < len(gold)
    )
    show_text(" ".join(notes), "quiet")
    with st.form(form_key("new-set"), border=False):
        left, right = st.columns(2)
        title = left.text_input("Name of the set", max_chars=100)
        summary = right.text_input("A note for the students", max_chars=300)
        with st.container(horizontal=True, vertical_alignment="center"):
            marks_all = st.checkbox("Also mark relations and re-entrant mentions", width="stretch")
            if st.form_submit_button("Make the set", type="primary"):
                made = catalogue.add_set(
                    page.store, title, summary, corpus.language, basket.values(), marks_all=marks_all
                )
                _done(f"{made.title} is open to students, with {counted(len(made.steps), 'exercise')}.")
