"""The columns of another table beside the rows of this one.

A joined column has two forms. `values` has each result on its own row, which is what a target needs. `held`
has on every row the last value that was known then, which is what an input needs.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from psobp_desktop.core.findings import Finding, finding
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column, JoinPlan, JoinReport, JoinRule, Kind, Table, taken, value_codes
from psobp_desktop.core.times import DAY, moments, usual_step
from psobp_desktop.reading.assembly.accounts import rule_words
from psobp_desktop.reading.assembly.keys import (
    Key,
    NoMatch,
    combined_codes,
    distinct,
    found_keys,
    key_codes,
    named_keys,
    names_batches,
    possible_keys,
    shown_value,
    time_column_of,
)
from psobp_desktop.reading.time_matching import (
    known_from,
    match_times,
    matching_notices,
    on_clock,
    periods_of,
    require_one_clock,
)

RENAMED = " (lab)"  # added to a joined name that the table has already
_HELD_STEPS = 3  # a value bridges two results that are missing
_EXAMPLES = 5
_FOREVER = 1e18  # seconds


@dataclass(frozen=True)
class _Matching:
    """When and under which key each row of the table stands, and from when each joined row is known."""

    keys: list[Key]
    time_columns: tuple[Column, Column] | None  # of the table and the joined one, if they count
    codes: np.ndarray
    other_codes: np.ndarray
    times: np.ndarray  # seconds; all 0 in a join by key alone
    other_times: np.ndarray
    age: float

    @property
    def rule(self) -> JoinRule:
        key, age = tuple(key.column.name for key in self.keys), None if np.isinf(self.age) else self.age
        return JoinRule(key=key, by_time=self.time_columns is not None, age=age)

    @property
    def matched_by(self) -> list[Column]:
        """The joined table's keys and time."""
        return [*(key.other for key in self.keys), *(self.time_columns or ())[1:]]

    @cached_property
    def batches(self) -> bool:
        return names_batches(self.other_codes)

    @cached_property
    def samples(self) -> np.ndarray:
        """A code for each joined row, which repeated analyses of one key and moment share."""
        return combined_codes([self.other_codes, np.unique(self.other_times, return_inverse=True)[1]])

    def held_from(self, given: np.ndarray) -> np.ndarray:
        """For each row, the latest of the `given` joined rows that is known by then; -1 if there is none."""
        other_codes = np.where(given, self.other_codes, -1)
        return _latest(self.codes, self.times, other_codes, self.other_times, self.age)


def joined(table: Table, other: Table, rule: JoinRule | None = None) -> Table:
    """The table with the columns of `other`. What `rule` leaves open is worked out from the two."""
    matching = _matching(table, other, rule or JoinRule())
    rows = _own_rows(matching, time_column_of(table))
    held_from = matching.held_from(np.ones(len(other), dtype=bool))
    matched = (rows >= 0) | np.isin(matching.samples, matching.samples[held_from[held_from >= 0]])
    if not matched.any():
        names = {"lab": other.source, "process": table.source}
        if matching.time_columns and not matching.batches:
            raise NoMatch(text("No time in {lab} falls among the rows of {process}.", **names), table)
        raise NoMatch(text("No row of {lab} has the key of a row of {process}.", **names), table)
    columns = _joined_columns(table, other, matching, rows)
    unmatched = np.flatnonzero(~matched)[:_EXAMPLES]
    report = JoinReport(
        plan=JoinPlan(rule=matching.rule, columns=tuple(column.name for column in columns)),
        source=other.source,
        sheets=other.sheets,
        options=other.options,
        shared=tuple(key.column.name for key in possible_keys(table, other)),
        matched=int(matched.sum()),
        total=len(other),
        covered=int(np.count_nonzero(held_from >= 0)),
        unmatched=tuple(" · ".join(shown_value(c, row) for c in matching.matched_by) for row in unmatched),
    )
    notices = (
        *table.notices,
        finding(
            "rows_joined",
            name=other.source,
            by=rule_words(matching.rule),
            count=report.matched,
            total=len(other),
        ),
        *_cautions(table, other, matching),
        *(finding("about_file", name=other.source, notice=notice) for notice in other.notices),
    )
    return replace(table, columns=[*table.columns, *columns], notices=notices, joins=(*table.joins, report))


def _matching(table: Table, other: Table, rule: JoinRule) -> _Matching:
    own_times, other_times = time_column_of(table), time_column_of(other)
    times = (own_times, other_times) if own_times and other_times and rule.by_time is not False else None
    keys = found_keys(table, other, times) if rule.key is None else named_keys(table, other, rule.key)
    if times is None and (rule.by_time or not keys):
        raise NoMatch(
            text(
                "{name} has no column of dates and times to join by, and no key was found. "
                "Name a column that both have, such as the heat number (--with key=COL).",
                name=other.source if own_times else table.source,
            ),
            table,
        )
    codes, other_codes = key_codes(keys, table, other)
    # A key that names the row is enough, however late its result was written down.
    if times is None or (keys and rule.by_time is None and not _often_repeat(codes)):
        return _Matching(keys, None, codes, other_codes, np.zeros(len(table)), np.zeros(len(other)), np.inf)
    require_one_clock(table, times[0], other, times[1])
    known = known_from(*times)
    age = rule.age or (np.inf if names_batches(other_codes) else _usual_age(known, other_codes))
    return _Matching(keys, times, codes, other_codes, moments(times[0]), known, age)


def _joined_columns(table: Table, other: Table, matching: _Matching, rows: np.ndarray) -> list[Column]:
    columns, names, samples = [], set(table.names), matching.samples
    for column in other.columns:
        if any(column is key for key in matching.matched_by):
            continue
        name = column.name
        while name in names:
            name += RENAMED
        names.add(name)
        by_sample = _gathered(column, samples, samples.max() + 1)
        held = taken(by_sample, _looked_up(samples, matching.held_from(~column.gaps)))
        spec, values = structs.replace(column.spec, name=name), _gathered(column, rows, len(table))
        columns.append(Column(spec, values, joined=len(table.joins) + 1, held=held))
    return columns


def _often_repeat(codes: np.ndarray) -> bool:
    return bool(np.count_nonzero(codes >= 0) > 1.2 * distinct(codes))


def _looked_up(codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.append(codes, -1)[rows]


def _usual_age(times: np.ndarray, codes: np.ndarray) -> float:
    """How long a value holds: a few of its usual steps, or where they are uneven, all but the longest."""
    order = np.lexsort((times, codes))
    steps = np.diff(times[order])[np.diff(codes[order]) == 0]
    if not len(steps := steps[steps > 0]):
        return DAY
    usual, long = np.quantile(steps, [0.5, 0.9], method="lower")
    return float(max(_HELD_STEPS * usual, long))


def _own_rows(matching: _Matching, order: Column | None) -> np.ndarray:
    """For each joined row, the row that it is the result of; -1 where there is none."""
    codes, other_codes, times = matching.codes, matching.other_codes, matching.time_columns
    if times is None or matching.batches:  # the last row of its batch, or the last one before it
        own = np.nan_to_num(moments(order), nan=-_FOREVER) if order else np.zeros(len(codes))
        until = np.full(len(other_codes), _FOREVER)
        if times and periods_of(times[1]) is None:
            until = np.fmin(until, moments(on_clock(times[1], times[0].spec.zone)) + 1)
        return _latest(other_codes, until, codes, own, np.inf)
    rows = np.full(len(other_codes), -1)
    for code in np.intersect1d(codes[codes >= 0], other_codes):
        own, others = np.flatnonzero(codes == code), np.flatnonzero(other_codes == code)
        readings, results = (
            replace(c, values=c.values[at]) for c, at in zip(times, (own, others), strict=True)
        )
        rows[others] = _looked_up(own, match_times(readings, results))
    return rows


def _latest(
    codes: np.ndarray, times: np.ndarray, other_codes: np.ndarray, other_times: np.ndarray, age: float
) -> np.ndarray:
    """For each row, the other row of the same code at or last before its time, if less than `age` old."""
    import pandas as pd

    def frame(own_codes: np.ndarray, own_times: np.ndarray, name: str) -> pd.DataFrame:
        rows = np.flatnonzero((own_codes >= 0) & ~np.isnan(own_times))
        rows = rows[np.argsort(own_times[rows], kind="stable")]
        return pd.DataFrame({"code": own_codes[rows], "time": own_times[rows], name: rows})

    met = pd.merge_asof(
        frame(codes, times, "row"), frame(other_codes, other_times, "other"), on="time", by="code"
    )
    found = np.full(len(codes), -1)
    found[met["row"]] = met["other"].fillna(-1).to_numpy(int)
    return np.where(times - taken(other_times, found) < age, found, -1)


def _gathered(column: Column, places: np.ndarray, count: int) -> np.ndarray:
    """(count,): the column's values at their places. Numbers that share one are averaged."""
    given = np.flatnonzero((places >= 0) & ~column.gaps)
    if column.kind is Kind.NUMBER:
        counts = np.bincount(places[given], minlength=count)
        sums = np.bincount(places[given], column.values[given], minlength=count)
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)
    sources = np.full(count, -1)
    sources[places[given]] = given
    return taken(column.values, sources)


def _cautions(table: Table, other: Table, matching: _Matching) -> list[Finding]:
    if matching.time_columns is None or matching.batches:
        return []
    readings, results = matching.time_columns
    cautions = list(matching_notices(table, readings, other, results))
    if 0 < usual_step(results) < usual_step(readings) / 2:
        cautions.append(finding("join_is_denser", name=other.source))
    if _often_repeat(combined_codes([matching.codes, value_codes(readings)])):
        cautions.append(finding("join_times_shared", name=other.source))
    return cautions
