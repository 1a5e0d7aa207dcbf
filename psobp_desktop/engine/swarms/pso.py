"""Particle swarm optimisation with a falling inertia weight (Shi and Eberhart 1998)."""

import numpy as np

from psobp_desktop.engine.settings import SwarmSettings


class ParticleSwarm:
    def __init__(self, dimensions: int, settings: SwarmSettings, rng: np.random.Generator) -> None:
        self.settings = settings
        self.rng = rng
        self.top_speed = settings.speed_limit * 2 * settings.position_limit
        shape = (settings.population, dimensions)
        self.positions = rng.uniform(-settings.position_limit, settings.position_limit, shape)
        self.velocities = rng.uniform(-self.top_speed, self.top_speed, shape)
        self.best_positions = self.positions.copy()
        self.best_fitness = np.full(settings.population, np.inf)
        self.moves = 0

    def ask(self) -> np.ndarray:
        return self.positions

    def tell(self, fitness: np.ndarray) -> None:
        improved = fitness < self.best_fitness
        self.best_fitness[improved] = fitness[improved]
        self.best_positions[improved] = self.positions[improved]
        self._accelerate()
        self._move()

    def leaders(self, count: int) -> np.ndarray:
        return self.best_positions[self.best_fitness.argsort(kind="stable")[:count]]

    def _inertia(self) -> float:
        # The first iteration scores the starting positions, so the last move scored is number iterations - 1.
        progress = min(self.moves / max(self.settings.iterations - 2, 1), 1)
        return (1 - progress) * self.settings.inertia_start + progress * self.settings.inertia_end

    def _accelerate(self) -> None:
        x, v = self.positions, self.velocities
        r1, r2 = self.rng.random((2, *x.shape))
        v *= self._inertia()
        v += self.settings.c1 * r1 * (self.best_positions - x)
        v += self.settings.c2 * r2 * (self.best_positions[self.best_fitness.argmin()] - x)
        v.clip(-self.top_speed, self.top_speed, out=v)

    def _move(self) -> None:
        """Step, and bounce off the bounds. No step is longer than the range, so one bounce is enough."""
        limit = self.settings.position_limit
        moved = self.positions + self.velocities
        inside = moved.clip(-limit, limit)
        np.negative(self.velocities, out=self.velocities, where=moved != inside)
        self.positions = 2 * inside - moved
        self.moves += 1
