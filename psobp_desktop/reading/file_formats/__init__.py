"""A file's bytes as raw cells. The format is known by the content, never by the file's name."""

import re

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import finding
from psobp_desktop.core.language import listing, text
from psobp_desktop.core.names import count_matches, find_name
from psobp_desktop.reading.file_formats.delimited import delimited_cells
from psobp_desktop.reading.file_formats.encoding import to_utf8
from psobp_desktop.reading.file_formats.markup import markup_sheets
from psobp_desktop.reading.file_formats.matlab import matlab_sheets
from psobp_desktop.reading.file_formats.sheet import Sheet, encrypted_by_company, not_a_table
from psobp_desktop.reading.file_formats.workbook import OLE, ZIP, workbook_sheets
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.raw_cells import RawCells

_MARKUP = re.compile(rb"\s*<(\?xml|!doctype|!--|html|head|meta|body|table|style|div|workbook)", re.IGNORECASE)
_OTHER_FORMATS = re.compile(rb'%PDF|\{\\rtf|\s*(\[\s*)?\{\s*"')
_PROTECTION = re.compile(rb"%TSD-Header-###%|E-SafeNet\0")  # marks of products that encrypt every file
_NAME_ROWS = 100


def read_sheet(data: bytes, job: Job) -> tuple[RawCells, tuple[str, ...]]:
    """The cells of the chosen sheet, and the names of all sheets."""
    sheets = _sheets(data, job)
    if not sheets:
        raise not_a_table()
    sheet = _named_sheet(sheets, job.options.sheet) or _likeliest_sheet(sheets, job)
    job.detected["sheet"] = sheet.name or None
    raw = sheet.whole()
    job.formats = sheet.formats()
    return raw, tuple(sheet.name for sheet in sheets if sheet.name)


def _sheets(data: bytes, job: Job) -> list[Sheet]:
    if data.startswith((ZIP, OLE)):
        return workbook_sheets(data, job)
    if data.startswith(b"MATLAB") and data[126:128] in (b"IM", b"MI"):
        return matlab_sheets(data, job.stop)
    if _PROTECTION.search(data[:64]):
        raise encrypted_by_company()
    if _OTHER_FORMATS.match(data):
        return []
    data = to_utf8(data, job)
    if _MARKUP.match(data):
        return markup_sheets(data, job)
    return [Sheet.of("", delimited_cells(data, job))]


def _named_sheet(sheets: list[Sheet], name: str | None) -> Sheet | None:
    if name is None or not sheets[0].name:
        return None
    if (place := find_name(name, [sheet.name for sheet in sheets])) is not None:
        return sheets[place]
    names = listing((sheet.name for sheet in sheets), most=20)
    raise UserError(text("There is no sheet {name}. The sheets are: {names}.", name=name, names=names))


def _likeliest_sheet(sheets: list[Sheet], job: Job) -> Sheet:
    """The first sheet with a fair share of the data, among those that hold most of the known names."""
    used = [sheet for sheet in sheets if sheet.height]
    used = [sheet for sheet in used if not sheet.hidden] or used or sheets
    if len(used) == 1:
        return used[0]
    tops = [sheet.top() for sheet in used]
    names = [_known_names(top, job) for top in tops]
    sizes = [
        top.valued.sum() * sheet.height / max(top.height, 1) if count == max(names) else -1
        for sheet, top, count in zip(used, tops, names, strict=True)
    ]
    chosen = next(sheet for sheet, size in zip(used, sizes, strict=True) if size >= max(sizes) / 3)
    job.note(finding("sheet_chosen", name=chosen.name))
    rivals = [sheet for sheet, size in zip(used, sizes, strict=True) if size > max(sizes) / 10]
    if others := [sheet for sheet in rivals if sheet is not chosen]:
        choices = [(listing([sheet.name]), {"sheet": sheet.name}) for sheet in [chosen, *others]]
        job.ask(text("Several sheets hold data. Which one is meant?"), *choices)
    return chosen


def _known_names(top: RawCells, job: Job) -> tuple[int, bool]:
    """How many known names stand in one line, and whether that is a row: instructions list them downwards."""
    if not job.known:
        return 0, False
    rows = [top.row(row).texts() for row in range(min(top.height, _NAME_ROWS))]
    columns = [top.column(column).texts() for column in range(min(top.width, 5))]
    across, down = (
        max((count_matches(line, job.known) for line in lines), default=0) for lines in (rows, columns)
    )
    return max(across, down), across >= down
