import uuid

import pytest

from semalign_core.model.alignment import Alignment
from semalign_core.model.decision import Action, Decision, Status
from semalign_core.project.imports import Imports
from semalign_core.project.queue import Queue
from semalign_core.project.review import Review
from tests.support import aligner_for, read

TEXT = """# ::id a
# ::snt Otters swim.
(s / swim-01 :ARG0 (o / otter))

# ::id b
# ::snt Go.
(g / go-02))

# ::id c;d
# ::snt The otter, they say, perished.
(d / die-01 :ARG1 (o / otter))

# ::id a
# ::snt Two owls, they say, perish.
(d / die-01 :ARG1 (o / owl :quant 2))
"""


class Desk:
    """A corpus, and short ways to review it."""

    text = TEXT

    def __init__(self, store, annotator="ana"):
        self.store, self.annotator = store, annotator
        self.load(TEXT)

    def load(self, text):
        imported = Imports(self.store).add("otters", read(text), aligner_for("en"))
        self.corpus = imported.corpus
        self.review = Review(self.store, self.corpus, self.annotator)
        return imported

    def item(self, label):
        [item] = self.review.items([Queue(self.store, self.corpus, self.annotator).find(label)])
        return item

    def decision(self, label, status=Status.ACCEPTED, links=None, action=Action.ACCEPT, **more):
        """Build a decision; `links` maps variables to token numbers."""
        item = self.item(label)
        chosen = item.proposal if links is None else tuple(Alignment((t,), frozenset({v})) for v, t in links.items())
        more.setdefault("base", item.current and item.current.uid)
        return Decision(uuid.uuid4().hex, item.id, action, status, chosen, item.proposal, **more)

    def decide(self, *args, **more):
        return self.review.decide(self.decision(*args, **more))


@pytest.fixture
def desk(store):
    return Desk(store)


@pytest.fixture
def second_desk(store, desk):
    return Desk(store, "rui")
