"""Sheets with more than one table, and rows that overflow their header."""

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import finding
from psobp_desktop.core.language import listing, text
from psobp_desktop.core.names import count_matches
from psobp_desktop.reading.cell_ranges import column_letters
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.layout.body_profile import BodyProfile
from psobp_desktop.reading.layout.header import first_data_row
from psobp_desktop.reading.raw_cells import PROBE_ROWS, RawCells
from psobp_desktop.reading.spelling import NUMBER, TIME, WORD

_MOST_TABLES = 20


def table_among_neighbours(raw: RawCells, start: int, names: list[str], job: Job) -> str | None:
    """The columns of the main table, if others stand beside it. A mere spacer column parts nothing.

    `start` is the first row of data and `names` is the header, if all columns are one table.
    """
    body = raw.take(slice(start, None))
    used = np.flatnonzero(body.types.any(axis=0) | np.array(names, bool))
    blocks = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    if len(blocks) < 2 or _are_tags_with_times(body, blocks):
        return None
    sizes = [body.valued[:, block].sum() for block in blocks]
    own_heads = _staggered_headers(raw.take(slice(PROBE_ROWS)), blocks)
    heads = own_heads or [[names[column] for column in block if names[column]] for block in blocks]
    best = max(count_matches(head, job.known) for head in heads)
    main = next(
        (
            index
            for index, size in enumerate(sizes)
            if size >= max(sizes) / 2 and count_matches(heads[index], job.known) == best
        ),
        int(np.argmax(sizes)),
    )
    ranges = [_letters(body, block) for block in blocks]
    if own_heads or any(set(head) & set(heads[main]) for index, head in enumerate(heads) if index != main):
        others = [
            name
            for name, size in zip(ranges, sizes, strict=True)
            if size > max(sizes) / 10 and name != ranges[main]
        ]
        choices = [(listing([name]), {"cell_range": name}) for name in (ranges[main], *others)]
        job.ask(
            text("Several tables stand side by side. Which columns are meant?"),
            *choices,
            (text("All columns"), {"cell_range": _letters(body, used)}),
        )
        return ranges[main]
    whole = [
        block
        for block, head in zip(blocks, heads, strict=True)
        if len(head) > len(block) / 2 or body.filled[:, block].any(axis=1).mean() > 0.5
    ]
    if not whole or (whole[0][0], whole[-1][-1]) == (used[0], used[-1]):
        return None
    return _letters(body, np.concatenate(whole))


def _are_tags_with_times(body: RawCells, blocks: list[np.ndarray]) -> bool:
    """Whether each block is a column of times and one of numbers, as historians export their tags."""
    kinds = BodyProfile(body.take(slice(5))).kinds
    return all(kinds[block].tolist() == [TIME, NUMBER] for block in blocks)


def _staggered_headers(top: RawCells, blocks: list[np.ndarray]) -> list[list[str]] | None:
    """The names in each block, if one has a row of names where another has data already."""
    heads, header_ends, data_starts = [], [], []
    for block in blocks[:_MOST_TABLES]:
        part = top.take(columns=block).without_empty_rows()
        start = first_data_row(part) if part.height > 1 and len(block) > 1 else 0
        heads.append([cell for row in range(start) for cell in part.row(row).texts() if cell])
        if 0 < start < part.height and part.valued[start].any():
            data_starts.append(part.rows[start])
            if len(set(part.row(start - 1)[part.types[start - 1] == WORD].texts())) > 1:
                header_ends.append(part.rows[start - 1])
    is_staggered = len(heads) == len(blocks) and header_ends and max(header_ends) >= min(data_starts)
    return heads if is_staggered else None


def _letters(raw: RawCells, columns: np.ndarray) -> str:
    return ":".join(column_letters(int(raw.columns[column])) for column in columns[[0, -1]])


def above_next_table(body: RawCells, head: RawCells, job: Job) -> RawCells:
    """Cut the body where another header starts a different table."""
    if body.unbroken.any():
        return body
    wordy = np.flatnonzero(~body.valued[:-1].any(axis=1))
    wordy = wordy[(body.types[wordy] == WORD).sum(axis=1) > 1]
    if not len(wordy) or not head.height:
        return body
    profile = BodyProfile(body)
    known = [head.row(row).texts() for row in range(max(head.height - 10, 0), head.height)]
    for row in wordy[(wordy > 0) & (profile.clashes[wordy] > 0)][:1000].tolist():
        texts = body.row(row).texts()
        words = set(filter(None, texts))
        if texts in known or len(words) < profile.filled[row] or not body.valued[row + 1 : row + 3].any():
            continue
        title = row - 1 if profile.filled[row - 1] == 1 and not body.valued[row - 1].any() else row
        is_apart = (body.follows_blank(row) or body.follows_blank(title)) and not job.known
        if title and (is_apart or any(len(words & set(names)) > 1 for names in known)):
            line = int(body.rows[title]) + 1
            job.ask(
                text("Another table starts in row {row}. Which one is meant?", row=line),
                (text("The upper table"), {"cell_range": f"1:{line - 1}"}),
                (text("The lower table"), {"cell_range": f"{line}:"}),
            )
            job.note(finding("other_table", row=line))
            return body.take(slice(title))
    return body


def refuse_overflow(body: RawCells, header_line: int, job: Job) -> None:
    """Refuse a row with a number past the header's last field: an unquoted separator has shifted it."""
    if header_line >= len(body.line_widths) or job.detected.get("separator") != ",":
        return
    past = (body.types[:, body.line_widths[header_line] :] == NUMBER).any(axis=1)
    if past.any():
        raise UserError(
            text(
                "Row {row} has more cells than the header has names. If commas stand inside numbers or "
                "text, export the file with semicolons or as a workbook; otherwise add the missing names.",
                row=body.rows[past.argmax()] + 1,
            )
        )
