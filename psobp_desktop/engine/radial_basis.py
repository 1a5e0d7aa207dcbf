"""The radial basis function network: units that each answer to the distance from a centre."""

import msgspec
import numpy as np

from psobp_desktop.core.sampling import are_positions, blocks
from psobp_desktop.engine.network import Network

_BLOCK_ROWS = 512


class RadialBasis(msgspec.Struct, frozen=True):
    """A weighted sum of radial units and of the values themselves. See `radial_units`."""

    sources: np.ndarray  # (inputs,) which values it reads
    lengths: np.ndarray  # (inputs,) each value is divided by its own
    centres: np.ndarray  # (units, inputs), among the divided values
    roundness: float
    weights: np.ndarray  # (units + inputs + 1, outputs), flat, with the thresholds last

    def __post_init__(self) -> None:
        fits = self.centres.ndim == 2 and self.sources.shape == self.lengths.shape == self.centres.shape[1:]
        fits = fits and self.weights.shape == (self.output_count * (sum(self.centres.shape) + 1),)
        fits = fits and self.centres.size > 0 and self.weights.size > 0
        finite = all(np.isfinite(part).all() for part in (self.lengths, self.centres, self.weights))
        if not (fits and finite and self.roundness > 0 and (self.lengths > 0).all()):
            raise ValueError("the weights do not fit the centres")

    @property
    def output_count(self) -> int:
        return self.weights.size // (sum(self.centres.shape) + 1)

    @property
    def weight_count(self) -> int:
        return self.lengths.size + self.centres.size + self.weights.size + 1

    @property
    def distance_layer(self) -> np.ndarray:
        """The affine map (inputs + 1, units) of the divided values u that gives |u - centre|² - |u|²."""
        return np.vstack([-2 * self.centres.T, np.square(self.centres).sum(axis=1)])

    def reads(self, width: int) -> bool:
        return are_positions(self.sources, width)

    def outputs(self, x: np.ndarray) -> np.ndarray:
        """The outputs (rows, outputs), for x (rows, values). A row rounds the same alone as in a batch."""
        (units, inputs), layer = self.centres.shape, self.distance_layer.ravel()
        outputs = np.empty((len(x), self.output_count))
        for block in blocks(len(x), _BLOCK_ROWS):
            u = np.ascontiguousarray(x[block][:, self.sources] / self.lengths)
            squares = Network((inputs, units)).forward(layer, u) + np.square(u).sum(axis=1, keepdims=True)
            activity = np.hstack([radial_units(squares, self.roundness), u])
            outputs[block] = Network((units + inputs, self.output_count)).forward(self.weights, activity)
        return outputs


def radial_units(squared_distances: np.ndarray, roundness: float) -> np.ndarray:
    """exp(roundness - sqrt(roundness² + distance²)): the hyperbolic kernel (Barndorff-Nielsen 1977).

    Like Matérn's, it runs from the exponential kernel, for rough effects, to the Gaussian, for smooth ones.
    """
    return np.exp(roundness - np.sqrt(roundness**2 + np.maximum(squared_distances, 0)))
