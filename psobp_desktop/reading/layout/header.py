"""Where the header ends and the data begins."""

import re
from collections.abc import Sequence

import numpy as np

from psobp_desktop.core.names import count_matches, match_specs
from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.reading.layout.body_profile import BodyProfile
from psobp_desktop.reading.layout.naming import UNIT_LABEL, is_remark, is_unit_row
from psobp_desktop.reading.raw_cells import RawCells
from psobp_desktop.reading.spelling import NUMBER, TIME, WORD
from psobp_desktop.reading.units import unit_of_cell
from psobp_desktop.reading.values.numbers import parse_numbers

_STATISTIC = re.compile(r"smp|avg|min|max|tot|std|wvc|tmx|tmn|", re.IGNORECASE)  # a logger's extra row


def first_data_row(top: RawCells) -> int:
    """The place of the first row of data among a sheet's first rows; 0 if there is no header."""
    profile = BodyProfile(top)
    solid = (profile.hits > 0) & (profile.clashes == 0) & (profile.filled > profile.width / 2)
    if not profile.typed.any():
        return _below_names(top, int(np.argmax(profile.filled > 0.6 * profile.filled.max())))
    start = _first_solid_row(profile, solid) if solid.any() else int(np.argmax(profile.hits))
    last = None
    for row in range(start):
        if _continues_header(profile, row, last):
            last = row
    # Names may be numbers too: years, wavelengths.
    below = 0 if last is None else last + 1
    first = below + int(np.argmax(profile.filled[below:] > profile.width / 2))
    is_narrow = last is None or profile.filled[:below].max() < profile.filled[first] - 1
    if is_narrow and _is_numbered_header(profile, first, alone=last is None):
        return _below_names(top, first)
    if last is None:
        return min(first, int(np.argmax((profile.hits > 0) & (profile.clashes == 0) & _starts_plainly(top))))
    return last + 1


def _below_names(top: RawCells, row: int) -> int:
    """The first row under a row of names, and under their units if those follow."""
    return row + 1 + (row + 1 < top.height and is_unit_row(top, row + 1))


def _starts_plainly(top: RawCells) -> np.ndarray:
    return np.array([row >= 50 or not is_remark(top.row(row).texts()) for row in range(top.height)])


def _first_solid_row(profile: BodyProfile, solid: np.ndarray) -> int:
    """The first row that looks like data, unless it belongs to the details above the real header."""
    start = int(np.argmax(solid))
    named = (
        (profile.hits == 0) & (profile.clashes > profile.typed.sum() / 2) & (profile.filled >= profile.width)
    )
    for row in np.flatnonzero(named[:100]):
        before, after = solid[:row].sum(), solid[row:].sum()
        texts = profile.raw.row(row).texts()
        if row < start or not after or len(set(texts)) < 0.8 * profile.filled[row]:
            continue
        is_wider = profile.filled[row] > profile.filled[:row].max() and after >= before
        is_first = profile.clashes[row] > 1 and not named[:row].any() and after > before
        is_apart = profile.raw.follows_blank(row) and before <= 5 and after > 2 * before
        is_repeat = any(profile.raw.row(earlier).texts() == texts for earlier in range(start))
        if (is_wider or is_first or is_apart) and not is_repeat:
            start = row + int(np.argmax(solid[row:]))
    return start


def _continues_header(profile: BodyProfile, row: int, last: int | None) -> bool:
    raw = profile.raw
    texts = raw.row(row).texts()
    if profile.has_time(row):
        return last is None and _is_dated_header(profile, row)
    if last is not None and not profile.hits[row] and (is_unit_row(raw, row) or _is_statistics_row(texts)):
        return True
    if profile.clashes[row] <= profile.hits[row] or profile.filled[row] < profile.width / 2:
        return False
    if last is None or profile.filled[row] > profile.filled[: last + 1].max() or profile.width == 1:
        return True
    if is_remark(raw.row(last).texts()):
        return True
    # A first data row may be spoilt by words, but seldom by different words in all its cells.
    words = {cell for cell, clashes in zip(texts, profile.clashing[row], strict=True) if clashes}
    return profile.hits[row] <= len(words) / 10 and (
        len(words) > 1 or (raw.follows_blank(row) and profile.filled[row] > 1)
    )


def _is_dated_header(profile: BodyProfile, row: int) -> bool:
    """Whether a row has the day's date over the times, and names over all the numbers."""
    raw, numeric = profile.raw, profile.kinds == NUMBER
    names = {
        cell for cell, is_name in zip(raw.row(row).texts(), profile.clashing[row], strict=True) if is_name
    }
    if not numeric.any() or len(names) < numeric.sum():
        return False
    column = raw.column(int(np.argmax(profile.kinds == TIME)))
    shapes = column.words.shape_codes[column.codes[row:]]
    return len(names) > 2 or shapes[0] not in shapes[1:]


def _is_statistics_row(texts: list[str]) -> bool:
    return not texts[0] and all(map(_STATISTIC.fullmatch, texts))


def _is_numbered_header(profile: BodyProfile, row: int, alone: bool) -> bool:
    raw = profile.raw
    if row + 1 >= raw.height or profile.has_time(row):
        return False
    numbers, following = (_numbers(raw, index) for index in (row, row + 1))
    if not len(numbers):
        return alone and any(re.search(r"[^\W\d]", cell) for cell in raw.row(row).texts())
    whole = (numbers == np.round(numbers)).all()
    if alone and (profile.clashing[row] & (profile.clashing.sum(axis=0) == 1)).any():
        # A word over a column of labels may be a name too, if it is none of those labels.
        labelled = np.flatnonzero((profile.kinds == WORD) & (raw.types[row] == WORD))
        names = profile.clashes[row] + sum(_is_no_label(raw, row, column) for column in labelled)
        return bool(whole or _is_series(numbers, 3) or names >= profile.hits[row])
    is_years = whole and ((numbers >= 1950) & (numbers <= 2100)).all()
    is_labelled = (raw.types[row] == WORD).any() or (profile.typed & ~raw.filled[row]).any()
    shortest = 2 if is_years and is_labelled else 3 if is_years or numbers[0] == 0 else 5
    return _is_series(numbers, shortest) and not _is_series(following, shortest)


def _is_no_label(raw: RawCells, row: int, column: int) -> bool:
    """Whether a cell differs from all those below it, which repeat themselves."""
    word, *below = raw.column(column)[row:].texts()
    return word not in below and len(set(below)) <= len(below) / 2


def _numbers(raw: RawCells, row: int) -> np.ndarray:
    values = parse_numbers(raw.row(row)).values
    return values[~np.isnan(values)]


def _is_series(numbers: np.ndarray, shortest: int) -> bool:
    steps = np.diff(numbers)
    if len(numbers) < shortest or steps[0] == 0:
        return False
    is_even = np.allclose(steps, np.median(steps), rtol=0.1 if len(steps) > 10 else 1e-6, atol=0)
    return is_even and (len(steps) > 1 or abs(steps[0]) == 1)


def known_header(top: RawCells, known: Sequence[ColumnSpec]) -> tuple[int, int, int]:
    """The row with the most known names: how many it holds, its index, and the first data row."""
    counts = [count_matches(top.row(row).texts(), known) for row in range(min(top.height, 100))]
    head = int(np.argmax(counts))
    specs = match_specs([" ".join(name.split()) for name in top.row(head).texts()], known)
    start = head + 1
    while start < top.height and not top.follows_blank(start) and _describes(top, start, specs):
        start += 1
    return counts[head], head, start


def _describes(top: RawCells, row: int, specs: list[ColumnSpec | None]) -> bool:
    """Whether a row belongs to the header.

    Under known names only units are header: any other row of words is a row to predict.
    """
    texts = top.row(row).texts()
    cells = [(cell, spec) for cell, spec in zip(texts, specs, strict=True) if cell]
    if {cell == spec.unit for cell, spec in cells if spec} == {True}:
        return True
    measured = [cell for cell, spec in cells if not spec or spec.kind is Kind.NUMBER]
    if top.valued[row].any() or not measured:
        return False
    unit_count = sum(unit_of_cell(cell) is not None for cell in measured)
    has_own_unit = any((spec and cell == spec.unit) or UNIT_LABEL.fullmatch(cell) for cell, spec in cells)
    return (
        has_own_unit
        or (unit_count > len(measured) / 2 and is_unit_row(top, row))
        or _is_statistics_row(texts)
    )
