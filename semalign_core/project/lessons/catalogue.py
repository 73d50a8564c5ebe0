"""What learners are offered: lessons, exercise sets and word vectors, less the sentences hidden from them."""

import json
import uuid
from collections.abc import Iterable, Set
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Select, func, select

from semalign_core.align.methods import Method, Settings, make_aligner
from semalign_core.errors import SemAlignError
from semalign_core.lessons.lesson import Lesson, letters
from semalign_core.lessons.lesson_file import read_lesson, shipped_files
from semalign_core.lessons.sets import read_set, write_set
from semalign_core.model.record import Record
from semalign_core.project.corpora import clean_name
from semalign_core.project.team.accounts import Role
from semalign_core.store.database import Store, now
from semalign_core.store.schema import assignments, campaigns, corpora, items, lessons

_SET = "set_"  # no lesson file's id has an underscore
_LONGEST_SUMMARY = 300


def hidden_sentences(store: Store, annotator: str) -> frozenset[str]:
    """Return the `letters` of each sentence that is assigned to someone with hidden proposals, in any corpus."""
    share = _share(annotator).subquery()
    summary = select(share.c.uid, share.c.revision, func.count(), func.sum(share.c.item_id))
    with store.reading() as connection:
        shares = frozenset(map(tuple, connection.execute(summary.group_by(share.c.uid, share.c.revision))))
    return _read(store, annotator, shares) if shares else frozenset()


@lru_cache(maxsize=32)
def _read(store: Store, annotator: str, _shares: object) -> frozenset[str]:
    """Read the sentences. Every request of a lesson asks, so they are kept until a share or its corpus changes."""
    share = _share(annotator).subquery()
    with store.reading() as connection:
        records = connection.scalars(select(items.c.record).join(share, share.c.item_id == items.c.id))
        return frozenset(letters(json.loads(record).get("text", "")) for record in records)


def _share(annotator: str) -> Select[int, str, int]:
    return (
        select(assignments.c.item_id, corpora.c.uid, corpora.c.revision)
        .select_from(corpora.join(campaigns).join(assignments, assignments.c.corpus_id == corpora.c.id))
        .where(assignments.c.annotator == annotator, campaigns.c.hides_proposals, corpora.c.live_name.is_not(None))
    )


def class_vectors(store: Store, language: str) -> Settings | None:
    path, encoder = json.loads(store.setting(f"learn-vectors-{language}") or '["", ""]')
    return Settings(Path(path) if path else None, encoder) if path or encoder else None


def set_class_vectors(store: Store, language: str, settings: Settings) -> None:
    """Keep them only if they load. Settings with neither a file nor an encoder clear them."""
    if settings.vectors or settings.encoder:
        make_aligner(language, Method.WMD, settings)
    path = str(settings.vectors.resolve()) if settings.vectors else ""
    store.set_setting(f"learn-vectors-{language}", json.dumps([path, settings.encoder]))


class Entry(NamedTuple):
    """`text` is a lesson's file. One that `is_added` came from a teacher."""

    lesson: Lesson
    text: str
    is_open: bool = True
    is_added: bool = False

    @property
    def replaces_shipped(self) -> bool:
        return self.is_added and self.lesson.key in shipped_files()

    def is_for(self, role: Role, hidden: Set[str] = frozenset()) -> bool:
        """Say whether someone may open this. Sets show gold, and any lesson solves its sentences, `hidden` or not."""
        if role is Role.LEAD:
            return True
        if hidden and any(letters(step.record.sentence.text) in hidden for step in self.lesson.steps):
            return False
        return self.is_open and (role is Role.STUDENT or not self.lesson.is_set)


def list_entries(store: Store) -> list[Entry]:
    entries = {key: Entry(read_lesson(text), text) for key, text in shipped_files().items()}
    with store.reading() as connection:
        rows = connection.execute(select(lessons).order_by(lessons.c.created_at, lessons.c.key)).all()
    for row in rows:
        if row.content:
            lesson = read_set(row.key, row.content) if row.key.startswith(_SET) else read_lesson(row.content)
            entries[row.key] = Entry(lesson, row.content, row.is_open, is_added=True)
        elif row.key in entries:
            entries[row.key] = entries[row.key]._replace(is_open=row.is_open)
    return list(entries.values())


def lessons_for(store: Store, role: Role, learner: str = "") -> dict[str, Lesson]:
    """Return the lessons that someone may open, by their keys."""
    hidden = hidden_sentences(store, learner) if learner else frozenset()
    return {entry.lesson.key: entry.lesson for entry in list_entries(store) if entry.is_for(role, hidden)}


def load_lesson(store: Store, text: str) -> Lesson:
    """Add a lesson, or replace the one with its id. Work on exercises that it still has is kept."""
    lesson = read_lesson(text)
    _claim_title(store, lesson.key, lesson.title)
    _change(store, lesson.key, content=text)
    return lesson


def add_set(
    store: Store, title: str, summary: str, language: str, records: Iterable[Record], *, marks_all: bool = False
) -> Lesson:
    title, key = clean_name(title, "set"), _SET + uuid.uuid4().hex[:12]
    if len(summary) > _LONGEST_SUMMARY:
        raise SemAlignError(f"The note is over the limit of {_LONGEST_SUMMARY} characters")
    _claim_title(store, key, title)
    content = write_set(title, summary.strip(), language, records, marks_all=marks_all)
    _change(store, key, content=content)
    return read_set(key, content)


def set_open(store: Store, key: str, is_open: bool) -> None:
    _change(store, key, is_open=is_open)


def remove_added(store: Store, key: str) -> None:
    """Remove a teacher's file or set. A lesson that it replaced comes back, open or closed as this one was."""
    _change(store, key, content="")


def _claim_title(store: Store, key: str, title: str) -> None:
    """Scores and mistakes go by title. A shipped lesson keeps its own while it is replaced, as it may come back."""
    others = (*(entry.lesson for entry in list_entries(store)), *map(read_lesson, shipped_files().values()))
    if any(other.title == title and other.key != key for other in others):
        raise SemAlignError(f"There is already a lesson or a set named {title}; give this one another title")


def _change(store: Store, key: str, **values: object) -> None:
    with store.writing() as connection:
        if not connection.execute(lessons.update().filter_by(key=key).values(values)).rowcount:
            row = {"key": key, "content": "", "is_open": True, "created_at": now()}
            connection.execute(lessons.insert().values(row | values))
