"""Recognising the rows that a model was trained on, when they turn up again in another file."""

from collections.abc import Sequence

import numpy as np

from psobp_desktop.reading import Column, Kind

_COMMON = 3


@np.errstate(over="ignore")
def marks_of(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """A hash of each row's values, to the digits that survive being saved in another format."""
    from pandas.util import hash_array

    marks = np.zeros(len(rows), dtype=np.uint64)
    for column in columns:
        values = column.values[rows]
        if column.kind is Kind.NUMBER:
            values = np.where(np.isnan(values), np.inf, values + 0.0).astype(np.float32)
        marks = marks * np.uint64(1_000_003) + hash_array(values)
    return (marks >> np.uint64(32)).astype(np.uint32)


def telling_marks(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """Without those of common rows, such as a plant at rest, which new data has just as well."""
    marks, counts = np.unique(marks_of(columns, rows), return_counts=True)
    return marks[counts < _COMMON]
