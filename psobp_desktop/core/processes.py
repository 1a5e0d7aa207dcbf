"""Child processes, for work that needs a core of its own or that may crash."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from threading import Event, Lock, Thread
from types import ModuleType
from typing import Any, Generic, TypeVar

from psobp_desktop.core.errors import check_stop

Job = TypeVar("Job")
Result = TypeVar("Result")

WATCH_SECONDS = 0.05  # between looks at the Stop button
_starting = Lock()


class Worker(Generic[Job, Result]):
    """A child process that applies one function to job after job. All that crosses over must pickle.

    Its methods raise EOFError or OSError if the child is gone.
    """

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork beside Qt's threads is unsafe
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs, _starting:
            # Spawning would run the main module again, and that may be a user's script.
            main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                self._process.start()
            finally:
                sys.modules["__main__"] = main

    def assign(self, work: Callable[[Job, Event], Result]) -> None:
        """Hand over the function, and wait until the child is ready."""
        self._receive()  # a large message would wait for ever on a child that never takes its end of the pipe
        self._pipe.send(work)
        self._receive()

    def outcome(self, job: Job, stop: Event | None = None) -> Result | Exception:
        self._pipe.send(job)
        return self._receive(stop)

    def end(self) -> None:
        self._process.kill()
        self._process.join()

    def _receive(self, stop: Event | None = None) -> Any:
        # On Windows the pipe stays open if the child dies while it starts, so the process is watched too.
        while not wait([self._pipe, self._process.sentinel], WATCH_SECONDS):
            check_stop(stop)
        if not self._pipe.poll():
            raise EOFError
        return self._pipe.recv()


def isolated(work: Callable[[Job, Event], Result], job: Job, stop: Event | None = None) -> Result:
    """The result of `work`, done in a child process. Raises ChildProcessError if the job ends the child."""
    try:
        worker: Worker[Job, Result] = Worker()
    except (OSError, AssertionError):  # no process may be started here, as in a daemonic process
        return work(job, stop or Event())
    try:
        worker.assign(work)
        try:
            result = worker.outcome(job, stop)
        except (EOFError, OSError):
            raise ChildProcessError from None
    finally:
        worker.end()
    if isinstance(result, Exception):
        raise result
    return result


def outcome_of(work: Callable[[Job, Event], Result], job: Job, stop: Event) -> Result | Exception:
    """The result of `work`, or its error, to be raised again for the caller."""
    try:
        return work(job, stop)
    except Exception as error:
        return error


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer
    Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        pipe.send(None)
        work = pipe.recv()
        pipe.send(None)
        while True:
            pipe.send(outcome_of(work, pipe.recv(), Event()))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
