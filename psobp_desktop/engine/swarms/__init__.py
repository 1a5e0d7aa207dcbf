"""Population searches. Each is one module that follows `Swarm`; the caller scores the positions."""

from typing import Protocol

import numpy as np


class Swarm(Protocol):
    def ask(self) -> np.ndarray:
        """The positions to score next, (population, dimensions)."""

    def tell(self, fitness: np.ndarray) -> None:
        """Take the scores of the positions last asked for. Lower is better."""

    def leaders(self, count: int) -> np.ndarray:
        """A copy of the best positions found so far, best first."""
