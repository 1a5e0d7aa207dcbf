"""What the body of a table looks like, and how well a row fits it."""

from functools import cached_property

import numpy as np

from psobp_desktop.reading.grid import Grid
from psobp_desktop.reading.spelling import BLANK, NUMBER, TIME, WORD

_SAMPLE_ROWS = 20_000


class Profile:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        sample = grid.take(slice(None, None, grid.height // _SAMPLE_ROWS + 1))
        values = sample.valued.sum(axis=1)
        usual = np.median(values[values > 0]) if values.any() else 0
        body = sample.types[values >= usual / 2]
        numbers, times, words = ((body == kind).sum(axis=0) for kind in (NUMBER, TIME, WORD))
        # NUMBER or TIME for each column of values, WORD for labels, BLANK for an unused one.
        self.kinds = np.select(
            [words > numbers + times, times > numbers, numbers > 0], [WORD, TIME, NUMBER], BLANK
        ).astype(np.uint8)
        self.typed = (self.kinds == NUMBER) | (self.kinds == TIME)
        self.width = float(np.median((body != BLANK).sum(axis=1))) if len(body) else 0.0

    @cached_property
    def filled(self) -> np.ndarray:
        return _per_row(self.grid.filled)

    @cached_property
    def hits(self) -> np.ndarray:
        """In each row, the cells that hold their column's kind of value."""
        return _per_row((self.grid.types == self.kinds) & self.typed)

    @cached_property
    def clashing(self) -> np.ndarray:
        types = self.grid.types
        return self.typed & (types != self.kinds) & (self.grid.valued | (types == WORD))

    @cached_property
    def clashes(self) -> np.ndarray:
        return _per_row(self.clashing)

    def has_time(self, row: int) -> bool:
        return bool(((self.kinds == TIME) & (self.grid.types[row] == TIME)).any())


def _per_row(marks: np.ndarray) -> np.ndarray:
    return marks.sum(axis=1, dtype=np.int16).astype(int)  # several times faster than counting in 64 bits
