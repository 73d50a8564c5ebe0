"""Share a long job among processes, and get its results in order.

The standard pools read all their input at once, hang when a worker is killed while it answers, and finish their running
tasks after Ctrl-C. Here each worker has a pipe of its own, and one task at a time.
"""

import gc
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from itertools import chain, islice
from typing import Any, TypeVar

from semalign_core.errors import SemAlignError

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
Ask = Callable[[Any], Any]
_MOST_BY_DEFAULT = 8  # each takes some hundred megabytes, and one process reads and writes for them all


class _Message(Enum):
    QUESTION, RESULT, ERROR = range(3)


def default_processes() -> int:
    """Count the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_BY_DEFAULT)


def batched(items: Iterable[_Task], size: int, weigh: Callable[[_Task], int] = lambda _: 1) -> Iterator[list[_Task]]:
    """Yield the items in batches, each ended as soon as it weighs `size`.

    >>> list(batched(["an", "otter", "or", "so"], 5, len))
    [['an', 'otter'], ['or', 'so']]
    """
    batch, weight = [], 0
    for item in items:
        batch.append(item)
        if (weight := weight + weigh(item)) >= size:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def mapped(
    function: Callable[..., _Result],
    tasks: Iterable[object],
    processes: int,
    *,
    least: int = 3,
    answer: Ask | None = None,
) -> Iterator[_Result]:
    """Yield `function(task)` for each task, reading only a few tasks ahead. Fewer than `least` start no process.

    The function is sent to each worker once. With `answer`, it is called as `function(task, ask)`, and may ask once;
    `answer` replies in this process, in the order of the tasks. A script that asks for several processes needs the
    `__main__` guard of `multiprocessing`.

    >>> list(mapped(abs, [-2, 1], processes=4))
    [2, 1]
    """
    remaining = iter(tasks)
    first = list(islice(remaining, max(least, processes) if processes > 1 else 0))
    count, remaining = len(first), chain(iter(first), remaining)
    del first
    if count < max(least, 2):
        yield from (function(task, answer) if answer else function(task) for task in remaining)
        return
    with _workers(min(processes, count), asks=bool(answer)) as pipes:
        yield from _share_out(function, remaining, pipes, answer)


@contextmanager
def in_another_process(function: Callable[[_Task], _Result]) -> Iterator[Callable[[_Task], _Result]]:
    """Yield a function that waits for `function` to run in one worker, which starts with the first call."""
    pipes: list[Any] = []

    def call(task: _Task) -> _Result:
        pipes[:] = pipes or stack.enter_context(_workers(1, asks=False))
        result: _Result = next(_share_out(function, iter([task]), pipes, None))
        return result

    with ExitStack() as stack:
        yield call


def _share_out(function: Callable[..., Any], tasks: Iterator[object], pipes: list[Any], answer: Ask | None) -> Any:
    from multiprocessing.connection import wait

    idle, is_new = list(pipes), set(pipes)
    working: dict[Any, int] = {}
    questions: dict[int, tuple[Any, object]] = {}
    finished: dict[int, tuple[_Message, Any]] = {}
    upcoming, sent, answered, given = list(islice(tasks, 1)), 0, 0, 0
    while upcoming or given < sent:
        if upcoming and idle and sent - given < 2 * len(pipes):
            pipe = idle.pop()
            _talk(pipe.send, (function if pipe in is_new else None, upcoming.pop()))
            is_new.discard(pipe)
            working[pipe], sent = sent, sent + 1
            upcoming += islice(tasks, 1)
        elif answer and answered in questions:
            pipe, question = questions.pop(answered)
            _talk(pipe.send, answer(question))
            answered += 1
        elif given in finished:
            kind, value = finished.pop(given)
            if kind is _Message.ERROR:
                raise value
            given, answered = given + 1, max(answered, given + 1)
            yield value
        else:
            for pipe in wait(list(working)):
                kind, value = _talk(pipe.recv)  # type: ignore[union-attr]
                if kind is _Message.QUESTION:
                    questions[working[pipe]] = pipe, value
                else:
                    finished[working.pop(pipe)] = kind, value
                    idle.append(pipe)


def _talk(act: Callable[..., Any], *arguments: object) -> Any:
    try:
        return act(*arguments)
    except (EOFError, OSError):
        cause = "A process was stopped, perhaps for lack of memory; try the command line with fewer --processes"
        raise SemAlignError(cause) from None


@contextmanager
def _workers(count: int, *, asks: bool) -> Iterator[list[Any]]:
    from multiprocessing import get_context

    context, workers, pipes = get_context("spawn"), [], []
    try:
        with _deaf_to_interrupts():
            for _ in range(count):
                ours, theirs = context.Pipe()
                worker = context.Process(target=_serve, args=(theirs, asks, gc.get_threshold()), daemon=True)
                try:
                    worker.start()
                except OSError as error:
                    raise SemAlignError(f"Cannot start a process: {error.strerror}; try --processes 1") from None
                theirs.close()
                workers.append(worker)
                pipes.append(ours)
        yield pipes
    finally:
        for worker, pipe in zip(workers, pipes, strict=True):
            worker.kill()
            worker.join()
            pipe.close()


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Ignore Ctrl-C while workers start, so that they inherit that and leave it to the parent to stop them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(pipe: Any, asks: bool, collect_after: tuple[int, int, int]) -> None:
    def ask(question: object) -> object:
        pipe.send((_Message.QUESTION, question))
        return pipe.recv()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows passes no handler on
    gc.set_threshold(*collect_after)
    with suppress(EOFError, OSError):  # the parent has gone
        function, task = pipe.recv()
        while True:
            try:
                pipe.send((_Message.RESULT, function(task, ask) if asks else function(task)))
            except Exception as error:
                error.add_note(traceback.format_exc())
                pipe.send((_Message.ERROR, error))
            _, task = pipe.recv()
