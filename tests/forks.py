"""Run `semalign` as a fork of one process that has loaded it already, which saves seconds on each command and server.

That process runs in a locale that knows only ASCII. The tests in `tests/installed` start the command as a user does.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

from tests.support import ASCII_LOCALE, ROOT


class Fork:
    """A running command, with the methods of `subprocess.Popen` that tests use. Its output is appended to files."""

    def __init__(self, arguments, cwd, environment, stdout, stderr):
        encoded = [os.fsencode(str(argument)) for argument in arguments]  # the fork decodes them in its own locale
        job = (encoded, cwd, environment | ASCII_LOCALE, stdout, stderr)
        self._process = _context().Process(target=_run_command, args=job)
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    def send_signal(self, number):
        os.kill(self.pid, number)

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self.poll()


def run(arguments, cwd):
    """Return the finished command, as `subprocess.run` does."""
    with tempfile.TemporaryDirectory() as folder:
        streams = Path(folder, "stdout"), Path(folder, "stderr")
        code = Fork(arguments, cwd, dict(os.environ), *streams).wait()
        return subprocess.CompletedProcess(arguments, code, *(path.read_text("utf-8") for path in streams))


@cache
def _context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.preloaded"])
    with mock.patch.dict(os.environ, ASCII_LOCALE | {"PYTHONPATH": str(ROOT)}):
        forkserver.ensure_running()
    return context


def _run_command(arguments, cwd, environment, stdout, stderr):
    from semalign_core.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None  # the test may have set TMPDIR
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    sys.argv = ["semalign", *map(os.fsdecode, arguments)]
    main()
