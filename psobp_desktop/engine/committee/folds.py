"""One target's rows, cut into folds, and how errors on them are counted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.statistics import far_out
from psobp_desktop.engine.committee.tuning import TUNING

LARGE_TABLE = 3000


@dataclass(frozen=True)
class FoldedData:
    """One target's rows in cross-validation folds. Member k trains on all rows but those of fold k."""

    x: np.ndarray  # float32 (rows, features), oldest first if ordered
    y: np.ndarray
    folds: np.ndarray  # of each row; those numbered from `members` up are never held out
    members: int
    ordered: bool
    mixtures: tuple[tuple[int, ...], ...] = ()  # each a set of features with a constant total
    signs: np.ndarray | None = None  # (features,) the directions to obey, if any; see `engine.monotone`

    @cached_property
    def held_out_rows(self) -> list[np.ndarray]:
        """The held-out rows of each member."""
        return [
            subsample(np.flatnonzero(self.folds == k), TUNING.most_held_rows) for k in range(self.members)
        ]

    @cached_property
    def oof_rows(self) -> np.ndarray:
        """The rows of all out-of-fold predictions, in their order."""
        return np.concatenate(self.held_out_rows)

    @cached_property
    def inlier_mask(self) -> np.ndarray:
        """False for rows with a far-out target, which are learnt from but would swamp any comparison."""
        return ~far_out(self.y)

    @cached_property
    def sample_weight(self) -> np.ndarray:
        """The weights of `oof_rows`, summing to 1. If ordered, the newest are most like those to come."""
        newness = (self.oof_rows / len(self.y)) ** 2 * self.ordered
        weights = (1 + TUNING.recency * newness) * self.inlier_mask[self.oof_rows]
        return weights / weights.sum()

    @cached_property
    def epoch_rows(self) -> np.ndarray:
        """The rows of one epoch. If ordered, the newer half comes twice and the newest quarter thrice."""
        count = len(self.y)
        starts = (0, count // 2, 3 * count // 4) if self.ordered else (0,)
        return np.concatenate([np.arange(start, count) for start in starts])

    def training_rows(self, member: int, most: int) -> np.ndarray:
        """An even sample of the inliers on which the member trains."""
        rows = subsample(np.arange(len(self.y)), 2 * most)
        return subsample(rows[(self.folds[rows] != member) & self.inlier_mask[rows]], most)

    def error(self, out_of_fold: np.ndarray, delta: float) -> float:
        """The weighted mean Huber loss of predictions for `oof_rows`."""
        return float(self.sample_weight @ huber(out_of_fold - self.y[self.oof_rows], delta))


def make_folds(
    x: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    ordered: bool,
    most_members: int,
    rng: np.random.Generator,
) -> FoldedData:
    """Grouped k-fold splits. Ordered folds are contiguous, since neighbours give each other away."""
    _groups, which, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    members = min(
        most_members if len(y) <= LARGE_TABLE else int(most_members * TUNING.large_members), len(sizes)
    )
    # With many units, a few small folds hold out enough of them, and leave each member more to learn.
    units = len(y) ** 2 // np.square(sizes).sum()  # Kish's effective number, since their sizes may differ
    count = members * (
        1 if ordered else int(np.clip(units // TUNING.enough_held_units, 1, TUNING.most_folds_per_member))
    )
    if not ordered:
        return FoldedData(x, y, (rng.permutation(len(sizes)) % count)[which], members, ordered)
    by_rows = (np.cumsum(sizes) - sizes) * count // len(y)
    folds = by_rows if len(np.unique(by_rows)) == count else np.arange(len(sizes)) * count // len(sizes)
    return FoldedData(x, y, folds[which], members, ordered)


def huber_delta(residuals: np.ndarray) -> float:
    """Where Huber's loss turns linear: about six standard deviations, were the residuals normal."""
    place = int(TUNING.huber_quantile * (len(residuals) - 1))
    return max(TUNING.huber_multiple * float(np.partition(np.abs(residuals), place)[place]), 1e-6)


def huber(residuals: np.ndarray, delta: float) -> np.ndarray:
    """Twice Huber's loss (1964): the squared residual up to `delta`, and linear beyond."""
    size = np.abs(residuals)
    within = np.minimum(size, delta)
    return within * (2 * size - within)
