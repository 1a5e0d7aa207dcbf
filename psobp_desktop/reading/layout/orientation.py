"""Tables whose samples stand in columns."""

import re

import numpy as np

from psobp_desktop.core.findings import finding
from psobp_desktop.core.language import text
from psobp_desktop.core.names import count_matches
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.layout.header import known_header
from psobp_desktop.reading.raw_cells import PROBE_ROWS, RawCells
from psobp_desktop.reading.spelling import NUMBER, TIME, WORD
from psobp_desktop.reading.values.numbers import parse_numbers

_SAMPLE = re.compile(
    r"(sample|run|test|trial|batch|exp\w*|no\.?|#|样本|样品|试样|试验|实验|批次|第)[ _#-]*\d+.?",
    re.IGNORECASE,
)
_PERIOD = re.compile(r"(19|20)\d\d(年.{0,4}|[ -]?Q\d)?|\d\d?月")


def oriented(raw: RawCells, job: Job) -> RawCells:
    """The cells with a sample in each row: transposed, if they had one in each column."""
    transpose = job.options.transpose
    if transpose is None:
        transpose = _names_run_down(raw, job) if job.known else _looks_transposed(raw, job)
    job.detected["transpose"] = transpose
    if not transpose:
        return raw
    job.note(finding("transposed"))
    return _without_titles(raw).transposed().without_empty_rows()


def _without_titles(raw: RawCells) -> RawCells:
    """The cells without the titles and notes above and below them.

    Titles and notes would become columns. A lone name between the rows is a column left blank.
    """
    filled = raw.filled.sum(axis=1)
    wide = np.flatnonzero(filled > (1 if filled.max() < 6 else 2))
    return raw.take(slice(wide[0], wide[-1] + 1)) if len(wide) else raw


def _names_run_down(raw: RawCells, job: Job) -> bool:
    top = raw.take(slice(PROBE_ROWS))
    down = max(count_matches(top.column(column).texts(), job.known) for column in range(min(top.width, 5)))
    across = known_header(top, job.known)[0]
    if not across and not down:
        return _looks_transposed(raw, job)
    # A historian's tags run down a column too, but they repeat or stand beside times.
    is_list = (top.types == TIME).sum(axis=0).max() > max(down / 2, 1)
    return down > across and not is_list


def _looks_transposed(raw: RawCells, job: Job) -> bool:
    if raw.height > min(PROBE_ROWS, 2 * raw.width):
        return False
    raw = _without_titles(raw)
    raw = raw.take(columns=np.flatnonzero(raw.filled.any(axis=0)))
    if raw.width < 4 or raw.height >= raw.width:
        return False
    labels = raw.column(0).texts()[1:]
    if not (raw.types[1:, 0] == WORD).any():
        is_bare = (raw.types[0] != WORD).all() and raw.width >= max(3 * raw.height, 20)
        likely = is_bare and (raw.height == 1 or _rows_keep_their_scale(raw))
    elif (raw.types[1:, 0] != WORD).mean() > 0.2 or len(set(labels)) < len(labels):
        return False
    else:
        likely = _heads_are_samples(raw, labels)
    if likely:
        job.ask(
            text(
                "The table is wider than long, and each row looks like one quantity. Where are the samples?"
            ),
            (text("Each column is a sample"), {"transpose": True}),
            (text("Each row is a sample"), {"transpose": False}),
        )
    return bool(likely)


def _heads_are_samples(raw: RawCells, labels: list[str]) -> bool:
    heads, types = raw.row(0).texts()[2:], raw.types[0, 2:]
    if len(_stems(labels)) == 1 and len(labels) > 1 and all(map(_SAMPLE.fullmatch, labels)):
        return False
    if (types == TIME).all() or all(map(_PERIOD.fullmatch, heads)) or all(map(_SAMPLE.fullmatch, heads)):
        return True
    is_nameless = (types == NUMBER).mean() > 0.8 or len(_stems(heads)) == 1
    return is_nameless and len(_stems(labels)) > 1 and _rows_keep_their_scale(raw.take(slice(1, None)))


def _stems(labels: list[str]) -> set[str]:
    return {re.sub(r"\d+", "", label) for label in labels}


def _rows_keep_their_scale(raw: RawCells) -> bool:
    """Whether each row looks like one quantity: quantities differ in size far more than samples do."""
    values = np.array([parse_numbers(raw.row(row)).values for row in range(raw.height)])
    sizes = np.ma.log10(np.ma.masked_invalid(np.abs(values)))
    within_rows, within_columns = (np.ma.median(sizes.std(axis=axis)) for axis in (1, 0))
    return bool(within_columns > max(2 * within_rows, 0.2))
