"""Time PSO against pyswarms and Levenberg-Marquardt against SciPy, and measure memory against rows.

python benchmarks/engine.py DATA, where DATA holds tables/concrete.csv and tables/ccpp.csv.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event

import numpy as np
from engine_peers import HIDDEN, pyswarms_run, scipy_run

from psobp_desktop.engine import threads
from psobp_desktop.engine.descent import descend
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.search import search
from psobp_desktop.engine.swarms.settings import SwarmSettings
from psobp_desktop.engine.trainers.settings import TrainerSettings
from psobp_desktop.learners.classic.learner import CLASSIC_METHODS

Run = Callable[[], int]  # returns the number of iterations or epochs that it made

LARGE = 100_000


def scaled(table: np.ndarray) -> Rows:
    scores = ((table - table.mean(axis=0)) / table.std(axis=0)).astype(np.float32)
    return Rows(scores[:, :-1].copy(), scores[:, -1:].copy())


def simulated(count: int) -> Rows:
    """Friedman's first function, with three more inputs that do not matter."""
    rng = np.random.default_rng(0)
    x = rng.random((8, count))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return scaled(np.column_stack([*x, y + rng.normal(size=count)]))


def network_for(rows: Rows) -> Network:
    return Network((rows.x.shape[1], HIDDEN, 1))


def start_for(rows: Rows) -> np.ndarray:
    return network_for(rows).random_weights(np.random.default_rng(0))


SWARMS = {name.removesuffix("-bp"): method.swarm for name, method in CLASSIC_METHODS.items() if method.swarm}


def our_swarm(rows: Rows, settings: SwarmSettings, swarm: str = "pso") -> int:
    steps = search(network_for(rows), rows, settings, np.random.default_rng(0), Event(), SWARMS[swarm])
    return sum(1 for _ in steps)


def our_lm(rows: Rows, epochs: int) -> int:
    run = descend(network_for(rows), start_for(rows), rows, None, TrainerSettings(epochs=epochs), Event())
    return sum(1 for _ in islice(run, 1, None))


def on_one_thread(run: Run) -> int:
    workers, threads.WORKERS = threads.WORKERS, 1
    try:
        return run()
    finally:
        threads.WORKERS = workers


def step_times(runs: list[Run], repeats: int) -> np.ndarray:
    """Each run's least (wall, CPU) milliseconds a step. Runs take turns, to share any disturbance."""
    times = np.empty((repeats, len(runs), 2))
    for repeat, index in np.ndindex(repeats, len(runs)):
        wall, cpu = time.perf_counter(), time.process_time()
        steps = runs[index]()
        times[repeat, index] = (time.perf_counter() - wall) / steps, (time.process_time() - cpu) / steps
    return 1000 * times.min(axis=0)


def compare(name: str, ours: Run, peers: dict[str, Run], repeats: int) -> None:
    shared, alone, *others = step_times([ours, partial(on_one_thread, ours), *peers.values()], repeats)
    for peer, (wall, cpu) in zip(peers, others, strict=True):
        ratios = f"{wall / shared[0]:.1f} | {cpu / alone[1]:.1f}"
        print(f"| {name} | {peer} | {wall:.2f} | {shared[0]:.2f} | {ratios} |", flush=True)


def heading(step: str) -> None:
    print(f"\n| Table | Peer | Peer, ms an {step} | Ours, ms | Wall ratio | One-thread CPU ratio |")
    print("|---|---|--:|--:|--:|--:|")


def time_swarms(tables: dict[str, Rows], repeats: int, large_iterations: int) -> None:
    heading("iteration")
    for name, rows in tables.items():
        settings = SwarmSettings(iterations=large_iterations if len(rows) > LARGE else 100)
        peers = {f"pyswarms, {t.__name__}": pyswarms_run(rows, settings, t) for t in (np.float64, np.float32)}
        compare(name, partial(our_swarm, rows, settings), peers, repeats)


def time_other_swarms(tables: dict[str, Rows], repeats: int) -> None:
    """CPU time for the same evaluations, over PSO's."""
    swarms = {name: (SwarmSettings(), name) for name in SWARMS}
    swarms["ga-pso, serial"] = SwarmSettings(hybrid="serial"), "ga-pso"
    swarms["ga-pso, parallel"] = SwarmSettings(hybrid="parallel"), "ga-pso"
    print("\n| Table |", " | ".join(swarms), "|\n|---|" + "--:|" * len(swarms))
    for name in ("concrete", "ccpp"):
        runs: list[Run] = [
            partial(on_one_thread, partial(our_swarm, tables[name], *s)) for s in swarms.values()
        ]
        times = step_times(runs, repeats)[:, 1]
        print(f"| {name} |", " | ".join(f"{ratio:.2f}" for ratio in times / times[0]), "|", flush=True)


def time_trainers(tables: dict[str, Rows], repeats: int) -> None:
    heading("epoch")
    for name, rows in tables.items():
        peer = scipy_run(rows, start_for(rows), 8 if len(rows) > LARGE else 40)
        compare(name, partial(our_lm, rows, peer()), {"SciPy": peer}, 1 if len(rows) > LARGE else repeats)


def peak_megabytes(count: int, work: Callable[[Rows], int]) -> float:
    rows = simulated(count)
    threads.limit_blas()
    tracemalloc.start()
    work(rows)
    return tracemalloc.get_traced_memory()[1] / 1e6


def measure_memory() -> None:
    print("\n| Rows | Table, MB | PSO beyond it, MB | LM beyond it, MB |\n|--:|--:|--:|--:|")
    works = (partial(our_swarm, settings=SwarmSettings(iterations=2)), partial(our_lm, epochs=2))
    # A fresh process for each figure, since the engine keeps its scratch memory between runs.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for count in (30_000, 300_000, 1_000_000):
            swarm, trainer = pool.map(partial(peak_megabytes, count), works)
            rows = simulated(count)
            print(
                f"| {count:,} | {(rows.x.nbytes + rows.y.nbytes) / 1e6:.1f} | {swarm:.1f} | {trainer:.1f} |"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["pso", "swarms", "lm", "memory"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--large-iterations", type=int, default=3, help="PSO iterations on 300,000 rows")
    options = parser.parse_args()
    threads.limit_blas()
    tables = {
        name: scaled(np.loadtxt(options.data / "tables" / f"{name}.csv", delimiter=",", skiprows=1))
        for name in ("concrete", "ccpp")
    }
    tables["simulated"] = simulated(300_000)
    if options.only in (None, "pso"):
        time_swarms(tables, options.repeats, options.large_iterations)
    if options.only in (None, "swarms"):
        time_other_swarms(tables, options.repeats)
    if options.only in (None, "lm"):
        time_trainers(tables, options.repeats)
    if options.only in (None, "memory"):
        measure_memory()


if __name__ == "__main__":
    main()
