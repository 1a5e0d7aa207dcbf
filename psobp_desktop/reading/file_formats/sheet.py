"""What every format offers: sheets, of which one is read in full."""

from collections.abc import Callable
from dataclasses import dataclass

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.reading.cell_formats import CellFormats
from psobp_desktop.reading.raw_cells import PROBE_ROWS, RawCells


@dataclass(frozen=True)
class Sheet:
    """One table of a file, whose cells are read on demand."""

    name: str  # empty in a format without sheets
    height: int
    top: Callable[[], RawCells]  # the first rows, to choose among sheets
    whole: Callable[[], RawCells]
    hidden: bool = False
    formats: Callable[[], CellFormats] = CellFormats

    @staticmethod
    def of(name: str, raw: RawCells) -> "Sheet":
        return Sheet(name, raw.height, lambda: raw.take(slice(PROBE_ROWS)), lambda: raw)


def damaged() -> UserError:
    return UserError(text("The file is damaged or cut off. Copy or export it again."))


def not_a_table() -> UserError:
    return UserError(
        text(
            "The file is not a table in a known format. Save the data as an Excel workbook or a CSV file. "
            "If it is one, and opens in Excel or WPS, your company's software may have encrypted it: "
            "ask your IT department for a decrypted copy."
        )
    )


def encrypted_by_company() -> UserError:
    return UserError(
        text(
            "The file is encrypted by your company's document protection, so only approved programs can "
            "read it. Saving it again does not help. Ask your IT department for a decrypted copy, or to "
            "approve this program."
        )
    )
