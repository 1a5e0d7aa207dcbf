"""The loop that runs any swarm, and its stop rules."""

from collections import deque
from collections.abc import Callable, Generator
from threading import Event

import numpy as np

from psobp_desktop.engine.fitness import mean_squared_errors
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.records import Ending, Outcome, SwarmStep
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.settings import SwarmSettings
from psobp_desktop.engine.swarms import Swarm
from psobp_desktop.engine.swarms.pso import ParticleSwarm
from psobp_desktop.errors import Stopped

# A swarm has converged when it has both levelled and collapsed.
LEVEL_ITERATIONS = 15
LEVEL_GAIN = 1e-4
COLLAPSED_DIVERSITY = 0.005

RUNNERS_UP = 3


def search(
    network: Network, rows: Rows, settings: SwarmSettings, goal: float, rng: np.random.Generator, stop: Event
) -> Generator[SwarmStep, None, Outcome]:
    """Search for the weights with the lowest error on the rows, yielding after each iteration."""
    swarm = ParticleSwarm(network.weight_count, settings, rng)
    return run_swarm(
        swarm,
        lambda positions: mean_squared_errors(network, positions, rows, stop),
        settings.iterations,
        goal,
    )


def run_swarm(
    swarm: Swarm, score: Callable[[np.ndarray], np.ndarray], iterations: int, goal: float
) -> Generator[SwarmStep, None, Outcome]:
    """Minimise `score`, which rates a whole population and may raise Stopped."""
    best, best_step, ending = np.inf, 0, Ending.limit
    recent: deque[float] = deque(maxlen=LEVEL_ITERATIONS + 1)
    for iteration in range(1, iterations + 1):
        positions = swarm.ask()
        try:
            fitness = score(positions)
        except Stopped:
            ending = Ending.stopped
            break
        swarm.tell(fitness)
        if (lowest := float(fitness.min())) < best:
            best, best_step = lowest, iteration
        recent.append(best)
        leader = swarm.leaders(1)[0]
        step = SwarmStep(iteration, best, float(fitness.mean()), diversity(positions, leader), leader)
        yield step
        if early := _early_ending(step, recent, goal):
            ending = early
            break
    leader, *runners_up = swarm.leaders(1 + RUNNERS_UP)
    return Outcome(leader, ending, best_step, tuple(runners_up))


def diversity(positions: np.ndarray, leader: np.ndarray) -> float:
    offsets = positions - leader
    distance = np.sqrt(np.vecdot(offsets, offsets)).sum() / len(positions)
    return float(distance / max(np.sqrt(leader @ leader), 1e-12))


def _early_ending(step: SwarmStep, recent: deque[float], goal: float) -> Ending | None:
    if step.best <= goal:
        return Ending.goal
    levelled = len(recent) == recent.maxlen and recent[0] - step.best < LEVEL_GAIN * recent[0]
    return Ending.converged if levelled and step.diversity < COLLAPSED_DIVERSITY else None
