"""What must hold however large the table and however many the cores."""

import threading
import tracemalloc
from itertools import count
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest

from psobp_desktop.engine import threads
from psobp_desktop.engine.descent import descend
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.records import Ending
from psobp_desktop.engine.search import search
from psobp_desktop.engine.swarms.settings import SwarmSettings
from psobp_desktop.engine.trainers.settings import TrainerSettings

ROUTES = [((4, 6, 2), 40_000), ((60, 10, 1), 1500), ((60, 10, 1), 400)]


@pytest.fixture
def train(finish):
    def run(network, rows, seed=1, trainer="lm"):
        rng = np.random.default_rng(seed)
        _, found = finish(search(network, rows, SwarmSettings(iterations=2), rng, Event()))
        epochs, _ = finish(
            descend(network, found.weights, rows, rows, TrainerSettings(algorithm=trainer, epochs=2), Event())
        )
        return [(epoch.weights.tobytes(), epoch.training_error, epoch.validation_error) for epoch in epochs]

    return run


@pytest.mark.parametrize(
    ("sizes", "length", "trainer"), [*((*route, "lm") for route in ROUTES), (*ROUTES[0], "scg")]
)
def test_the_same_bits_on_any_number_of_cores(sizes, length, trainer, make_rows, train, monkeypatch):
    network, results = Network(sizes), []
    rows = make_rows(network, length, gaps=0.1)
    for workers in (1, 2, 3):
        monkeypatch.setattr(threads, "WORKERS", workers)
        results.append(train(network, rows, trainer=trainer))
    assert results[0] == results[1] == results[2] != train(network, rows, seed=2, trainer=trainer)


def test_memory_does_not_grow_with_the_rows(make_rows, train, monkeypatch):
    monkeypatch.setattr(threads, "WORKERS", 1)
    network, peaks = Network((3, 3, 1)), []
    for length in (65_536, 400_000):
        rows = make_rows(network, length, gaps=0.1)
        monkeypatch.setattr(threads, "_local", threading.local())  # no scratch memory from earlier work
        tracemalloc.start()
        train(network, rows)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.parametrize(("sizes", "length"), ROUTES)
def test_stop_is_heard_inside_the_first_epoch(sizes, length, make_rows, rng, finish):
    network, looks = Network(sizes), count()
    rows, start = make_rows(network, length), network.random_weights(rng)
    stop = SimpleNamespace(is_set=lambda: next(looks) >= 10)
    epochs, outcome = finish(descend(network, start, rows, None, TrainerSettings(), stop))
    assert (len(epochs), outcome.ending) == (1, Ending.stopped)
    assert outcome.weights is start


def test_shared_work_may_share_work_itself(monkeypatch):
    monkeypatch.setattr(threads, "WORKERS", 2)
    sums = threads.ordered_map(lambda n: sum(threads.ordered_map(abs, range(n))), range(20))
    assert list(sums) == [n * (n - 1) // 2 for n in range(20)]


@pytest.mark.parametrize(("length", "most_rows"), [(1, 666), (1030, 666), (30_001, 666), (100, 1)])
def test_blocks_of_whole_cache_lines_cover_each_row_once(length, most_rows):
    pieces = [block for chunk in threads.chunks(length, most_rows, 16, threads.CACHE_LINE) for block in chunk]
    assert [row for block in pieces for row in range(length)[block]] == list(range(length))
    for block in pieces[:-1]:
        assert all(row.ctypes.data % 64 == 0 for row in threads.scratch(3, block.stop - block.start))
