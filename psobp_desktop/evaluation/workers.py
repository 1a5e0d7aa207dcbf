"""Shares jobs among processes. Small fits spend much of their time in Python, where threads take turns."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Generic

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.processes import WATCH_SECONDS, Job, Result, Worker, outcome_of
from psobp_desktop.engine import threads
from psobp_desktop.features.selection.selection import Selection

_MOST_PROCESSES = 16
# Each process holds a copy of the columns. A table too large for two keeps the engine's own threads busy.
_MOST_COPIED_CELLS = 20_000_000


def in_processes(
    work: Callable[[Job, Event], Result], jobs: Sequence[Job], cores: int, stop: Event
) -> Generator[Result, None, None]:
    """Results in the order in which they come. `work`, the jobs and the results must pickle."""
    pool = WorkerPool(work, jobs)
    try:
        pool.start(cores)
        for _job in jobs:
            yield pool.next_result(stop)
    finally:
        pool.dismiss()


class WorkerPool(Generic[Job, Result]):
    """One thread works in this process, from the first moment. Each of the others feeds a child process."""

    def __init__(self, work: Callable[[Job, Event], Result], jobs: Sequence[Job]) -> None:
        self._work, self._job_count = work, len(jobs)
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._results: SimpleQueue[Result | Exception] = SimpleQueue()
        self._over = Event()
        self._threads: list[Thread] = []
        self._children: list[Worker[Job, Result]] = []
        for job in jobs:
            self._jobs.put(job)

    def start(self, cores: int) -> None:
        self._begin(self._work_here)
        with suppress(OSError):  # where no process may be started, this one does it all
            for _core in range(min(cores, self._job_count) - 1):
                self._children.append(Worker())
                self._begin(self._feed, self._children[-1])

    def next_result(self, stop: Event) -> Result:
        while True:
            check_stop(stop)
            with suppress(Empty):
                result = self._results.get(timeout=WATCH_SECONDS)
                if isinstance(result, Exception):
                    raise result
                return result

    def dismiss(self) -> None:
        self._over.set()
        for child in self._children:
            child.end()
        for _thread in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def _begin(self, target: Callable[..., None], *arguments: object) -> None:
        thread = Thread(target=target, args=arguments, daemon=True)
        thread.start()
        self._threads.append(thread)

    def _work_here(self) -> None:
        while (job := self._jobs.get()) is not None and not self._over.is_set():
            self._results.put(outcome_of(self._work, job, self._over))

    def _feed(self, child: Worker[Job, Result]) -> None:
        job = None
        try:
            child.assign(partial(_on_one_thread, self._work))  # no job waits on a child that is starting
            while (job := self._jobs.get()) is not None:
                self._results.put(child.outcome(job))
        except (EOFError, OSError):
            if job is not None:  # the child is gone, perhaps for want of memory
                self._jobs.put(job)


def _on_one_thread(work: Callable[[Job, Event], Result], job: Job, stop: Event) -> Result:
    threads.WORKERS = 1  # the other cores are taken
    return work(job, stop)


def cores_for(selection: Selection) -> int:
    """How many processes may fit models to this selection at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cells = len(selection.parts) * (len(selection.inputs) + len(selection.targets))
    return max(1, min(cores, _MOST_PROCESSES, _MOST_COPIED_CELLS // cells))
