"""What a report says, apart from the kind of file that holds it. All in the current language."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from psobp_desktop.core.numerals import NO_VALUE, decimals_for, figure
from psobp_desktop.core.results import Result
from psobp_desktop.core.verdict import Tone
from psobp_desktop.views.charts import Chart

MOST_PRINTED_ROWS = 400  # of one table: about eight pages
EVERY_ROW = 20_000  # the most that are printed when all are asked for


@dataclass(frozen=True)
class Figure:
    """A number that keeps its full value, and is shown to a few digits."""

    value: float
    decimals: int | None = None

    @property
    def places(self) -> int:
        return decimals_for(self.value) if self.decimals is None else self.decimals

    def __str__(self) -> str:
        return figure(self.value) if self.decimals is None else f"{self.value:z.{self.decimals}f}"


Cell = str | int | Figure | datetime | None


def figure_cell(value: float | None, decimals: int | None = None) -> Cell:
    """A number as a cell, which is blank if the number is missing or not finite."""
    return Figure(float(value), decimals) if value is not None and math.isfinite(value) else None


def percent_cell(share: float | None, decimals: int = 1) -> Cell:
    return None if share is None else figure_cell(100 * share, decimals)


def error_decimals(error: float, digits: int = 3) -> int:
    """The decimals for a table of errors of about this size. An exact fit would ask for too many."""
    return min(10, decimals_for(error, digits))


def text_width(words: str) -> int:
    """The width of text in columns, of which a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in words)


def cell_text(cell: Cell) -> str:
    if isinstance(cell, datetime):
        return f"{cell:%Y-%m-%d %H:%M}"
    return NO_VALUE if cell is None else str(cell)


@dataclass(frozen=True)
class Heading:
    """The title of the blocks beneath it."""

    words: str


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    words: str
    tone: Tone | None = None  # set on a verdict


@dataclass(frozen=True)
class Grid:
    """A table of cells to show, as opposed to a `Table` of data."""

    header: list[str]  # empty for a list of names and values
    rows: list[list[Cell]]
    strong_rows: tuple[int, ...] = ()
    tones: dict[int, Tone] = field(default_factory=dict)  # of tinted rows
    to_sign: bool = False  # its rows leave room for a pen
    most_printed: int = MOST_PRINTED_ROWS

    @property
    def figure_columns(self) -> list[bool]:
        """Whether each column holds figures, which stand to the right.

        A list of names and values has none.
        """
        columns = list(zip(*self.rows, strict=True)) or [()] * len(self.header)
        return [bool(self.header) and not any(isinstance(c, str | datetime) for c in cs) for cs in columns]


Block = Heading | Paragraph | Grid | Chart


def paragraphs(texts: Iterable[object]) -> list[Block]:
    return [Paragraph(str(words)) for words in texts]


def grid_of_columns(columns: Sequence[tuple[str, list[Cell]]], tones: dict[int, Tone] | None = None) -> Grid:
    """A listing that is printed whole, from each column's name and cells."""
    names, cells = zip(*columns, strict=True)
    rows = [list(row) for row in zip(*cells, strict=True)]
    return Grid(list(names), rows, tones=tones or {}, most_printed=EVERY_ROW)


@dataclass(frozen=True)
class Section:
    """A chapter of a document, and a sheet of its workbook. One without blocks is left out."""

    title: str
    blocks: list[Block]
    in_print: list[Block] | None = None  # what PDF and Word show instead
    on_new_page: bool = False


@dataclass(frozen=True)
class Document:
    """A report: a title and its sections."""

    title: str
    sections: list[Section]
    byline: str = ""  # under the title
    result: Result = Result.MODEL_REPORT  # its kind, which a saved file states
    logo: bytes = b""  # a PNG file
