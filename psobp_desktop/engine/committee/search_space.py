"""What a particle's position means: a way to prepare the inputs. Position zero is the rule-of-thumb way."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from psobp_desktop.engine.committee.reduction import Reduction, is_spectrum, reduce_inputs
from psobp_desktop.engine.committee.tuning import TUNING
from psobp_desktop.engine.transforms import InputTransform, bend

RIDGE, RBF_SCALE, WHITENING, COMPONENTS = range(4)
_FIXED_GENES = 4


@dataclass(frozen=True)
class SearchSpace:
    """The map from a position to an `InputTransform`.

    A position holds the four fixed genes, a relevance for each output of the reduction, and a log width for
    each asinh.
    """

    x: np.ndarray  # the rows that it is fitted on
    reduction: Reduction
    asinh_candidates: np.ndarray  # features, the most skewed first
    centres: np.ndarray
    widths: np.ndarray

    @property
    def size(self) -> int:
        return _FIXED_GENES + self.reduction.count + min(len(self.asinh_candidates), TUNING.most_asinh_genes)

    @property
    def relevance_genes(self) -> slice:
        return slice(_FIXED_GENES, _FIXED_GENES + self.reduction.count)

    def outputs(self, position: np.ndarray) -> int:
        """The number of outputs: the selected features, and the principal components worth having."""
        plain = len(self.reduction.features)
        return plain + int(
            np.ceil(
                (self.reduction.count - plain) * np.exp(TUNING.component_gene * min(position[COMPONENTS], 0))
            )
        )

    def relevance(self, position: np.ndarray, shrinkage: float = 1.0) -> np.ndarray:
        """The scale (outputs,) of each output, with a root mean square of 1. `shrinkage` scales the genes."""
        genes, sizes = shrinkage * position, self.reduction.log_sizes
        gains = np.exp(
            TUNING.scale_gene * genes[self.relevance_genes]
            + TUNING.whitening_gene * sizes * (1 - genes[WHITENING])
        )
        gains = gains[: self.outputs(position)]
        return gains / np.sqrt(np.mean(gains**2))

    def transform_for_networks(self, position: np.ndarray) -> InputTransform:
        """The transform with shrunken relevances and spare components.

        The networks weigh inputs better than the surrogate does, so they get only a hint.
        """
        position = position.copy()
        position[COMPONENTS] += TUNING.spare_components
        transform = self.transform(position)[0]
        return replace(transform, mix=transform.mix * self.relevance(position, TUNING.shrinkage))

    def transform(self, position: np.ndarray) -> tuple[InputTransform, np.ndarray]:
        """The transform with standardised outputs, and those outputs (rows, outputs) on `x`."""
        widths, genes = self.widths.copy(), position[self.relevance_genes.stop :]
        widths[: len(genes)] *= np.exp(TUNING.scale_gene * genes)
        kept = widths < TUNING.straight_width
        mix = np.vstack([self.reduction.mix, np.zeros(self.reduction.count)])[
            :, : self.outputs(position)
        ].copy()
        transform = InputTransform(self.asinh_candidates[kept], self.centres[kept], widths[kept], mix)
        z = transform.asinh(self.x) @ mix[:-1].astype(np.float32)
        means, spreads = z.mean(axis=0), z.std(axis=0)
        spreads[spreads < 1e-6] = np.inf
        mix[-1] = -means
        mix /= spreads
        return transform, (z - means) / spreads


def make_search_space(x: np.ndarray, y: np.ndarray) -> SearchSpace:
    """The space for x (rows, features). Lopsided features are bent first, and the table narrowed after.

    The channels of a spectrum are not bent, since what they tell lies in their small differences.
    """
    columns = () if is_spectrum(x) else x.T
    fits = [(feature, *fit) for feature, column in enumerate(columns) if (fit := _best_asinh(column))]
    fits.sort(key=lambda fit: fit[2])
    places, centres, widths = np.array(fits).reshape(-1, 3).T
    features, bent = places.astype(int), widths < TUNING.straight_width
    reduction = reduce_inputs(bend(x, features[bent], centres[bent], widths[bent]), y)
    used = reduction.used[features]
    return SearchSpace(x, reduction, features[used], centres[used], widths[used])


def _best_asinh(values: np.ndarray) -> tuple[float, float] | None:
    """The centre and width that make a column most nearly normal: a logarithm, or a squash of both tails."""
    values = values.astype(float)
    if len(np.unique(values)) < 3 or (non_normality := _non_normality(values)) < TUNING.slightly_lopsided:
        return None
    centres = np.quantile(values, TUNING.asinh_centres, method="nearest")
    grid = [(float(centre), width) for centre in centres for width in TUNING.asinh_widths]
    centre, width = min(grid, key=lambda pair: _non_normality(np.arcsinh((values - pair[0]) / pair[1])))
    return centre, width if non_normality > TUNING.clearly_lopsided else TUNING.straight_width


def _non_normality(values: np.ndarray) -> float:
    """The absolute skewness, plus a quarter of any kurtosis above 4."""
    z = (values - values.mean()) / values.std()
    squares = z * z
    return float(abs(np.mean(squares * z)) + max(0.0, np.mean(squares * squares) - 4) / 4)
