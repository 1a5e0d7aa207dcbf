"""Rows that give each other away: replicates of one setting, and the rows of one batch.

They are found from the inputs, or from one result that is written on several rows.
A set of such rows is known by the position of its first row.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.sampling import first_of_equals
from psobp_desktop.core.statistics import average_ranks
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.engine.filters import stretch_firsts
from psobp_desktop.features.rows.hashes import row_hashes

FEW_LABELS = 12  # so few are grades, which new rows will have too
_FEWEST_SETTINGS = 5  # to test, validate and train on different ones
_SMALL_GRID = 10
_DESIGN_LEVELS = 5  # the most that a factor of a designed experiment usually has
_NEAR_SPHERE = 0.8  # the least ratio of the other settings' distances from the centre
_FEWEST_BATCHES = 8
_ROWS_PER_BATCH = 1.5  # at least, on average
_MOST_ALONE = 0.3  # the share of the rows that may be a batch of their own
_SEARCHED_ROWS = 5000
_SEEDS = 8
_AGREEMENTS = (0.6, 0.3, 0.15, 0.05)  # Cohen's kappa; it is low where many batches share each value
_REPLICATE_NAME = re.compile(
    r"^(rep|repl|replicate|repeat|repetition)([ _.]*(no\.?|number|#))?$|^重复|^平行", re.I
)


@dataclass(frozen=True)
class Replicates:
    """The rows that have the same inputs."""

    first: np.ndarray  # for each row, the position of the first such row
    settings: int  # the number of different rows
    combinations: int  # of the inputs' values, had they all been crossed; at most the square of the rows
    only_labels: bool

    @property
    def can_be_held_out(self) -> bool:
        """Whether there are enough settings. Of a small full grid, or of labels alone, each one is needed."""
        crossed = self.combinations <= self.settings
        needs_all = crossed and (self.settings < _SMALL_GRID or self.only_labels)
        return self.settings >= _FEWEST_SETTINGS and not needs_all

    @property
    def are_deliberate(self) -> bool:
        """Whether the inputs take too many values for two rows to agree by chance."""
        return self.combinations >= len(self.first) ** 2


def find_replicates(inputs: list[Column], rows: np.ndarray) -> Replicates:
    """The replicates among the rows. Columns that only count the rows or the repeats are passed over."""
    telling = [column for column in inputs if not _is_counter(column, rows)]
    if not any(column.kind is Kind.NUMBER for column in telling):
        telling = inputs
    first, combinations = first_of_same(telling, rows), 1
    distinct = rows[first == np.arange(len(rows))]
    for column in telling:
        if combinations < len(rows) ** 2:
            combinations *= int(_codes(column, distinct).max()) + 1
    only_labels = all(column.kind is not Kind.NUMBER for column in telling)
    return Replicates(first, len(distinct), min(combinations, len(rows) ** 2), only_labels)


def with_centre_parted(inputs: list[Column], rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows' groups for folds, in which each centre point of a designed experiment stands alone.

    The other settings of a central composite or Box-Behnken design lie on or near one sphere. A fold without
    any centre point could tell nothing of the curvature, which the model of all rows can.
    """
    if len(inputs) < 2 or any(column.kind is not Kind.NUMBER for column in inputs):
        return groups
    x = np.column_stack([column.values[rows] for column in inputs])
    if not np.isfinite(x).all() or not all(3 <= len(np.unique(own)) <= _DESIGN_LEVELS for own in x.T):
        return groups
    # The middle of the ranges would move with a lost run, so the centre is the inner setting most often run.
    inner = x[((x > x.min(axis=0)) & (x < x.max(axis=0))).all(axis=1)]
    settings, runs = np.unique(inner, axis=0, return_counts=True)
    if runs.max(initial=0) < 2:
        return groups
    offsets = x - settings[runs.argmax()]
    centre = ~offsets.any(axis=1)
    radii = np.linalg.norm(offsets[~centre] / np.abs(offsets).max(axis=0), axis=1)
    if radii.min() < _NEAR_SPHERE * radii.max():
        return groups
    return np.where(centre, groups.max() + np.cumsum(centre), groups)


def first_of_same(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """For each of the rows, the position of the first that agrees with it in all the columns."""
    return first_of_equals(row_hashes((column.values[rows] for column in columns), len(rows)))


def _is_counter(column: Column, rows: np.ndarray) -> bool:
    """Whether it is named as the number of a repeat, or holds whole numbers that only rise or only fall."""
    if _REPLICATE_NAME.search(column.name):
        return True
    if column.kind is not Kind.NUMBER:
        return False
    values = column.values[rows[:_SEARCHED_ROWS]]
    steps = np.diff(values)
    shuffled_count = np.ptp(values) == len(values) - 1 == len(np.unique(values)) - 1
    return bool(
        (values == np.rint(values)).all() and ((steps > 0).all() or (steps < 0).all() or shuffled_count)
    )


def batch_columns(inputs: list[Column], rows: np.ndarray) -> list[Column]:
    """The inputs that describe a batch, such as an alloy's composition beside its test temperature; or none.

    Rows that agree in one of them agree in the others far more often than by chance. The factors of a
    designed experiment do not, since they are crossed. `rows` should hold no replicates.
    """
    rows = rows[:_SEARCHED_ROWS]
    all_codes = [_codes(column, rows) for column in inputs]
    repeating = [k for k, codes in enumerate(all_codes) if 1 <= codes.max() < len(rows) / _ROWS_PER_BATCH]
    if len(repeating) < 2:
        return []
    codes = np.array([all_codes[k] for k in repeating])
    chance = np.array([np.square(np.bincount(own) / len(rows)).sum() for own in codes])
    # Neighbours in a sorted table agree in every slow factor, so the rows are paired at random.
    shuffled = codes[:, np.random.default_rng(0).permutation(len(rows))]
    for seed in np.argsort(chance, kind="stable")[:_SEEDS]:
        paired = shuffled[:, np.argsort(shuffled[seed], kind="stable")]
        agree = paired[:, 1:] == paired[:, :-1]
        kappa = (agree[:, agree[seed]].mean(axis=1) - chance) / (1 - chance)
        for least in _AGREEMENTS:
            block = np.flatnonzero(kappa > least)
            columns = [inputs[repeating[k]] for k in block]
            if _describe_batches(columns, codes[block], rows):
                return columns
    return []


def first_of_result(target: Column, rows: np.ndarray) -> np.ndarray | None:
    """For each row, the first of its stretch, if the target is one result copied down each stretch of rows.

    A table that is sorted by its target has such stretches too, but they only rise or only fall.
    """
    values = target.values[rows]
    starts = np.append(True, values[1:] != values[:-1])
    results = values[starts & ~np.isnan(values)]
    if starts.mean() > 0.5 or not _are_many(len(results), len(rows)):
        return None
    wanders = 0.2 < np.mean(np.diff(results) > 0) < 0.8
    return stretch_firsts(starts) if wanders and _common_levels(values) > _DESIGN_LEVELS + 0.5 else None


def is_batch_name(label: Column, others: Sequence[Column]) -> bool:
    """Whether a column of labels names batches, which number columns that hold still within each describe."""
    rows = np.arange(min(len(label.values), _SEARCHED_ROWS))
    first = first_of_equals(_codes(label, rows))
    if not _are_many(len(np.unique(first)), len(rows)):
        return False
    numbers = (column for column in others if column.kind is Kind.NUMBER)
    held = [c for c in numbers if np.array_equal(c.values[rows], c.values[first], equal_nan=True)]
    return _differ_freely(held, rows)


def _describe_batches(columns: list[Column], codes: np.ndarray, rows: np.ndarray) -> bool:
    """Whether columns, with their `codes` (columns, rows), together tell many batches of the rows apart."""
    batches = row_hashes(codes, len(rows))
    _hashes, first, sizes = np.unique(batches, return_index=True, return_counts=True)
    # Where counts agree by chance, a few sets are huge and many rows are alone. Batches are of like size.
    if np.count_nonzero(sizes == 1) > _MOST_ALONE * len(rows) or sizes.std() > 1.5 * sizes.mean():
        return False
    in_stretches = np.count_nonzero(np.diff(batches)) < 1.1 * len(first)
    # Two columns may be one reading in two forms, such as the sine and cosine of a direction.
    if len(columns) < 3 - in_stretches or not _are_many(len(first), len(rows)):
        return False
    # Coarse readings that move together also agree often, but each of them splits the others' sets further.
    without_one = [
        len(np.unique(row_hashes(np.delete(codes[:, first], k, axis=0), len(first))))
        for k in range(min(len(codes), _SEEDS))
    ]
    crossed = math.prod(int(own.max()) + 1 for own in codes) < _DESIGN_LEVELS * len(first)
    return not crossed and max(without_one) >= 0.8 * len(first) and _differ_freely(columns, rows)


def _are_many(batches: int, rows: int) -> bool:
    """Whether the rows hold enough batches of several rows each. A few large ones are kinds of product."""
    enough = batches > FEW_LABELS or (batches >= _FEWEST_BATCHES and rows <= 2 * batches**2)
    return enough and rows >= _ROWS_PER_BATCH * batches


def _differ_freely(columns: list[Column], rows: np.ndarray) -> bool:
    """Whether two number columns have more values than a design's factors, and are not one in two units."""
    numbers = (column.values[rows] for column in columns if column.kind is Kind.NUMBER)
    ranks = [average_ranks(values) for values in numbers if _common_levels(values) > _DESIGN_LEVELS + 0.5]
    return len(ranks) >= 2 and bool(np.abs(np.corrcoef(ranks)).min() < 0.95)


def _common_levels(values: np.ndarray) -> float:
    """The number of equally common values that would agree as often. A column of mostly zeros has few."""
    return 1 / np.square(np.unique(values, return_counts=True)[1] / len(values)).sum()


def _codes(column: Column, rows: np.ndarray) -> np.ndarray:
    """A number from 0 for each distinct value of the rows. A gap is a value too."""
    import pandas as pd

    return pd.factorize(column.values[rows], use_na_sentinel=False)[0]
