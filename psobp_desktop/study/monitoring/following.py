"""Following a file or a folder: what has changed, and the rows that are new in it.

A file is open only while its bytes are read, since on Windows an open handle blocks Excel's save.
"""

import codecs
import os
import re
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np
from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import opened
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column, Kind, ReadOptions, Table
from psobp_desktop.features.rows.hashes import row_hashes
from psobp_desktop.reading import SUFFIXES
from psobp_desktop.reading.file_formats.workbook import OLE, ZIP
from psobp_desktop.reading.limits import check_bytes
from psobp_desktop.study.monitoring.tables import cells_of

SETTLING = 60.0  # seconds for which a last line without its line end must stay as it is

_EDGE = 65_536  # bytes at the start of a file, and before its new lines, that are checked each time
_CHECKED_WHOLE = 4_000_000  # bytes up to which all earlier lines are checked too
_ASKED_DIRECTLY = 8
_MARKUP = re.compile(rb"<(\?xml|html|table)\b", re.IGNORECASE)
_MARKUP_END = re.compile(rb"</(html|table|workbook)>", re.IGNORECASE)

Signature = tuple[int, int]  # a file's size and time of change
Parse = Callable[[bytes, ReadOptions | None], Table]  # with None, by the user's own options


class Cursor(msgspec.Struct, frozen=True, kw_only=True):
    """How far a file has been logged."""

    signature: Signature = (-1, -1)
    inode: int = 0
    # Where a text file may be taken up again, and how to tell that all before it is as it was.
    # A file that must be read whole has no offset, and its checksum is that of its rows' cells.
    offset: int = 0
    rows: int = 0
    checksum: int = 0
    edge_checksum: int = 0
    last_row: str = ""
    options: ReadOptions = ReadOptions()


@dataclass(frozen=True)
class Piece:
    """The rows of a file from `first_row` on."""

    table: Table
    first_row: int
    cursor: Cursor  # once they are logged
    held_back: bool = False  # a last line that may be cut


def signatures(path: Path) -> dict[str, Signature]:
    """The file, or each data file of the folder, with its signature. Raises UserError if it is away."""
    try:
        if not path.is_dir():
            return {str(path): _signature(path.stat())}
        with os.scandir(path) as listing:
            found = {entry.path: _signature(entry.stat()) for entry in listing if _is_data(entry)}
        # Windows lists an old size for a file that a logger keeps open.
        for name in sorted(found, key=lambda name: found[name][1])[-_ASKED_DIRECTLY:]:
            found[name] = _signature(Path(name).stat())
        return found
    except OSError:
        raise UserError(text("{path} cannot be reached.", path=path)) from None


def _is_data(entry: os.DirEntry[str]) -> bool:
    return entry.name.lower().endswith(SUFFIXES) and not entry.name.startswith(("~", ".")) and entry.is_file()


def _signature(status: os.stat_result) -> Signature:
    return status.st_size, status.st_mtime_ns


def read_piece(path: Path, cursor: Cursor, parse: Parse, distrust: bool = False) -> Piece:
    """The rows that a file has gained at its end, or all its rows if an earlier one has changed.

    With `distrust`, a long file's earlier lines are checked too.
    """
    with opened(path) as file:
        status = os.fstat(file.fileno())
        grown = _grown(file, status, cursor, distrust)
    now = structs.replace(cursor, signature=_signature(status), inode=status.st_ino)
    if grown and (piece := _new_lines(*grown, now, parse)):
        return piece
    with opened(path) as file:
        status = os.fstat(file.fileno())
        check_bytes(status.st_size)
        data = file.read(status.st_size)
    piece = _whole(data, Cursor(signature=_signature(status), inode=status.st_ino), parse)
    return piece if piece.cursor.offset else _without_logged_rows(piece, cursor)


def _without_logged_rows(whole: Piece, before: Cursor) -> Piece:
    """A whole file without its first rows, if they are as they were. The log need not look each one up."""
    table, count = whole.table, len(whole.table)
    hashes = row_hashes((column.values for column in table.columns), count)

    def checksum(rows: int) -> int:
        words = {c.name: sorted(c.unreadable.items()) for c in rows_of(table, 0, rows).columns}
        return zlib.crc32(hashes[:rows].tobytes(), zlib.crc32(repr(words).encode()))

    first = before.rows if before.rows <= count and checksum(before.rows) == before.checksum else 0
    after = structs.replace(whole.cursor, rows=count, checksum=checksum(count))
    return Piece(rows_of(table, first, count), first, after, whole.held_back)


def _grown(
    file: BinaryIO, status: os.stat_result, cursor: Cursor, distrust: bool
) -> tuple[bytes, bytes, bytes] | None:
    """The file's start, the bytes before the cursor and those after; None if earlier lines have changed."""
    if not 0 < cursor.offset <= status.st_size:
        return None
    appended = status.st_size > cursor.signature[0] and status.st_ino == cursor.inode
    if distrust or not appended or cursor.offset <= _CHECKED_WHOLE:
        checksum = 0
        while block := file.read(min(_CHECKED_WHOLE, cursor.offset - file.tell())):
            checksum = zlib.crc32(block, checksum)
        if checksum != cursor.checksum:
            return None
    edge = min(_EDGE, cursor.offset)
    file.seek(0)
    start = file.read(edge)
    file.seek(cursor.offset - edge)
    before = file.read(edge)
    if zlib.crc32(before) != cursor.edge_checksum:
        return None
    check_bytes(status.st_size - cursor.offset)
    return start, before, file.read(status.st_size - cursor.offset)


def _whole(data: bytes, cursor: Cursor, parse: Parse) -> Piece:
    if data.startswith((ZIP, OLE, b"MATLAB")):
        return Piece(parse(data, None), 0, cursor)
    line_end = _line_end(data)
    if _MARKUP.search(data[:4096].replace(b"\0", b"")):
        if not _MARKUP_END.search(data[-4096:].replace(b"\0", b"")):
            raise UserError(text("The file is not yet written to its end."))
        return Piece(parse(data, None), 0, cursor)
    lines, rest = _split(data, line_end)
    taken = _is_whole_line(rest, lines, line_end, cursor)
    table = parse(lines + rest if taken else lines, None)
    options = table.options
    if not (options.transpose or options.pivot or options.cell_range or table.joins or taken):
        # ASCII so far says nothing of the encoding of later lines.
        options = structs.replace(options, encoding=None) if lines.isascii() else options
        cursor = _advanced(structs.replace(cursor, options=options), b"", lines, table)
    return Piece(table, 0, cursor, _has_words(rest) and not taken)


def _new_lines(start: bytes, before: bytes, added: bytes, cursor: Cursor, parse: Parse) -> Piece | None:
    """The added lines, read under the header and the line before them.

    That line must read as it did within the whole file. If not, lines depend on each other, and it is None.
    """
    line_end = _line_end(start)
    lines, rest = _split(added, line_end)
    taken = _is_whole_line(rest, before + lines, line_end, cursor)
    previous = before[len(_split(before[: -len(line_end)], line_end)[0]) :]
    for header in _headers(start, line_end, cursor.options.header_rows or 0):
        try:
            table = parse(header + previous + lines + rest * taken, cursor.options)
        except UserError:
            continue
        if len(table) and _row_mark(table, 0) == cursor.last_row:
            table = rows_of(table, 1, len(table))
            if any(c.kind is Kind.TIME and c.gaps.any() and not c.gaps.all() for c in table.columns):
                return None
            after = cursor if taken else _advanced(cursor, before, lines, table)
            return Piece(table, cursor.rows, after, _has_words(rest) and not taken)
    return None


def _headers(start: bytes, line_end: bytes, rows: int) -> Iterator[bytes]:
    """The lines above the data. A "sep=" line or a blank one may not have been counted among `rows`."""
    lines = start.split(line_end, rows + 2)[:-1]
    for count in range(rows, len(lines) + 1):
        yield b"".join(line + line_end for line in lines[:count])


def _advanced(cursor: Cursor, before: bytes, lines: bytes, table: Table) -> Cursor:
    if not len(table):
        return cursor
    return structs.replace(
        cursor,
        offset=cursor.offset + len(lines),
        rows=cursor.rows + len(table),
        checksum=zlib.crc32(lines, cursor.checksum),
        edge_checksum=zlib.crc32((before + lines[-_EDGE:])[-_EDGE:]),
        last_row=_row_mark(table, len(table) - 1),
    )


def _row_mark(table: Table, row: int) -> str:
    """A row's cells as text, in which a number is the same whether or not its column was read as labels."""
    (cells,) = cells_of(table, np.array([row]))
    return "\t".join(str(cell).removesuffix(".0") for cell in cells.values() if cell is not None)


def rows_of(table: Table, start: int, end: int) -> Table:
    def cut(column: Column) -> Column:
        words = {row - start: cell for row, cell in column.unreadable.items() if start <= row < end}
        return replace(column, values=column.values[start:end], unreadable=words)

    return replace(table, columns=[cut(column) for column in table.columns])


def _line_end(start: bytes) -> bytes:
    end = b"\n" if b"\n" in start[:_EDGE] or b"\r" not in start[:_EDGE] else b"\r"
    if start.startswith(codecs.BOM_UTF16_BE):
        return b"\0" + end
    return end + b"\0" if start.startswith(codecs.BOM_UTF16_LE) or start[1:4:2] == b"\0\0" else end


def _split(data: bytes, line_end: bytes) -> tuple[bytes, bytes]:
    """The lines that have their line end, and the rest."""
    lines, end, rest = data.rpartition(line_end)
    return lines + end, rest


def _has_words(rest: bytes) -> bool:
    return bool(rest.strip(b"\0\x1a \r\n"))


def _is_whole_line(rest: bytes, lines: bytes, line_end: bytes, cursor: Cursor) -> bool:
    """Whether a last line without a line end is whole: long at rest, and shaped like one before it."""
    if not _has_words(rest) or time.time() - cursor.signature[1] / 1e9 < SETTLING:
        return False
    earlier = [line.replace(b"\0", b"").rstrip(b"\r") for line in lines[-_EDGE:].split(line_end)[-51:-1]]
    last = rest.replace(b"\0", b"").rstrip(b"\r\x1a")
    separator = max((b"\t", b";", b",", b"|"), key=b"".join(earlier).count)
    separator = separator if separator in last else b" "
    return any(
        line.count(separator) == last.count(separator)
        and len(line.rpartition(separator)[2]) <= len(last.rpartition(separator)[2])
        for line in earlier
    )
