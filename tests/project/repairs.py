"""A team's corpus, and short ways to decide and repair in it."""

import uuid

from semalign_core.model.alignment import Alignment
from semalign_core.model.decision import FINAL, Action, Decision, Status
from semalign_core.project.corpora import find_corpus
from semalign_core.project.imports import Imports
from semalign_core.project.repairs import Repairer, build, draft_of
from semalign_core.project.review import Review
from semalign_core.project.team.adjudication import Adjudication
from semalign_core.text.tokeniser import recut
from tests.support import aligner_for, read, spell

EAT = "(e / eat-01 :ARG0 (o / otter) :ARG1 (f / fish))"
TEXT = f"""# ::id a
# ::tok Sea ot ters eat fish
{EAT}

# ::id b
# ::snt Go.
(g / go-02))

# ::id c
# ::snt Owls hoot.
(h / hoot-01 :ARG0 (o / owl))

# ::id d
# ::snt Herons wade.
(w / wade-01 :ARG0 (h / heron))
"""
WHOLE = {"o": (1, 2), "e": (3,), "f": (4,)}


class Shop:
    def __init__(self, store, name="otters"):
        self.store, self.name = store, name

    @property
    def corpus(self):
        return find_corpus(self.store, self.name)

    def load(self, text=TEXT):
        return Imports(self.store).add(self.name, read(text), aligner_for("en"))

    def repairer(self, name="lead"):
        return Repairer(self.store, self.corpus, name, is_lead=name == "lead")

    def review(self, name):
        return Adjudication(self.store, self.corpus, "lead") if name == FINAL else Review(self.store, self.corpus, name)

    def item(self, name, label="a"):
        return self.review(name).items([self.repairer().find(label).id])[0]

    def decision(self, name, links, label="a", status=Status.ACCEPTED):
        """`links` maps variables to token numbers, unless they are links already."""
        item = self.item(name, label)
        if isinstance(links, dict):
            links = tuple(Alignment(tokens, frozenset([variable])) for variable, tokens in links.items())
        base = item.current and item.current.uid
        state = (status, links, item.proposal)
        return Decision(uuid.uuid4().hex, item.id, Action.ACCEPT, *state, base=base, version=item.version)

    def decide(self, name, *args, **more):
        return self.review(name).decide(self.decision(name, *args, **more))

    def state(self, name, label="a"):
        item = self.item(name, label)
        is_gold = item.current.status in (Status.ACCEPTED, Status.CHANGED)
        return "gold" if is_gold else str(item.current.status), spell(item.record, item.current.links)

    def edited(self, label="a", tokens="", **parts):
        item = self.repairer().find(label)
        draft = draft_of(item.record, self.corpus)._replace(**parts)
        draft = draft._replace(sentence=recut(draft.sentence, tokens.split())) if tokens else draft
        return item, build(draft, item.record, self.corpus)

    def repair(self, label="a", by="lead", **parts):
        return self.repairer(by).save(*self.edited(label, **parts))

    def restore(self, number, label="a"):
        return self.repairer().restore(self.repairer().find(label), number)
