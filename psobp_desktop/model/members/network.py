"""The feed-forward network as a member."""

import numpy as np

from psobp_desktop.core.language import Text, text
from psobp_desktop.engine.network import Network
from psobp_desktop.model.description import WEIGHTED_SUM, Description, Layer
from psobp_desktop.model.members.base import BaseMember
from psobp_desktop.model.ops import Op, Opcode, OpList, layer_ops

_FORMULAS = {"tanh": "tanh(s)", "logistic": "1 / (1 + exp(−s))", "relu": "max(s, 0)"}


class NetworkMember(BaseMember, frozen=True, tag="network"):
    """A network with its weights. One without a hidden layer is a linear fit."""

    network: Network
    weights: np.ndarray

    def __post_init__(self) -> None:
        fits = len(self.network.sizes) > 1 and self.weights.shape == (self.network.weight_count,)
        if not fits or not np.isfinite(self.weights).all():
            raise ValueError("the weights do not fit the network")

    @property
    def output_count(self) -> int:
        return self.network.sizes[-1]

    @property
    def weight_count(self) -> int:
        return self.network.weight_count

    @property
    def label(self) -> Text:
        sizes = self.network.sizes
        return text("Network {sizes}", sizes="-".join(map(str, sizes))) if sizes[2:] else text("Linear fit")

    def reads(self, width: int) -> bool:
        return width == self.network.sizes[0]

    def apply(self, x: np.ndarray) -> np.ndarray:
        return self.network.forward(self.weights, x)

    def lower(self, ops: OpList, first: int) -> list[Op]:
        *hidden, last = self.network.layers(self.weights)
        for layer in hidden:
            first = ops.add(layer_ops(Opcode[self.network.activation.upper()], first, layer))
        return layer_ops(Opcode.SUM, first, last)

    def describe(self, inputs: list[str], outputs: list[str]) -> Description:
        *hidden, last = self.network.layers(self.weights)
        rule = text(
            "Unit = {activation}, where s = sum of (weight × value) + threshold.",
            activation=_FORMULAS[self.network.activation],
        )
        layers, deep = [], len(hidden) > 1
        for depth, weights in enumerate(hidden, 1):
            title = text("Hidden layer {number}", number=depth) if deep else text("Hidden layer")
            units = [f"H{depth}.{unit}" if deep else f"H{unit}" for unit in range(1, weights.shape[1] + 1)]
            layers.append(Layer(title, rule, inputs, units, weights))
            inputs = units
        return Description([], [*layers, Layer(text("Output layer"), WEIGHTED_SUM, inputs, outputs, last)])
