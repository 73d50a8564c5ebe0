"""The words of each pair and the links between them, from a file of links or from the built-in aligner."""

from collections.abc import Callable, Sequence

from semalign_core.errors import SemAlignError
from semalign_core.formats.word_links import LinkedPair, is_a3, read_links
from semalign_core.names.word_aligner import align_words
from semalign_core.pair import Pair, WordLinks
from semalign_core.text.chinese import fold
from semalign_core.text.words import chinese_words, moses_words, unescape
from semalign_core.wording import counted

_CHUNK = 1000
_GIZA_MOST_WORDS, _GIZA_FERTILITY = 100, 9


def cut_words(pairs: Sequence[Pair], segmenter: str, model: str = "") -> list[WordLinks]:
    """Use the tokens that a row came with, or cut its sentences. A row that cannot be used has no words."""
    found = []
    for start in range(0, len(pairs), _CHUNK):
        chunk = pairs[start : start + _CHUNK]
        uncut = [pair.zh for pair in chunk if not pair.problems and not pair.zh_tokens and not _is_cut(pair.zh)]
        cut = dict(zip(uncut, chinese_words(uncut, segmenter, model), strict=True))
        for pair in chunk:
            if pair.problems:
                found.append(WordLinks())
                continue
            given = pair.en_tokens or (pair.en.split() if pair.en[-2:] in (" .", " ?", " !") else ())
            en = tuple(map(unescape, given)) or moses_words(pair.en)
            found.append(WordLinks(en, pair.zh_tokens or cut.get(pair.zh) or tuple(pair.zh.split())))
    return found


def with_own_links(words: Sequence[WordLinks]) -> list[WordLinks]:
    links = align_words([each.en for each in words], [each.zh for each in words])
    return [WordLinks(each.en, each.zh, found) for each, found in zip(words, links, strict=True)]


def given_links(
    pairs: Sequence[Pair], text: str, cut: Callable[[], list[WordLinks]]
) -> tuple[list[WordLinks], dict[int, str]]:
    """Match a file's links to the rows, in whichever direction it has them. Refuse those of other sentences.

    An unreadable entry leaves its row without links; the problems are by row. `cut` gives the rows' own words.
    """
    entries = read_links(text)
    # Aligners drop a pair with an empty side, and `names tokens` writes every unusable row as one.
    for kept in ([bool(pair.en and pair.zh) for pair in pairs], [not pair.problems for pair in pairs]):
        if len(entries) == sum(kept):
            rest = iter(entries)
            entries = [next(rest) if is_kept else LinkedPair(0) for is_kept in kept]
    if is_a3(text):
        found = [_from_a3(pair, entry) for pair, entry in zip(pairs, entries, strict=False)]
    elif len(entries) >= len(pairs) and not any(entry.links for entry in entries[len(pairs) :]):
        entries = entries[: len(pairs)]
        found = _from_pharaoh(pairs, entries, cut())
    if len(entries) != len(pairs):
        first = f"; {_row(pairs[len(entries)])} is the first with none" if len(entries) < len(pairs) else ""
        raise SemAlignError(f"The links are for {counted(len(entries), 'pair')}, not {len(pairs):,}{first}")
    return found, {
        at: f"Line {e.line} of the links is unreadable: {e.fault}" for at, e in enumerate(entries) if e.fault
    }


def _is_cut(zh: str) -> bool:
    words = zh.split()
    return len(words) > 2 and len(zh) <= 4 * len(words) and len(words[-1]) <= 2


def _row(pair: Pair) -> str:
    return f"the row at line {pair.line} (id {pair.id})" if pair.line else f"the row with id {pair.id}"


def _from_a3(pair: Pair, entry: LinkedPair) -> WordLinks:
    if pair.problems or entry.fault:
        return WordLinks()
    source, target = (tuple(map(unescape, words)) for words in (entry.source, entry.target))
    turned = tuple(sorted((second, first) for first, second in entry.links))
    for words in (WordLinks(target, source, turned), WordLinks(source, target, entry.links)):
        sides = ((words.en, words.zh, pair.en, pair.en_tokens), (words.zh, words.en, pair.zh, pair.zh_tokens))
        if all(_spell(side, other, text) or _spell(side, other, "".join(given)) for side, other, text, given in sides):
            return words
    raise SemAlignError(
        f"The links belong to other sentences: {_row(pair)} has “{pair.en[:80]}” and “{pair.zh[:40]}”, but line "
        f"{entry.line} of the links has “{' '.join(target)[:80]}” and “{' '.join(source)[:80]}”"
    )


def _spell(words: Sequence[str], other_side: Sequence[str], sentence: str) -> bool:
    """Say whether words spell a sentence, or as much of it as GIZA++ keeps."""
    spelt, wanted = ("".join(filter(str.isalnum, fold(text))) for text in ("".join(words), sentence))
    is_cut_short = len(words) >= min(_GIZA_MOST_WORDS, _GIZA_FERTILITY * len(other_side))
    return bool(sentence) and (spelt == wanted or (is_cut_short and wanted.startswith(spelt)))


def _from_pharaoh(pairs: Sequence[Pair], entries: Sequence[LinkedPair], words: list[WordLinks]) -> list[WordLinks]:
    """The file names no direction, so it is the one in which the links stay inside their sentences."""
    readings = [
        [entry.links for entry in entries],
        [tuple(sorted((second, first) for first, second in entry.links)) for entry in entries],
    ]
    misfits = [
        [
            at
            for at, (each, links) in enumerate(zip(words, reading, strict=True))
            if each.en and any(en >= len(each.en) or zh >= len(each.zh) for en, zh in links)
        ]
        for reading in readings
    ]
    if all(misfits):
        at = min(misfits, key=len)[0]
        raise SemAlignError(
            f"The links belong to other sentences or tokens: {_row(pairs[at])} has {len(words[at].en)} English and "
            f"{len(words[at].zh)} Chinese tokens, and line {entries[at].line} of the links points past them"
        )
    fitting = [reading for reading, misfit in zip(readings, misfits, strict=True) if not misfit]
    if len(fitting) > 1:  # then it is the one that agrees more with the built-in aligner
        own = with_own_links(words[:_CHUNK])
        fitting.sort(key=lambda reading: -sum(len({*a.links} & {*b}) for a, b in zip(own, reading, strict=False)))
    return [each._replace(links=links if each.en else ()) for each, links in zip(words, fitting[0], strict=True)]
