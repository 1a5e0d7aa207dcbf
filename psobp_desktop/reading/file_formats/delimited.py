"""Delimited text. The start is read cell by cell; the rest of a large file goes through pandas."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import repeat

import numpy as np

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.findings import finding
from psobp_desktop.core.language import text
from psobp_desktop.core.sampling import blocks
from psobp_desktop.reading.file_formats.bulk import BulkReader
from psobp_desktop.reading.file_formats.separators import SPACES, find_separator, split_aligned
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.limits import check_size
from psobp_desktop.reading.raw_cells import PROBE_ROWS, RawCells, RawCellsBuilder

_SMALL_FILE = 1_000_000  # below this, importing pandas takes longer than reading without it
_FIRST_BLOCK = 80_000
_BLOCK = 4_000_000
_DECLARED = re.compile(rb'"?sep=([^\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)


def delimited_cells(data: bytes, job: Job) -> RawCells:
    if b"\n" not in data[:_FIRST_BLOCK]:
        data = data.replace(b"\r", b"\n")
    lines = _line_count(data)
    check_size(lines, 1)
    declared = _DECLARED.match(data)
    data = data[declared.end() :] if declared else data
    sample = data[:_FIRST_BLOCK].decode(errors="ignore").splitlines()[:PROBE_ROWS]
    separator = job.options.separator or (declared[1].decode() if declared else find_separator(sample))
    if len(separator) != 1 or separator in '"\r\n':
        raise UserError(text("The separator must be one character, such as a comma or a semicolon."))
    job.detected["separator"] = separator
    _check_last_line(data, separator, job)
    if separator == SPACES:
        return _raw_cells((_tabbed(block, sample) for block in _blocks(data)), "\t", len(data), lines, job)
    return _raw_cells(_blocks(data), separator, len(data), lines, job)


def _line_count(data: bytes) -> int:
    """The number of lines, found several times as fast as by bytes.count."""
    codes = np.frombuffer(data, np.uint8)
    return 1 + sum(
        int(np.count_nonzero(codes[part] == ord("\n"))) for part in blocks(len(codes), _SMALL_FILE)
    )


def _tabbed(block: bytes, sample: list[str]) -> bytes:
    lines = StringIO()
    csv.writer(lines, delimiter="\t").writerows(split_aligned(block.decode().splitlines(), sample))
    return lines.getvalue().encode()


def _raw_cells(pieces: Iterator[bytes], separator: str, size: int, lines: int, job: Job) -> RawCells:
    builder = RawCellsBuilder(lines)
    rows = _rows(next(pieces, b"").decode(), separator, 0)
    builder.add_rows(rows)
    bulk = BulkReader(rows, separator, job) if size > _SMALL_FILE else None
    for block, columns in bulk.parse_all(pieces) if bulk else zip(pieces, repeat(None)):
        check_stop(job.stop)
        if bulk and columns:
            if job.options.keep_cells:
                job.bulk_texts.append((builder.height, bulk.texts(block)))
            builder.add_columns(columns)
        else:
            builder.add_rows(_rows(block.decode(), separator, builder.height))
    return builder.build([len(row) for row in rows[:PROBE_ROWS]])


def _blocks(data: bytes) -> Iterator[bytes]:
    start, size = 0, _FIRST_BLOCK
    while start < len(data):
        end = data.find(b"\n", start + size) + 1 or len(data)
        if data.find(b'"', start, end) >= 0 and data.count(b'"', start, end) % 2:
            end = _end_of_quoted(data, end)
        yield data[start:end]
        start, size = end, _BLOCK if len(data) > _SMALL_FILE else _FIRST_BLOCK


def _end_of_quoted(data: bytes, start: int) -> int:
    """The end of the line that closes an open quotation, or `start`: a lone inch sign closes nothing."""
    end = start
    for _ in range(100):
        end = data.find(b"\n", end) + 1 or len(data)
        if data.count(b'"', start, end) % 2:
            return end
    return start


def _rows(content: str, separator: str, lines_before: int) -> list[list[str]]:
    def parse(strict: bool) -> Iterator[list[str]]:
        return csv.reader(
            StringIO(content, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
        )

    try:
        return list(parse(strict=True))
    except csv.Error:
        rows: list[list[str]] = []
    # Stray quotes are harmless unless one of them swallows the lines that follow.
    try:
        for row in parse(strict=False):
            if any("\n" in cell and separator in cell for cell in row):
                break
            rows.append(row)
        else:
            return rows
    except csv.Error:
        pass
    raise UserError(
        text(
            "Row {row} opens a quotation mark that is never closed, or holds an overlong cell. "
            "Correct that row, or export the file again.",
            row=lines_before + len(rows) + 1,
        )
    )


def _check_last_line(data: bytes, separator: str, job: Job) -> None:
    *earlier, last = data[-_FIRST_BLOCK:].rsplit(b"\n", 4)
    counts = {line.count(separator.encode()) for line in earlier[1:]}
    if re.match(rb'"?-?\d', last) and len(counts) == 1 and last.count(separator.encode()) < counts.pop():
        job.note(finding("last_line_short"))
