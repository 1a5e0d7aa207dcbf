"""Cell ranges as Excel writes them."""

import re

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import name_key
from psobp_desktop.reading.raw_cells import RawCells

_RANGE = re.compile(r"([A-Z]{0,3})([1-9]\d{0,8})?(?::([A-Z]{0,3})([1-9]\d{0,8})?)?")


def column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def cropped(raw: RawCells, cell_range: str) -> RawCells:
    """The cells within a range. Any side may be left open: "B2:D", "B:D", "5:100"."""
    found = _RANGE.fullmatch(name_key(cell_range).upper().replace("$", ""))
    if not found:
        raise UserError(text("{range} is not a range of cells. Write it like B2:D57.", range=cell_range))
    left, top, right, bottom = found.groups()
    rows = slice(int(top or 1) - 1, int(bottom) if bottom else None)
    part = raw.take(rows, slice(column_index(left or "A"), column_index(right) + 1 if right else None))
    if not part.filled.any():
        raise UserError(text("The range {range} is empty.", range=cell_range))
    return part
