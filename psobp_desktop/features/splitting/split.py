"""Which rows train, which stop the training, and which judge it."""

from enum import IntEnum, StrEnum
from typing import Literal

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column, value_codes
from psobp_desktop.features.splitting.strata import group_strata, stratified_ranks

Order = Literal["auto", "time", "blocks", "none"]

BLOCKS = 10
USUAL_TEST_SHARE = 0.2
SMALL_TABLE = 80  # rows; up to here, a test share is too few rows to judge by, and folds take little time
_FEWEST_FOLDS = 5
_FOLD_ROWS = 320  # folds x rows: the fewer the rows, the more a fit misses those that are held out


class Part(IntEnum):
    """What a row is used for."""

    TRAINING = 0
    VALIDATION = 1
    TEST = 2
    LEFT_OUT = 3


PART_LABELS = {
    Part.TRAINING: text("Training"),
    Part.VALIDATION: text("Validation"),
    Part.TEST: text("Test"),
    Part.LEFT_OUT: text("Left out"),
}


class Split(StrEnum):
    """How the held-out rows are chosen."""

    NEWEST = "newest"
    BLOCKS = "blocks"
    RANDOM = "random"
    NEWEST_GROUPS = "newest groups"
    RANDOM_GROUPS = "random groups"

    @property
    def by_time(self) -> bool:
        return self in (Split.NEWEST, Split.NEWEST_GROUPS)

    @property
    def sequential(self) -> bool:
        """Whether a row follows from the one before it."""
        return self.by_time or self is Split.BLOCKS


SPLIT_LABELS = {
    Split.NEWEST: text("the newest"),
    Split.BLOCKS: text("contiguous blocks"),
    Split.RANDOM: text("drawn at random"),
    Split.NEWEST_GROUPS: text("the newest whole groups"),
    Split.RANDOM_GROUPS: text("whole groups at random"),
}


def time_rank(time_column: Column | None, count: int) -> np.ndarray:
    """Each row's rank in time, (rows,). Equal times rank equal; a row without one goes with the row above."""
    if time_column is None:
        return np.arange(count)
    known = np.flatnonzero(~time_column.gaps)
    if len(known) == 0:
        raise UserError(text("The time column {name} is empty.", name=time_column.name))
    rank = np.unique(time_column.values[known], return_inverse=True)[1]
    above = np.searchsorted(known, np.arange(count), side="right") - 1
    return rank[np.maximum(above, 0)]


def places_in_series(series: Column) -> np.ndarray:
    """Each row's rank in time where nothing dates it, (rows,): the series are taken to end together."""
    codes = np.unique(value_codes(series), return_inverse=True)[1]
    sizes = np.bincount(codes)
    return np.argsort(np.argsort(codes, kind="stable")) - np.cumsum(sizes)[codes] + sizes.max()


def draw_parts(
    split: Split,
    groups: np.ndarray,
    test_share: float,
    validation_share: float,
    seed: int,
    classes: np.ndarray | None = None,
) -> np.ndarray:
    """The `Part` of each row, (rows,). Rows with the same number in `groups` get the same part.

    With the rows' `classes`, a draw is stratified. The newest rows are held out whatever their classes.
    """
    # Random ranks follow positions and never values, so that no value can move a row across the split.
    rank = (
        groups if split.by_time else np.random.default_rng(seed).permutation(max(len(groups), BLOCKS))[groups]
    )
    if classes is not None and not split.by_time:
        rank = stratified_ranks(groups, classes, np.random.default_rng(seed))
    if not split.sequential:  # a row that is repeated very often must not be all that a model is judged on
        sizes = np.bincount(groups)
        largest = max(3 * np.median(sizes[sizes > 0]), len(groups) * max(test_share, validation_share) / 2)
        rank = np.where(sizes[groups] > largest, rank - len(rank) - BLOCKS, rank)
    parts = np.full(len(rank), Part.TRAINING, dtype=np.uint8)
    for part, share in ((Part.TEST, test_share), (Part.VALIDATION, validation_share)):
        free = parts == Part.TRAINING
        if share > 0:
            parts[free & (rank >= _lowest_held_rank(rank[free], share))] = part
    return parts


def deal_folds(groups: np.ndarray, count: int | None = None, classes: np.ndarray | None = None) -> np.ndarray:
    """Each row's fold, (rows,), with whole groups and about equal sizes. Few groups each get their own.

    The seed has no say, so that all runs on one table are judged on the same folds. With the rows'
    `classes`, each fold gets its share of each.
    """
    _groups, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    filled = np.zeros(min(len(sizes), count or max(_FEWEST_FOLDS, _FOLD_ROWS // len(groups))))
    shuffled, folds = np.random.default_rng(0).permutation(len(sizes)), np.empty(len(sizes), dtype=int)
    strata = np.zeros(len(sizes), dtype=int) if classes is None else group_strata(codes, classes)
    by_stratum = np.zeros((strata.max() + 1, len(filled)))
    for group in shuffled[np.lexsort((-sizes[shuffled], strata[shuffled]))]:
        folds[group] = np.lexsort((filled, by_stratum[strata[group]]))[0]
        filled[folds[group]] += sizes[group]
        by_stratum[strata[group], folds[group]] += sizes[group]
    return folds[codes]


def _lowest_held_rank(rank: np.ndarray, share: float) -> int:
    """The rank from which the rows make up most nearly `share`. At least one rank stays below it."""
    ranks, counts = np.unique(rank, return_counts=True)
    if len(ranks) < 2:
        return int(ranks[0]) + 1
    rows_from_here_up = np.cumsum(counts[::-1])[::-1]
    wanted = int(len(rank) * share + 1e-9)
    return int(ranks[1 + np.argmin(np.abs(rows_from_here_up[1:] - wanted))])
