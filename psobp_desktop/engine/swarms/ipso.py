"""PSO with a chaotic start, moving learning factors, Lévy jumps and fresh starts. Each can be switched."""

import numpy as np

from psobp_desktop.engine.swarms.population import diversity
from psobp_desktop.engine.swarms.pso import TvacSwarm
from psobp_desktop.engine.swarms.settings import SwarmSettings

TENT_PEAK = 0.7  # at 0.5, floating point takes every orbit to 0
STALLED_ITERATIONS = 10
LEVY_BETA = 1.5
LEVY_SIGMA = 0.696575
LEVY_SCALE = 0.01  # of the position range
LOW_DIVERSITY = 0.01
FRESH_PARTICLES = 5


class ImprovedSwarm(TvacSwarm):
    """A particle swarm with the additions that keep it from collapsing early."""

    def __init__(self, limits: np.ndarray, settings: SwarmSettings, rng: np.random.Generator) -> None:
        super().__init__(limits, settings, rng)
        self.stalled = np.zeros(settings.population, int)
        if settings.chaotic_start:
            orbits = tent_orbits((self.positions[0] / limits + 1) / 2, settings.population)
            self.positions = limits * (2 * orbits - 1)

    def update_bests(self, fitness: np.ndarray) -> None:
        self.stalled = np.where(fitness < self.best_fitness, 0, self.stalled + 1)
        super().update_bests(fitness)

    def next_positions(self, fitness: np.ndarray) -> np.ndarray:
        moved = super().next_positions(fitness)
        if self.settings.levy_jumps and (stalled := self.stalled >= STALLED_ITERATIONS).any():
            homes = self.best_positions[stalled]
            moved[stalled] = homes + LEVY_SCALE * 2 * self.limits * levy_steps(self.rng, homes.shape)
            self.stalled[stalled] = 0
        if self.settings.fresh_starts and diversity(self.positions, self.global_best) < LOW_DIVERSITY:
            worst = self.best_fitness.argsort(kind="stable")[1:][-FRESH_PARTICLES:]
            moved[worst] = self.random_positions(len(worst))
            self.velocities[worst], self.best_fitness[worst] = 0, np.inf
        return moved


def tent_orbits(first: np.ndarray, count: int) -> np.ndarray:
    """The orbits (count, dimensions) of the skew tent map from `first`, between 0 and 1."""
    rows = [first]
    while len(rows) < count:
        rows.append(np.minimum(rows[-1] / TENT_PEAK, (1 - rows[-1]) / (1 - TENT_PEAK)).clip(0, 1))
    return np.array(rows)


def levy_steps(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Steps of a Lévy flight, by Mantegna's method (1994)."""
    u, v = rng.standard_normal((2, *shape))
    return LEVY_SIGMA * u / np.abs(v) ** (1 / LEVY_BETA)
