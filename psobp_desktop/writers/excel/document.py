"""Any `Document` as a formatted workbook: a sheet for each section."""

import math
from dataclasses import replace
from datetime import datetime
from functools import cache
from io import BytesIO
from itertools import takewhile
from threading import Event
from typing import BinaryIO

from xlsxwriter.worksheet import Worksheet

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.language import _
from psobp_desktop.core.verdict import Tone
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.colours import MUTED, NAVY, PALE, TONE_FILLS, TONE_INKS
from psobp_desktop.views.document import (
    Block,
    Cell,
    Document,
    Figure,
    Grid,
    Heading,
    Paragraph,
    Section,
    cell_text,
    text_width,
)
from psobp_desktop.writers.excel.book import BODY, HEADER, TITLE, Book, Look, decimal_format, text_height
from psobp_desktop.writers.excel.native_charts import MOST_DRAWN, ChartMaker, is_thinned
from psobp_desktop.writers.logo_size import logo_pixels, logo_size

# Tables of different shapes share a sheet by spanning its equal columns.
_COLUMNS, _COLUMN_WIDTH = 12, 80 / 7
_DIGIT_PIXELS = 7  # the unit of column widths
_PAGE_HEIGHT = 1030  # the points that fit on A4 once the columns are scaled to its width, with some to spare
_LINE_HEIGHT, _CHART_LINES = 18, 13
_CHART_GAP = 7  # in pixels
_LONG_GRID = 30

_HEADING = Look(size=12, bold=True, colour=NAVY, ruled=True)
_NOTE = Look(colour=MUTED)
_TONES = {tone: Look(size=11, bold=True, colour=TONE_INKS[tone], fill=TONE_FILLS[tone]) for tone in Tone}


def write_workbook(document: Document, file: BinaryIO, stop: Event | None = None) -> None:
    book = Book(document.title, document.result)
    add_document(book, document, stop)
    file.write(book.packed())


def add_document(book: Book, document: Document, stop: Event | None = None) -> None:
    """Add a sheet for each section, and after them one with the numbers of the charts."""
    first, *others = document.sections
    sections, charts = [first, *(section for section in others if section.blocks)], ChartMaker(book)
    sheets = [book.add_sheet(section.title) for section in sections]
    for section, sheet in zip(sections, sheets, strict=True):
        heading = (document.title, document.byline) if section is first else (section.title, "")
        writer = _SectionWriter(book, sheet, section, charts, stop)
        if section is first and document.logo:
            writer.add_logo(document.logo)
        writer.write(*heading)


class _SectionWriter:
    """The layout of one section down a sheet, with its printed pages broken between blocks."""

    def __init__(
        self, book: Book, sheet: Worksheet, section: Section, charts: ChartMaker, stop: Event | None
    ) -> None:
        self._book, self._sheet, self._section, self._charts, self._stop = book, sheet, section, charts, stop
        sheet.hide_gridlines(2)
        self._listing = _listing_of(section)
        most = max([_COLUMNS, *(len(_needs(block)) for block in section.blocks if isinstance(block, Grid))])
        self._widths = _listing_widths(self._listing) if self._listing else [_COLUMN_WIDTH] * most
        for column, width in enumerate(self._widths):
            sheet.set_column_pixels(column, column, round(width * _DIGIT_PIXELS))
        self._row = 0  # the next one to write
        self._breaks: list[int] = []
        self._filled = 0.0  # points, of the printed page
        self._free_half = False  # beside the last chart

    def add_logo(self, png: bytes) -> None:
        height = logo_size(png)[1]
        scale = height * 96 / 72 / logo_pixels(png)[1]
        options = {"image_data": BytesIO(png), "x_scale": scale, "y_scale": scale}
        self._sheet.insert_image(self._row, 0, "logo.png", options)
        self._advance(height + 4)

    def write(self, title: str, byline: str) -> None:
        self._across(title, TITLE)
        if byline:
            self._across(byline, _NOTE)
        if any(isinstance(block, Chart) and is_thinned(block) for block in self._section.blocks):
            note = _(
                "Long series are drawn with at most {most} points, which include their peaks.",
                most=MOST_DRAWN,
            )
            self._across(note, _NOTE)
        for index, block in enumerate(self._section.blocks):
            if isinstance(block, Chart):
                self._chart(block)
                continue
            self._free_half = False
            if isinstance(block, Grid):
                self._grid(block)
            elif isinstance(block, Heading):
                self._advance(10)
                self._keep_together(_height_under_heading(self._section.blocks[index + 1 :]))
                self._across(block.words, _HEADING)
                self._advance(4)
            elif isinstance(block, Paragraph):
                self._across(block.words, _TONES[block.tone] if block.tone else BODY)
        self._advance(4)
        self._sheet.print_area(0, 0, self._row - 1, len(self._widths) - 1)
        self._sheet.set_h_pagebreaks(self._breaks)

    def _across(self, words: str, look: Look) -> None:
        self._line([words], [look], [len(self._widths)], padding=8 if look.fill else 0)

    def _grid(self, grid: Grid) -> None:
        spans = _spans(_needs(grid), len(self._widths))
        looks = [Look(ruled=True, align="right" if figures else "left") for figures in grid.figure_columns]
        self._advance(5)
        if grid.header:
            self._line([*grid.header], [replace(HEADER, align=look.align) for look in looks], spans)
        else:
            looks[0] = replace(looks[0], colour=MUTED)
        if grid is self._listing:
            header = self._row - 1
            self._sheet.freeze_panes(header + 1, 0)
            self._sheet.repeat_rows(header)
            self._sheet.autofilter(header, 0, header + len(grid.rows), len(spans) - 1)
        strong = [replace(look, bold=True, fill=PALE) for look in looks]
        tinted = {tone: [replace(look, fill=fill) for look in looks] for tone, fill in TONE_FILLS.items()}
        for index, cells in enumerate(grid.rows):
            plain = tinted[grid.tones[index]] if index in grid.tones else looks
            self._line(cells, strong if index in grid.strong_rows else plain, spans, 18 * grid.to_sign)
        self._advance(5)

    def _line(self, cells: list[Cell], looks: list[Look], spans: list[int], padding: float = 0) -> None:
        row, column, height = self._row, 0, float(_LINE_HEIGHT)
        for cell, look, span in zip(cells, looks, spans, strict=True):
            value, number_format = _stored(cell)
            if span > 1:
                self._sheet.merge_range(row, column, row, column + span - 1, "", self._book.format(look))
            self._book.put(self._sheet, row, column, value, _with_format(look, number_format))
            if isinstance(value, str):
                width = sum(self._widths[column : column + span])
                height = max(height, text_height(value, width, look))
            column += span
        self._advance(height + padding)

    def _chart(self, chart: Chart) -> None:
        columns, wide = len(self._widths), chart.wide
        beside = self._free_half and not wide
        if not beside:
            self._keep_together(_CHART_LINES * _LINE_HEIGHT)
            for _line in range(_CHART_LINES):
                self._advance(_LINE_HEIGHT)
        left, count = (
            (columns // 2, columns - columns // 2) if beside else (0, columns if wide else columns // 2)
        )
        gap, native = _CHART_GAP * beside, self._charts.native(chart)
        height = _CHART_LINES * _LINE_HEIGHT * 4 // 3 - _CHART_GAP
        native.set_size({"width": count * _COLUMN_WIDTH * _DIGIT_PIXELS - gap - 1, "height": height})
        self._sheet.insert_chart(
            self._row - _CHART_LINES, left, native, {"x_offset": gap, "y_offset": _CHART_GAP}
        )
        self._free_half = not (wide or beside)

    def _keep_together(self, height: float) -> None:
        if self._filled + height > _PAGE_HEIGHT:
            self._breaks.append(self._row)
            self._filled = 0

    def _advance(self, height: float) -> None:
        check_stop(self._stop)
        if self._listing is None:
            self._keep_together(height)
        self._sheet.set_row(self._row, height)
        self._row += 1
        self._filled += height


@cache
def _with_format(look: Look, number_format: str) -> Look:
    return replace(look, number_format=number_format)


def _stored(cell: Cell) -> tuple[str | float | datetime, str]:
    """A cell's value and number format."""
    if isinstance(cell, Figure):
        if not math.isfinite(cell.value):
            return cell_text(None), "General"
        return cell.value, decimal_format(cell.places, cell.value)
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=None), "yyyy-mm-dd hh:mm"
    return (cell, "0") if isinstance(cell, int) else (cell_text(cell), "General")


def _height_under_heading(blocks: list[Block]) -> float:
    """The rough height of what stays on the same page as its heading, at most half a page."""
    lines = sum(
        _CHART_LINES if isinstance(block, Chart) else len(block.rows) + 3 if isinstance(block, Grid) else 1
        for block in takewhile(lambda block: not isinstance(block, Heading), blocks)
    )
    return min((lines + 3) * _LINE_HEIGHT, _PAGE_HEIGHT / 2)


def _listing_of(section: Section) -> Grid | None:
    """The long table that has this section to itself, if any. It gets plain columns, to sort and filter."""
    shaped = [block for block in section.blocks if isinstance(block, Grid | Chart)]
    if len(shaped) == 1 and isinstance(grid := shaped[0], Grid) and grid.header:
        return grid if len(grid.rows) > _LONG_GRID or grid.tones else None
    return None


def _listing_widths(grid: Grid) -> list[float]:
    widths = [min(need + 3, 34) for need in _needs(grid)]
    stretch = max(1, 90 / sum(widths))
    return [width * stretch for width in widths]


def _needs(grid: Grid) -> list[float]:
    """The width that each column would like."""
    rows = [*([grid.header] if grid.header else []), *grid.rows[:200]]
    return [max(text_width(cell_text(cell)) for cell in column) + 3 for column in zip(*rows, strict=True)]


def _spans(needs: list[float], columns: int) -> list[int]:
    if len(needs) == 2 and needs[0] <= columns // 3 * _COLUMN_WIDTH:
        return [columns // 3, columns - columns // 3]  # so that lists of names and values line up
    spans = [1] * len(needs)
    for _spare in range(columns - len(needs)):
        # Of a wide table, the row labels come first: its headers can wrap.
        crowded = max(range(len(needs)), key=lambda index: needs[index] / spans[index])
        spans[0 if len(needs) > columns * 2 // 3 and spans[0] == 1 else crowded] += 1
    return spans
