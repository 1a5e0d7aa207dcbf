"""What may stand between the features and a network."""

import msgspec
import numpy as np

from psobp_desktop.engine.network import Network


def bend(features: np.ndarray, chosen: np.ndarray, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """A copy of features (rows, features), with asinh((x - centre) / width) in place of the chosen ones."""
    values = features.copy()
    values[:, chosen] = np.arcsinh((features[:, chosen] - centres) / widths)
    return values


class InputTransform(msgspec.Struct, frozen=True):
    """The inputs of one target's networks: asinh on some features, then an affine map of all."""

    asinh_features: np.ndarray  # the indices of those that become asinh((x - centre) / width)
    centres: np.ndarray
    widths: np.ndarray
    mix: np.ndarray  # (features + 1, outputs), the offsets last; mostly zeros unless the table is wide

    def __post_init__(self) -> None:
        chosen = self.asinh_features
        fits = self.mix.ndim == 2 and chosen.shape == self.centres.shape == self.widths.shape
        if not fits or chosen.dtype.kind != "i" or not np.isin(chosen, range(len(self.mix) - 1)).all():
            raise ValueError("the transform does not fit its features")

    @property
    def weight_count(self) -> int:
        return 2 * len(self.asinh_features) + int(np.count_nonzero(self.mix))

    def asinh(self, features: np.ndarray) -> np.ndarray:
        """The features (rows, features) before the affine map."""
        return bend(features, self.asinh_features, self.centres, self.widths)

    def apply(self, features: np.ndarray) -> np.ndarray:
        return Network((len(self.mix) - 1, self.mix.shape[1])).forward(self.mix.ravel(), self.asinh(features))


class PiecewiseLinear(msgspec.Struct, frozen=True):
    """A piecewise-linear function for each of a network's inputs, constant beyond its end knots."""

    sources: np.ndarray  # (functions,) which value each one reads
    knots: np.ndarray  # (functions, points), rising; a repeated knot has a repeated value
    values: np.ndarray

    def __post_init__(self) -> None:
        fits = self.knots.ndim == 2 and self.knots.shape == self.values.shape
        if not fits or self.sources.dtype.kind != "i" or self.sources.shape != self.knots.shape[:1]:
            raise ValueError("the functions do not fit their knots")

    @property
    def weight_count(self) -> int:
        return len(self.knots) + int(np.count_nonzero(np.diff(self.knots)))

    def apply(self, x: np.ndarray) -> np.ndarray:
        columns = np.ascontiguousarray(x.T)
        lines = zip(self.sources, self.knots, self.values, strict=True)
        return np.array([np.interp(columns[source], knots, values) for source, knots, values in lines]).T
