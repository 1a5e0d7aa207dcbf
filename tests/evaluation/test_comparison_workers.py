import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import numpy as np
import pytest

from psobp_desktop.core.errors import Stopped
from psobp_desktop.core.processes import Worker
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.splits import Splitter
from psobp_desktop.evaluation.comparison.trial import Trial, TrialRunner
from psobp_desktop.evaluation.workers import in_processes
from tests.tables import kiln, recipe_for, table_of


@dataclass
class InChildOnly:
    """The parent's own worker waits to be dismissed, so that the other jobs must go to the child."""

    work: object

    def __call__(self, job, stop):
        return self.work(job, stop) if multiprocessing.parent_process() else stop.wait()


def answer_once(job, stop):
    if getattr(answer_once, "done", False):
        stop.wait()
    answer_once.done = True
    return os.getpid()


@dataclass
class Crashing:
    mark: Path

    def __call__(self, job, stop):
        if multiprocessing.parent_process():
            self.mark.touch()
            os._exit(1)
        while not self.mark.exists():
            stop.wait(0.01)
        return job


def test_a_child_gets_the_same_bits_and_stop_ends_it():
    table, stop = table_of(kiln(3000)), Event()
    recipe = recipe_for(table)
    runner = TrialRunner(Splitter(recipe.select(table), Comparing(), recipe.settings), recipe.settings)
    trial = Trial(1, 0, "pso-bp")
    results = in_processes(InChildOnly(runner), [trial] * 2, 2, stop)
    assert np.array_equal(next(results).residuals, runner(trial, stop).residuals)
    stop.set()
    with pytest.raises(Stopped):
        next(results)
    assert multiprocessing.active_children() == []


def test_the_job_of_a_child_that_dies_is_done_all_the_same(tmp_path):
    assert sorted(in_processes(Crashing(tmp_path / "crashed"), range(4), 2, Event())) == [0, 1, 2, 3]


@pytest.mark.skipif(sys.platform == "win32", reason="imitates Windows")
def test_a_child_that_is_ended_while_it_starts_is_not_waited_for(monkeypatch):
    ours, theirs = multiprocessing.Pipe()
    kept_open = os.dup(theirs.fileno())  # as Windows does until the child has taken its end
    monkeypatch.setattr(multiprocessing.get_context("spawn"), "Pipe", lambda: (ours, theirs))
    (worker := Worker()).end()
    with ThreadPoolExecutor() as pool:
        try:
            assert isinstance(pool.submit(worker.assign, bytes(10**7)).exception(timeout=10), EOFError)
        finally:
            os.close(kept_open)


def test_a_busy_child_does_not_outlive_a_killed_parent():
    script = (
        "from tests.evaluation.test_comparison_workers import *\n"
        "for child in in_processes(InChildOnly(answer_once), range(9), 2, Event()): print(child, flush=True)"
    )
    root = Path(__file__).parents[2]
    parent = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=root)
    assert int(parent.stdout.readline()) != parent.pid
    parent.kill()
    assert parent.communicate(timeout=60)[0] == b""  # the pipe ends only when the child has let go of it
