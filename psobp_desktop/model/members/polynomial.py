"""The response surface as a member."""

import numpy as np

from psobp_desktop.core.language import Text, _, text
from psobp_desktop.engine.polynomial import Polynomial
from psobp_desktop.model.description import WEIGHTED_SUM, Description, Layer, Parameters
from psobp_desktop.model.members.base import BaseMember
from psobp_desktop.model.ops import Op, Opcode, OpList, layer_ops, weighted_sum


class PolynomialMember(BaseMember, frozen=True, tag="polynomial"):
    """A weighted sum of the inputs and of products of them."""

    surface: Polynomial

    @property
    def weights(self) -> np.ndarray:
        """Those of its output layer."""
        return self.surface.weights

    @property
    def output_count(self) -> int:
        return 1

    @property
    def weight_count(self) -> int:
        return self.surface.weight_count

    @property
    def label(self) -> Text:
        return text("Response surface")

    def reads(self, width: int) -> bool:
        return width == len(self.surface.origins)

    def apply(self, x: np.ndarray) -> np.ndarray:
        return self.surface.outputs(x)

    def lower(self, ops: OpList, first: int) -> list[Op]:
        origins = self.surface.origins
        start = ops.add([weighted_sum(Opcode.SUM, first + at, [1], -own) for at, own in enumerate(origins)])
        factors = [[start + at for at in product] for product in self.surface.factors]
        pairs = _products(ops, [own[:2] for own in factors])
        triples = iter(
            _products(ops, [[pair, own[2]] for pair, own in zip(pairs, factors, strict=True) if own[2:]])
        )
        places = [next(triples) if own[2:] else pair for pair, own in zip(pairs, factors, strict=True)]
        terms = ops.add(_copies([*range(start, start + len(origins)), *places]))
        return layer_ops(Opcode.SUM, terms, self.surface.weights[:, None])

    def describe(self, inputs: list[str], outputs: list[str]) -> Description:
        origins = Parameters(
            text("Origins"),
            text("These parts of a mixture are first measured from their origins: value − origin."),
            [_("Input"), _("Origin")],
            [[name, at] for name, at in zip(inputs, self.surface.origins.tolist(), strict=True) if at],
        )
        products = [
            f"{inputs[own[0]]}²" if own[0] == own[1] else " × ".join(inputs[at] for at in own)
            for own in self.surface.factors
        ]
        weights = self.surface.weights[:, None]
        layer = Layer(text("Output layer"), WEIGHTED_SUM, inputs + products, outputs, weights)
        return Description([origins] if origins.rows else [], [layer])


def _copies(places: list[int]) -> list[Op]:
    return [weighted_sum(Opcode.SUM, place, [1], 0) for place in places]


def _products(ops: OpList, pairs: list[list[int]]) -> list[int]:
    """Add ops for ab = ((a + b)² - (a - b)²) / 4 at each pair of places, and give the results' places."""
    first, starts = ops.add(_copies([place for pair in pairs for place in pair])), range(0, 2 * len(pairs), 2)
    first = ops.add(
        [weighted_sum(Opcode.SQUARE, first + at, [1, sign], 0) for at in starts for sign in (1, -1)]
    )
    first = ops.add([weighted_sum(Opcode.SUM, first + at, [0.25, -0.25], 0) for at in starts])
    return list(range(first, first + len(pairs)))
