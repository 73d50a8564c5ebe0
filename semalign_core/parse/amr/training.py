"""Train the parser on aligned records."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from semalign_core.align.corpus import propose
from semalign_core.align.methods import make_aligner
from semalign_core.alignment import Kind, Layer
from semalign_core.errors import SemAlignError
from semalign_core.parse.amr.concepts import Concepts
from semalign_core.parse.amr.context import learn_classes
from semalign_core.parse.amr.examples import example_of
from semalign_core.parse.amr.extras import Extras
from semalign_core.parse.amr.heads import Pairs, learn_heads
from semalign_core.parse.amr.names import with_whole_names
from semalign_core.parse.amr.parser import MAX_TOKENS, AmrParser, check_destination, save
from semalign_core.parse.amr.roles import learn_roles
from semalign_core.record import AnyRecord, Record
from semalign_core.text.language import load_language
from semalign_core.text.tokeniser import with_tokens
from semalign_core.wording import counted

MOST_TOKENS = 100_000  # beyond this, weights are fitted on a sample, which bounds time and memory
OnStep = Callable[[str, float], None]  # what is being done, and the share done so far
Aligned = tuple[Record, Layer]


@dataclass(frozen=True)
class Trained:
    """What a training was done on."""

    sentences: int
    aligned_here: int
    left_out: int
    fitted_on: int

    def describe(self) -> str:
        parts = [f"Trained on {counted(self.sentences, 'sentence')}"]
        if self.aligned_here:
            parts.append(f"{self.aligned_here:,} aligned by the default aligner")
        if self.left_out:
            parts.append(f"{self.left_out:,} left out as unreadable or longer than {MAX_TOKENS} tokens")
        if self.fitted_on < self.sentences:
            parts.append(f"the lexicon is from all, and the weights from a sample of {self.fitted_on:,}")
        return "; ".join(parts)


def train_model(
    records: Iterable[AnyRecord], language: str, folder: Path, on_step: OnStep = lambda *_: None
) -> Trained:
    """Train a parser and save it. Records without alignments get the default aligner's."""
    check_destination(folder)
    on_step("Aligning", 0.0)
    given = list(records)
    usable = trainable(given, language)
    layers = list(map(_own_links, usable))
    bare = [record for record, layer in zip(usable, layers, strict=True) if layer is None]
    proposals = (layer or Layer(()) for _, layer in propose(bare, make_aligner(language)))
    aligned = [(record, layer or next(proposals)) for record, layer in zip(usable, layers, strict=True)]
    parser = train(aligned, language, on_step)
    trained = Trained(len(usable), len(bare), len(given) - len(usable), len(aligned[:: _stride(aligned)]))
    on_step("Saving", 0.97)
    save(parser, folder, vars(trained))
    return trained


def trainable(records: Iterable[AnyRecord], language: str) -> list[Record]:
    """Tokenise the records that can be learnt from, and leave the others out."""
    readable = [record for record in records if isinstance(record, Record)]
    if any(record.graph.is_drg for record in readable):
        raise SemAlignError("These graphs are DRSs, not AMR; use `semalign train drs`")
    tokenised = (with_tokens(record, load_language(language)) for record in readable)
    usable = [record for record in tokenised if 0 < len(record.sentence.tokens) <= MAX_TOKENS]
    if not usable:
        raise SemAlignError(f"There is no readable sentence of up to {MAX_TOKENS} tokens to train on")
    return usable


def train(aligned: Sequence[Aligned], language: str, on_step: OnStep = lambda *_: None) -> AmrParser:
    """Nothing is random, so the same records give the same parser."""
    loaded, stride = load_language(language), _stride(aligned)
    on_step("Reading the alignments", 0.1)
    examples = [example_of(record, layer, loaded) for record, layer in aligned]
    if not any(example.pieces for example in examples):
        raise SemAlignError(f"No word is aligned with a node, so there is nothing to learn. Is this {loaded.name}?")
    on_step("Learning concepts", 0.15)
    concepts = Concepts.learn(examples, loaded, stride)
    on_step("Learning word classes", 0.55)
    classes, described = learn_classes(examples[::stride], loaded)
    sentences = list(map(Pairs, examples[::stride], described))
    on_step("Learning heads", 0.6)
    heads = learn_heads(sentences)
    on_step("Learning roles", 0.78)
    roles = learn_roles(sentences)
    on_step("Learning hidden subjects and re-entrancies", 0.85)
    return AmrParser(concepts, classes, heads, roles, Extras.learn(sentences))


def _own_links(record: Record) -> Layer | None:
    layer = record.layer()
    return with_whole_names(record.graph, layer) if layer and layer.of_kind(Kind.SUBGRAPH) else None


def _stride(aligned: Sequence[Aligned]) -> int:
    return ceil(sum(len(record.sentence.tokens) for record, _ in aligned) / MOST_TOKENS)
