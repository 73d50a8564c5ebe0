"""The parts of a record that can be edited, and the record that they make."""

from typing import NamedTuple

from semalign_core.record import AnyRecord, BadRecord, Record
from semalign_core.repair.revising import graph_text, mend, revise, sbn_lines
from semalign_core.sentence import Sentence
from semalign_core.store.corpora import Corpus
from semalign_core.store.names import mending, rows
from semalign_core.text.language import load_language
from semalign_core.text.tokeniser import with_tokens


class Draft(NamedTuple):
    """A record that could not be read has all its text as `graph`. Only a row of a names corpus has `english`."""

    graph: str
    sentence: Sentence = Sentence("")
    english: str = ""


def draft_of(record: AnyRecord, corpus: Corpus) -> Draft:
    if corpus.is_names:
        pair = rows.pair_of(record)
        return Draft(sbn_lines(pair.sbn_en), Sentence(pair.zh), pair.en)
    return Draft(record.source) if isinstance(record, BadRecord) else Draft(graph_text(record), record.sentence)


def build(draft: Draft, record: AnyRecord, corpus: Corpus) -> Record:
    """Apply a draft to the record it was made from. An error has the number of its line in `draft.graph`."""
    if corpus.is_names:
        return mending.revise_row(record, draft.english, draft.sentence.text, draft.graph)
    if isinstance(record, BadRecord):
        return with_tokens(mend(record, draft.graph, corpus.language), load_language(corpus.language))
    return revise(record, draft.sentence, draft.graph)


def combine(base: Draft, mine: Draft, theirs: Draft) -> tuple[Draft, bool]:
    """Take each part from whoever changed it, and from `mine` where both did; say whether that happened.

    >>> draft, clashes = combine(Draft("(a / b)"), Draft("(a / c)"), Draft("(a / b)", english="Go"))
    >>> draft.graph, draft.english, clashes
    ('(a / c)', 'Go', False)
    """
    parts = list(zip(base, mine, theirs, strict=True))
    combined = Draft._make(other if own == old else own for old, own, other in parts)
    return combined, any(old != own != other != old for old, own, other in parts)
