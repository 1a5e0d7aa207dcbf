"""Particle swarm optimisation with a falling inertia weight (Shi and Eberhart 1998)."""

import numpy as np

from psobp_desktop.engine.swarms.population import Population, within
from psobp_desktop.engine.swarms.settings import SwarmSettings


class ParticleSwarm(Population):
    """Particles that are pulled towards their own best positions and the swarm's."""

    def __init__(self, limits: np.ndarray, settings: SwarmSettings, rng: np.random.Generator) -> None:
        super().__init__(limits, settings, rng)
        self.max_velocity = 2 * settings.speed_limit * limits
        self.velocities = 2 * settings.speed_limit * self.random_positions(settings.population)

    def learning_factors(self) -> tuple[float, float]:
        return self.settings.c1, self.settings.c2

    def next_positions(self, fitness: np.ndarray) -> np.ndarray:
        x, v, (c1, c2) = self.positions, self.velocities, self.learning_factors()
        r1, r2 = self.rng.random((2, *x.shape))
        v *= (1 - self.progress) * self.settings.inertia_start + self.progress * self.settings.inertia_end
        v += c1 * r1 * (self.best_positions - x)
        v += c2 * r2 * (self.global_best - x)
        v = self.velocities = within(v, self.max_velocity)
        moved = x + v
        np.putmask(v, np.abs(moved) > self.limits, -v if self.settings.boundary == "reflect" else 0)
        return moved


class TvacSwarm(ParticleSwarm):
    """PSO with time-varying acceleration coefficients (Ratnaweera, Halgamuge and Watson 2004)."""

    def learning_factors(self) -> tuple[float, float]:
        settings = self.settings
        if not settings.moving_factors:
            return super().learning_factors()
        shift = self.progress * (settings.c_high - settings.c_low)
        return settings.c_high - shift, settings.c_low + shift
