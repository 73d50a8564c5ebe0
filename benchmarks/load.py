"""Twenty signed-in annotators make 10,000 decisions on the real server, which is killed halfway and started again.

python -m benchmarks.load ../shared/data/amr/amr-br.txt

It needs the dev extra and PostgreSQL's programs, and exits with 1 if any decision is lost or applied twice.
"""

import argparse
import asyncio
import itertools
import os
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.load_audit import audit
from benchmarks.load_clients import AHEAD, Annotator, click_plain_page
from semalign_core.formats.decoding import read_text
from semalign_core.store.accounts import Role, add_account, sign_in
from semalign_core.store.assignments import Plan, assign
from semalign_core.store.database import Store
from semalign_core.store.importing import import_corpus
from semalign_core.store.schema import decisions
from tests.browser.driving import App
from tests.postgres import Postgres
from tests.support import aligner_for, read

PEER = Path(__file__).with_name("plain_streamlit_page.py")
PEER_CLICKS = 60  # for each person
OVERLAP = 0.2


@dataclass
class Run:
    annotators: list[Annotator] = field(default_factory=list)
    killed_at: float = 0.0
    unacknowledged: int = 0  # decisions that were committed when the server died, and so are sent again
    seconds: float = 0.0

    def waits(self) -> list[float]:
        """List the seconds from each decision to its "Saved", except for those that waited for the new server."""
        return [
            made.saved_at - made.made_at
            for annotator in self.annotators
            for made in annotator.made
            if made.saved_at < self.killed_at or made.made_at > annotator.connected_at
        ]

    def outage(self) -> float:
        return max(annotator.connected_at for annotator in self.annotators) - self.killed_at


def set_up(store: Store, records, language: str, people: int, each: int) -> dict[str, str]:
    """Share a corpus that has enough work for everyone, and return their tokens."""
    size = int((each + AHEAD) * people / (1 + OVERLAP)) + people
    repeated = itertools.islice(itertools.cycle(records), size)
    corpus = import_corpus(store, "corpus", repeated, aligner_for(language)).corpus
    store.set_setting("samples", "")
    add_account(store, "lead", Role.LEAD)
    names = tuple(f"annotator {number}" for number in range(1, people + 1))
    tokens = {name: sign_in(store, add_account(store, name, Role.ANNOTATOR)) for name in names}
    assign(store, corpus, Plan(names, overlap=OVERLAP, copies=2))
    return tokens


def run_load(app: App, store: Store, tokens: dict[str, str], each: int, pause: float) -> Run:
    app.start()
    try:
        return asyncio.run(asyncio.wait_for(_load(app, store, tokens, each, pause), 300 + each * (3 + pause)))
    finally:
        app.kill()


async def _load(app: App, store: Store, tokens: dict[str, str], each: int, pause: float) -> Run:
    run, replies, killed = Run(), Counter(), asyncio.Event()

    def is_lost(reply) -> bool:
        """Kill the server at the worst moment: it has committed a decision, and its reply never arrives."""
        replies["saved"] += len(reply["results"])
        if killed.is_set() or 2 * replies["saved"] < each * len(tokens):
            return False
        app.kill()
        run.killed_at = time.monotonic()
        killed.set()
        return True

    async def restart() -> None:
        await killed.wait()
        await asyncio.sleep(0.5)  # replies that were on their way arrive
        with store.reading() as connection:
            stored = connection.scalar(select(func.count()).select_from(decisions))
        run.unacknowledged = stored - sum(len(one.made) - len(one.outbox) for one in run.annotators)
        await asyncio.to_thread(app.start)

    run.annotators = [Annotator(name, app.port, token, is_lost) for name, token in tokens.items()]
    async with asyncio.TaskGroup() as tasks:
        talks = [tasks.create_task(annotator.talk()) for annotator in run.annotators]
        await asyncio.gather(*(annotator.until_ready() for annotator in run.annotators))
        started = time.monotonic()
        await asyncio.gather(restart(), *(annotator.work(each, pause) for annotator in run.annotators))
        run.seconds = time.monotonic() - started
        for talk in talks:
            talk.cancel()
    return run


def run_peer(folder: Path, corpus: Path, people: int, pause: float) -> list[float]:
    async def click() -> list[list[float]]:
        everyone = asyncio.Barrier(people)
        return await asyncio.gather(
            *(click_plain_page(app.port, PEER_CLICKS, pause, n, everyone) for n in range(people))
        )

    (folder / "corpus.amr").write_bytes(corpus.read_bytes())
    flags = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.port")
    app = App(folder / "peer.db", ("streamlit", "run", str(PEER), *flags)).start()
    try:
        return list(itertools.chain(*asyncio.run(click())))
    finally:
        app.kill()


def describe_waits(waits: list[float], peer: list[float]) -> str:
    ours, theirs = (statistics.quantiles(times, n=100) for times in (waits, peer))
    parts = [
        f"{name} {1000 * ours[at]:.0f} ms ({ours[at] / theirs[at]:.2f} of the peer's)"
        for name, at in (("median", 49), ("p95", 94), ("p99", 98))
    ]
    return f"{', '.join(parts)}; load average {os.getloadavg()[1]:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="Portuguese AMR")
    parser.add_argument("--annotators", type=int, default=20)
    parser.add_argument("--decisions", type=int, default=10_000)
    parser.add_argument("--pause", type=float, default=1.0, help="mean seconds between one person's decisions")
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    options = parser.parse_args()
    records, each, faults = read(read_text(options.corpus)), options.decisions // options.annotators, Counter()
    with tempfile.TemporaryDirectory() as name, Postgres() as postgres:
        folder = Path(name)
        peer = run_peer(folder, options.corpus, options.annotators, options.pause)
        print(f"plain Streamlit, saving nothing: {describe_waits(peer, peer)}", flush=True)
        locations = {"sqlite": str(folder / "load.db"), "postgresql": postgres.new_database()}
        for backend in [options.only] if options.only else locations:
            with closing(Store(locations[backend])) as store:
                tokens = set_up(store, records, "pt", options.annotators, each)
                app = App(folder / backend, database_url=locations[backend])
                run = run_load(app, store, tokens, each, options.pause)
                faults += (found := audit(store, run.annotators))
            print(f"{backend}: {describe_waits(run.waits(), peer)}")
            print(f"  {each * len(tokens):,} decisions in {run.seconds:.0f} s; faults: {dict(found) or 'none'}")
            print(f"  {run.unacknowledged} committed but not acknowledged at the kill", end="")
            print(f"; everyone back after {run.outage():.0f} s", flush=True)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
