"""The applicability domain: which combinations of inputs are like those of the training rows.

A row is inside if it lies near a prototype: one of a few hundred rows that are spread over all of them. The
distance is Mahalanobis's, so a step across two inputs that always move together counts as a long one.
"""

from threading import Event

import msgspec
import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.numerals import SMALLEST_RANGE
from psobp_desktop.core.sampling import blocks, subsample
from psobp_desktop.features.encoding import MOST_LEVELS, Quantity
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Split
from psobp_desktop.model.features import Features

MOST_PROTOTYPES = 400
MOST_FEATURES = 512

_FOLDS = 10
_HELD_SHARE = 0.995  # of held-out rows lie within the reach, before its slack
_SLACK = 1.1
_LEAST_REACH = 0.4  # standard deviations
_NUMBER_BLUR, _CATEGORY_BLUR = 1e-3, 0.25  # added variance: rounding or a rare level is no long step
_FEW_LEVELS = 12


class ApplicabilityDomain(msgspec.Struct, frozen=True):
    """The neighbourhoods of the prototypes, in a whitened space where each has a radius of 1."""

    kept: np.ndarray  # which features count
    centre: np.ndarray
    whitening: np.ndarray  # (kept, kept), to places in units of the reach
    prototypes: np.ndarray  # (prototypes, kept) places

    def __post_init__(self) -> None:
        size = len(self.kept)
        shapes = (self.centre.shape, self.whitening.shape, self.prototypes.shape[1:])
        if (
            shapes != ((size,), (size, size), (size,))
            or self.kept.dtype.kind != "i"
            or not self.prototypes.size
        ):
            raise ValueError("the prototypes do not fit their features")

    def novelty_score(self, unscaled: np.ndarray) -> np.ndarray:
        """For each row of `Features.unscaled`, its distance to the nearest prototype. Above 1 is unusual."""
        return _nearest(self._places(unscaled), self.prototypes)

    def unusual(self, unscaled: np.ndarray) -> np.ndarray:
        """`novelty_score` > 1, but quicker: most rows are near one of the first prototypes."""
        places, far = self._places(unscaled), np.ones(len(unscaled), dtype=bool)
        for some in blocks(len(self.prototypes), 50):
            far[far] = _nearest(places[far], self.prototypes[some]) > 1
        return far

    def _places(self, unscaled: np.ndarray) -> np.ndarray:
        return (unscaled[:, self.kept] - self.centre) @ self.whitening


def fit_domain(
    features: Features, selection: Selection, stop: Event | None = None
) -> ApplicabilityDomain | None:
    """The domain of the rows that are not test rows. None if fewer than two inputs vary, or combine."""
    codes, folds = _sample(features, selection)
    x, widths = features.unscaled(codes), [item.width for item in features.encoded]
    owners = np.repeat(np.arange(len(widths)), widths)
    few_levels = np.repeat(widths, widths) <= MOST_LEVELS  # more would use up the prototypes
    kept = subsample(np.flatnonzero(few_levels & (np.ptp(x, axis=0) >= SMALLEST_RANGE)), MOST_FEATURES)
    if len(set(owners[kept])) < 2:
        return None
    numeric = np.array([isinstance(features.encoded[owner], Quantity) for owner in owners[kept]])
    centre, blur = np.median(x[:, kept], axis=0), np.where(numeric, _NUMBER_BLUR, _CATEGORY_BLUR)
    x = x[:, kept] - centre
    scale = np.where(numeric, _bulk_spread(x), 1.0)
    x /= scale
    # A few glitches would hide that two inputs move together.
    sizes = np.square(x @ _whitening(x, blur)).sum(axis=1)
    bulk = sizes <= np.quantile(sizes, 0.99, method="higher")
    whitening = _whitening(x[bulk], blur)
    prototypes, radius = _farthest_points(x @ whitening)
    held_out = [np.zeros(1)]
    for fold in np.unique(folds):
        check_stop(stop)
        held, others = folds == fold, prototypes[folds[prototypes] != fold]
        if len(others) and (bulk & ~held).any():
            without = _whitening(x[bulk & ~held], blur)
            held_out.append(_nearest(x[held] @ without, x[others] @ without))
    usual = float(np.quantile(np.concatenate(held_out), _HELD_SHARE, method="higher"))
    reach = _SLACK * max(usual, radius, _between_levels(x[:, numeric]), _LEAST_REACH)
    return ApplicabilityDomain(
        kept, centre, whitening / scale[:, None] / reach, x[prototypes] @ whitening / reach
    )


def _sample(features: Features, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
    """Rows as codes, and a fold for each. Rows that are alike by their time or group share a fold."""
    known = np.flatnonzero(np.isin(selection.sequence, selection.known_rows, kind="table"))
    places = subsample(known, int(np.clip(200_000 / features.width, 1500, 20_000)))
    codes = features.codes(selection.inputs, selection.sequence[places])
    groups = np.unique(selection.groups[places], return_inverse=True)[1]
    in_stretches = selection.split is Split.NEWEST
    folds = groups * _FOLDS // (groups.max() + 1) if in_stretches else groups % _FOLDS
    whole = ~np.isnan(codes).any(axis=1)  # a filled gap is a combination that never was
    return (codes[whole], folds[whole]) if whole.sum() >= max(8, min(200, len(codes) / 3)) else (codes, folds)


def _bulk_spread(x: np.ndarray) -> np.ndarray:
    low, high = np.quantile(x, [0.01, 0.99], axis=0, method="nearest")
    return np.where(high - low >= SMALLEST_RANGE, np.clip(x, low, high).std(axis=0), np.ptp(x, axis=0))


def _whitening(x: np.ndarray, blur: np.ndarray) -> np.ndarray:
    x = x - x.mean(axis=0)
    covariance = x.T @ x / len(x)
    # The last term keeps the matrix positive in floating point beside an enormous value.
    return np.linalg.inv(np.linalg.cholesky(covariance + np.diag(blur + 1e-9 * covariance.diagonal()))).T


def _farthest_points(places: np.ndarray) -> tuple[np.ndarray, float]:
    """Prototypes by farthest-point sampling (Gonzalez 1985), and how far any row is from one."""
    sizes = np.square(places).sum(axis=1)
    prototypes, gaps = [int(sizes.argmin())], np.full(len(places), np.inf)
    while True:
        np.minimum(gaps, sizes - 2 * (places @ places[prototypes[-1]]) + sizes[prototypes[-1]], out=gaps)
        radius = float(np.sqrt(max(gaps[farthest := int(gaps.argmax())], 0)))
        if len(prototypes) == MOST_PROTOTYPES or radius < _LEAST_REACH / 4:
            return np.array(prototypes), radius
        prototypes.append(farthest)


def _nearest(places: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    squares = -2 * prototypes @ places.T
    squares += np.square(prototypes).sum(axis=1)[:, None]
    return np.sqrt(np.maximum(squares.min(axis=0) + np.square(places).sum(axis=1), 0))


def _between_levels(x: np.ndarray) -> float:
    """The way to the middle of a designed experiment's cell, which is no hole: it is there to be filled."""
    levels = [found for column in x.T if len(found := np.unique(column)) <= _FEW_LEVELS]
    return float(np.linalg.norm([min(1, np.diff(found).max() / 2) for found in levels]))
