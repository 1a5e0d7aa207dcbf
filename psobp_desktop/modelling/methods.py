"""The methods that a user can choose."""

from dataclasses import dataclass

from psobp_desktop.language import Text, text


@dataclass(frozen=True)
class Method:
    label: Text
    help: Text
    searches: bool  # a swarm finds the starting weights
    descends: bool  # BP trains them

    @property
    def has_network(self) -> bool:
        return self.searches or self.descends


METHODS = {
    "pso-bp": Method(
        text("PSO-BP"),
        text("A particle swarm finds the starting weights, then BP trains the network."),
        searches=True,
        descends=True,
    ),
    "bp": Method(
        text("BP"), text("BP trains the network from small random weights."), searches=False, descends=True
    ),
    "linear": Method(
        text("Linear fit"), text("A straight-line fit, with no network."), searches=False, descends=False
    ),
}
