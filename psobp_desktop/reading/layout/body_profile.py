"""What the body of a table looks like, and how well a row fits it."""

from functools import cached_property

import numpy as np

from psobp_desktop.reading.raw_cells import RawCells
from psobp_desktop.reading.spelling import BLANK, NUMBER, TIME, WORD

_SAMPLE_ROWS = 20_000


class BodyProfile:
    """The kind of value that each column usually holds."""

    def __init__(self, raw: RawCells) -> None:
        self.raw = raw
        sample = raw.take(slice(None, None, raw.height // _SAMPLE_ROWS + 1))
        values = sample.valued.sum(axis=1)
        usual = np.median(values[values > 0]) if values.any() else 0
        body = sample.types[values >= usual / 2]
        numbers, times, words = ((body == kind).sum(axis=0) for kind in (NUMBER, TIME, WORD))
        # NUMBER or TIME for each column of values, WORD for labels, BLANK for an unused one.
        self.kinds = np.select(
            [words > numbers + times, times > numbers, numbers > 0], [WORD, TIME, NUMBER], BLANK
        ).astype(np.uint8)
        self.typed = _is_typed(self.kinds)
        self.width = float(np.median((body != BLANK).sum(axis=1))) if len(body) else 0.0

    @cached_property
    def _broken(self) -> tuple[np.ndarray, np.ndarray]:
        """The cell types and the kinds of some columns; the others are a hit in every row."""
        broken = ~self.raw.unbroken
        return self.raw.types[:, broken], self.kinds[broken]

    @cached_property
    def filled(self) -> np.ndarray:
        return _per_row(self._broken[0] != BLANK) + np.count_nonzero(self.raw.unbroken)

    @cached_property
    def hits(self) -> np.ndarray:
        """In each row, the cells that hold their column's kind of value."""
        types, kinds = self._broken
        return _per_row((types == kinds) & _is_typed(kinds)) + np.count_nonzero(self.raw.unbroken)

    @cached_property
    def clashing(self) -> np.ndarray:
        return _clashing(self.raw.types, self.kinds)

    @cached_property
    def clashes(self) -> np.ndarray:
        return _per_row(_clashing(*self._broken))

    def has_time(self, row: int) -> bool:
        return bool(((self.kinds == TIME) & (self.raw.types[row] == TIME)).any())


def _is_typed(kinds: np.ndarray) -> np.ndarray:
    return (kinds == NUMBER) | (kinds == TIME)


def _clashing(types: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    return _is_typed(kinds) & (types != kinds) & (_is_typed(types) | (types == WORD))


def _per_row(marks: np.ndarray) -> np.ndarray:
    return marks.sum(axis=1, dtype=np.int16).astype(int)  # several times faster than counting in 64 bits
