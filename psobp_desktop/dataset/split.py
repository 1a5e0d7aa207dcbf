"""Which rows train, which stop the training, and which judge it."""

from enum import IntEnum

import numpy as np

from psobp_desktop.language import text


class Part(IntEnum):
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


def split_units(rank: np.ndarray, test_share: float, validation_share: float) -> np.ndarray:
    """The part of each row. The highest ranks are held out, and rows of equal rank stay together."""
    parts = np.full(len(rank), Part.TRAINING, dtype=np.uint8)
    for part, share in ((Part.TEST, test_share), (Part.VALIDATION, validation_share)):
        free = parts == Part.TRAINING
        if share > 0:
            parts[free & (rank >= _lowest_held_rank(rank[free], share))] = part
    return parts


def _lowest_held_rank(rank: np.ndarray, share: float) -> int:
    ranks, counts = np.unique(rank, return_counts=True)
    if len(ranks) < 2:
        return int(ranks[0]) + 1
    rows_from_here_up = np.cumsum(counts[::-1])[::-1]
    wanted = int(len(rank) * share + 1e-9)
    return int(ranks[1 + np.argmin(np.abs(rows_from_here_up[1:] - wanted))])


def shuffled_rank(units: np.ndarray, seed: int) -> np.ndarray:
    """A seeded random rank for each row, equal for the rows of one unit."""
    _, first_rows, unit_of_row = np.unique(units, return_index=True, return_inverse=True)
    # Ranks follow positions and never values, so that no value can move a row across the split.
    return np.random.default_rng(seed).permutation(len(units))[first_rows][unit_of_row]
