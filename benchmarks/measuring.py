"""What a command costs. Needs psutil, and a system with `os.wait4`."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    """Each is of all the command's processes together."""

    seconds: float
    processor: float
    megabytes: float


def run(*command: str | Path) -> Cost:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=sys.stderr)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
        time.sleep(0.2)
    _, status, usage = ended
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 2**20)


def semalign(*arguments: str | Path) -> Cost:
    return run(sys.executable, "-m", "semalign_core", *arguments)
