"""Refit `resources/zh/names-sounds.json` and `names-weights.json`. Needs ../shared/data and the neural extra.

python -m benchmarks.names_refit
"""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchmarks.names_references import Labelled, own_labels, pairs_in, reference, tatoeba
from semalign_core.names.clues import read_clues
from semalign_core.names.cooccurrence import companions
from semalign_core.names.encoding import aligned_characters
from semalign_core.names.fit import Examples, examples, fit
from semalign_core.names.fit_sounds import fit_sounds
from semalign_core.names.mentions import PEOPLE, Mention, mentions_of
from semalign_core.names.ranking import WEIGHTS_FILE
from semalign_core.names.sound import SOUNDS_FILE
from semalign_core.names.spans import Spans

ENCODERS = ("sentence-transformers/LaBSE", "google-bert/bert-base-multilingual-cased")


def labelled_mentions(rows: Sequence[Labelled]) -> list[tuple[Mention, list[str]]]:
    """List the names, and one in ten again with a pronoun in its place, since few are absent in the data."""
    found, chance = [], random.Random(0)
    for pair, labels in rows:
        for at, (mention, right) in enumerate(zip(mentions_of(pair), labels, strict=True)):
            if right is not None:
                found.append((mention, right))
            if right and chance.random() < 0.1:
                pronoun = chance.choice(
                    ["他", "她", "", "那个人"] if mention.kind in PEOPLE else ["那里", "它", "这儿"]
                )
                found.append((mentions_of(replace(pair, zh=pair.zh.replace(max(right, key=len), pronoun)))[at], []))
    return found


def in_every_setting(rows: Sequence[Labelled], encoder: str = "") -> Iterator[Examples]:
    """Show each name with and without a corpus, and with and without the lexicon's names."""
    mentions, right = zip(*labelled_mentions(rows), strict=True)
    aligned = aligned_characters(mentions, encoder) if encoder else ()
    own = [(mention.en, mention.zh) for mention in mentions] + [(p.en, p.zh) for p in pairs_in("paper-dev.tsv")]
    for corpus, know_names in (([], True), ([], False), (own, False), (own + tatoeba(), True)):
        found = companions((mention.name for mention in mentions), corpus)
        clues = [read_clues(mention, found.get(mention.name, ()), know_names) for mention in mentions]
        yield examples(mentions, Spans(mentions, clues, aligned), right)


def refit_sounds() -> None:
    fitted = fit_sounds(zh for en, zh in tatoeba() if en[1:].replace(" I", " i").islower() and en[:3] != "Tom")
    tables = (
        f'"{name}": {{\n' + ",\n".join(json.dumps({k: v}, ensure_ascii=False)[1:-1] for k, v in table.items()) + "\n}"
        for name, table in fitted.items()
    )
    SOUNDS_FILE.write_text("{\n" + ",\n".join(tables) + "\n}\n", "utf-8")


def fitted_rows() -> list[Labelled]:
    return reference("dev") + own_labels("train")


if __name__ == "__main__":
    refit_sounds()
    weights = {
        "plain": fit(in_every_setting(fitted_rows())),
        "encoder": fit(each for encoder in ENCODERS for each in in_every_setting(fitted_rows(), encoder)),
    }
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=0) + "\n", "utf-8")
