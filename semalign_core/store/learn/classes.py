"""What a teacher works with: the class, and the gold from which sets are made."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from semalign_core.alignment import Layer
from semalign_core.errors import SemAlignError
from semalign_core.record import Record
from semalign_core.store.accounts import Role, list_accounts
from semalign_core.store.corpora import Corpus
from semalign_core.store.database import Store
from semalign_core.store.exporting import Decided, What, choose_annotator, decided_items
from semalign_core.store.items import links_from_text, record_from_text
from semalign_core.store.learn.studying import list_learners

MOST_OFFERED = 500


def list_class(store: Store) -> list[str]:
    """List the students, a revoked one only if they have begun; without accounts, whoever has done an exercise."""
    accounts, learners = list_accounts(store), list_learners(store)
    if accounts:
        students = (one for one in accounts if one.role is Role.STUDENT)
        learners = {one.name for one in students if not one.is_revoked or one.name in learners}
    return sorted(learners, key=str.casefold)


def find_gold(store: Store, corpus: Corpus, wanted: str = "") -> list[Record]:
    """List the first gold items whose id or sentence holds this text, each with its gold as its only layer."""
    if corpus.is_names:
        raise SemAlignError("Exercises are made from alignments, and this corpus holds names")
    owner, wanted = choose_annotator(store, corpus, settled_only=True), wanted.strip().casefold()
    with store.reading() as connection:
        decided = decided_items(connection, corpus, owner, What.GOLD)
        # The stored text holds the sentence, so most items are passed over without being read.
        likely = (one for one in decided if _may_hold(wanted, one))
        found = (r for r in _records(likely) if wanted in r.id.casefold() or wanted in r.sentence.text.casefold())
        return list(islice(found, MOST_OFFERED))


def _may_hold(wanted: str, decided: Decided) -> bool:
    return bool(set(wanted) & set('"\\')) or wanted in f"{decided.item.label} {decided.item.record}".casefold()


def _records(decided: Iterable[Decided]) -> Iterable[Record]:
    for item, decision, _, _ in decided:
        record = record_from_text(item.record)
        yield replace(record, id=item.label, layers=(Layer(links_from_text(decision.links, record)),))
