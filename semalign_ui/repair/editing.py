"""Someone's unsaved changes to one record."""

import uuid
from collections import defaultdict
from typing import NamedTuple

from semalign_core.errors import SemAlignError
from semalign_core.limits import MAX_SENTENCE_CHARACTERS
from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.repair.revising import as_kept
from semalign_core.sentence import Sentence
from semalign_core.store.corpora import Corpus
from semalign_core.store.drafts import build, combine, draft_of
from semalign_core.store.versions import Stored
from semalign_core.text.language import load_language
from semalign_core.text.recutting import recut, retype


class Rival(NamedTuple):
    number: int
    before: AnyRecord


class Editing:
    """`item` is the latest version seen. `rival` is set once someone else has changed a part that the draft has too.

    An editor keeps its own content in the browser, so one that has to show something else gets a new key in `keys`.
    """

    def __init__(self, corpus: Corpus, item: Stored) -> None:
        self.corpus, self.item, self.record, self.base_version = corpus, item, item.record, item.version
        self.base = self.draft = draft_of(item.record, corpus)
        self.keys: dict[str, str] = defaultdict(lambda: f"repair-{uuid.uuid4().hex}")
        self.rival: Rival | None = None
        self.drawn = item.record.graph if isinstance(item.record, Record) else None
        self.typed = self.draft.sentence.text
        self._anchor, self._editor = self.draft.sentence, ""

    @property
    def is_changed(self) -> bool:
        return self.draft != self.base

    @property
    def is_source(self) -> bool:
        """Say whether the record's whole text is edited, rather than its parts."""
        return isinstance(self.record, BadRecord) and not self.corpus.is_names

    def cut(self, words: list[str]) -> None:
        if words == self.draft.sentence.words or isinstance(self.record, BadRecord):
            return
        sentence = as_kept(recut(self._start("tokens"), words), self.record)
        self.draft = self.draft._replace(sentence=sentence)
        if sentence.words != words:  # a merge took in a mark that no token had
            self._editor = ""
            self.keys.pop("tokens", None)
        if sentence.text != self.typed:
            self.typed = sentence.text
            self.keys.pop("text", None)

    def type(self, text: str) -> None:
        if text != self.typed:
            self.typed, sentence = text, Sentence(text)
            if not self.corpus.is_names and len(text) <= MAX_SENTENCE_CHARACTERS:
                sentence = retype(self._start("text"), text, load_language(self.corpus.language))
            self.draft = self.draft._replace(sentence=sentence)
            self.keys.pop("tokens", None)

    def catch_up(self, item: Stored) -> None:
        """Take in what someone else has saved meanwhile, and keep what was changed here."""
        self.item, theirs, mine = item, draft_of(item.record, self.corpus), self.draft
        rival = Rival(item.version, self.rival.before if self.rival else self.record)
        if self.is_source and self.is_changed and isinstance(item.record, Record):  # a text and parts do not combine
            self.rival = rival
            return
        self.draft, clashes = combine(self.base, mine, theirs)
        self.record, self.base, self.base_version = item.record, theirs, item.version
        self.rival = rival if clashes else self.rival if self.is_changed else None
        for part, old, new in zip(("graph", "text", "english"), mine, self.draft, strict=True):
            if old != new:
                self.keys.pop(part, None)
        if mine.sentence != self.draft.sentence:
            self.typed, self._editor = self.draft.sentence.text, ""
            self.keys.pop("tokens", None)

    def result(self) -> Record | SemAlignError:
        try:
            record = build(self.draft, self.record, self.corpus)
        except SemAlignError as error:
            return error
        self.drawn = record.graph
        return record

    def _start(self, editor: str) -> Sentence:
        """Each edit starts from the sentence as its editor found it, so that taking it back leaves no trace."""
        if editor != self._editor:
            self._anchor, self._editor = self.draft.sentence, editor
        return self._anchor
