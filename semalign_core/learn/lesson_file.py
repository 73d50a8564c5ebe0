"""Read a lesson from its TOML file. docs/teaching.md describes the keys."""

import re
import tomllib
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from semalign_core.alignment import Alignment, Kind
from semalign_core.errors import SemAlignError
from semalign_core.formats.decoding import normalise
from semalign_core.graph import NodeKind
from semalign_core.learn.lesson import (
    ALWAYS_MARKED,
    LONGEST_REPLY,
    MOST_STEPS,
    Lesson,
    Links,
    Question,
    Step,
    as_marked,
    find_clash,
)
from semalign_core.learn.pointing import find_nodes, find_words
from semalign_core.learn.rules import FOLDER, RULES, rule_for
from semalign_core.learn.toml_table import Table, inside, one_of
from semalign_core.learn.typed import typed_record
from semalign_core.record import Record
from semalign_core.text.language import load_language

MOST_KILOBYTES = 300
_ADVICE = {
    r"[=\[,]\s*[“‘]": 'Put text between straight quotes ("), not curly ones',
    r"[^\S \t]": "The line has a no-break or other special space; type a plain one",
    r"^```": "Remove the lines of backticks around the file",
    r"": "Look for a missing quote, comma or bracket, here or just above",
}
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")
_STEP_KEYS = "title text example language sentence tokens translation graph addresses links start hints question"


@cache
def shipped_files() -> dict[str, str]:
    """Give the text of each lesson that comes with SemAlign, by its id and in order."""
    texts = (path.read_text("utf-8") for path in sorted(FOLDER.glob("[0-9]*.toml")))
    return {read_lesson(text).key: text for text in texts}


@lru_cache(maxsize=200)
def read_lesson(text: str) -> Lesson:
    if len(text) > MOST_KILOBYTES * 1000:
        raise SemAlignError(f"A lesson is at most {MOST_KILOBYTES} kB; split it")
    text = normalise(text)
    table = Table(_parse(text), "id title summary step")
    key, title = table.text("id", longest=60), table.text("title", longest=100)
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", key):
        raise SemAlignError('id may hold only a to z, digits and hyphens, as in id = "my-names"')
    written = table.tables("step", "a section that begins with [[step]]")
    if len(written) > MOST_STEPS:
        raise SemAlignError(f"A lesson has at most {MOST_STEPS} steps; split it")
    lines = (number for number, line in enumerate(text.split("\n"), 1) if re.match(r"\s*\[\[\s*step\s*]]", line))
    steps: dict[str, Step] = {}
    for number, data in enumerate(written, 1):
        with inside(f"Step {number}", next(lines, 0)):
            step = _step(Table(data, _STEP_KEYS))
            if steps.setdefault(step.key, step) is not step:
                raise SemAlignError(f"Step {list(steps).index(step.key) + 1} has the same sentence and graph")
    lesson = Lesson(key, title, table.text("summary", "", longest=300), tuple(steps.values()))
    if not lesson.exercises:
        raise SemAlignError("The lesson has no exercise; add a [[step]] without example = true")
    return lesson


def _parse(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):  # tomllib would take quadratic time and memory
        raise SemAlignError("This is not a lesson: its keys are nested too deeply")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise SemAlignError("This is not a lesson: its brackets are nested too deeply") from None
    except ValueError as error:
        place = re.search(r" \(at line (\d+), column \d+\)", str(error))
        line = int(place[1]) if place else 0
        written = text.split("\n")[line - 1]
        advice = next(advice for pattern, advice in _ADVICE.items() if re.search(pattern, written))
        cause = str(error).replace(place[0], "") if place else str(error)
        raise SemAlignError(f"This is not TOML: {cause}. {advice}", line=line) from None


def _step(table: Table) -> Step:
    language = load_language(table.text("language")).code
    record = typed_record(table.text("sentence"), table.text("graph"), language, table.text("tokens", ""))
    solution = _links(table, "links", record)
    step = Step(
        table.text("title", longest=100),
        table.text("text"),
        language,
        record,
        solution,
        tuple(replace(link, detail="", reason="") for link in _links(table, "start", record)),
        tuple(_questions(table)),
        table.texts("hints"),
        table.text("translation", ""),
        ALWAYS_MARKED | {link.kind for link in solution},
        table.flag("example"),
        one_of(table.text("addresses", "").lower(), ("", "jamr", "isi"), "addresses"),
    )
    for key, links in (("links", step.solution), ("start", step.start)):
        if clash := find_clash(links):
            one, other = map(step.describe, clash)
            raise SemAlignError(f"In {key}, “{one}” and “{other}” share a word or a node; make them one link")
    if not solution:
        raise SemAlignError('links is missing; add links = [{ words = "…", nodes = "…" }]')
    if step.is_example and (step.questions or step.hints or step.start):
        raise SemAlignError("An example has no hints, questions or start; remove them, or remove example = true")
    if not step.is_example and not step.hints:
        raise SemAlignError('An exercise needs a hint, to come before its solution; add hints = ["…"]')
    if step.start == solution and not step.questions:
        raise SemAlignError("start is the solution already, so there is nothing to do")
    return step


def _links(table: Table, key: str, record: Record) -> Links:
    links = []
    for number, data in enumerate(table.tables(key, '{ words = "…", nodes = "…" }'), 1):
        with inside(f"Link {number}" + (" of start" if key == "start" else "")):
            links.append(_link(Table(data, "words nodes kind rule why"), record))
    return as_marked(links)


def _link(table: Table, record: Record) -> Alignment:
    graph, named = record.graph, one_of(table.text("kind", ""), ("", "hidden", "relation"), "kind")
    tokens, nodes = find_words(table.text("words"), record.sentence), find_nodes(table.text("nodes"), graph)
    mentions = sum(graph.node[node].kind is NodeKind.MENTION for node in nodes)
    if named and graph.is_drg:
        raise SemAlignError("A DRS has no hidden subjects or relation links")
    if named == "relation":
        if graph.root.id in nodes:
            raise SemAlignError("No role leads to the root; name a role as in s:location")
        link = Alignment(tokens, frozenset(graph.incoming[node].id for node in nodes), Kind.RELATION)
    elif mentions and (named or mentions < len(nodes)):
        raise SemAlignError("A re-entrant mention takes a link of its own, without kind")
    else:
        link = Alignment(tokens, nodes, Kind.REENTRANCY if mentions else Kind.IMPLICIT if named else Kind.SUBGRAPH)
    rule = one_of(table.text("rule", "") or rule_for(link, graph), RULES, "rule")
    return replace(link, detail=rule, reason=table.text("why", ""))


def _questions(table: Table) -> list[Question]:
    questions = []
    for number, data in enumerate(table.tables("question", "a section that begins with [[step.question]]"), 1):
        with inside(f"Question {number}"):
            if misplaced := data.keys() & _STEP_KEYS.split():
                raise SemAlignError(f"{min(misplaced)} belongs to the step; move it above [[step.question]]")
            asked = Table(data, "ask answer choices rule why")
            answers, choices = asked.texts("answer"), asked.texts("choices")
            if not answers:
                raise SemAlignError('answer is missing; add a line such as answer = "…"')
            if choices and not set(answers) <= set(choices):
                raise SemAlignError("The answer is not one of the choices")
            if any(len(text) > LONGEST_REPLY or not text.isprintable() for text in answers + choices):
                raise SemAlignError(f"An answer or a choice is one line of at most {LONGEST_REPLY} characters")
            rule = one_of(asked.text("rule", "reading"), RULES, "rule")
            questions.append(Question(asked.text("ask"), answers, rule, choices, asked.text("why", "")))
    return questions
