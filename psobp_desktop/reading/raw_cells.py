"""Cells as every source delivers them, before anything is known of layout or meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, zip_longest
from typing import Any

import numpy as np

from psobp_desktop.core.names import label_of
from psobp_desktop.core.sampling import blocks, positions_by_key
from psobp_desktop.reading.limits import MAX_CELLS, check_size
from psobp_desktop.reading.spelling import BLANK, NUMBER, TIME, shapes_of, type_of

PROBE_ROWS = 500  # layout is judged on this many rows
_BLOCK_CELLS = 1_000_000  # masks of this size reuse their memory

Index = slice | np.ndarray | list[int]
# The numbers of a column, and the texts of those of its cells that hold no number.
Parted = tuple[np.ndarray | None, Sequence[str] | None]


class Words:
    """The texts of a sheet, by code. Code 0 is no text."""

    def __init__(self, texts: list[str], shape_codes: np.ndarray, shapes: list[str]) -> None:
        self.texts = np.array(texts, object)
        self.shape_codes = shape_codes
        self.shapes = shapes
        self.types = np.array([type_of(shape) for shape in shapes], np.uint8)[shape_codes]


@dataclass(frozen=True)
class Cells:
    """One column or one row. A cell is a number, or the code of a text, or neither."""

    numbers: np.ndarray
    codes: np.ndarray
    types: np.ndarray
    words: Words

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: Index) -> "Cells":
        return Cells(self.numbers[index], self.codes[index], self.types[index], self.words)

    def texts(self) -> list[str]:
        texts = self.words.texts[np.where(self.types == BLANK, 0, self.codes)]
        stored = ~np.isnan(self.numbers)
        texts[stored] = [label_of(number) for number in self.numbers[stored].tolist()]
        return texts.tolist()

    @cached_property
    def by_shape(self) -> list[tuple[str, np.ndarray]]:
        """Each shape of text, with the positions of the cells that have it."""
        positions = np.flatnonzero(self.codes != 0)
        shapes = self.words.shape_codes[self.codes[positions]]
        return [(self.words.shapes[shape], positions[members]) for shape, members in positions_by_key(shapes)]

    def texts_at(self, positions: np.ndarray) -> list[str]:
        return self.words.texts[self.codes[positions]].tolist()


@dataclass(frozen=True)
class RawCells:
    """A rectangle of cells, each a number, the code of a text in `words`, or blank."""

    numbers: np.ndarray  # (rows, columns) float64, NaN where the cell is not stored as a number
    codes: np.ndarray
    types: np.ndarray
    words: Words
    rows: np.ndarray  # where each row and column stood in the source, from 0
    columns: np.ndarray
    line_widths: Sequence[int] = field(default=())  # the fields of a text file's first lines

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def filled(self) -> np.ndarray:
        return self.types != BLANK

    @cached_property
    def valued(self) -> np.ndarray:
        return (self.types == NUMBER) | (self.types == TIME)

    @cached_property
    def unbroken(self) -> np.ndarray:
        """The columns that hold only numbers, or only times. They need no look row by row."""
        lowest, highest = self.types.min(axis=0, initial=255), self.types.max(axis=0, initial=0)
        return (lowest == highest) & np.isin(lowest, (NUMBER, TIME))

    def row(self, index: int) -> Cells:
        return Cells(self.numbers[index], self.codes[index], self.types[index], self.words)

    def column(self, index: int) -> Cells:
        return Cells(self.numbers[:, index], self.codes[:, index], self.types[:, index], self.words)

    def take(self, rows: Index = slice(None), columns: Index = slice(None)) -> "RawCells":
        rows, columns = _as_slice(rows), _as_slice(columns)
        numbers, codes, types = (part[rows][:, columns] for part in (self.numbers, self.codes, self.types))
        return RawCells(
            numbers, codes, types, self.words, self.rows[rows], self.columns[columns], self.line_widths
        )

    def without_empty_rows(self) -> "RawCells":
        return self.take(np.asarray(self.types.any(axis=1)))

    def transposed(self) -> "RawCells":
        rows, columns = np.arange(self.width), np.arange(self.height)
        return RawCells(self.numbers.T, self.codes.T, self.types.T, self.words, rows, columns)

    def follows_blank(self, row: int) -> bool:
        return row > 0 and self.rows[row] - self.rows[row - 1] > 1

    def fill_down(self, top: int, bottom: int, column: int) -> None:
        """Give every row of a merged cell its value."""
        if top < self.height and column < self.width:
            for part in (self.numbers, self.codes, self.types):
                part[top : bottom + 1, column] = part[top, column]


class RawCellsBuilder:
    """Collects a source's cells block by block, so that no step holds the interpreter for long."""

    def __init__(self, expected_rows: int = 0) -> None:
        self.height = 0
        self.width = 0
        self._texts = [""]
        self._shapes = {"": 0}
        self._shape_codes = [np.zeros(1, np.int32)]
        # Numbers go straight to their place: touching fresh memory twice costs as much as parsing.
        self._numbers = np.empty((expected_rows, 0))
        self._codes: list[tuple[Index, int, np.ndarray]] = []

    def add_rows(self, rows: Sequence[Sequence[Any]], spell: Callable[[Any], str] = str) -> None:
        self._grow(len(rows), max(map(len, rows), default=0))
        for column, cells in enumerate(zip_longest(*rows, fillvalue="")):
            self._put(column, cells, spell)

    def add_columns(self, columns: Sequence[Parted]) -> None:
        """Add a block whose columns are already parted into numbers and texts."""
        self._grow(max(len(part) for part in columns[0] if part is not None), len(columns))
        for column, (numbers, texts) in enumerate(columns):
            self._store(column, numbers, texts)

    def build(self, line_widths: Sequence[int] = ()) -> RawCells:
        shape = (self.height, self.width)
        words = Words(self._texts, np.concatenate(self._shape_codes), list(self._shapes))
        numbers = self._numbers[: self.height]
        codes, types = np.zeros(shape, np.int32, order="F"), np.zeros(shape, np.uint8, order="F")
        for rows, column, block in self._codes:
            codes[rows, column], types[rows, column] = block, words.types[block]
        for few in blocks(self.width, 1 + _BLOCK_CELLS // max(1, self.height)):
            np.copyto(types[:, few], NUMBER, where=~np.isnan(numbers[:, few]), casting="unsafe")
        return RawCells(numbers, codes, types, words, np.arange(shape[0]), np.arange(shape[1]), line_widths)

    def _grow(self, rows: int, width: int) -> None:
        top, old = self.height, self._numbers
        self.height, self.width = top + rows, max(self.width, width)
        check_size(self.height, self.width)
        if self.height > len(old) or self.width > old.shape[1]:
            room = len(old) if self.height <= len(old) else max(self.height, 2 * len(old))
            room = min(room, MAX_CELLS // max(self.width, 1))
            self._numbers = np.empty((room, self.width), order="F")
            self._numbers[:top] = np.nan
            self._numbers[:top, : old.shape[1]] = old[:top]
        self._numbers[top : self.height] = np.nan

    def _put(self, column: int, cells: Sequence[Any], spell: Callable[[Any], str]) -> None:
        kinds = set(map(type, cells))
        if kinds <= {float, int}:
            self._store(column, np.array(cells, float), None)
        elif kinds == {str}:
            self._store(column, None, cells)
        else:
            numbers = np.array([cell if type(cell) in (float, int) else np.nan for cell in cells], float)
            others = compress(cells, np.isnan(numbers).tolist())
            self._store(column, numbers, ["" if type(cell) is float else spell(cell) for cell in others])

    def _store(self, column: int, numbers: np.ndarray | None, texts: Sequence[str] | None) -> None:
        if numbers is not None:
            self._numbers[self.height - len(numbers) : self.height, column] = numbers
        if texts is not None and any(texts):
            rows: Index = slice(self.height - len(texts), self.height)
            if numbers is not None:
                rows = self.height - len(numbers) + np.flatnonzero(np.isnan(numbers))
            self._codes.append((rows, column, self._encode(texts)))

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        distinct = dict.fromkeys(texts)
        distinct.pop("", None)
        codes = dict(zip(distinct, range(len(self._texts), len(self._texts) + len(distinct)), strict=True))
        codes[""] = 0
        cleaned = [word.replace("\0", "").strip().strip("\ufeff\u200b") for word in distinct]
        shapes = shapes_of(cleaned)
        for shape in dict.fromkeys(shapes):
            self._shapes.setdefault(shape, len(self._shapes))
        self._texts += cleaned
        self._shape_codes.append(np.fromiter(map(self._shapes.__getitem__, shapes), np.int32, len(shapes)))
        return np.fromiter(map(codes.__getitem__, texts), np.int32, len(texts))


def raw_cells_of(rows: Sequence[Sequence[Any]]) -> RawCells:
    builder = RawCellsBuilder()
    builder.add_rows(rows)
    return builder.build()


def _as_slice(index: Index) -> Index:
    """A run of neighbours as a slice, which spares copying a large table."""
    if not (isinstance(index, np.ndarray) and index.dtype == bool):
        return index
    kept = np.flatnonzero(index)
    return slice(kept[0], kept[-1] + 1) if len(kept) and kept[-1] - kept[0] == len(kept) - 1 else kept
