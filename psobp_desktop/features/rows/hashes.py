"""Hashes of rows, by which duplicates are found, and training rows are recognised in another file."""

from collections.abc import Iterable, Sequence

import numpy as np

from psobp_desktop.core.sampling import blocks
from psobp_desktop.core.table import Column, Kind

_BLOCK_ROWS = 65_536  # pandas keeps the GIL while it hashes texts
_COMMON = 3  # equal rows


def row_hashes(columns: Iterable[np.ndarray], row_count: int) -> np.ndarray:
    """A 64-bit hash of each row's values, (rows,)."""
    import pandas as pd  # whole: importing a part would not wait for another thread that is loading it

    hashes = np.zeros(row_count, dtype=np.uint64)
    for values in columns:
        for block in blocks(row_count, _BLOCK_ROWS):
            hashes[block] = hashes[block] * np.uint64(1_000_003) + pd.util.hash_array(values[block])
    return hashes


def rounded_hashes(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """A hash of each row's values, to the digits that survive being saved in another format."""
    return row_hashes((_rounded(column, rows) for column in columns), len(rows))


def portable_hashes(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """The `rounded_hashes` in 32 bits, as a model stores them."""
    return (rounded_hashes(columns, rows) >> np.uint64(32)).astype(np.uint32)


@np.errstate(over="ignore")
def _rounded(column: Column, rows: np.ndarray) -> np.ndarray:
    values = column.values[rows]
    if column.kind is not Kind.NUMBER:
        return values
    return np.where(np.isnan(values), np.inf, values + 0.0).astype(np.float32)


def distinctive_hashes(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    """The sorted hashes of all but common rows, such as a plant at rest, which new data has just as well."""
    hashes, counts = np.unique(portable_hashes(columns, rows), return_counts=True)
    return hashes[counts < _COMMON]


def is_among(hashes: np.ndarray, sorted_hashes: np.ndarray) -> np.ndarray:
    """A mask of the hashes that are in `sorted_hashes`. `np.isin` would take longer, and keep the GIL."""
    order, found = np.argsort(hashes), np.empty(len(hashes), dtype=bool)
    rising = hashes[order]  # in any other order, each search would miss the processor's cache
    found[order] = np.searchsorted(sorted_hashes, rising, "right") > np.searchsorted(sorted_hashes, rising)
    return found


def repeat_count(hashes: np.ndarray) -> int:
    """How many hashes equal an earlier one. `np.unique` takes 30 times as long for a million integers."""
    rising = np.sort(hashes)
    return int(np.count_nonzero(rising[1:] == rising[:-1]))
