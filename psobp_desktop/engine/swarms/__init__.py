"""Population searches. Each is one module and one line of `SWARMS`; the caller scores the positions."""

from collections.abc import Callable

import numpy as np

from psobp_desktop.engine.swarms.bsa import BirdSwarm
from psobp_desktop.engine.swarms.de import DifferentialEvolution
from psobp_desktop.engine.swarms.ga import GeneticAlgorithm
from psobp_desktop.engine.swarms.ga_pso import hybrid_swarm
from psobp_desktop.engine.swarms.ipso import ImprovedSwarm
from psobp_desktop.engine.swarms.population import Swarm
from psobp_desktop.engine.swarms.pso import ParticleSwarm
from psobp_desktop.engine.swarms.settings import SwarmSettings

__all__ = ["SWARMS", "Swarm"]

# The first argument holds the limit of each dimension: positions lie between minus and plus it.
SWARMS: dict[str, Callable[[np.ndarray, SwarmSettings, np.random.Generator], Swarm]] = {
    "pso": ParticleSwarm,
    "ipso": ImprovedSwarm,
    "ga-pso": hybrid_swarm,
    "bsa": BirdSwarm,
    "ga": GeneticAlgorithm,
    "de": DifferentialEvolution,
}
