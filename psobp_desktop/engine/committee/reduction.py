"""Dimensionality reduction of a wide table, by principal components and forward selection."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.engine.committee.tuning import TUNING

WIDE = 48


@dataclass(frozen=True)
class Reduction:
    """A linear map from the features to selected features, followed by principal components."""

    mix: np.ndarray  # (features, outputs)
    log_sizes: np.ndarray  # of principal components, about their mean; 0 for a plain feature
    features: np.ndarray  # the plain ones, which are the first outputs

    @property
    def count(self) -> int:
        return self.mix.shape[1]

    @property
    def used(self) -> np.ndarray:
        """A mask (features,) of those that reach an output."""
        return np.count_nonzero(self.mix, axis=1) > 0


def is_spectrum(x: np.ndarray) -> bool:
    """Whether x (rows, features) is wide, and a few principal components hold nearly all its variance."""
    if x.shape[1] <= WIDE:
        return False
    centred, _scales = _levelled(x)
    return _hold_nearly_all(_components(centred)[0], centred)


def reduce_inputs(x: np.ndarray, y: np.ndarray) -> Reduction:
    """The reduction for x (rows, features): the identity unless there are more than `WIDE`."""
    rows, width = x.shape
    if width <= WIDE:
        return _of(np.arange(width), np.zeros((width, 0)), np.zeros(0))
    centred, scales = _levelled(x)
    sizes, directions = _components(centred)
    if _hold_nearly_all(sizes, centred):
        return _of(np.arange(0), directions / scales, sizes)
    correlated = sizes**2 > 2 * (1 + np.sqrt(width / rows)) ** 2 * (centred**2).sum() / width  # beyond chance
    kept = np.flatnonzero(correlated)[: TUNING.components_beside_features]
    scores = centred @ directions[:, kept] / sizes[kept]
    selected = forward_selection(x, y - scores @ (scores.T @ y), fewest=int(len(kept) == 0))
    return _of(selected, directions[:, kept] / scales, np.ones(len(kept)))


def _levelled(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centred features with a variance of at most 1, and their divisors (features, 1).

    Features come scaled by their usual spread, so a few with wild values would own every component.
    """
    scales = np.maximum(x.std(axis=0, dtype=float), 1)
    return (x - x.mean(axis=0, dtype=float)) / scales, scales[:, None]


def _hold_nearly_all(sizes: np.ndarray, centred: np.ndarray) -> bool:
    return bool((sizes**2).sum() > TUNING.nearly_all * (centred**2).sum())


def _of(features: np.ndarray, directions: np.ndarray, sizes: np.ndarray) -> Reduction:
    picks = np.arange(len(directions))[:, None] == features
    log_sizes = np.log(sizes) - np.log(sizes).mean() if len(sizes) else sizes
    return Reduction(np.hstack([picks, directions]), np.append(np.zeros(len(features)), log_sizes), features)


def _components(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The largest singular values, and their directions (features, components)."""
    most = min(TUNING.most_components, max(1, len(centred) // TUNING.rows_per_input))
    tall = len(centred) >= centred.shape[1]
    squares, vectors = np.linalg.eigh(centred.T @ centred if tall else centred @ centred.T)
    order = np.argsort(-squares)[:most]
    order = order[squares[order] > 1e-11 * squares.max()]
    sizes = np.sqrt(squares[order])
    return sizes, vectors[:, order] if tall else centred.T @ vectors[:, order] / sizes


def forward_selection(x: np.ndarray, y: np.ndarray, fewest: int) -> np.ndarray:
    """The indices of features chosen greedily, each for how well its bins explain the residual.

    It stops, though not before `fewest`, when the best gain is no more than chance would give.
    """
    ranked = np.sort(x, axis=0)
    edges = ranked[len(x) * np.arange(1, TUNING.bins) // TUNING.bins]
    bins = sum((x > edge).astype(int) for edge in edges) + TUNING.bins * np.arange(x.shape[1])
    counts = np.maximum(np.bincount(bins.ravel(), minlength=TUNING.bins * x.shape[1]), 1)
    left = np.clip(y, *np.quantile(y, [0.01, 0.99])).astype(float)
    left -= left.mean()
    chosen: list[int] = []
    while len(chosen) < min(TUNING.most_features, max(2, len(x) // TUNING.rows_per_input)):
        sums = np.bincount(bins.ravel(), np.repeat(left, x.shape[1]), len(counts))
        gains = (sums**2 / counts).reshape(-1, TUNING.bins).sum(axis=1)
        gains[chosen] = -1
        best = int(gains.argmax())
        if gains[best] < 0 or (
            len(chosen) >= fewest
            and gains[best] / left.var() < TUNING.bins + TUNING.chance_gain * np.log(x.shape[1])
        ):
            break
        chosen.append(best)
        left -= (sums / counts)[bins[:, best]]
    return np.array(sorted(chosen), dtype=int)
