"""A first sheet of up to a million rows.

XlsxWriter makes a call for every cell, which at this size takes minutes. So it writes the workbook with the
header alone, and the rows are streamed into that sheet's XML.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from io import BytesIO
from itertools import chain
from threading import Event
from typing import BinaryIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from lxml import etree
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.views.axes import serial_days
from psobp_desktop.views.column_text import (
    chunks,
    label_texts,
    number_texts,
    restore_words,
    time_texts,
    time_unit,
)
from psobp_desktop.views.document import text_width
from psobp_desktop.writers.excel.book import FIRST_DATE, MOST_CHARACTERS, MOST_COLUMNS, MOST_ROWS, Book
from psobp_desktop.writers.xml_text import coded

_TIME_FORMATS = {"D": "yyyy-mm-dd", "s": "yyyy-mm-dd hh:mm:ss", "ms": "yyyy-mm-dd hh:mm:ss.000"}
_ZIP64_CELLS = 20_000_000  # fewer stay under the 2 GB of a plain zip, which old programs prefer


class LongTable:
    """Columns as a workbook's first sheet. Make it on an empty book, add any other sheets, then `save`."""

    def __init__(
        self, book: Book, title: str, columns: Sequence[Column], number_formats: Mapping[str, str]
    ) -> None:
        self._book, self._columns, self._rows = book, columns, len(columns[0].values)
        _check_size(self._rows, len(columns))
        formats = [number_formats.get(column.name) or _number_format(column) for column in columns]
        self.sheet = book.add_sheet(title, landscape=True)
        widths = [_width(column, code) for column, code in zip(columns, formats, strict=True)]
        book.put_header(self.sheet, [column.name for column in columns], widths, formats)
        self.last_cell = xl_rowcol_to_cell(self._rows, len(columns) - 1)
        self.sheet.freeze_panes(1, 0)
        self.sheet.autofilter(0, 0, self._rows, len(columns) - 1)

    def save(self, file: BinaryIO, stop: Event | None = None) -> None:
        huge = self._rows * len(self._columns) > _ZIP64_CELLS
        save_with_rows(self._book, self.sheet, self.last_cell, partial(self._lines, stop), file, huge=huge)

    def _lines(self, stop: Event | None, sheet: etree._Element) -> Iterator[bytes]:
        # A cell that is written out does not inherit its column's style, so each must name it.
        styles = [
            f' s="{span.get("style")}"' if span.get("style") else ""
            for span in sheet.find("{*}cols")
            for _column in range(int(span.get("min")), int(span.get("max")) + 1)
        ]
        for chunk in chunks(self._columns, stop):
            contents = [_contents(column, chunk) for column in self._columns]
            rows = [str(chunk.start + 2 + row) for row in range(len(contents[0]))]
            cells = [_cells(index, styles[index], rows, inner) for index, inner in enumerate(contents)]
            starts, ends = [f'<row r="{row}">' for row in rows], ["</row>"] * len(rows)
            yield "".join(map("".join, zip(starts, *cells, ends, strict=True))).encode()


def save_with_rows(
    book: Book,
    sheet: Worksheet,
    last_cell: str,
    rows: Callable[[etree._Element], Iterable[bytes]],
    file: BinaryIO,
    *,
    huge: bool = False,
) -> None:
    """Save a book with further rows under a sheet's header. `rows` gives their XML, from the sheet's own."""
    streamed = f"xl/worksheets/sheet{book.workbook.worksheets().index(sheet) + 1}.xml"
    with (
        ZipFile(BytesIO(book.packed())) as parts,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as package,
    ):
        for name in parts.namelist():
            with package.open(name, "w", force_zip64=huge and name == streamed) as part:
                if name != streamed:
                    part.write(parts.read(name))
                    continue
                root = etree.fromstring(parts.read(name))
                root.find("{*}dimension").set("ref", f"A1:{last_cell}")
                xml = etree.tostring(root, encoding="UTF-8", standalone=True)
                head, end, tail = xml.partition(b"</sheetData>")
                part.writelines(chain([head], rows(root), [end, tail]))


def _cells(column: int, style: str, rows: list[str], contents: list[str]) -> list[str]:
    start = f'<c r="{xl_col_to_name(column)}'
    return [inner and f'{start}{row}"{style}{inner}' for row, inner in zip(rows, contents, strict=True)]


def _check_size(rows: int, columns: int) -> None:
    if rows >= MOST_ROWS or columns > MOST_COLUMNS:
        raise UserError(
            text(
                "A table of {rows} rows and {columns} columns does not fit an Excel sheet. Save it as .csv.",
                rows=rows,
                columns=columns,
            )
        )


def _contents(column: Column, chunk: slice) -> list[str]:
    """For each cell, its XML from after the style attribute; "" for a blank."""
    values = column.values[chunk]
    if values.dtype == object:
        return label_texts(values, _inline_text, "")
    dated = column.kind is Kind.TIME
    contents = [n and f"><v>{n}</v></c>" for n in number_texts(serial_days(values))]
    if dated and len(early := np.flatnonzero(values < np.datetime64(FIRST_DATE))):
        for row, words in zip(early, time_texts(values[early], time_unit(values)), strict=True):
            contents[row] = _inline_text(words)
    return restore_words(contents, column, chunk, _inline_text)


def _inline_text(words: str) -> str:
    if len(words) > MOST_CHARACTERS:
        raise UserError(
            text("The text “{start}…” is too long for an Excel cell. Save as .csv.", start=words[:20])
        )
    return f' t="inlineStr"><is><t xml:space="preserve">{escape(coded(words))}</t></is></c>'


def _number_format(column: Column) -> str:
    if column.kind is Kind.TIME:
        return _TIME_FORMATS[time_unit(column.values)]
    if column.kind is not Kind.NUMBER:
        return "General"
    # General would show a long ID as 2.02401E+11.
    long_numbers = 1e11 <= np.fmin.reduce(column.values, initial=np.inf) < 1e15
    return "0.0#%" if column.spec.percent else "0" if long_numbers else "General"


def _width(column: Column, number_format: str) -> float:
    if column.values.dtype != object:
        return 18 if number_format == "0" else max(12, len(number_format) + 2)
    return max((text_width(label) + 2 for label in set(subsample(column.values, 2000)) if label), default=0)
