"""The bird swarm algorithm (Meng et al. 2015). Fitness must not be negative."""

import numpy as np

from psobp_desktop.engine.swarms.population import Population

_LARGEST_EXPONENT = 5
_LARGEST_FITNESS = 1e100
_TINY = 1e-300


class BirdSwarm(Population):
    """Birds that forage or keep watch, and fly to another site every `bsa_fq` moves."""

    def next_positions(self, fitness: np.ndarray) -> np.ndarray:
        if (self.moves + 1) % self.settings.bsa_fq == 0:
            return self._fly()
        x, settings = self.positions, self.settings
        r1, r2 = self.rng.random((2, *x.shape))
        moved = (
            x + settings.bsa_c * r1 * (self.best_positions - x) + settings.bsa_s * r2 * (self.global_best - x)
        )
        low, high = sorted((settings.bsa_p_low, settings.bsa_p_high))
        vigilant = np.flatnonzero(self.rng.random(len(x)) >= self.rng.uniform(low, high, len(x)))
        moved[vigilant] = self._keep_vigilance(vigilant, r1[vigilant], 2 * r2[vigilant] - 1)
        return moved

    def _keep_vigilance(self, birds: np.ndarray, r1: np.ndarray, r2: np.ndarray) -> np.ndarray:
        x, count = self.positions[birds], len(self.positions)
        others = (birds + self.rng.integers(1, count, size=len(birds))) % count
        fitness = np.minimum(self.best_fitness, _LARGEST_FITNESS)[:, None]
        relative = count * fitness / (fitness.sum() + _TINY)
        exponent = np.sign(fitness[birds] - fitness[others]) * relative[others]
        a1 = self.settings.bsa_a1 * np.exp(-relative[birds])
        a2 = self.settings.bsa_a2 * np.exp(np.minimum(exponent, _LARGEST_EXPONENT))
        centre = self.best_positions.mean(axis=0)
        return x + a1 * r1 * (centre - x) + a2 * r2 * (self.best_positions[others] - x)

    def _fly(self) -> np.ndarray:
        x = self.positions
        producing = self.rng.random(len(x)) < 0.5
        producing[self.best_fitness.argmax()] = False
        producing[self.best_fitness.argmin()] = True
        producers = np.flatnonzero(producing)
        followed = self.best_positions[producers[self.rng.integers(len(producers), size=len(x))]]
        low, high = sorted((self.settings.bsa_fl_low, self.settings.bsa_fl_high))
        moved = x + self.rng.uniform(low, high, (len(x), 1)) * (followed - x)
        moved[producers] = x[producers] * (1 + self.rng.standard_normal((len(producers), x.shape[1])))
        return moved
