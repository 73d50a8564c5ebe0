"""Run every method on the same records, as the paper's Table 1 does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from semalign_core.align.conventions import Convention
from semalign_core.align.corpus import Aligner, propose
from semalign_core.align.methods import Method, Settings, make_aligner, recognise_convention
from semalign_core.model import Layer, Record
from semalign_core.score import Counts, comparable, count
from semalign_core.text import load_language, with_tokens

DEFAULT = "SemAlign"


@dataclass(frozen=True)
class Comparison:
    """Tokenised records, and each method's layer for each of them, to be scored in a `convention`."""

    records: list[Record]
    layers: dict[str, list[Layer]]
    convention: Convention

    def scores(self, references: Sequence[Layer | None]) -> dict[str, dict[str, Counts]]:
        """Score each method, by span and by link, on the records that have a reference."""
        return {
            name: {
                metric: sum(
                    (
                        self._count(metric, record, reference, layer)
                        for record, reference, layer in zip(self.records, references, layers, strict=True)
                        if reference
                    ),
                    Counts(),
                )
                for metric in ("span", "link")
            }
            for name, layers in self.layers.items()
        }

    def _count(self, metric: str, record: Record, reference: Layer, layer: Layer) -> Counts:
        graph, unlabelled = record.graph, reference.unlabelled
        gold, pred = (comparable(one.alignments, graph, self.convention, unlabelled) for one in (reference, layer))
        return count(metric, gold, pred, graph)

    def disagreement(self, index: int) -> int:
        """Count the spans of one record that some method has and another lacks."""
        proposals = [layers[index].alignments for layers in self.layers.values()]
        graph = self.records[index].graph
        return sum(
            (c := count("span", proposals[-1], other, graph)).gold + c.pred - 2 * c.matched for other in proposals
        )


def contenders(language: str, settings: Settings) -> dict[str, Aligner]:
    """List the methods in the paper's order, then ours. Two need word vectors."""
    no_vectors = replace(settings, vectors=None, encoder="")
    found = {
        "Rules (JAMR-style)": make_aligner(language, Method.RULES, no_vectors),
        "Statistical (UNSU-style)": make_aligner(language, Method.STATISTICAL, settings),
    }
    if settings != no_vectors:
        found["Rules with vectors (TAMR-style)"] = make_aligner(language, Method.RULES, settings)
        found["WMD (Anchiêta and Pardo)"] = make_aligner(language, Method.WMD, settings)
    if settings.encoder:
        found[f"{DEFAULT} with encoder"] = make_aligner(language, Method.SEMALIGN, settings)
    return found | {DEFAULT: make_aligner(language, Method.SEMALIGN, no_vectors)}


def compare(
    records: Sequence[Record],
    language: str,
    settings: Settings,
    unlabelled: Sequence[Record] = (),
    on_method: Callable[[str, float], None] = lambda *_: None,
) -> Comparison:
    """Align the records with every method. The methods that learn from text also get the `unlabelled` records.

    Unless the settings name a convention, it is the one that the records' own links follow.
    """
    convention = settings.convention or recognise_convention(records, language)
    tokenised = [with_tokens(record, load_language(language)) for record in records]
    aligners, layers = contenders(language, replace(settings, convention=convention)), {}
    for done, (name, aligner) in enumerate(aligners.items()):
        on_method(name, done / len(aligners))
        learns = aligner.name in (Method.SEMALIGN, Method.STATISTICAL)
        proposals = propose([*tokenised, *(unlabelled if learns else ())], aligner)
        layers[name] = [layer for _, (_, layer) in zip(tokenised, proposals, strict=False) if layer]
    return Comparison(tokenised, layers, convention)
