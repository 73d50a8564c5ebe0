"""Time `semalign names project` on a corpus of the paper's size, beside eflomal aligning the same pairs.

Needs ../shared/data and the bench extra, with its eflomal-align on PATH.

No two pairs are the same: each joins two different rows of train.tsv and the paper's sets, which makes it about 14
words long, and each name is swapped for one of the lexicon's with a chance of 1 in 2. eflomal is given ready tokens and
all cores, and aligns in both directions, as it does by default.

python -m benchmarks.names_speed
"""

import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.names_references import pairs_in
from semalign_core.formats.pairs import write_pairs, write_tokens
from semalign_core.formats.sbn_names import find_names, replace_names
from semalign_core.names.fit_sounds import name_pairs
from semalign_core.names.linking import cut_words
from semalign_core.names.projecting import Settings, project
from semalign_core.pair import Pair

SIZE = 137_781


def corpus() -> list[Pair]:
    chance, names = random.Random(0), sorted(set(name_pairs()))
    rows = project(
        [pair for name in ("train", "paper-dev", "paper-test") for pair in pairs_in(f"{name}.tsv")], Settings()
    )
    named = [row for row in rows if row.replacements]
    pairs: dict[tuple[str, str], Pair] = {}
    while len(pairs) < SIZE:
        parts = [chance.choice(named if chance.random() < 0.2 else rows) for _ in range(2)]
        en, zh = " ".join(part.pair.en for part in parts), "".join(part.pair.zh for part in parts)
        sbn, swapped = " ".join(part.pair.sbn_en for part in parts), {}
        for old in (each for part in parts for each in part.replacements):
            if old.chinese != old.english and old.english not in swapped and chance.random() < 0.5:
                english, chinese = chance.choice(names)
                swapped[old.english] = english.title()
                en, zh = en.replace(old.english, english.title()), zh.replace(old.chinese, chinese)
        sbn = replace_names(sbn, [swapped.get(name, name) for name in find_names(sbn)])
        pairs[en, zh] = Pair(str(len(pairs)), en, zh, sbn)
    return list(pairs.values())


def run(*command: str | Path) -> tuple[float, float, float]:
    """Give the seconds, the processor seconds and the peak megabytes of a command, its processes added up."""
    start, together = time.perf_counter(), 0
    process = psutil.Popen(command)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            together = max(together, sum(each.memory_info().rss for each in [process, *process.children(True)]))
        time.sleep(0.2)
    _, status, usage = ended
    if status:
        sys.exit(f"{command[0]} failed")
    megabytes = max(usage.ru_maxrss / 2**10, together / 2**20)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, pairs = Path(name), corpus()
        (folder / "pairs.tsv").write_text(write_pairs(pairs, ["id", "en", "zh", "sbn_en"]), "utf-8")
        (folder / "tokens").write_text(write_tokens(cut_words(pairs, "jieba")), "utf-8")
        names = [name for pair in pairs for name in find_names(pair.sbn_en)]
        print(f"{len(pairs):,} pairs, {len(names):,} names, {len(set(names)):,} of them different")
        aligning = ("-i", folder / "tokens", "-f", folder / "forward", "-r", folder / "reverse")
        peer, peer_processor, _ = run("eflomal-align", *aligning)
        print(f"eflomal: {peer:.1f} s, {peer_processor:.1f} s of processor time")
        for options in ("--method semalign", "--processes 1", "--method paper"):
            arguments = ("names", "project", folder / "pairs.tsv", *options.split(), "-o", folder / "out.tsv")
            seconds, processor, megabytes = run(sys.executable, "-m", "semalign_core", *arguments)
            print(
                f"{options}: {seconds:.1f} s ({seconds / peer:.2f} of eflomal's), "
                f"{processor:.1f} s of processor time ({processor / peer_processor:.2f}), {megabytes:,.0f} MB"
            )
