"""One target's rows, cut into folds, and how errors on them are counted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psobp_desktop.sampling import evenly, far_out

LARGE_TABLE = 3000
_ENOUGH_HELD_UNITS = 330
_MOST_HELD_ROWS = 4000  # for each member


@dataclass(frozen=True)
class Lessons:
    """Member k trains on all rows but those of fold k."""

    x: np.ndarray  # float32 (rows, features), oldest first if ordered
    y: np.ndarray
    folds: np.ndarray  # of each row; those numbered from `members` up are never held out
    members: int
    ordered: bool

    @cached_property
    def held(self) -> list[np.ndarray]:
        """For each member, the rows that judge it."""
        return [evenly(np.flatnonzero(self.folds == k), _MOST_HELD_ROWS) for k in range(self.members)]

    @cached_property
    def judging(self) -> np.ndarray:
        """The rows of all out-of-fold predictions, in their order."""
        return np.concatenate(self.held)

    @cached_property
    def sound(self) -> np.ndarray:
        """All rows but those with a far-out target, which are learnt from but would swamp any comparison."""
        return ~far_out(self.y)

    @cached_property
    def emphasis(self) -> np.ndarray:
        """On the judging rows. Of ordered rows, the newest are the most like those to come."""
        weights = (1 + 2 * (self.judging / len(self.y)) ** 2 * self.ordered) * self.sound[self.judging]
        return weights / weights.sum()

    @cached_property
    def one_pass(self) -> np.ndarray:
        """Every row; if they are ordered, the newer half twice and the newest quarter three times."""
        count = len(self.y)
        starts = (0, count // 2, 3 * count // 4) if self.ordered else (0,)
        return np.concatenate([np.arange(start, count) for start in starts])

    def trained(self, member: int, most: int) -> np.ndarray:
        rows = evenly(np.arange(len(self.y)), 2 * most)
        return evenly(rows[(self.folds[rows] != member) & self.sound[rows]], most)

    def error(self, out_of_fold: np.ndarray, limit: float) -> float:
        return float(self.emphasis @ huber(out_of_fold - self.y[self.judging], limit))


def make_lessons(
    x: np.ndarray,
    y: np.ndarray,
    units: np.ndarray,
    ordered: bool,
    most_members: int,
    rng: np.random.Generator,
) -> Lessons:
    """Rows of one unit share a fold. Ordered folds are contiguous, since neighbours give each other away."""
    _units, which, sizes = np.unique(units, return_inverse=True, return_counts=True)
    members = min(most_members if len(y) <= LARGE_TABLE else most_members * 2 // 3, len(sizes))
    # With many units, a few small folds hold out enough of them, and leave each member more to learn.
    count = members * (1 if ordered else int(np.clip(len(sizes) // _ENOUGH_HELD_UNITS, 1, 3)))
    if not ordered:
        return Lessons(x, y, (rng.permutation(len(sizes)) % count)[which], members, ordered)
    by_rows = (np.cumsum(sizes) - sizes) * count // len(y)
    folds = by_rows if len(np.unique(by_rows)) == count else np.arange(len(sizes)) * count // len(sizes)
    return Lessons(x, y, folds[which], members, ordered)


def wild_limit(residuals: np.ndarray) -> float:
    """About six standard deviations, were the errors normal. Beyond it, an error counts only linearly."""
    place = int(0.9 * (len(residuals) - 1))
    return max(3.5 * float(np.partition(np.abs(residuals), place)[place]), 1e-6)


def huber(residuals: np.ndarray, limit: float) -> np.ndarray:
    """The squared error, up to the limit."""
    size = np.abs(residuals)
    within = np.minimum(size, limit)
    return within * (2 * size - within)


def memory(residuals: np.ndarray) -> float:
    """How many neighbouring rows tell no more than one independent row does."""
    persistence = np.clip(residuals[1:] @ residuals[:-1] / max(residuals @ residuals, 1e-30), 0, 0.98)
    return float((1 + persistence) / (1 - persistence))
