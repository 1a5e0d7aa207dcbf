"""The radial basis function network as a member."""

import numpy as np

from psobp_desktop.core.language import Text, _, text
from psobp_desktop.engine.radial_basis import RadialBasis
from psobp_desktop.model.description import WEIGHTED_SUM, Description, Layer, Parameters
from psobp_desktop.model.members.base import BaseMember
from psobp_desktop.model.ops import Op, Opcode, OpList, layer_ops, weighted_sum


class RadialMember(BaseMember, frozen=True, tag="radial"):
    """A network whose units each answer to the distance from a centre. No centre is a row of the data."""

    basis: RadialBasis

    @property
    def weights(self) -> np.ndarray:
        """Those of its output layer."""
        return self.basis.weights

    @property
    def output_count(self) -> int:
        return self.basis.output_count

    @property
    def weight_count(self) -> int:
        return self.basis.weight_count

    @property
    def label(self) -> Text:
        units, inputs = self.basis.centres.shape
        return text("Radial-basis network {sizes}", sizes=f"{inputs}-{units}-{self.output_count}")

    def reads(self, width: int) -> bool:
        return self.basis.reads(width)

    def apply(self, x: np.ndarray) -> np.ndarray:
        return self.basis.outputs(x)

    def lower(self, ops: OpList, first: int) -> list[Op]:
        basis, (units, inputs) = self.basis, self.basis.centres.shape
        scales = list(zip(first + basis.sources, 1 / basis.lengths, strict=True))
        squares = ops.add([weighted_sum(Opcode.SQUARE, source, [scale], 0) for source, scale in scales])
        divided = ops.add([weighted_sum(Opcode.SUM, source, [scale], 0) for source, scale in scales])
        ops.add([weighted_sum(Opcode.SUM, squares, np.ones(inputs), basis.roundness**2)])
        layer = np.insert(basis.distance_layer, inputs, 1, axis=0)  # reads that sum, after the values
        roots = ops.add(layer_ops(Opcode.ROOT, divided, layer))
        hidden = ops.add([weighted_sum(Opcode.EXP, roots + at, [-1], basis.roundness) for at in range(units)])
        last = basis.weights.reshape(-1, self.output_count)
        ops.add(layer_ops(Opcode.SUM, divided, last[units:]))
        own_sums = np.vstack([last[:units], np.eye(self.output_count), np.zeros(self.output_count)])
        return layer_ops(Opcode.SUM, hidden, own_sums)

    def describe(self, inputs: list[str], outputs: list[str]) -> Description:
        basis, names = self.basis, [inputs[source] for source in self.basis.sources]
        lengths = Parameters(
            text("Lengths"),
            text("Each input is first divided by its length. The shorter that is, the finer its effect."),
            [_("Input"), _("Length")],
            [[name, length] for name, length in zip(names, basis.lengths.tolist(), strict=True)],
        )
        units = [f"R{unit}" for unit in range(1, len(basis.centres) + 1)]
        rule = text(
            "A unit's weights are its centre, and it answers to rows near that. "
            "Unit = exp(threshold − √(threshold² + sum of (value − weight)²))."
        )
        centres = np.vstack([basis.centres.T, np.full(len(units), basis.roundness)])
        layers = [
            Layer(text("Radial units"), rule, names, units, centres),
            Layer(
                text("Output layer"),
                WEIGHTED_SUM,
                units + names,
                outputs,
                basis.weights.reshape(-1, len(outputs)),
            ),
        ]
        return Description([lengths], layers)
