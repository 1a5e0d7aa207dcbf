"""The classic methods. A new swarm is one more entry of `CLASSIC_METHODS`."""

from dataclasses import dataclass
from threading import Event

from psobp_desktop.core.language import Text, text
from psobp_desktop.engine.records import Ending
from psobp_desktop.engine.swarms.bsa import BirdSwarm
from psobp_desktop.engine.swarms.de import DifferentialEvolution
from psobp_desktop.engine.swarms.ga import GeneticAlgorithm
from psobp_desktop.engine.swarms.ga_pso import hybrid_swarm
from psobp_desktop.engine.swarms.ipso import ImprovedSwarm
from psobp_desktop.engine.swarms.population import SwarmFactory
from psobp_desktop.engine.swarms.pso import ParticleSwarm
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.classic.diagnosis import on_bp, on_the_swarm
from psobp_desktop.learners.classic.fit import fit_classic
from psobp_desktop.learners.learner import BpStage, Fitting, Learner
from psobp_desktop.learners.settings import Settings
from psobp_desktop.learners.stages import Stage
from psobp_desktop.model.members import first_network
from psobp_desktop.model.model import Model


@dataclass(frozen=True)
class Classic(Learner):
    """One multilayer perceptron, shaped and trained as the settings say."""

    swarm: SwarmFactory | None = None  # what finds the starting weights
    with_bp: bool = True

    curves_show_objective = True
    obeys_directions = True
    fits_classes = True

    def fit(self, selection: Selection, settings: Settings, stop: Event) -> Fitting:
        return fit_classic(selection, settings, stop, self.swarm, self.with_bp)

    def fit_every_row(self, selection: Selection, settings: Settings, stop: Event) -> Fitting:
        return fit_classic(selection, settings, stop, self.swarm, self.with_bp, every_row=True)

    def title(self, model: Model) -> Text:
        """Such as "PSO-BP 8-10-1"."""
        sizes = "-".join(map(str, first_network(model.members).network.sizes))
        return Text(f"{self.label.en} {sizes}", f"{self.label.zh} {sizes}")

    def swarm_iterations(self, settings: Settings) -> int:
        return settings.swarm.iterations if self.swarm else 0

    def bp_stage(self, settings: Settings) -> BpStage | None:
        if not self.with_bp:
            return None
        most = settings.trainer.epochs
        return BpStage(
            most,
            text("BP error by epoch"),
            text("Epoch"),
            lambda done: text("BP: epoch {done} of at most {most}", done=done, most=most),
            lambda count, ending: text("{count} epochs; {ending}", count=count, ending=ending),
            keeps_best_step=True,
        )

    def remarks(self, settings: Settings, swarm: Stage | None, bp: Stage | None) -> list[Text]:
        remarks = []
        if swarm and swarm.ending is not Ending.goal:
            remarks.append(on_the_swarm(swarm, bp, settings.swarm.iterations))
        if bp:
            remarks.append(on_bp(bp))
        return remarks


CLASSIC_METHODS = {
    "pso-bp": Classic(
        text("PSO-BP"),
        text("A particle swarm finds the starting weights, then BP trains the network."),
        ParticleSwarm,
    ),
    "ipso-bp": Classic(
        text("IPSO-BP"),
        text("PSO-BP with a chaotic start, moving learning factors, Lévy jumps and fresh starts."),
        ImprovedSwarm,
    ),
    "ga-pso-bp": Classic(
        text("GA-PSO-BP"),
        text("A particle swarm with crossover and mutation finds the starting weights for BP."),
        hybrid_swarm,
    ),
    "bsa-bp": Classic(text("BSA-BP"), text("A bird swarm finds the starting weights for BP."), BirdSwarm),
    "ga-bp": Classic(
        text("GA-BP"), text("A genetic algorithm finds the starting weights for BP."), GeneticAlgorithm
    ),
    "de-bp": Classic(
        text("DE-BP"),
        text("Differential evolution finds the starting weights for BP."),
        DifferentialEvolution,
    ),
    "pso": Classic(
        text("PSO alone"),
        text("A particle swarm finds the weights, with no BP after it."),
        ParticleSwarm,
        with_bp=False,
    ),
    "bp": Classic(text("BP"), text("BP trains the network from small random weights.")),
}
