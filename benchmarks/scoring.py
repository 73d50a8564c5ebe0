"""Exact Smatch beside its peers, reading included. Needs the bench extra and ../shared/data.

python -m benchmarks.scoring
"""

import io
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import smatch
from smatchpp import Smatchpp, solvers
from smatchpp.formalism.generic.tools import GenericStandardizer

from semalign_core.formats.decoding import read_text
from semalign_core.formats.drg_penman import to_penman
from semalign_core.score import drs
from semalign_core.score.graphs import Matching
from semalign_core.score.tasks import Task
from tests.support import SHARED

PAIRS = SHARED / "data" / "amr-pairs"


def seconds(run: Callable[[], object], times: int = 1) -> float:
    def once() -> float:
        started = time.perf_counter()
        run()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(times))


def show(title: str, ours: float, peers: dict[str, float]) -> None:
    ratios = ", ".join(f"{name} {taken:.2f} s ({taken / ours:.1f} times)" for name, taken in peers.items())
    print(f"{title}: SemAlign {ours:.3f} s; {ratios}", flush=True)


def files(name: str) -> list[Path]:
    return [PAIRS / f"{name}.{side}.amr" for side in ("gold", "pred")]


def graphs(path: Path) -> list[str]:
    return [block.partition("\n")[2] for block in path.read_text("utf-8").strip().split("\n\n")]


def with_semalign(task: Task, gold: Path, pred: Path, metrics: list[str]) -> object:
    return task.report(task.read(read_text(gold)), {"": task.read(read_text(pred))}, metrics).figures


def with_smatch(gold: str, pred: str) -> object:
    return list(smatch.score_amr_pairs(io.StringIO(pred), io.StringIO(gold)))


def with_smatchpp(gold: Path, pred: Path) -> object:
    measure = Smatchpp(alignmentsolver=solvers.ILP(), graph_standardizer=GenericStandardizer())
    return measure.score_corpus(graphs(pred), graphs(gold))


def in_process() -> None:
    gold, pred = files("lp_parsers")
    peers = {
        "smatch": seconds(lambda: with_smatch(gold.read_text(), pred.read_text()), 5),
        "simple-smatch": seconds(lambda: list(map(simplesmatch.amr_f1, graphs(gold), graphs(pred))), 5),
        "smatchpp ILP": seconds(lambda: with_smatchpp(gold, pred), 3),
    }
    show("lp_parsers, in process", seconds(lambda: with_semalign(Task.AMR, gold, pred, ["smatch"]), 15), peers)


def as_commands(title: str, gold: Path, pred: Path) -> None:
    def run(*arguments: object) -> Callable[[], object]:
        return lambda: subprocess.run([sys.executable, "-m", *arguments], check=True, capture_output=True)

    ours = seconds(run("semalign_core", "score", "amr", "--gold", gold, "--pred", pred, "--metric", "smatch"), 5)
    show(f"{title}, whole command", ours, {"smatch": seconds(run("smatch", "-f", pred, gold))})


def mixed(folder: Path) -> list[Path]:
    paths = [folder / "gold.amr", folder / "pred.amr"]
    for side, path in enumerate(paths):
        found = [graph for name in ("lp_parsers", "para", "bio_versions") for graph in graphs(files(name)[side])]
        repeated = itertools.islice(itertools.cycle(found), 5000)
        path.write_text("".join(f"# ::id {number}\n{graph}\n\n" for number, graph in enumerate(repeated)), "utf-8")
    return paths


def every_drs_metric() -> None:
    """The peer scores the Smatch1 form once, and the Smatch2 form for each other metric on the whole graph.

    The five edge-level metrics would cost it more still, and are left out of its time.
    """
    gold, pred = (SHARED / "data" / "drs" / "scorer-reference" / "zh-dev" / f"{side}.sbn" for side in ("gold", "pred"))
    pairs = [
        (g.drg, p.drg) for g, p in zip(*(Task.DRS.read(read_text(path)) for path in (gold, pred)), strict=True) if p.drg
    ]
    whole = [name for name, metric in drs.METRICS.items() if isinstance(metric, Matching) and metric.with_top]
    peer = 0.0
    for name in whole:
        texts = [
            "\n\n".join(to_penman(drg, fine=name == "smatch1") for drg in side) for side in zip(*pairs, strict=True)
        ]
        peer += seconds(lambda texts=texts: with_smatch(*texts))
    show(
        "22 DRS metrics, 1,000 pairs",
        seconds(lambda: with_semalign(Task.DRS, gold, pred, []), 3),
        {f"smatch {len(whole)} times over": peer},
    )


if __name__ == "__main__":
    in_process()
    every_drs_metric()
    with tempfile.TemporaryDirectory() as scratch:
        as_commands("5,000 mixed pairs", *mixed(Path(scratch)))
    as_commands("bio_neighbours", *files("bio_neighbours"))
