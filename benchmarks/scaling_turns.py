"""The server's part of a page turn on a stored corpus, in every order and filter of the queue."""

import statistics
import time
import uuid
from itertools import product

from semalign_core.model.decision import Action, Decision, Status
from semalign_core.project.corpora import Corpus
from semalign_core.project.queue import Filter, Order
from semalign_core.project.review import Review
from semalign_core.store.database import Store
from semalign_ui.workbench.name_server import NameServer
from semalign_ui.workbench.server import Server

_DECIDED, _TURNS, _HELD = 300, 30, 10


def decide(review: Review, item_id: int, status: Status) -> None:
    [item] = review.items([item_id])
    links = item.proposal[1:] if status is Status.CHANGED and review.corpus.kind.has_alignments else item.proposal
    base = item.current and item.current.uid
    review.decide(Decision(uuid.uuid4().hex, item_id, Action.ACCEPT, status, links, item.proposal, base=base))


def turns(store: Store, corpus: Corpus) -> dict[str, tuple[float, float]]:
    """Give the median and the worst milliseconds of processor time.

    The annotator has worked on the first items only, so most filters have nothing in the rest of the corpus. A turn
    saves a decision and the bookmark, and fetches one more item; each filter is followed up to its last item.
    """
    review = Review(store, corpus, f"annotator {uuid.uuid4().hex[:6]}")
    first = review.queue().following(None, _DECIDED)
    statuses = [Status.ACCEPTED] * 6 + [Status.CHANGED, Status.SKIPPED, Status.FLAGGED, Status.UNSEEN]
    for number, item_id in enumerate(first):
        decide(review, item_id, statuses[number % len(statuses)])
    review.queue().pick(first[::10])
    server, found = (Server if corpus.kind.has_alignments else NameServer)(review), {}
    for order, wanted in [(Order.FILE, Filter.ALL), *product(Order, Filter)]:  # the first only warms up
        times = []
        for item in review.items(review.queue(order, wanted).following(None, _DECIDED)[-_TURNS:] or first[:1]):
            view = {"order": order, "filter": wanted}
            question = {"kind": "following", "item": item.id, "limit": _HELD, "backwards": False, **view}
            request = {"id": uuid.uuid4().hex, "scope": server.scope, "bookmark": item.label, "cursor": None, **view}
            held = [(ahead, 0) for ahead in review.queue(order, wanted).following(item.id, _HELD - 1)]
            started = time.process_time()
            decide(review, item.id, item.current.status if item.current else Status.DRAFT)
            server.data(request | {"decisions": [], "questions": [question], "held": held})
            times.append(1000 * (time.process_time() - started))
        found[f"{order}, {wanted}"] = statistics.median(times), max(times)
    return found
