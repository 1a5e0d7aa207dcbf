"""How a model's inputs are derived from a table's columns, the same in training and on new data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from psobp_desktop.core.calendar import Calendar
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import find_column, require_columns
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table, taken
from psobp_desktop.core.times import moments
from psobp_desktop.features.forecast.inputs import forecast_terms, term_columns, term_spec
from psobp_desktop.features.forecast.origins import Origins
from psobp_desktop.features.forecast.plan import Forecast
from psobp_desktop.features.forecast.terms import History
from psobp_desktop.features.formulas import Formula, computed_column, needed_for, raw_names, with_formulas
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.sensor.dynamics import Dynamics, Memory
from psobp_desktop.features.sensor.process_log import ProcessLog, SoftSensor
from psobp_desktop.features.time_order.calendar_check import require_calendar
from psobp_desktop.features.time_order.future_rows import series_ends, with_rows_after
from psobp_desktop.features.time_order.timeline import Timeline


class Feed(msgspec.Struct, frozen=True):
    """One input: a column, perhaps averaged, perhaps from `shift` rows earlier, or through some dynamics."""

    source: ColumnSpec
    shift: int = 0
    averaged: bool = False
    direct: bool = True  # False for one that only formulas read
    dynamics: Dynamics | None = None  # of each number that a soft sensor reads
    path: int = 0  # counts the feeds of a column that acts through several dynamics
    term: str = ""  # of a forecast: the label of what it takes from the column

    @staticmethod
    def moment(shift: int) -> str:
        return f"t-{shift}" if shift else "t"

    @property
    def spec(self) -> ColumnSpec:
        if self.term:
            return term_spec(self.source, self.term)
        name = self.source.name + "[mean]" * self.averaged + f"[{self.moment(self.shift)}]" * bool(self.shift)
        return msgspec.structs.replace(self.source, name=name + f"[{self.path + 1}]" * bool(self.path))


@dataclass(frozen=True)
class Derived:
    """A model's inputs for every row of a table."""

    inputs: list[Column]
    lacks_history: np.ndarray  # a mask of the rows that a lag or an average cannot be found for
    steady: np.ndarray | None = None  # a mask of those for which a soft sensor assumed a steady state
    origins: Origins | None = None  # of a forecast

    @property
    def lacks_inputs(self) -> np.ndarray:
        """A mask of the rows on which every input is a gap."""
        return np.logical_and.reduce([column.gaps for column in self.inputs])


@dataclass(frozen=True)
class Computation:
    """How a formula's result follows from a model's inputs."""

    places: dict[str, int]  # of each column that is read, among the inputs
    formulas: list[Formula]  # in order; the last gives the result

    def values(self, inputs: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
        """(rows,), from (inputs, rows)."""
        values = {name: inputs[place] for name, place in self.places.items()}
        for formula in self.formulas:
            values[formula.name] = formula.expression.evaluate(values)
        return values[self.formulas[-1].name]


class Derivation(msgspec.Struct, frozen=True, kw_only=True, dict=True):
    """The lags, averages, formulas and rules of a model, with the columns that they read.

    The inputs are always raw. A formula at some lag is computed from its operands at that lag.
    """

    feeds: tuple[Feed, ...]
    computed: tuple[Feed, ...] = ()  # the formula columns that have the role Input
    formulas: tuple[Formula, ...] = ()  # those too that give a target, a rule's column, the time or the group
    operands: tuple[ColumnSpec, ...] = ()  # all that they read of a file
    rules: tuple[Rule, ...] = ()
    rule_columns: tuple[ColumnSpec, ...] = ()
    time_column: ColumnSpec | None = None
    group: ColumnSpec | None = None  # no lag crosses from one of its groups to another
    by_series: bool = False  # whether those run side by side, and each has its own future
    calendar: Calendar = Calendar()  # of the time column
    horizon: int = 0
    window: float = 0.0
    delay: float = 0.0
    soft_sensor: SoftSensor | None = None
    forecast: Forecast | None = None

    @cached_property
    def direct_places(self) -> list[int]:
        """The places of the feeds that become features themselves, and not only by way of a formula."""
        return [place for place, feed in enumerate(self.feeds) if feed.direct]

    @property
    def encoded_feeds(self) -> list[Feed]:
        """The feeds that become features, in their order."""
        return [*(self.feeds[place] for place in self.direct_places), *self.computed]

    @cached_property
    def computations(self) -> list[Computation]:
        """The computation of each `computed` feed."""
        return [self.computation(feed.source.name, feed.shift) for feed in self.computed]

    def computation(self, name: str, shift: int) -> Computation:
        """How a formula is computed at a lag. ValueError if the inputs do not allow it."""
        feeds = ((at, feed) for at, feed in enumerate(self.feeds) if not feed.path)
        given = {f.source.name: at for at, f in feeds if f.shift == shift and f.source.kind is Kind.NUMBER}
        operands, formulas = raw_names([name], self.formulas, given), needed_for([name], self.formulas, given)
        if not formulas or not set(operands) <= set(given):
            raise ValueError("a formula does not fit the inputs")
        return Computation({operand: given[operand] for operand in operands}, formulas)

    def computed_columns(self, inputs: Sequence[Column]) -> list[Column]:
        """The column of each `computed` feed, from the derived inputs."""
        values = [column.values for column in inputs]
        return [
            computed_column(feed.spec, own.values(values), [inputs[at] for at in own.places.values()])
            for feed, own in zip(self.computed, self.computations, strict=True)
        ]

    def completed(self, table: Table, targets: Sequence[str]) -> Table:
        """The table with the formula columns that are no inputs, as far as it has their operands."""
        read = self.forecast.sources if self.forecast else []
        others = (spec.name for spec in (*read, *self.rule_columns, self.time_column, self.group) if spec)
        return with_formulas(table, needed_for([*targets, *others], self.formulas))

    @property
    def needs_history(self) -> bool:
        return any(feed.shift or feed.averaged or feed.term for feed in self.feeds)

    @property
    def sources(self) -> list[ColumnSpec]:
        """The columns that a table must have."""
        ordering = (self.time_column, self.group) if self.needs_history else ()
        ordering = (None, self.group) if self.soft_sensor and self.soft_sensor.by_group else ordering
        read = self.forecast.sources if self.forecast else [feed.source for feed in self.feeds]
        return list(dict.fromkeys([*read, *filter(None, ordering)]))

    def apply(self, table: Table, skipped: np.ndarray | None = None) -> Derived:
        """The inputs for every row of the table. `skipped` rows are no row's history."""
        if self.soft_sensor:
            return self.sensed(self.process_log(table, skipped))[0]
        columns = self._columns(table)
        no_rows = np.zeros(len(table), dtype=bool)
        skipped = no_rows if skipped is None else skipped
        if plan := self.forecast:
            read = [columns[spec] for spec in plan.sources]
            series = History(plan, self.timeline(table, no_rows), read, skipped)
            origins = Origins.of(series)
            terms = forecast_terms(series, np.arange(len(table)), origins.steps)
            return Derived(term_columns(terms), origins.steps == 0, origins=origins)
        if not self.needs_history:
            return Derived([columns[feed.source] for feed in self.feeds], no_rows)
        return self._lagged(columns, self.timeline(table, skipped))

    def _lagged(self, columns: Mapping[ColumnSpec, Column], timeline: Timeline) -> Derived:
        """The inputs through their lags and averages."""
        history, own_rows = timeline.history(), np.arange(timeline.count)
        lacking = np.zeros(timeline.count, dtype=bool)
        ends = timeline.window_ends(self.window, self.delay) if self.window or self.delay else own_rows
        inputs = []
        for feed in self.feeds:
            source = columns[feed.source]
            values, rows = source.values, timeline.earlier(feed.shift, history) if feed.shift else own_rows
            if feed.averaged:
                rows = np.where(rows < 0, -1, ends[rows])
                if source.kind is Kind.NUMBER:
                    values = timeline.trailing_means(values, self.window)
            lacking = lacking | (rows < 0)
            inputs.append(Column(feed.spec, taken(values, rows)) if rows is not own_rows else source)
        return Derived(inputs, lacking)

    def process_log(self, table: Table, skipped: np.ndarray | None = None) -> ProcessLog:
        """A table as a soft sensor sees it. If it lacks the model's time column, each row stands alone."""
        assert self.soft_sensor is not None
        columns, times = self._columns(table), None
        if self.time_column:
            column = find_column(table, self.time_column.name)
            is_clock = column is not None and column.kind is self.time_column.kind
            times = moments(column) if column and is_clock else np.full(len(table), np.nan)
        group = columns[self.group] if self.group and self.soft_sensor.by_group else None
        skipped = np.zeros(len(table), dtype=bool) if skipped is None else skipped
        readings = [columns[feed.source] for feed in self.feeds]
        log = ProcessLog.of(readings, times, group, skipped, self.soft_sensor.step)
        self._check_repeats(log.repeated_share)
        return log

    def sensed(
        self, log: ProcessLog, memories: Mapping[str, Memory] | None = None
    ) -> tuple[Derived, dict[str, Memory]]:
        """A soft sensor's inputs for every row of a log, and what is then remembered of each series."""
        found = log.responses([feed.dynamics for feed in self.feeds], memories)
        inputs = [
            replace(raw, spec=feed.spec, values=values)
            for feed, raw, values in zip(self.feeds, log.readings, found.values, strict=True)
        ]
        return Derived(inputs, np.zeros(len(log.times), dtype=bool), found.steady), found.memories

    def time_and_group(self, table: Table) -> tuple[Column | None, Column | None]:
        """The table's time column and group column, as far as the model and the table have them."""
        specs = self.time_column, self.group
        time_column, group = (find_column(table, spec.name) if spec else None for spec in specs)
        return time_column, group

    def timeline(self, table: Table, skipped: np.ndarray) -> Timeline:
        time_column, group = self.time_and_group(table)
        timeline = Timeline.of(skipped, time_column, group, self.calendar)
        self._check_repeats(timeline.repeated_share)
        return timeline

    def _check_repeats(self, repeated_share: float) -> None:
        if self.time_column and repeated_share > 0.2:
            raise UserError(
                text(
                    "Many rows share a time in {name}, so the row before is unclear. "
                    "If the table holds several series, give the column that names them "
                    "the role Series (--series).",
                    name=self.time_column.name,
                )
            )

    def broken_rules(self, table: Table) -> list[tuple[Rule, np.ndarray]]:
        """Each rule whose columns the table has, with a mask of the rows that break it."""
        time_column, group = self.time_and_group(table)
        broken = []
        for rule in self.rules:
            column = find_column(table, rule.column)
            if column and not rule.looks_back:
                broken.append((rule, rule.broken_by(column, table.options.merge_spellings is not False)))
            elif column and (time_column or not self.time_column):  # cases without their times are no series
                timeline = Timeline.of(np.zeros(len(table), dtype=bool), time_column, group, self.calendar)
                broken.append((rule, rule.unsteady(column, timeline, timed=time_column is not None)))
        return broken

    def with_future(self, table: Table) -> Table:
        """The table with a blank row for each step ahead. Its time step must be the model's."""
        columns = self._columns(table)
        time_column, group = (columns.get(spec) if spec else None for spec in (self.time_column, self.group))
        if time_column and self.needs_history:
            lagged = any(feed.shift or feed.term for feed in self.feeds)
            require_calendar(self.calendar, time_column, group, lagged)
        if not (count := self.forecast.steps if self.forecast else self.horizon):
            return table
        timeline = Timeline.of(np.zeros(len(table), dtype=bool), time_column, group, self.calendar)
        ends = series_ends(timeline, self.by_series)
        if self.forecast:  # the table may bring its own future, with what is known of it
            gaps = [columns[own.target.spec].gaps[timeline.rows[ends]] for own in self.forecast.targets]
            ends = ends[~np.logical_and.reduce(gaps)]
        return with_rows_after(table, timeline, ends, count, time_column, group)

    def _columns(self, table: Table) -> dict[ColumnSpec, Column]:
        sources = self.sources
        return dict(zip(sources, require_columns(table, [spec.name for spec in sources]), strict=True))


def input_groups(derivation: Derivation) -> dict[str, list[int]]:
    """Each column of the table, with the inputs that come from it: itself, or all its lags."""
    groups: dict[str, list[int]] = {}
    for position, feed in enumerate(derivation.feeds):
        groups.setdefault(feed.source.name, []).append(position)
    return groups
