"""Search a corpus, and count what its links say."""

from semalign_core.explore.columns import Ints, Table
from semalign_core.explore.index import FORMAT, AlignedSentence, Index
from semalign_core.explore.query import examples
from semalign_core.explore.search import Hits
from semalign_core.explore.statistics import (
    UNALIGNED,
    Covered,
    Partner,
    commonest_concepts,
    commonest_words,
    concepts_of,
    coverage,
    coverage_csv,
    inconsistencies_csv,
    partners_csv,
    sentences_csv,
    words_of,
)

__all__ = [
    "FORMAT",
    "UNALIGNED",
    "AlignedSentence",
    "Covered",
    "Hits",
    "Index",
    "Ints",
    "Partner",
    "Table",
    "commonest_concepts",
    "commonest_words",
    "concepts_of",
    "coverage",
    "coverage_csv",
    "examples",
    "inconsistencies_csv",
    "partners_csv",
    "sentences_csv",
    "words_of",
]
