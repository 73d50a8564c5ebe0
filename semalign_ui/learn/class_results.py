"""For a teacher: each student's score, and the class's commonest mistakes."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from semalign_core.learn import report
from semalign_core.learn.report import Result
from semalign_core.learn.work import Work
from semalign_core.store.learn.catalogue import lessons_for
from semalign_core.store.learn.classes import list_class
from semalign_core.store.learn.studying import read_results
from semalign_core.wording import counted
from semalign_ui.display import show_heading, show_table, show_text
from semalign_ui.files import offer_download
from semalign_ui.navigation import TEAM
from semalign_ui.page import Page

_MOST_MISTAKES, _MOST_COLUMNS = 30, 12
_SCORE = "A score is the F1 of a student's first check, averaged over the exercises; one not yet checked counts as 0."


def show_class(page: Page, bar: DeltaGenerator) -> None:
    learners, lessons = list_class(page.store), lessons_for(page.store, page.role)
    if not learners:
        st.info("There are no students yet. Add them on the Team page, and give each their key.")
        st.page_link(TEAM, label="Add students", icon=":material/arrow_forward:")
        return
    bar.space("stretch")
    key = bar.selectbox(
        "Lesson or set",
        ["", *lessons],
        format_func=lambda key: lessons[key].title if key else "All lessons and sets",
        key="class-lesson",
        label_visibility="collapsed",
        width=300,
    )
    results = read_results(page.store, learners, [lessons[key]] if key else list(lessons.values()))
    mistakes = report.commonest_mistakes(results)
    with bar:
        offer_download(page, "Scores as CSV", lambda: report.scores_csv(results), "scores", "csv")
        offer_download(page, "Mistakes as CSV", lambda: report.mistakes_csv(mistakes), "mistakes", "csv")
    bar.button("Refresh", icon=":material/refresh:")
    if not any(result.checked for result in results):
        st.info(f"Your class has {counted(len(learners), 'student')}. Scores appear once they check an exercise.")
        return
    with st.container(key="class-scores", gap="xsmall"):
        show_heading("Scores")
        (_show_one_lesson if key else _show_all_lessons)(results)
        show_text(_SCORE, "quiet")
    _show_mistakes(mistakes, len(learners))


def _show_one_lesson(results: list[Result]) -> None:
    steps = results[0].lesson.exercises
    shown = len(steps) if len(steps) <= _MOST_COLUMNS else 0
    headings = ["Student", "Score", "Best", "Finished", *results[0].effort, *(step.title for step in steps[:shown])]
    rows = (
        [
            result.learner,
            *(f"{score:.0%}" if result.checked else "–" for score in (result.first_score, result.best_score)),
            f"{result.finished} of {len(steps)}",
            *result.effort.values(),
            *map(_work_cell, result.works[:shown]),
        ]
        for result in results
    )
    show_table(headings, rows)


def _show_all_lessons(results: list[Result]) -> None:
    begun = {result.lesson.key: result.lesson.title for result in results if result.checked}
    rows: dict[str, list[str]] = {}
    for result in results:
        row = rows.setdefault(result.learner, [result.learner])
        if result.lesson.key in begun:
            row.append(_result_cell(result))
    order = dict.fromkeys(result.lesson.key for result in results if result.lesson.key in begun)
    show_table(["Student", *(begun[key] for key in order)], rows.values())


def _result_cell(result: Result) -> str:
    if not result.checked:
        return "–"
    return f"{result.first_score:.0%}" + (
        "" if result.is_finished else f" ({result.finished} of {len(result.works)} done)"
    )


def _work_cell(work: Work) -> str:
    return f"{work.first_score:.0%}" if work.checks else "–"


def _show_mistakes(mistakes: list[tuple[report.Mistake, list[str]]], class_size: int) -> None:
    rules, listed = st.columns([1, 3], gap="medium")
    with rules.container(key="class-rules", gap="xsmall"):
        show_heading("Rules most often broken")
        if not mistakes:
            show_text("Nobody has made a mistake yet.", "quiet")
            return
        rows = ([rule, f"{students} of {class_size}", times] for rule, students, times in report.by_rule(mistakes))
        show_table(["Rule", "Students", "Mistakes"], rows)
    with listed.container(key="class-mistakes", gap="xsmall"):
        show_heading("Commonest mistakes")
        shown = mistakes[:_MOST_MISTAKES]
        show_table(
            ["Students", "Sentence", "Their answer", "Solution", "Rule"],
            ([len(names), one.sentence, one.given, one.wanted, one.rule] for one, names in shown),
        )
        if len(shown) < len(mistakes):
            show_text(f"The first {len(shown)} of {len(mistakes):,}. The CSV has them all.", "quiet")
