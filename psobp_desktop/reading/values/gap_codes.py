"""Numbers that loggers write for "no value", such as -200 or -9999."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from psobp_desktop.core.findings import Finding, finding, listed, listed_columns
from psobp_desktop.core.names import label_of, match_specs
from psobp_desktop.core.table import ColumnSpec, Kind, Table
from psobp_desktop.reading.values.numbers import with_range

_NINES = [10.0**digits - 1 for digits in range(3, 13)] + [999.9, 999.99, 9999.9, 9999.99, 99999.9, 99999.99]
_CODES = np.array(
    [*_NINES, 32767, 65535, 2147483647, 4294967295]
    + [-code for code in (*_NINES, 99, 99.9, 99.99, 200, 999.25, 6999, 7999, 8888, 32767, 32768, 2147483648)]
)
_HUGE = 1e30  # an overflowed float


def find_gap_codes(columns: Sequence[np.ndarray]) -> list[tuple[float, ...]]:
    """For each column, the usual codes that stand far outside its other values."""
    suspects = [_suspects(values) for values in columns]
    proven = {code for found in suspects for code, is_clear in found.items() if is_clear}
    return [tuple(code for code in found if code in proven) for found in suspects]


def new_gap_codes(values: np.ndarray, spec: ColumnSpec) -> tuple[float, ...]:
    """The usual codes that stand far outside both the known column's values and these, even in one row."""
    if spec.largest is None or not _ends_in_code(values):
        return ()
    coded = np.isin(values, _CODES)
    lowest = np.fmin.reduce(values[~coded], initial=-spec.largest if spec.lowest is None else spec.lowest)
    largest = np.fmax.reduce(np.abs(values[~coded]), initial=spec.largest)
    return tuple(
        code
        for code in np.unique(values[coded]).tolist()
        if abs(code) > 4 * largest or code < 0 <= lowest or code < lowest - 2 * (largest - lowest)
    )


def with_gap_codes_of(table: Table, known: Sequence[ColumnSpec]) -> Table:
    """A table that was read by itself, with each known column's own codes as gaps in that column alone."""
    columns, hit = list(table.columns), dict[str, list[float]]()
    for place, spec in enumerate(match_specs(table.names, known)):
        column = columns[place]
        if not spec or column.kind is not Kind.NUMBER:
            continue
        if codes := [code for code in spec.gap_codes if code in column.values]:
            values = _as_gaps(column.values, codes)
            held = None if column.held is None else _as_gaps(column.held, codes)
            own_spec = structs.replace(column.spec, gap_codes=(*column.spec.gap_codes, *codes))
            columns[place] = with_range(replace(column, spec=own_spec, values=values, held=held))
            hit[column.name] = codes
    if not hit:
        return table
    notice = gap_code_notice({code for codes in hit.values() for code in codes}, hit)
    return replace(table, columns=columns, notices=(*table.notices, notice))


def gap_code_notice(codes: Iterable[float], names: Iterable[str]) -> Finding:
    shown = (label_of(float(code)) for code in sorted(codes))
    return finding("gap_codes", codes=listed(shown), names=listed_columns(names))


def _as_gaps(values: np.ndarray, codes: list[float]) -> np.ndarray:
    return np.where(np.isin(values, codes), np.nan, values)


def _ends_in_code(values: np.ndarray) -> bool:
    return bool(_is_code(np.array([np.fmin.reduce(values), np.fmax.reduce(values)])).any())


def _is_code(values: np.ndarray) -> np.ndarray:
    return np.isin(values, _CODES) | (np.abs(values) >= _HUGE)


def _suspects(values: np.ndarray) -> dict[float, bool]:
    """Codes outside the column's values: True if clearly so, False if another column must confirm it."""
    if not _ends_in_code(values):
        return {}
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    coded = _is_code(distinct)
    if np.count_nonzero(np.abs(distinct) >= _HUGE) > 4:
        return {}
    verdicts = {
        float(code): _verdict(code, count, distinct[~coded], counts[~coded].sum())
        for code, count in zip(distinct[coded], counts[coded], strict=True)
    }
    return {code: bool(verdict) for code, verdict in verdicts.items() if verdict is not None}


def _verdict(code: float, count: int, others: np.ndarray, other_count: int) -> bool | None:
    if not len(others):
        return code <= -999
    distance = max(others[0] - code, code - others[-1])
    spread = others[-1] - others[0]
    # Levels of an experiment, such as -200, 0, 200, are as far from each other as from the code.
    step = np.median(np.diff(others)) if len(others) > 1 else 0
    if distance < abs(code) / 2 or distance < 4 * step:
        return None
    if code > 0:
        is_far = distance > 4 * np.abs(others).max() or (count > 2 and distance > 1.5 * spread)
        return is_far and (other_count >= 5 or code > 100 * np.abs(others).max())
    if distance > 2 * spread:
        return len(others) > 2 or code <= -999
    # A quantity that is never negative, with one negative value that keeps coming back.
    return (count > 2 and len(others) >= 10) if others[0] >= 0 else None
