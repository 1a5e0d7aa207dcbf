"""Whether a target is learnt as it is or on a logarithmic scale."""

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.table import Column
from psobp_desktop.features.encoding import Scaling, fit_quantity
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.features import Features
from psobp_desktop.model.heads import NumberHead
from psobp_desktop.model.logarithm import Logarithm

_FEWEST_ROWS, _MOST_ROWS = 10, 1500
_MOST_VALUES = 150_000  # rows x features, unless that leaves under 300 rows
_FOLDS = 5
_UNITS = 100
_PENALTIES = np.logspace(-9, 1, 21)
_OFFSETS = (0, 0.03, 0.3)  # as shares of the mean: the larger, the milder the transform
_HEADROOM = 1.5  # the scale is logarithmic up to this multiple of the largest value
_CHI_SQUARED_99 = 6.63


def fit_head(
    selection: Selection, features: Features, column: Column, scaling: Scaling, robust: bool, curved: bool
) -> NumberHead:
    """A target's head, with a logarithm if a trial on the known rows favours one.

    The trial cross-validates a ridge fit, on radial basis functions too if the method is `curved`.
    """
    measured, target = column.values, fit_quantity(column, selection.known_rows, scaling, robust)
    usable = (selection.parts[selection.sequence] != Part.TEST) & ~np.isnan(measured[selection.sequence])
    values = measured[selection.sequence[usable]]
    if not _is_skewed(values):
        return NumberHead(target)
    most = int(np.clip(_MOST_VALUES // features.width, 300, _MOST_ROWS))
    tried = subsample(np.flatnonzero(usable), most)
    rows = selection.sequence[tried]
    _groups, which = np.unique(selection.groups[tried], return_inverse=True)
    folds = which * _FOLDS // (which.max() + 1) if selection.split.sequential else which % _FOLDS
    if not folds.any():
        return NumberHead(target)
    x = features.apply(features.codes(selection.inputs, rows))
    offsets = [share * float(values.mean()) for share in _OFFSETS if share or target.low > 0]
    candidates = [Logarithm(offset=offset, top=_HEADROOM * (target.high + offset)) for offset in offsets]
    # A network bends by itself, so it gains only from a scale that evens out the noise: to half its variance.
    least_ratio = max(_CHI_SQUARED_99, curved * len(rows) * np.log(2))
    chosen = _best(candidates, _design(x, curved), measured[rows], folds, least_ratio)
    if chosen is None:
        return NumberHead(target)
    logarithm, bias = chosen
    logs = fit_quantity(
        Column(column.spec, logarithm.encode(values)), np.arange(len(values)), scaling, robust
    )
    centre, spread = logs.centre, logs.spread
    # The trial's errors are the line's. Another method gets its bias from its own, after the fit.
    return NumberHead(
        target, replace(logarithm, centre=centre, spread=spread), 0 if curved else bias / spread
    )


def _is_skewed(values: np.ndarray) -> bool:
    """Whether there is no negative value, and a long upper tail over a range that a logarithm would bend."""
    if len(values) < _FEWEST_ROWS or values.min() < 0:
        return False
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    return bool(high - middle > 1.5 * (middle - low) and high > 3 * low)


def _best(
    candidates: list[Logarithm], design: np.ndarray, y: np.ndarray, folds: np.ndarray, least_ratio: float
) -> tuple[Logarithm, float] | None:
    """The likeliest candidate and its bias, of those that beat the plain scale on two counts.

    One is the likelihood ratio test of Box and Cox (1964); the other is the error in the target's own units.
    """
    scales = np.column_stack([y, *(candidate.encode(y) for candidate in candidates)])
    predicted = _out_of_fold(design, scales, folds)
    residuals = scales - predicted
    plain, *variances = np.maximum(np.mean(residuals**2, axis=0), 1e-300)
    best, highest = None, least_ratio
    for at, (candidate, variance) in enumerate(zip(candidates, variances, strict=True), 1):
        jacobian = np.log(y + candidate.offset).sum()
        likelihood_ratio = len(y) * (np.log(plain) - np.log(variance)) - 2 * jacobian
        bias = candidate.smearing(residuals[:, at])
        error = np.mean((candidate.decode(predicted[:, at] + bias) - y) ** 2)
        if likelihood_ratio > highest and error <= plain:
            best, highest = (candidate, bias), likelihood_ratio
    return best


def _design(x: np.ndarray, curved: bool) -> np.ndarray:
    """The standardised features; if `curved`, beside inverse quadratics around some of the rows."""
    x = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-9)
    if not curved:
        return x
    lengths, centres = (x**2).sum(axis=1), subsample(np.arange(len(x)), _UNITS)
    distances = np.maximum(lengths[:, None] + lengths[centres] - 2 * x @ x[centres].T, 0)
    return np.hstack([x, 10 / (1 + distances / (4 * x.shape[1]))])


def _out_of_fold(design: np.ndarray, targets: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Cross-validated ridge predictions (rows, targets), each target with the penalty that suits it best."""
    paths = np.empty((len(_PENALTIES), *targets.shape))
    for fold in np.unique(folds):
        held = folds == fold
        centre, means = design[~held].mean(axis=0), targets[~held].mean(axis=0)
        left, sizes, right = np.linalg.svd(design[~held] - centre, full_matrices=False)
        gains = sizes / (sizes**2 + len(left) * _PENALTIES[:, None])
        weights = gains[:, :, None] * (left.T @ (targets[~held] - means))
        paths[:, held] = (design[held] - centre) @ right.T @ weights + means
    best = ((paths - targets) ** 2).sum(axis=1).argmin(axis=0)
    return paths[best, :, np.arange(targets.shape[1])].T
