"""Checks of graphs against their notation's roles and values, and against frames or WordNet."""

from semalign_core.check.coverage import Coverage, Tally
from semalign_core.check.inventory import Inventory, inventory_of
from semalign_core.check.lexicon import NO_LEXICON, Lexicon, Sense, stem_of
from semalign_core.check.lexicon_files import read_lexicon
from semalign_core.check.rules import Finding, Rule, check_record

__all__ = [
    "NO_LEXICON",
    "Coverage",
    "Finding",
    "Inventory",
    "Lexicon",
    "Rule",
    "Sense",
    "Tally",
    "check_record",
    "inventory_of",
    "read_lexicon",
    "stem_of",
]
