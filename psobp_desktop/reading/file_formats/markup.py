"""HTML tables and Excel 2003 XML, which web systems hand out under the name .xls."""

from collections.abc import Iterable, Iterator
from typing import Any

from psobp_desktop.core.errors import check_stop
from psobp_desktop.reading.file_formats.sheet import Sheet, damaged
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.limits import check_size
from psobp_desktop.reading.raw_cells import RawCells, raw_cells_of

_OFFICE = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{_OFFICE}}}"

# The value, its column if stated, and the rows and columns that it spans.
Spanning = tuple[str | float, int | None, int, int]


def markup_sheets(data: bytes, job: Job) -> list[Sheet]:
    from lxml import etree

    try:
        if b"<Workbook" in data[:4096] and _OFFICE.encode() in data[:4096]:
            parser = etree.XMLParser(encoding="utf-8", resolve_entities=False)
            sheets = etree.fromstring(data.lstrip(), parser).iter(f"{_SS}Worksheet")
            return [
                Sheet.of(sheet.get(f"{_SS}Name", "1"), _raw_cells(_xml_rows(sheet), job)) for sheet in sheets
            ]
        page = etree.fromstring(data, etree.HTMLParser(encoding="utf-8"))
    except (etree.LxmlError, ValueError):
        raise damaged() from None
    tables = [] if page is None else page.xpath("//table[not(.//table)]")
    if tables and b"</table" not in data.lower():
        raise damaged()
    return [
        Sheet.of(str(number) if len(tables) > 1 else "", _raw_cells(_html_rows(table), job))
        for number, table in enumerate(tables, 1)
    ]


def _html_rows(table: Any) -> Iterator[list[Spanning]]:
    for line_break in table.iter("br"):
        line_break.tail = " " + (line_break.tail or "")
    for row in table.iter("tr"):
        yield [
            (
                " ".join("".join(cell.itertext()).split()),
                None,
                _count(cell, "rowspan"),
                _count(cell, "colspan"),
            )
            for cell in row.iter("td", "th")
        ]


def _xml_rows(sheet: Any) -> Iterator[list[Spanning]]:
    height = 0
    for row in sheet.iter(f"{_SS}Row"):
        skipped = max(_count(row, f"{_SS}Index") - 1 - height, 0)
        height += skipped + 1
        check_size(height, 1)
        yield from ([] for _ in range(skipped))
        yield [_xml_cell(cell) for cell in row.iter(f"{_SS}Cell")]


def _xml_cell(cell: Any) -> Spanning:
    data = cell.find(f"{_SS}Data")
    content = "" if data is None else "".join(data.itertext())
    value = float(content) if content and data.get(f"{_SS}Type") == "Number" else content
    index, down, across = (_count(cell, _SS + name) for name in ("Index", "MergeDown", "MergeAcross"))
    return value, index - 1 if index else None, down + 1, across + 1


def _count(element: Any, attribute: str) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() else 0


def _raw_cells(rows: Iterable[list[Spanning]], job: Job) -> RawCells:
    lines: list[list[str | float]] = []
    hanging: dict[int, tuple[str | float, int]] = {}  # column -> a value from above, and its last row
    for number, cells in enumerate(rows):
        check_stop(job.stop)
        line = {column: value for column, (value, last) in hanging.items() if last >= number}
        column = 0
        for value, stated, down, across in cells:
            column = column if stated is None else stated
            while column in line:
                column += 1
            check_size(number + 1, column + across)
            for part in [value] + [""] * (across - 1):
                line[column], hanging[column] = part, (part, number + down - 1)
                column += 1
        lines.append([line.get(column, "") for column in range(max(line, default=-1) + 1)])
    return raw_cells_of(lines)
