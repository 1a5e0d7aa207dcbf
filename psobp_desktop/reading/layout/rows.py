"""Rows among or under the data that are no samples: repeated headers, notes and totals."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache

import numpy as np

from psobp_desktop.core.findings import finding, listed
from psobp_desktop.core.names import label_of
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.layout.body_profile import BodyProfile
from psobp_desktop.reading.layout.naming import is_remark
from psobp_desktop.reading.raw_cells import PROBE_ROWS, RawCells
from psobp_desktop.reading.spelling import GAP, NUMBER, TIME, WORD
from psobp_desktop.reading.values.numbers import decimal_evidence, likelier_mark, parse_numbers

_NOTE = re.compile(
    r"(notes?|remarks?|source|page|end of|generated|exported|printed|copyright)\b.*|\(?\d+ rows?\b.*"
    r"|(备?注|说明|数据来源|来源|制表|审核|填表|第.*页|以下空白).*|[-=_*]{4,}",
    re.IGNORECASE | re.DOTALL,
)
_TOTAL = re.compile(
    r"((grand|sub)[- ]?)?totals?|sum|summe|gesamt|.{0,8}[合总小累] *计|汇总|总和", re.IGNORECASE
)
_STATISTIC = re.compile(
    r"average|avg|mean|median|max(imum)?|min(imum)?|std\.? ?(dev)?|stdev|sd|standard deviation|count|range"
    r"|[ul][sc]l"
    r"|mittelwert|.? *(平 *均|均值|最[大小高低])[值数]?|中位数|标准偏?差|方差|极差|计数|[上下]限",
    re.IGNORECASE,
)
_FIRST_LEVEL = re.compile(
    r"(([KkTtMm]\W?_?|均值|水平|[Mm]ean |[Ll]evel )[ij]?1|I)[ij]?(\s*([/(=平均和]|avg).*)?"
)
_RANGE = re.compile(r"R[ij']?(\s*[(值].*)?|.*极差.*|[Rr]ange.*|Delta")
_FEWEST_RUNS = 4  # of the smallest orthogonal table
_LONG_NOTE = 25  # characters; nobody mistypes a number at such length


def data_rows(body: RawCells, head: RawCells, job: Job) -> RawCells:
    """The body without its repeated headers, totals and notes, each kind with a notice."""
    profile = BodyProfile(body)
    keep = np.ones(body.height, bool)
    finders: dict[str, Callable[[], list[int]]] = {
        "repeated_headers": lambda: _repeated_headers(profile, head),
        "total_rows": lambda: _totals(profile, keep),
        "note_rows": lambda: _notes(profile, keep, bool(job.known)),
    }
    for code, find in finders.items():
        if rows := sorted(find()):
            keep[rows] = False
            job.note(finding(code, rows=listed((body.rows[rows] + 1).tolist())))
    return body.take(keep)


def above_range_analysis(body: RawCells, job: Job) -> RawCells:
    """The runs of an orthogonal table, without the rows K1, K2, k1, R and so on under them."""
    for column in range(min(body.width, 3) if body.height <= PROBE_ROWS else 0):
        labels = [unicodedata.normalize("NFKC", cell) for cell in body.column(column).texts()]
        first = next((row for row, label in enumerate(labels) if _FIRST_LEVEL.fullmatch(label)), 0)
        if first < _FEWEST_RUNS or not _is_range_analysis(body, column, labels, first):
            continue
        while not body.valued[first - 1].any() and first > _FEWEST_RUNS:  # its own heading
            first -= 1
        job.note(finding("range_analysis", row=body.rows[first] + 1))
        return body.take(slice(first))
    return body


def _is_range_analysis(body: RawCells, column: int, labels: list[str], first: int) -> bool:
    """Whether the rows from `first` on are a range analysis, and not samples called K1 and K2."""
    second = re.sub("1|I", lambda found: "2" if found[0] == "1" else "II", labels[first], count=1)
    if second not in labels[first + 1 : first + 4]:
        return False
    numbers = (body.types == NUMBER).sum(axis=1)
    has_range = any(_RANGE.fullmatch(label) for label in labels[first:])
    is_numbered = (body.types[:first, column] == NUMBER).mean() > 0.5
    return bool(has_range or is_numbered or (numbers[first:] < np.median(numbers[:first])).all())


def _repeated_headers(profile: BodyProfile, head: RawCells) -> list[int]:
    above = {tuple(head.row(row).texts()) for row in range(max(head.height - 100, 0), head.height)}
    starts = {next(filter(None, texts), "") for texts in above}
    body = profile.raw
    suspects = np.flatnonzero((profile.clashes > 0) | (profile.hits == 0))
    openings = body.words.texts[body.codes[suspects, body.filled[suspects].argmax(axis=1)]]
    return [
        row
        for row, opening in zip(suspects.tolist(), openings, strict=True)
        if opening in starts and tuple(body.row(row).texts()) in above
    ]


def _notes(profile: BodyProfile, keep: np.ndarray, predicting: bool) -> list[int]:
    """Rows without values. One that holds only a sample's label, or words for gaps, is still a sample."""
    body = profile.raw
    samples = np.flatnonzero(keep & (profile.hits > profile.clashes))
    if not len(samples):
        return []

    @cache
    def labels(column: int) -> tuple[int, bool]:
        """The longest label of the samples, and whether any of them reads like a note."""
        texts = set(body.column(column)[samples[:: len(samples) // 1000 + 1]].texts())
        return max(map(len, texts)), any(_reads_like_note([cell]) for cell in texts)

    notes, in_footer, last = [], False, samples[-1]
    sparse = profile.filled <= max(profile.width / 2, 1)
    suspects = (profile.hits == 0) & sparse
    suspects[last:] |= (profile.hits[last:] == 0) | (profile.clashes[last:] > 0)
    for row in np.flatnonzero(keep & suspects).tolist():
        column = int(body.filled[row].argmax())
        texts, kind, is_lone = body.row(row).texts(), body.types[row, column], profile.filled[row] == 1
        length = len(texts[column])
        if kind in (NUMBER, TIME) or (kind == GAP and length < 4):
            continue
        is_apart = row >= last and not profile.hits[row] and (in_footer or body.follows_blank(row))
        if profile.typed[column]:
            is_lone &= profile.width > 1 and kind == WORD
            is_surely_lone = is_lone and (length > _LONG_NOTE or (column == 0 and profile.width > 3))
            is_note = _reads_like_note(texts) or (is_surely_lone if predicting else is_lone or is_apart)
        else:
            longest, labels_like_notes = labels(column)
            is_note = _reads_like_note(texts) and not labels_like_notes and not profile.hits[row]
            is_note |= is_lone and column == 0 and length > 2 * longest + 4
            is_note |= is_apart and (in_footer or length > (_LONG_NOTE if predicting else longest + 2))
        if is_note:
            notes.append(row)
            in_footer = row >= last
    return notes


def _reads_like_note(texts: list[str]) -> bool:
    return bool(_NOTE.fullmatch(next(filter(None, texts), ""))) or is_remark(texts)


def _totals(profile: BodyProfile, keep: np.ndarray) -> list[int]:
    """The rows of totals and statistics.

    A grade may be called Average, so in a column of labels the arithmetic has to agree.
    """
    body = profile.raw
    labelled = _labelled_rows(body, keep)
    samples = keep & (profile.hits > 0)
    samples[list(labelled)] = False
    if not samples.any():
        return []
    last = int(np.flatnonzero(samples)[-1])
    found: list[int] = []
    uses = Counter(label for _, label in labelled.values())
    for row, (column, label) in labelled.items():
        is_total, is_under = bool(_TOTAL.fullmatch(label)), row > last
        is_sure = is_total and (not label.isascii() or (is_under and uses[label] == 1))
        if profile.typed[column] and (is_under or column == 0):
            is_sure = True
        since = np.flatnonzero(samples[:row]) if len(labelled) < 2000 else np.zeros(0, int)
        recent = since[since > max(found, default=-1)]
        if (
            is_sure
            or (is_total and _sums_up(profile, row, recent))
            or (is_under and _sums_up(profile, row, since, label))
        ):
            found.append(row)
    if any(row > last for row in found):
        found += [
            row
            for row, (_, label) in labelled.items()
            if row > last and uses[label] == 1 and row not in found
        ]
    elif _is_bare_total(profile, last, np.flatnonzero(samples[:last])):
        found.append(last)
    return found


def _labelled_rows(body: RawCells, keep: np.ndarray) -> dict[int, tuple[int, str]]:
    """Rows that open with a word like Total: row -> its column and that word."""
    labelled: dict[int, tuple[int, str]] = {}
    for column in range(min(body.width, 3)):
        after_a_value = body.take(columns=slice(column)).valued.any(axis=1)
        rows = np.flatnonzero((body.types[:, column] == WORD) & keep & ~after_a_value)
        cells = body.column(column)[rows]
        for shape, positions in cells.by_shape:
            label = re.sub(r"\s*([(（].*|[:：.])$", "", shape[:40])
            if _TOTAL.fullmatch(label) or _STATISTIC.fullmatch(label):
                labelled |= dict.fromkeys(rows[positions].tolist(), (column, label))
    return dict(sorted(labelled.items()))


def _is_bare_total(profile: BodyProfile, row: int, above: np.ndarray) -> bool:
    """Whether the last row holds unlabelled sums. Its other cells are blank, or there are many sums."""
    body = profile.raw
    sums = int((body.types[row] == NUMBER).sum())
    if sums != profile.filled[row] or len(above) < 3:
        return False
    if profile.filled[row] < profile.width:
        return (sums > 1 or len(above) > 9) and _sums_up(profile, row, above, share=1)
    return sums > 1 and len(above) > 4 and _sums_up(profile, row, above, share=1)


def _sums_up(
    profile: BodyProfile, row: int, above: np.ndarray, label: str = "total", share: float = 0.6
) -> bool:
    body = profile.raw
    columns = np.flatnonzero((profile.kinds == NUMBER) & (body.types[row] == NUMBER))[:8]
    if len(above) < 2 or not len(columns):
        return False
    misses = 0
    for column in columns:
        cells = body.column(column)[np.append(above, row)]
        values = parse_numbers(cells, likelier_mark(decimal_evidence(cells)) or ".").values
        misses += not _agrees(values[-1], values[:-1][~np.isnan(values[:-1])], label)
        if misses > (1 - share) * len(columns):
            return False
    return True


def _agrees(stated: float, values: np.ndarray, label: str) -> bool:
    if np.count_nonzero(values) < 2:
        return False
    if _TOTAL.fullmatch(label):
        return bool(np.isclose(stated, values.sum(), rtol=1e-4, atol=0))
    if re.search("max|min|最", label, re.IGNORECASE):
        return stated == (values.max() if re.search("max|大|高", label, re.IGNORECASE) else values.min())
    decimals = len(label_of(stated).partition(".")[2])
    rounding = max(min(0.51 * 10.0**-decimals, 0.05 * values.std()), 1e-9 * abs(stated))
    return any(abs(stated - figure) <= rounding for figure in (values.mean(), values.std(ddof=1)))
