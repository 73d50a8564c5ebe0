"""An aligner's work on one sentence, at every threshold, and the sentences on which a learner may watch it."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from semalign_core.align.default.aligner import DefaultAligner
from semalign_core.align.methods import Method, Settings, make_aligner
from semalign_core.align.wmd import WmdAligner
from semalign_core.alignment import Alignment, Kind, Layer
from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus, jamr
from semalign_core.formats.addresses import elements_at, jamr_addresses
from semalign_core.graph import NodeKind
from semalign_core.learn.distances import DefaultDistances, Distances, Row, WmdDistances
from semalign_core.learn.lesson import Links, letters
from semalign_core.learn.report import Result
from semalign_core.learn.rules import FOLDER
from semalign_core.learn.typed import typed_record
from semalign_core.paths import RESOURCES
from semalign_core.record import Record
from semalign_core.score.alignments import count
from semalign_core.score.counts import Counts
from semalign_core.text.language import load_language

THRESHOLDS = tuple(step / 20 for step in range(41))
_SAMPLE = "the sample's model-labelled links, on which the default aligner was fitted"


@dataclass(frozen=True)
class Specimen:
    """A sentence to watch. `source` says whose links the `reference` is, if there is one."""

    record: Record
    language: str
    reference: Links | None = None
    source: str = ""


class Frame(NamedTuple):
    threshold: float
    links: Links
    counts: Counts | None


class Watched(NamedTuple):
    lemmas: list[str]
    rows: list[Row]
    frames: list[Frame]
    usual_threshold: float


def watch(specimen: Specimen, vectors: Settings | None = None) -> Watched:
    """Use WMD if `vectors` name a file or an encoder, and else the default aligner."""
    record = specimen.record
    distances: Distances
    if vectors:
        aligner = make_aligner(specimen.language, Method.WMD, vectors)
        assert isinstance(aligner, WmdAligner)
        distances = WmdDistances(record, aligner)
    else:
        distances = DefaultDistances(record, DefaultAligner(load_language(specimen.language)))
    frames = []
    for threshold in THRESHOLDS:
        links = distances.links_below(threshold)
        counts = None if specimen.reference is None else count("span", specimen.reference, links, record.graph)
        frames.append(Frame(threshold, links, counts))
    return Watched(distances.lemmas, distances.rows, frames, distances.usual_threshold)


def typed_specimen(sentence: str, graph: str, language: str, items: str = "") -> Specimen:
    """`items` are the right links, in JAMR's notation."""
    record = typed_record(sentence, graph, language)
    if not items.split():
        return Specimen(record, language)
    elements, links = elements_at(jamr_addresses(record.graph)), []
    for item in items.split():
        try:
            links.append(jamr.read_item(item, elements, len(record.sentence.tokens), Kind.SUBGRAPH))
        except SemAlignError as error:
            raise SemAlignError(f"The link {item[:40]} cannot be read: {error.message}") from None
    return Specimen(record, language, _fragments(links), "your links")


class Shelf:
    """What one learner may watch. Nothing on it shares its words or its concepts with an exercise still open to them.

    `results` are theirs on every lesson, and `offered` names the lessons that they may see. `hidden` holds the
    `letters` of the sentences that they are to annotate without proposals.
    """

    def __init__(self, results: Sequence[Result], offered: Iterable[str], hidden: Set[str] = frozenset()) -> None:
        self.hidden = hidden
        unfinished = (work.step.record for result in results for work in result.works if not work.is_finished)
        self._withheld = {sign for record in unfinished for sign in _signs(record)}
        found = (*_showpieces(), *_from_lessons(results, set(offered)), *_samples())
        self.specimens = [one for one in found if not self.withholds(one.record) and not self.hides(one.record)]

    def hides(self, record: Record) -> bool:
        return letters(record.sentence.text) in self.hidden

    def withholds(self, record: Record) -> bool:
        return not self._withheld.isdisjoint(_signs(record))


def _from_lessons(results: Iterable[Result], offered: set[str]) -> Iterator[Specimen]:
    for _, lesson, _ in results:
        if lesson.key in offered and not lesson.is_set:
            for step in lesson.steps:
                yield Specimen(step.record, step.language, _fragments(step.solution), "the lesson's solution")


@cache
def _showpieces() -> list[Specimen]:
    written = tomllib.loads((FOLDER / "watch.toml").read_text("utf-8"))["sentence"]
    return [replace(typed_specimen(**one), source="model-labelled links") for one in written]


@cache
def _samples() -> list[Specimen]:
    return [
        Specimen(
            replace(record, layers=()), path.parent.name, _fragments((record.layer() or Layer(())).alignments), _SAMPLE
        )
        for path in sorted(RESOURCES.glob("*/samples.labelled.amr"))
        for record in corpus.read(path.read_text("utf-8"))
        if isinstance(record, Record)
    ]


def _signs(record: Record) -> tuple[str, tuple[str, ...]]:
    """Know a sentence however it is spaced or punctuated, and a graph however it is ordered or its variables named."""
    concepts = sorted(node.label.casefold() for node in record.graph.nodes if node.kind is not NodeKind.MENTION)
    return letters(record.sentence.text), tuple(concepts)


def _fragments(links: Iterable[Alignment]) -> Links:
    return tuple(link for link in links if link.kind is Kind.SUBGRAPH)
