"""Read, align and write corpora."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from semalign.arguments import FileName, choose, loaded
from semalign_core.align import corpus as aligning
from semalign_core.align.methods import THRESHOLD, Backend, Method, Settings, make_aligner
from semalign_core.errors import SemAlignError, blaming
from semalign_core.files import written_whole
from semalign_core.formats import corpus
from semalign_core.formats.decoding import TextFile
from semalign_core.formats.losses import EXPECTED, Loss, describe
from semalign_core.record import AnyRecord, Record
from semalign_core.text.language import load_language
from semalign_core.text.tokeniser import with_tokens


def load(path: FileName, *, lang: str = "", encoding: str = "utf-8") -> list[AnyRecord]:
    """Read a file's records, good and bad, in order. `lang` chooses between columns such as sbn_en and sbn_zh."""
    with blaming(Path(path)):
        return list(corpus.read(TextFile(Path(path), encoding), lang))


def loads(text: str, *, lang: str = "") -> list[AnyRecord]:
    """Read the records in a string.

    >>> [record.sentence.text for record in loads("# ::snt Otters swim\\n(s / swim-01 :ARG0 (o / otter))")]
    ['Otters swim']
    """
    return list(corpus.read(text, lang))


def align(
    records: Iterable[AnyRecord],
    lang: str,
    method: Literal["semalign", "wmd", "rules", "statistical"] = "semalign",
    *,
    vectors: FileName | None = None,
    encoder: str = "",
    threshold: float = THRESHOLD,
    lemmatiser: Literal["simplemma", "stanza"] = "simplemma",
) -> list[AnyRecord]:
    """Return each record with a proposed layer in place of its own. Gold layers and bad records stay as they are."""
    chosen = choose(Method, method)
    settings = Settings(Path(vectors) if vectors else None, encoder, threshold, choose(Backend, lemmatiser))
    if unused := settings.unused_by(chosen):
        raise SemAlignError(f"The method {chosen} does not use {unused[0]}")
    return list(aligning.align(loaded(records), make_aligner(lang, chosen, settings)))


def search(records: Iterable[AnyRecord], query: str, lang: str) -> list[AnyRecord]:
    """Return the records that match a query, as on the Explore page."""
    from semalign_core.explore.index import Index
    from semalign_core.explore.search import search as find

    listed, language = list(loaded(records)), load_language(lang)
    tokenised = (with_tokens(record, language) if isinstance(record, Record) else record for record in listed)
    return [listed[place] for place in find(Index.of_records(tokenised, language), query).items]


def export(
    name: str, what: Literal["gold", "current"] = "gold", *, annotator: str = "", database: FileName = ""
) -> list[AnyRecord]:
    """Read a stored corpus's accepted records or, with `current`, all. The database is by default the app's."""
    from semalign_core.store.corpora import find_corpus
    from semalign_core.store.database import Store
    from semalign_core.store.exporting import What, choose_annotator, export_records

    with closing(Store(str(database))) as store:
        found = find_corpus(store, name)
        if found.is_names:
            raise SemAlignError(f"{name} holds names; write it with `semalign export`, and read that with load_pairs")
        return list(export_records(store, found, choose_annotator(store, found, annotator), choose(What, what)))


def dump(records: Iterable[AnyRecord], path: FileName, format: str = "") -> None:
    """Write a file, whole or not at all. The format is by default the one that its ending names, else JAMR or SBN."""
    with written_whole(Path(path)) as output:
        output.writelines(piece.encode() for piece in _written(records, format, Path(path)))


def dumps(records: Iterable[AnyRecord], format: str = "") -> str:
    """Write records to a string. As `dump` does, warn of links that the format cannot hold."""
    return "".join(_written(records, format, None))


def _written(records: Iterable[AnyRecord], format: str, path: Path | None) -> Iterator[str]:
    remaining, losses = iter(loaded(records)), Counter[Loss]()
    first = list(islice(remaining, 1))
    natural = corpus.natural_format(first[0]) if first else corpus.Format.JAMR
    to = choose(corpus.Format, format) if format else corpus.format_of_file(path, natural)
    yield from corpus.write(chain(first, remaining), to, losses)
    for line in describe(Counter({loss: n for loss, n in losses.items() if loss not in EXPECTED}), to.name):
        warnings.warn(line, stacklevel=4 if path else 3)
