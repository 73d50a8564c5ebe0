"""Annotators' work, stored without their browsers."""

import uuid

from semalign_core.model.alignment import Alignment
from semalign_core.model.decision import Action, Decision, Status
from semalign_core.project.review import Review


def annotate(store, corpus, label, **versions):
    """Have each annotator accept links that map variables to token numbers."""
    for name, links in versions.items():
        review = Review(store, corpus, name)
        [item] = review.items([review.queue().find(label)])
        made = tuple(Alignment((token,), frozenset({variable})) for variable, token in links.items())
        base = item.current and item.current.uid
        review.decide(Decision(uuid.uuid4().hex, item.id, Action.ACCEPT, Status.ACCEPTED, made, (), base=base))
