"""The corner of the inputs in which a model is far off, if there is one."""

import math
from dataclasses import dataclass

import numpy as np

from psobp_desktop.analysis.health.judgement import FEWEST_FOR_GOOD
from psobp_desktop.analysis.health.steps import WILD
from psobp_desktop.core.language import Text, listing
from psobp_desktop.core.numerals import figure
from psobp_desktop.core.statistics import variance_inflation
from psobp_desktop.features.encoding import Category, Input

_MOST_CONDITIONS = 3
_LEAST_GAIN = 1.1  # in score, for which a further condition is worth reading
_FAR = 2.2  # RMSEs, which most errors of a corner must pass; 3% of normal errors do
_LEAST_SCORE = 10  # standard errors; high, as it is the best of many corners and errors have long tails
_NORMAL_SPREAD = 0.6  # the standard deviation of the size of a standard normal error


@dataclass(frozen=True)
class Corner:
    """Rows that meet a few conditions on the inputs, and whose errors are far larger than the others'."""

    conditions: list[str]  # such as "speed ≥ 140"
    inside: np.ndarray  # a mask of the rows

    @property
    def words(self) -> Text:
        return listing(self.conditions)


def worst_corner(
    inputs: tuple[Input, ...], codes: np.ndarray, sizes: np.ndarray, inflation: float
) -> Corner | None:
    """The corner that stands out most, by adding one condition at a time (Friedman and Fisher 1999).

    `codes` is (rows, inputs). `sizes` (rows,) are the absolute errors in RMSEs, and `inflation` is how many
    neighbouring ones tell no more than one does.
    """
    if not (sizes > _FAR).any():
        return None
    sizes = np.minimum(sizes, WILD)
    inside, conditions, reached = np.ones(len(sizes), dtype=bool), list[str](), 0.0
    for made in range(_MOST_CONDITIONS):
        # With each condition, it is easier to fence in a few wild errors that have nothing in common.
        fewest = 4 + 2 * made
        cuts = (
            _best_cut(item, np.where(inside, column, np.nan), sizes, fewest)
            for item, column in zip(inputs, codes.T, strict=True)
        )
        score, words, rows = max(filter(None, cuts), key=lambda cut: cut[0], default=(0.0, "", inside))
        if score <= _LEAST_GAIN * reached:
            break
        # A tighter bound takes the place of the one before it.
        others = [other for other in conditions if other.rpartition(" ")[0] != words.rpartition(" ")[0]]
        inside, conditions, reached = rows, [*others, words], score
    if not conditions or np.median(sizes[inside]) <= _FAR * max(1, np.median(sizes[~inside])):
        return None
    # Errors that follow each other can fake a corner only as far as its rows are neighbours too.
    inflation = min(inflation, variance_inflation(inside - inside.mean(), FEWEST_FOR_GOOD))
    spread = max(_NORMAL_SPREAD, sizes[~inside].std()) * math.sqrt(inflation)
    return Corner(conditions, inside) if reached > _LEAST_SCORE * spread else None


def _best_cut(
    item: Input, column: np.ndarray, sizes: np.ndarray, fewest: int
) -> tuple[float, str, np.ndarray] | None:
    """The score, words and mask of the best condition on one input. Rows that are NaN are left out."""
    known = ~np.isnan(column)
    values, which = np.unique(column[known], return_inverse=True)
    counts, sums = np.bincount(which), np.bincount(which, sizes[known] - sizes.mean())
    if isinstance(item, Category):
        choices = {"=": (counts * (values >= 0), sums)}
    else:
        choices = {
            "≤": (counts.cumsum(), sums.cumsum()),
            "≥": (counts[::-1].cumsum()[::-1], sums[::-1].cumsum()[::-1]),
        }
    best = None
    for sign, (count, excess) in choices.items():
        places = np.flatnonzero((count >= fewest) & (count <= len(sizes) - fewest))
        scores = excess[places] / np.sqrt(count[places] * (1 - count[places] / len(sizes)))
        if len(places) and (best is None or scores.max() > best[0]):
            value = values[places[scores.argmax()]]
            shown = item.levels[int(value)] if isinstance(item, Category) else figure(value)
            rows = {"=": np.equal, "≤": np.less_equal, "≥": np.greater_equal}[sign](column, value)
            best = float(scores.max()), f"{item.spec.name} {sign} {shown}", rows
    return best
