"""Names and units from the rows above the data."""

import re
from dataclasses import dataclass

import numpy as np

from psobp_desktop.reading.raw_cells import RawCells
from psobp_desktop.reading.spelling import GAP, WORD
from psobp_desktop.reading.units import is_unit, unit_of_cell, unit_of_name

_MOST_HEADER_ROWS = 10
UNIT_LABEL = re.compile(r"\W*(units?|einheit|(计量)?单位)\W*", re.IGNORECASE)
_REMARK = re.compile(r"(#|//|\*) ?\w.*[ :].*|# .*|.*[:：]|[^\d(（]+(: |：).+", re.DOTALL)
_DETAIL = re.compile(r"operator|site|plant|project|author|title|version|file|操作员|项目名称", re.IGNORECASE)


@dataclass
class Header:
    """The name and the unit of each column, and where they stand."""

    names: list[str]
    units: list[str]
    top: int  # the first row that is not a title or preamble
    row: int  # the row that holds most of the names


def is_remark(texts: list[str]) -> bool:
    """Whether a row is a remark, like "# Exported today" or "Operator:, Li"."""
    cells = [cell for cell in texts if cell] or [""]
    return bool(_REMARK.fullmatch(cells[0][:200]) or (len(cells) == 2 and _DETAIL.fullmatch(cells[0])))


def is_unit_row(raw: RawCells, row: int) -> bool:
    texts = [cell for cell in raw.row(row).texts() if cell]
    if row == 0 or not texts:
        return False
    if UNIT_LABEL.fullmatch(texts[0]) and len(texts) > 1 and raw.filled[row - 1].sum() > 1:
        return not is_remark(raw.row(row - 1).texts())
    units = [unit for unit in map(unit_of_cell, texts) if unit is not None]
    if not any(units):
        return len(units) == len(texts)
    # A, V and W may be names as well; then no row as full stands above them.
    is_plain = any(re.search(r"[°℃%/(\[]", cell) for cell in texts if unit_of_cell(cell))
    above = raw.filled[:row].sum(axis=1).max()
    if is_plain:
        return min(len(units), above) >= len(texts) / 2
    return len(units) > len(texts) / 2 and above >= len(texts)


def read_header(head: RawCells, used: np.ndarray, row: int | None = None) -> Header:
    """The names and units in the rows above the data.

    `used` marks the columns that hold data. With `row`, the names are in that row alone.
    """
    if not head.height:
        return Header([""] * head.width, [""] * head.width, 0, 0)
    first = max(head.height - _MOST_HEADER_ROWS, 0) if row is None else row
    lines = {
        index: [" ".join(cell.split()) for cell in head.row(index).texts()]
        for index in range(first, head.height)
    }
    unit_rows = [index for index in lines if index > first and is_unit_row(head, index)]
    if row is None:
        scores = {index: _score(head, index, lines[index], used) for index in lines if index not in unit_rows}
        row = max(scores, key=scores.__getitem__)
        parts = _name_rows(head, lines, scores, row, used)
    else:
        parts = {row: lines[row]}
        unit_rows = unit_rows or [index for index in list(lines)[1:2] if any(map(is_unit, lines[index]))]
    names = _joined(parts)
    unit_row = next((lines[index] for index in unit_rows if index > row), [""] * head.width)
    units = [
        _stated_unit(cell) or next(filter(None, (unit_of_name(part[column]) for part in parts.values())), "")
        for column, cell in enumerate(unit_row)
    ]
    return Header(names, units, min(parts), row)


def _stated_unit(cell: str) -> str:
    unit = unit_of_cell(cell)
    return "" if UNIT_LABEL.fullmatch(cell) else cell if unit is None else unit


def _score(head: RawCells, row: int, texts: list[str], used: np.ndarray) -> float:
    """How well a row names the columns: many different words, above the data and close to it."""
    worded = np.isin(head.types[row], (WORD, GAP))
    distinct = {
        cell: 1 if word else 0.7 for cell, word, use in zip(texts, worded, used, strict=True) if cell and use
    }
    score = sum(distinct.values()) - 0.1 * (head.filled[row] & ~used).any()
    is_apart = any(head.follows_blank(below) for below in range(row + 1, head.height))
    is_title = head.filled[row].sum() == 1 and row + 1 < head.height
    return score * (0.6 if is_apart else 1) * (0.6 if is_remark(texts) else 1) * (0.9 if is_title else 1)


def _name_rows(
    head: RawCells, lines: dict[int, list[str]], scores: dict[int, float], best: int, used: np.ndarray
) -> dict[int, list[str]]:
    """The best row, a full second naming such as a translation, and what it takes to tell columns apart."""
    parts = {best: lines[best]}
    for row in (best - 1, best + 1):
        least = (0.75 if row > best else 0.9) * max(scores[best], used.sum())
        if used.sum() > 1 and scores.get(row, 0) >= least:
            parts[row] = lines[row]
    spare = {
        row: _spread_right(lines[row], lines.get(row + 1))
        for row in scores
        if row not in parts and head.filled[row, 1:].any() and not is_remark(lines[row])
        if not any(head.follows_blank(between) for between in range(row + 1, best + 1))
    }
    while spare:
        gains = {row: _distinct(parts | {row: texts}, used) for row, texts in spare.items()}
        row = max(gains, key=lambda row: (gains[row], -abs(row - best)))
        if gains[row] <= _distinct(parts, used):
            break
        parts[row] = spare.pop(row)
    # A row of group names may have come out best; then it too covers the blanks to its right.
    if best + 1 in parts:
        parts[best] = _spread_right(lines[best], lines[best + 1])
    return parts


def _spread_right(texts: list[str], below: list[str] | None) -> list[str]:
    """A header row with each group's name repeated over the names below and to its right."""
    spread = list(texts)
    for column in range(1, len(texts)):
        if below and not texts[column] and below[column] and below[column - 1]:
            spread[column] = spread[column - 1]
    return spread


def _joined(parts: dict[int, list[str]]) -> list[str]:
    columns = zip(*(parts[row] for row in sorted(parts)), strict=True)
    return [" ".join(dict.fromkeys(filter(None, cells))) for cells in columns]


def _distinct(parts: dict[int, list[str]], used: np.ndarray) -> int:
    return len({name for name, use in zip(_joined(parts), used, strict=True) if name and use})
