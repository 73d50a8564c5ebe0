"""Languages, tokens, lemmas and numbers."""

from semalign_core.text.language import Cue, Language, language_codes, load_language, read_cues
from semalign_core.text.morphology import Morphology, Word, morphology_of, plain
from semalign_core.text.tokeniser import likely_language, recut, retype, tokenise, with_tokens

__all__ = [
    "Cue",
    "Language",
    "Morphology",
    "Word",
    "language_codes",
    "likely_language",
    "load_language",
    "morphology_of",
    "plain",
    "read_cues",
    "recut",
    "retype",
    "tokenise",
    "with_tokens",
]
