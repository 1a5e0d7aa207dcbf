"""What calamine does not tell of a sheet: which rows are hidden, and which cells show percent."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from io import BytesIO
from xml.etree import ElementTree

import numpy as np

from psobp_desktop.reading.cell_ranges import column_index

# Unpacking a long sheet a second time would slow its reading. This much holds some 200,000 cells.
_SEARCHED_BYTES = 8 << 20
_BUILT_IN_PERCENT = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')  # a percent sign in these is only shown
_HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^>]* hidden="(?:1|true)"')
_ROW = re.compile(rb'<row r="(\d+)"')


@dataclass(frozen=True)
class CellFormats:
    """The hidden rows and percent cells among a sheet's first rows. Rows and columns count from 0."""

    hidden_rows: list[int] = field(default_factory=list)
    is_filtered: bool = False
    percent_rows: dict[int, list[int]] = field(default_factory=dict)  # by column
    searched_rows: float = np.inf
    tells_percent: bool = True  # False where cells may show percent unnoticed

    def percent_cells(self, rows: np.ndarray, column: int) -> np.ndarray | None:
        """Which of these cells show percent. Below the searched rows, a column goes on as it ended."""
        if not (found := self.percent_rows.get(column)):
            return None
        goes_on = found[-1] >= 0.9 * self.searched_rows
        return np.isin(rows, found) | (goes_on & (rows >= self.searched_rows))


def cell_formats(data: bytes, sheet: str) -> CellFormats:
    """The formats of a sheet of an xlsx workbook. Other kinds of workbook tell none."""
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            with archive.open(_part_of(archive, sheet)) as part:
                xml = part.read(_SEARCHED_BYTES)
            styles = _percent_styles(archive)
    except (KeyError, zipfile.BadZipFile, ElementTree.ParseError):
        return CellFormats(tells_percent=False)
    percent_rows: dict[int, list[int]] = {}
    if styles:
        cells = re.compile(rb'<c r="([A-Z]+)(\d+)"(?: t="n")? s="(?:%b)"' % "|".join(styles).encode())
        for letters, row in cells.findall(xml):
            percent_rows.setdefault(column_index(letters.decode()), []).append(int(row) - 1)
    last = _ROW.match(xml, xml.rfind(b"<row ")) if len(xml) == _SEARCHED_BYTES else None
    return CellFormats(
        [int(row) - 1 for row in _HIDDEN_ROW.findall(xml)] if b' hidden="' in xml else [],
        b'filterMode="1"' in xml[:4096],
        percent_rows,
        int(last[1]) - 1 if last else np.inf,
    )


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    book, links = (
        ElementTree.fromstring(archive.read(name))
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {
        entry.get("name"): targets.get(value, "")
        for entry in book.iterfind("{*}sheets/{*}sheet")
        for key, value in entry.items()
        if key.endswith("}id")
    }
    return posixpath.normpath(posixpath.join("/xl", parts[sheet])).lstrip("/")


def shows_percent(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _percent_styles(archive: zipfile.ZipFile) -> list[str]:
    """The numbers of the cell styles that show a value times 100."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = _BUILT_IN_PERCENT | {
        own.get("numFmtId")
        for own in styles.iterfind("{*}numFmts/{*}numFmt")
        if shows_percent(own.get("formatCode", ""))
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return [str(number) for number, style in cell_styles if style.get("numFmtId") in formats]
