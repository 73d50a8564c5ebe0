"""Languages, tokens, lemmas and numbers."""

from semalign_core.text.detection import likely_language
from semalign_core.text.iso639 import language_names
from semalign_core.text.language import (
    Cue,
    Language,
    choose_language,
    code_of,
    language_codes,
    load_language,
    read_cues,
    read_language,
)
from semalign_core.text.morphology import Morphology, Word, morphology_of, plain
from semalign_core.text.tokeniser import recut, retype, tokenise, with_tokens

__all__ = [
    "Cue",
    "Language",
    "Morphology",
    "Word",
    "choose_language",
    "code_of",
    "language_codes",
    "language_names",
    "likely_language",
    "load_language",
    "morphology_of",
    "plain",
    "read_cues",
    "read_language",
    "recut",
    "retype",
    "tokenise",
    "with_tokens",
]
