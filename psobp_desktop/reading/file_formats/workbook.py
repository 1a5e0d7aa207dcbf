"""xlsx, xlsm, xlsb, xls and ods, through calamine."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from io import BytesIO
from itertools import islice
from typing import Any

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.language import text
from psobp_desktop.reading.cell_formats import cell_formats
from psobp_desktop.reading.cell_ranges import column_index
from psobp_desktop.reading.file_formats.sheet import Sheet, damaged, encrypted_by_company, not_a_table
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.limits import MAX_CELLS, check_bytes, check_size, too_many_cells
from psobp_desktop.reading.raw_cells import PROBE_ROWS, RawCells, RawCellsBuilder

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"

_BLOCK_CELLS = 50_000
_ODS_MANIFEST = "META-INF/manifest.xml"
# The records BOF, perhaps WriteProtect, and FilePass ([MS-XLS] 2.1.7.20.3).
_XLS_PASSWORD = re.compile(rb"\x09\x08\x10\0\0\x06\x05\0.{12}(\x86\0\0\0)?\x2f\0", re.DOTALL)
_DECLARED_END = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_CELL_WITH_VALUE = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><[vif]')


def workbook_sheets(data: bytes, job: Job) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets = []
    with _explaining_failure():
        # calamine has no merged cells for ods.
        merges = data.startswith(OLE) or "content.xml" not in _checked_parts(data, job)
        if data.startswith(OLE):
            _refuse_encrypted(data)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        for about in book.sheets_metadata:
            check_stop(job.stop)
            if about.typ == SheetTypeEnum.WorkSheet:
                cells = book.get_sheet_by_name(about.name, load_merged_cells=merges)
                top, whole = (partial(_raw_cells, cells, merges, rows, job) for rows in (PROBE_ROWS, None))
                hidden = about.visible != SheetVisibleEnum.Visible
                formats = partial(cell_formats, data, about.name)
                sheets.append(Sheet(about.name, cells.height, top, whole, hidden, formats))
    return sheets


def _refuse_encrypted(data: bytes) -> None:
    """Name the cause, which calamine does not when it reads from memory."""
    if "DRMEncrypted".encode("utf-16-le") in data:  # Microsoft's rights management
        raise encrypted_by_company()
    if "EncryptedPackage".encode("utf-16-le") in data or _XLS_PASSWORD.search(data):
        raise _protected()


def _protected() -> UserError:
    return UserError(
        text(
            "The workbook is protected by a password. Open it in Excel or WPS, clear the password "
            "(in Excel: File > Info > Protect Workbook), save a copy and open that."
        )
    )


@contextmanager
def _explaining_failure() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError:
        raise _protected() from None
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
    ) as error:
        raise (too_many_cells() if "limit exceeded" in str(error) else damaged()) from None
    except BaseException as error:
        # A panic in calamine's Rust code arrives as a class that cannot be imported.
        if type(error).__name__ == "PanicException":
            raise damaged() from None
        raise


def _checked_parts(data: bytes, job: Job) -> list[str]:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        names = archive.namelist()
        if _ODS_MANIFEST in names and b"encryption-data" in archive.open(_ODS_MANIFEST).read(1 << 20):
            raise _protected()
        if not any(name == "content.xml" or name.lower().startswith("xl") for name in names):
            raise not_a_table()
        check_bytes(sum(part.file_size for part in archive.infolist()))
        for name in names:
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                _check_extent(archive, name, job)
    return names


def _check_extent(archive: zipfile.ZipFile, name: str, job: Job) -> None:
    """Refuse a stray far cell before calamine allocates the whole rectangle up to it."""
    with archive.open(name) as part:
        block = part.read(4096)
        declared = _DECLARED_END.search(block)
        if not declared or (column_index(declared[1].decode()) + 1) * int(declared[2]) <= MAX_CELLS:
            return
        # Mere formatting also swells the declared size, so look at the cells themselves.
        width = 0
        while block:
            check_stop(job.stop)
            if cells := _CELL_WITH_VALUE.findall(block):
                width = max(width, *(column_index(letters.decode()) + 1 for letters in dict(cells)))
                check_size(int(cells[-1][1]), width)
            block = part.read(1 << 20)


def _raw_cells(cells: Any, merges: bool, most_rows: int | None, job: Job) -> RawCells:
    builder = RawCellsBuilder()
    if cells.start is None:
        return builder.build()
    height, width = cells.end[0] + 1, cells.end[1] + 1
    if most_rows is None:
        check_size(height, width)
    rows = islice(cells.iter_rows(preserve_errors=True), most_rows)
    with _explaining_failure():
        while block := list(islice(rows, _BLOCK_CELLS // width + 1)):
            check_stop(job.stop)
            # Rows come without the empty columns at their left.
            margin = [""] * (width - len(block[0]))
            builder.add_rows([margin + row for row in block] if margin else block, _spelled)
    raw = builder.build()
    for (top, left), (bottom, _right) in cells.merged_cell_ranges if merges else ():
        raw.fill_down(top, bottom, left)
    return raw


def _spelled(cell: Any) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(getattr(cell, "value", cell))
