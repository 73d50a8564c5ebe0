"""Every reader of text, with a clean sample and a result that can be compared."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial

from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus
from semalign_core.formats.amr import leamr, triples
from semalign_core.formats.pairs import word_links
from semalign_core.formats.pairs.dictionary import read_dictionary
from semalign_core.formats.pairs.reader import read_pairs, read_parallel
from semalign_core.formats.sbn import entries
from semalign_core.lessons.lesson_file import read_lesson
from semalign_core.model.record import Record
from semalign_core.names.parallel_files import read_text_files
from semalign_core.parse.models import read_sentences
from tests.formats import samples
from tests.support import ROOT, read

[LESSON] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "teaching.md").read_text("utf-8"), re.DOTALL)


def written_in_every_format(records):
    """A format that cannot hold them may refuse; a readable record must come back from JSON Lines as it was."""
    records = list(records)
    for to in corpus.Format:
        with suppress(SemAlignError):
            "".join(corpus.write(records, to, Counter())).encode()
    back = read("".join(corpus.write(records, corpus.Format.JSONL))) if any(map(is_good, records)) else []
    assert sum(map(is_good, back)) == sum(map(is_good, records))
    return [(replace(r, header=()) if is_good(r) else r, r.problems) for r in records]


def is_good(record):
    return isinstance(record, Record)


def records(text):
    return written_in_every_format(corpus.read(text))


def leamr_links(text):
    return written_in_every_format(leamr.attach(read(samples.AMR), [leamr.read(text)]))


def scored_amr(text):
    return [(entry.id, entry.triples) for entry in triples.read_entries(text)]


def scored_drs(text):
    return [(entry.id, entry.text, entry.drg) for entry in entries.read_entries(text)]


def rows(found):
    return [(pair.id, pair.en, pair.zh, pair.sbn_en, pair.problems) for pair in found]


def with_problems(reader, text):
    problems = []
    return reader(text, problems), problems


def links(text):
    return [entry[1:] for entry in word_links.read_links(text)]


READERS = {
    **{name: (records, text) for name, text in samples.CORPORA.items()},
    "headerless sbn-tsv": (records, samples.SBN_TABLE.partition("\n")[2]),
    "leamr": (leamr_links, samples.LEAMR),
    **{f"scored {name}": (scored_amr, samples.CORPORA[name]) for name in ("jamr", "xml", "umr")},
    **{f"scored {name}": (scored_drs, samples.CORPORA[name]) for name in ("sbn", "sbn-lines", "sbn-tsv")},
    "pairs": (lambda text: rows(read_pairs(text)), samples.PAIRS),
    "text files": (lambda text: rows(read_text_files(text, "", samples.SBN_LINES)), samples.BARS),
    "parallel": (partial(with_problems, read_parallel), samples.PARALLEL),
    "tatoeba": (partial(with_problems, read_parallel), samples.TATOEBA),
    "bars": (partial(with_problems, read_parallel), samples.BARS),
    "dictionary": (partial(with_problems, read_dictionary), samples.DICTIONARY),
    "headerless dictionary": (partial(with_problems, read_dictionary), samples.DICTIONARY.partition("\n")[2]),
    "a3": (links, samples.A3),
    "pharaoh": (links, samples.PHARAOH),
    "sentences": (read_sentences, samples.SENTENCES),
    "lesson": (read_lesson, LESSON),
}
