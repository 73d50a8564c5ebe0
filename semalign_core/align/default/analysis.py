"""A record's targets and their matches: all that does not depend on what has been learnt."""

from semalign_core.align.default.drg_targets import find_drg_targets
from semalign_core.align.default.matches import Matches, find_matches
from semalign_core.align.default.spelling import spelling_of
from semalign_core.align.default.targets import Category, Target, find_targets
from semalign_core.align.default.tokens import Tokens
from semalign_core.graph import Graph
from semalign_core.record import Record
from semalign_core.text.language import Language

SURE_KINDS = frozenset({"same word", "lemma", "name", "phrase", "accents", "inflection"})
EXPLAINING_KINDS = SURE_KINDS | {"same lemma", "cue", "pronoun", "number"}
OPEN_CATEGORIES = (Category.CONCEPT, Category.NAME, Category.STRING, Category.FRAME)  # any word may express these


def targets_of(graph: Graph, language: Language) -> list[Target]:
    return (find_drg_targets if graph.is_drg else find_targets)(graph, spelling_of(language).pronouns)


class Analysis:
    def __init__(self, record: Record, language: Language) -> None:
        self.record = record
        self.tokens = Tokens(record.sentence, language)
        self.targets = targets_of(record.graph, language)
        self.matches: list[Matches] = find_matches(self.targets, self.tokens)
        self.claims = [0] * len(self.tokens.words)  # how many matches explain each token
        self.unexplained: set[str] = set()
        for target, matches in zip(self.targets, self.matches, strict=True):
            is_explained = False
            for (start, end), evidence in matches.items():
                if evidence.kind in EXPLAINING_KINDS:
                    is_explained = True
                    for token in range(start, end):
                        self.claims[token] += 1
            if not is_explained and target.category in OPEN_CATEGORIES:
                self.unexplained.add(target.key)

    def unclaimed_lemmas(self) -> set[str]:
        words = zip(self.tokens.words, self.claims, strict=True)
        return {word.lemma for word, claims in words if not claims and not word.is_function}
