"""A workbook in our look, in whose cells a user's text stays text. Rows and columns count from 0."""

import math
import re
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from typing import Literal

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from psobp_desktop import APP_NAME
from psobp_desktop.core.results import Result
from psobp_desktop.views.colours import AMBER, INK, NAVY, RULE, WHITE
from psobp_desktop.views.document import text_width
from psobp_desktop.writers.xml_text import printable

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
MOST_CHARACTERS = 32_767
FIRST_DATE = datetime(1900, 3, 1)  # Excel's calendar is wrong before this day

_FONT = {"font_name": "Arial", "font_size": 10, "font_scheme": "none"}  # a scheme would override the name
_A4 = 9


@dataclass(frozen=True)
class Look:
    """How a cell is formatted."""

    size: int = 10
    bold: bool = False
    colour: str = INK
    fill: str | None = None
    align: Literal["left", "center", "right"] = "left"
    ruled: bool = False
    number_format: str = "General"


BODY = Look()
TITLE = Look(size=16, bold=True, colour=NAVY)
HEADER = Look(bold=True, colour=WHITE, fill=NAVY, align="center")


class Book:
    """A workbook under construction."""

    def __init__(self, title: str = "", result: Result | None = None) -> None:
        self._content = BytesIO()
        # In memory: temporary files would fail on a full system disk, and could leave users' data behind.
        self.workbook = Workbook(self._content, {"in_memory": True, "default_format_properties": _FONT})
        label = result.label if result else ""
        self.workbook.set_properties({"author": APP_NAME, "title": printable(title)[:255], "category": label})
        self._formats: dict[tuple[Look, bool], Format] = {}

    def add_sheet(self, title: str, *, landscape: bool = False) -> Worksheet:
        """A new sheet that prints on A4, one page wide."""
        sheet = self.workbook.add_worksheet(self._free_name(title))
        sheet.set_paper(_A4)
        if landscape:
            sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_margins(left=0.5, right=0.5, top=0.5, bottom=0.7)
        sheet.set_footer("&C&A    &P / &N")
        return sheet

    def put(
        self, sheet: Worksheet, row: int, column: int, value: str | float | datetime, look: Look | None = BODY
    ) -> None:
        """Write one cell. Text is never taken for a formula or a link. With no look, it has its column's."""
        if isinstance(value, datetime) and value < FIRST_DATE:
            value = value.isoformat(" ")
        cell_format = look and self.format(look, wrapped=isinstance(value, str))
        if isinstance(value, str) and value:
            sheet.write_string(row, column, value.encode(errors="replace").decode(), cell_format)
        else:
            sheet.write(row, column, value, cell_format)

    def format(self, look: Look, *, wrapped: bool = False) -> Format:
        """The cell format of a look. What does not wrap shrinks to fit, so that no number shows as ####."""
        if (look, wrapped) not in self._formats:
            properties = {
                "font_size": look.size,
                "bold": look.bold,
                "font_color": f"#{look.colour}",
                "align": look.align,
                "valign": "vcenter",
                "indent": 0 if look.align == "center" else 1,
                "text_wrap" if wrapped else "shrink": True,
                "num_format": look.number_format,
                **({"bg_color": f"#{look.fill}"} if look.fill else {}),
                **({"bottom": 1, "bottom_color": f"#{RULE}"} if look.ruled else {}),
            }
            self._formats[look, wrapped] = self.workbook.add_format(properties)
        return self._formats[look, wrapped]

    def put_header(
        self, sheet: Worksheet, names: list[str], least_widths: list[float], number_formats: list[str]
    ) -> None:
        """Write names in the first row, over columns that are wide enough for them and a filter button."""
        height = 24.0
        for column, (name, least, code) in enumerate(zip(names, least_widths, number_formats, strict=True)):
            width = min(50, max(text_width(name) + 5, least))
            sheet.set_column(column, column, width, self.workbook.add_format({"num_format": code}))
            self.put(sheet, 0, column, name, HEADER)
            height = max(height, text_height(name, width, HEADER))
        sheet.set_row(0, height)
        sheet.repeat_rows(0)

    def tint(self, sheet: Worksheet, cells: str, condition: str, fill: str = AMBER) -> None:
        """Colour cells where a formula holds. It is written for the first of them."""
        tinted = self.workbook.add_format({"bg_color": f"#{fill}"})
        sheet.conditional_format(cells, {"type": "formula", "criteria": f"={condition}", "format": tinted})

    def packed(self) -> bytes:
        """The finished file. Nothing can be added afterwards."""
        self.workbook.close()
        return self._content.getvalue()

    def _free_name(self, title: str) -> str:
        stem = " ".join(re.sub(r"[\[\]:*?/\\'：\U00010000-\U0010ffff]", " ", printable(title)).split()) or "_"
        taken = {sheet.get_name().casefold() for sheet in self.workbook.worksheets()}
        name, number = stem[:31].strip(), 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem[:26]} {number}"
        return name


def text_height(words: str, width: float, look: Look) -> float:
    """The height of wrapped text, in points. Excel does not fit the height of merged cells by itself."""
    room = max(1.0, (width - 2) * BODY.size / look.size / (1.05 if look.bold else 1))
    lines = sum(max(1, math.ceil(text_width(line) / room)) for line in words.split("\n"))
    return min(409, lines * look.size * 1.4 + 5)


def decimal_format(places: int, size: float = 0) -> str:
    """The number format with this many decimals, or with an exponent where that would be too long."""
    if places > 8 or abs(size) >= 1e11:
        return "0.000E+00"
    return "0." + "0" * places if places else "0"
