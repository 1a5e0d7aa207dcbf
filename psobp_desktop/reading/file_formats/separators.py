"""Which character parts the cells of a text, and columns that are aligned with spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from psobp_desktop.reading.spelling import GAP, NUMBER, TIME, shapes_of, type_of

SPACES = " "
_SEPARATORS = "\t;|,，；"  # the rarer in ordinary text, the earlier
_TOKEN = re.compile(
    r'"[^"]*"|\d+[-/.]\d+[-/.]\d+ \d+:[\d:.]+(?: [AP]M\b)?|[^\s\d]\S* [(\[][^\s\d][^\s]*[)\]]|\S+'
)
_DATE_AND_TIME = re.compile(r"\b(date|日期)\s+(time|时间)\b", re.IGNORECASE)

Span = tuple[int, int]


def find_separator(lines: list[str]) -> str:
    """The separator that leaves the most numbers and dates whole. A tab serves for a single column."""
    lines = [line for line in lines if line.strip()]
    lines = lines[:10] + lines[10:][-50:]
    scores = {"\t": _readable_share([[line] for line in lines]) + 0.25}
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
            parted = sum(len(row) > 1 for row in rows)
            if parted and not (separator == "," and _is_one_column(lines, rows)):
                scores[separator] = _readable_share(rows) + parted / len(rows) / 2
    rows = [_TOKEN.findall(line) for line in lines]
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if width > 1 and count > len(rows) / 3 and (share := _readable_share(rows)) > 0.2:
        scores[SPACES] = share + 0.24
    return max(scores, key=scores.__getitem__)


def _is_one_column(lines: list[str], rows: list[list[str]]) -> bool:
    """Whether the lines are one name above numbers like 21,5."""
    return len(rows[0]) == 1 and all(
        type_of(shape.strip()) in (NUMBER, GAP) for shape in shapes_of(lines[1:])
    )


def _readable_share(rows: list[list[str]]) -> float:
    shapes = Counter(shapes_of([cell.strip().replace("\0", "") for row in rows for cell in row]))
    sizes = {shape: len(shape) * count for shape, count in shapes.items()}
    readable = sum(size for shape, size in sizes.items() if type_of(shape) in (NUMBER, TIME))
    return readable / max(sum(sizes.values()), 1)


def split_aligned(lines: list[str], sample: list[str]) -> Iterator[list[str]]:
    """Cells parted by spaces. In a line with too few or too many, their positions tell the column."""
    found = [[token.span() for token in _TOKEN.finditer(line)] for line in sample if re.search(r"\d", line)]
    counts = Counter(map(len, found))
    width = max((count for count in counts if counts[count] >= max(counts.values()) / 2), default=0)
    spans = _column_spans([tokens for tokens in found if len(tokens) == width])
    for line in lines:
        cells = _TOKEN.findall(line)
        if cells and len(cells) != width:
            cells = _uneven_line(line, cells, width, spans)
        yield [cell.strip('"') for cell in cells] if '"' in line else cells


def _column_spans(rows: list[list[Span]]) -> list[Span]:
    spans = [(min(a for a, _ in column), max(b for _, b in column)) for column in zip(*rows, strict=True)]
    return spans if all(left[1] < right[0] for left, right in pairwise(spans)) else []


def _uneven_line(line: str, tokens: list[str], width: int, spans: list[Span]) -> list[str]:
    phrases = re.split(r"\s{2,}|\t", line.strip())
    if len(phrases) == width:
        return phrases
    if line.lstrip().startswith(("#", "%")) and len(tokens) == width + 1:
        return tokens[1:]  # a header behind a comment sign
    if len(tokens) == width + 1 and (joined := _DATE_AND_TIME.sub(r"\1_\2", line)) != line:
        return _TOKEN.findall(joined)
    if len(tokens) == width - 1 and all(token.startswith('"') for token in tokens):
        return ["", *tokens]  # R writes no name above its row names
    if len(phrases) == 1 and _readable_share([tokens]) < 0.5:
        return phrases  # a title or a note
    if not spans:
        return tokens
    cells = [""] * width
    for token in _TOKEN.finditer(line):
        overlaps = [min(token.end(), end) - max(token.start(), start) for start, end in spans]
        column = overlaps.index(max(overlaps))
        cells[column] = f"{cells[column]} {token[0]}".strip()
    return cells
