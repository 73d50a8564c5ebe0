"""Read, align and write corpora."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from semalign.arguments import FileName, choose, loaded
from semalign_core.align import THRESHOLD, Backend, Method, Settings, make_aligner
from semalign_core.align import corpus as aligning
from semalign_core.errors import SemAlignError, blaming
from semalign_core.formats import EXPECTED, Format, Loss, TextFile, corpus, describe
from semalign_core.formats.replacement import check_replacement, check_text_kept
from semalign_core.model import AnyRecord, Loaded, Record
from semalign_core.text import load_language, with_tokens


def load(path: FileName, *, lang: str = "", encoding: str = "utf-8") -> list[AnyRecord]:
    """Read a file's records, good and bad, in order. `lang` chooses between columns such as sbn_en and sbn_zh."""
    with blaming(Path(path)):
        records, file = list(corpus.read(TextFile(Path(path), encoding), lang)), Path(path).resolve()
    between = "".join(r.origin.before + r.origin.after for r in records if r.origin)
    return [replace(r, origin=r.origin._replace(loaded=Loaded(file, r, between))) if r.origin else r for r in records]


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
    from semalign_core.explore import Index
    from semalign_core.explore.search import search as find

    listed, language = list(loaded(records)), load_language(lang)
    tokenised = (with_tokens(record, language) if isinstance(record, Record) else record for record in listed)
    return [listed[place] for place in find(Index.of_records(tokenised, language), query).items]


def export(
    name: str, what: Literal["gold", "current"] = "gold", *, annotator: str = "", database: FileName = ""
) -> list[AnyRecord]:
    """Read a stored corpus's accepted records or, with `current`, all. The database is by default the app's."""
    from semalign_core.project import Project, What

    with Project(str(database)) as project:
        found = project.corpus(name)
        if found.kind.tables:
            raise SemAlignError(f"{name} holds names; write it with `semalign export`, and read that with load_pairs")
        return list(project.export_gold(found, annotator).records(choose(What, what)))


def dump(records: Iterable[AnyRecord], path: FileName, format: str = "") -> None:
    """Write a file, whole or not at all. The format is by default the one its ending names, else the one that came in.

    Over the file that the records were loaded from, people's links stay beside a proposal. If anything else of a record
    or any text between the records would be lost, the file is left as it was.
    """
    target, losses = Path(path), Counter[Loss]()
    listed, source = list(loaded(records)), target.resolve()
    originals = [_as_loaded_from(source, record) for record in listed]
    in_place = any(originals) and target.is_file()
    to, check = _chosen_format(listed, format, None if in_place and not format else target), None
    if in_place:
        before = [old.record if old else new for old, new in zip(originals, listed, strict=True)]
        pairs = [(old, _with_peoples_links(new, old)) for old, new in zip(before, listed, strict=True)]
        listed = [new for _, new in pairs] if to.codec.holds_layers else listed
        check = partial(_check_replacement, pairs, next(filter(None, originals)).between, target)
    corpus.write_file(listed, target, to, losses, check)
    _warn(losses, to)


def dumps(records: Iterable[AnyRecord], format: str = "") -> str:
    """Write records to a string, by default in the format that came in. As `dump` does, warn of what is left out."""
    listed, losses = list(loaded(records)), Counter[Loss]()
    text = "".join(corpus.write(listed, to := _chosen_format(listed, format, None), losses))
    _warn(losses, to)
    return text


def _chosen_format(records: list[AnyRecord], format: str, path: Path | None) -> Format:
    natural, came = (
        (corpus.natural_format(records[0]), corpus.source_format(records[0])) if records else (Format.JAMR, None)
    )
    has_links = any(isinstance(record, Record) and record.layers for record in records)
    return corpus.choose_format(choose(Format, format) if format else None, path, natural, came, with_links=has_links)


def _as_loaded_from(path: Path, record: AnyRecord) -> Loaded | None:
    found = record.origin.loaded if record.origin else None
    return found if found and found.path == path else None


def _with_peoples_links(record: AnyRecord, original: AnyRecord) -> AnyRecord:
    """Put back the layers that `align` took from a record."""
    if isinstance(record, Record) and isinstance(original, Record) and record.layers and record.layers[-1].is_proposal:
        taken = (layer for layer in original.layers if layer.is_peoples_work and not layer.gold)
        return replace(record, layers=(*(layer for layer in taken if layer not in record.layers), *record.layers))
    return record


def _check_replacement(pairs: list[tuple[AnyRecord, AnyRecord]], between: str, old: Path, new: Path) -> None:
    with blaming(old):
        check_replacement(pairs, TextFile(new))
        check_text_kept(between, TextFile(new))


def _warn(losses: Counter[Loss], to: Format) -> None:
    for line in describe(Counter({loss: n for loss, n in losses.items() if loss not in EXPECTED}), to.name):
        warnings.warn(line, stacklevel=3)
