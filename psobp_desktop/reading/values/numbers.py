"""Numbers however they are written."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from psobp_desktop.core.table import Column, ColumnSpec, Kind, Mark
from psobp_desktop.reading.raw_cells import Cells
from psobp_desktop.reading.spelling import NUMBER, WORD, Numeral, narrow, numeral
from psobp_desktop.reading.unit_conversion import SAME, Conversion, conversion

# Cells that prove a decimal point, that prove a comma, that are like 1.234, and that are like 1,234.
POINT, COMMA, OPEN_POINT, OPEN_COMMA = range(4)

_PLAIN = {
    ".": str.maketrans("dD", "ee", ",' "),
    ",": str.maketrans(",dD", ".ee", ".' "),
}
_MOST_AS_FRACTION = 1.5  # a share that passes this is counted in percent
_NO_COLUMN = ColumnSpec(name="", kind=Kind.NUMBER)


@dataclass
class Numbers:
    """A column's numbers, and how they were written."""

    values: np.ndarray
    percent: np.ndarray  # which cells carry a percent sign; their values are not yet divided
    limits: int = 0  # cells like "<0.01"
    unit: str = ""  # of cells like "12 kg"
    converted: list[str] = field(default_factory=list)  # the other units that cells were written in


def _numerals(cells: Cells) -> Iterator[tuple[Numeral, np.ndarray]]:
    for shape, positions in cells.by_shape:
        if found := numeral(shape):
            yield found, positions


def _digits(cells: Cells, found: Numeral, positions: np.ndarray) -> list[str]:
    return [narrow(cell[found.digits]) for cell in cells.texts_at(positions)]


def decimal_evidence(cells: Cells) -> np.ndarray:
    """The counts of cells, (4,), under POINT, COMMA, OPEN_POINT and OPEN_COMMA."""
    counts = np.zeros(4, int)
    for found, positions in _numerals(cells):
        if found.has_mark and len(found.marks) == 1:
            counts[POINT if found.marks == "." else COMMA] += len(positions)
        elif found.has_mark:
            digits = _digits(cells, found, positions)
            proven = sum(cell[0] == "0" for cell in digits)  # no group of thousands starts with 0
            side = POINT if "." in digits[0] else COMMA
            counts[[side, side + OPEN_POINT]] += proven, len(digits) - proven
    return counts


def likelier_mark(evidence: np.ndarray) -> Mark | None:
    """The decimal mark that the cells prove. One slip of the hand does not turn many 1.234 into 1234."""
    if evidence[COMMA] > evidence[POINT] + evidence[OPEN_POINT] / 20:
        return ","
    return "." if evidence[POINT] else None


def remembered_mark(spec: ColumnSpec, evidence: np.ndarray) -> Mark:
    """How the model's column settles 1,234 or 1.234 where the file proves nothing."""
    largest = np.inf if spec.largest is None else spec.largest
    if evidence[OPEN_COMMA]:
        return "," if spec.decimal == "," or largest < 100 else "."
    return "," if spec.decimal == "," and largest >= 1000 else "."


def parse_numbers(cells: Cells, mark: Mark = ".", column: ColumnSpec = _NO_COLUMN) -> Numbers:
    """The cells as numbers.

    `mark` settles only the cells that can be read both ways. Cells in another unit than the column's
    are converted, or else not read.
    """
    result = Numbers(cells.numbers.copy(), np.zeros(len(cells), bool))
    numerals = list(_numerals(cells))
    result.unit = _written_unit(cells, numerals, column.unit)
    column = structs.replace(column, unit=result.unit)
    for found, every in numerals:
        for unit, positions in _by_unit(cells, found, every):
            change = conversion(unit, column) if column.unit or not unit else None
            in_shares = found.percent and conversion("%", column) not in (None, SAME)  # 0.2% among ppm
            unit, change = ("%", conversion("%", column)) if in_shares else (unit, change)
            is_limit = found.limit or (change is None and found.may_be_limit)
            if change is None and not found.may_be_limit:
                continue
            sizes = np.array(_floats(_digits(cells, found, positions), found, mark))
            result.values[positions] = (change or SAME).apply(-sizes if found.negative else sizes)
            result.percent[positions] = found.percent and not in_shares
            result.limits += is_limit * len(positions)
            if change not in (None, SAME) and unit not in result.converted:
                result.converted.append(unit)
    result.values[np.isinf(result.values)] = np.nan
    return result


def _by_unit(cells: Cells, found: Numeral, positions: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """Cells of one shape by their unit, which may hold digits that the shape hides."""
    if not found.unit:
        return [("", positions)]
    units = np.array([cell[found.unit] for cell in cells.texts_at(positions)], object)
    return [(unit, positions[units == unit]) for unit in dict.fromkeys(units.tolist())]


def _floats(digits: list[str], found: Numeral, mark: str) -> list[float]:
    if found.has_mark and len(found.marks) == 2:
        own = "." if digits and "." in digits[0] else ","
        return [float(cell.translate(_PLAIN[own if cell[0] == "0" else mark])) for cell in digits]
    plain = "\0".join(digits).translate(_PLAIN[found.marks[0]])
    return list(map(float, plain.split("\0"))) if digits else []


def _written_unit(cells: Cells, numerals: list[tuple[Numeral, np.ndarray]], unit: str) -> str:
    units = Counter(
        cell[found.unit] for found, positions in numerals if found.unit for cell in cells.texts_at(positions)
    )
    if unit or not units:
        return unit
    lettered = [(found, positions) for found, positions in numerals if found.unit]
    if (
        all(found.may_be_limit for found, _ in lettered)
        and units.total() < np.isin(cells.types, (NUMBER, WORD)).sum()
    ):
        return ""  # 0.004L among bare numbers is a limit of detection, and no volume
    commonest, count = units.most_common(1)[0]
    # "2A" beside "2B" or "2" is a label, not a current.
    is_letter = len(commonest) == 1 and commonest.isascii()
    return "" if is_letter and count < 0.9 * np.count_nonzero(cells.types) else commonest


def scale_percent(numbers: Numbers, spec: ColumnSpec | None, shown: np.ndarray | None = None) -> bool:
    """Bring "12%" to the column's scale. True if that is 0.12, as Excel stores it.

    `shown` marks the cells that hold 0.12 and that a workbook shows as 12%.
    """
    values, signed = numbers.values, numbers.percent
    if spec is None and shown is None and not signed.any():
        return False
    read = ~np.isnan(values)
    shown = np.zeros(len(values), bool) if shown is None else shown & read & ~signed
    bare = read & ~signed & ~shown
    if spec:
        fractions = _holds_fractions(spec, np.abs(values[shown]))
        if spec.percent and spec.largest is not None and spec.largest <= _MOST_AS_FRACTION and bare.any():
            # 12 typed for 12%. Where most are like that, so is a 0.8 among them.
            is_percent = np.abs(values) > min(_MOST_AS_FRACTION, 10 * (spec.largest or 1))
            signed = signed | (bare & (is_percent | (is_percent[bare].mean() > 0.5)))
    else:
        written, others = np.abs(np.r_[values[signed & read], 100 * values[shown]]), np.abs(values[bare])
        if not len(written):
            return False
        fractions = not others.any() or np.median(others[others > 0]) < np.median(written) / 10
    if fractions:
        # Through the text, so that 12.3% is exactly the 0.123 of a workbook.
        values[signed] = [float(f"{value / 100:.15g}") for value in values[signed].tolist()]
        numbers.percent |= shown
    else:
        values[shown] = Conversion(100).apply(values[shown])
    return bool(fractions)


def _holds_fractions(spec: ColumnSpec, shown: np.ndarray) -> bool:
    """Whether a known column holds 12% as 0.12. `shown` are the sizes of new cells in a percent format."""
    if spec.percent or (spec.largest is not None and 100 * shown.max(initial=0) > 5 * spec.largest):
        return True  # it may have come from cells whose percent format was not seen
    is_large = spec.largest is not None and spec.largest > _MOST_AS_FRACTION
    return not (is_large or "%" in narrow(spec.unit))


def with_range(column: Column) -> Column:
    """A number column whose spec has the range of its values."""
    lowest, highest = (float(end.reduce(column.values, initial=np.nan)) for end in (np.fmin, np.fmax))
    if np.isnan(lowest):
        return column
    return replace(column, spec=structs.replace(column.spec, lowest=lowest, largest=max(highest, -lowest)))
