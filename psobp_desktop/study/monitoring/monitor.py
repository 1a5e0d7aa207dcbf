"""A model at work: what the Monitor tab and `psobp watch` both drive."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from threading import Event, Lock

import numpy as np
from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.names import find_column, label_of, require_target
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.core.times import moments, time_values
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.reading import read_cells, read_clipboard
from psobp_desktop.reading.doubts import require_settled
from psobp_desktop.reading.typed import parse_value
from psobp_desktop.study.monitoring import clock
from psobp_desktop.study.monitoring.alarms import Alarm, AlarmKind, Board, acknowledge, alarms_during
from psobp_desktop.study.monitoring.entries import (
    Entry,
    Query,
    entries_by_id,
    entries_where,
    newest_entries,
    pages,
)
from psobp_desktop.study.monitoring.intake import Intake
from psobp_desktop.study.monitoring.layout import Layout, find_layout, identify
from psobp_desktop.study.monitoring.log import Log
from psobp_desktop.study.monitoring.present import Present, freshness_of, newest_rows, present_of
from psobp_desktop.study.monitoring.readings import Arrival
from psobp_desktop.study.monitoring.released_history import own_log
from psobp_desktop.study.monitoring.results import LabResult, result_for_row
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.monitoring.tables import logged_prediction, named_as, target_names
from psobp_desktop.study.monitoring.trend import Trend, trend_of
from psobp_desktop.study.monitoring.watching import Poll, Watcher
from psobp_desktop.study.runs.run import Run

POLL_SECONDS = 2.0

_ALL = Query()
_ID = ColumnSpec(name="ID", kind=Kind.TEXT)  # of typed rows, where no file has named that column


def with_setup(run: Run, setup: Setup | None) -> Run:
    """The run with this set-up, to be saved with it; this very one if nothing changes."""
    return run if setup == run.monitoring else structs.replace(run, monitoring=setup)


class Monitor:
    """A model with its files and its log.

    Making one touches no file. Each method may take long and raise UserError, and any thread may call it.
    """

    def __init__(
        self, run: Run, setup: Setup, model_file: str = "", now: Callable[[], float] = clock.now
    ) -> None:
        self.run, self.setup, self.log = run, setup, Log(setup.log_path)
        self._targets, self._intake, self._now = target_names(run.model), Intake(run, model_file), now
        self._watcher, self._polling = Watcher(self._intake, setup, self.log), Lock()
        self._troubled: set[str] | None = None  # the paths that failed at the poll before

    def poll(self, stop: Event | None = None) -> Poll:
        """Log what is new in the files. A file that cannot be read now is among the poll's problems."""
        with self._polling:
            poll = self._watcher.poll(self._now(), stop)
            # A file that is being saved fails once, which is no cause for an alarm.
            troubled = poll.problems if self._troubled is None else self._troubled
            lasting = {path: words for path, words in poll.problems.items() if path in troubled}
            self._troubled = set(poll.problems)
            poll.alarms_changed = self._check_sources(lasting)
            return poll

    def _check_sources(self, problems: dict[str, Text]) -> bool:
        now, wanted = self._now(), {(AlarmKind.SOURCE, path): words for path, words in problems.items()}
        with self.log.reading(self._targets) as series:
            board, kinds = Board(series), (AlarmKind.SOURCE, AlarmKind.STALE)
            standing = {own: board.english_words(*own) for own in board.standing if own[0] in kinds}
            for newest in newest_rows(series, 1, now) if self.setup.source else ():
                if freshness_of(series, newest, self.setup.stale_after).is_stale(now):
                    since = f"{newest.time:%Y-%m-%d %H:%M}"
                    wanted[AlarmKind.STALE, ""] = text("No new data since {time}.", time=since)
        if standing == {own: words.en for own, words in wanted.items()}:
            return False
        with self.log.writing(self._targets) as series:
            board = Board(series)
            for kind, subject in standing.keys() | wanted.keys():
                board.set(kind, subject, wanted.get((kind, subject)), now)
        return True

    # What a person enters

    @property
    def typed_specs(self) -> list[ColumnSpec]:
        """The raw columns that a typed row needs. Its time is the moment of typing, unless it is given."""
        derivation = self.run.model.derivation
        specs = dict.fromkeys([*derivation.sources, *derivation.rule_columns])
        return [spec for spec in specs if spec.name not in self._targets and spec.kind is not Kind.TIME]

    def enter_row(self, cells: Mapping[str, str], label: str = "") -> Entry:
        """Predict and log one typed row. The same ID again corrects that row."""
        cells = {spec.name: "" for spec in self.typed_specs} | dict(cells)
        table = read_cells(list(cells), [list(cells.values())], self.run.model.known_specs)
        if table.columns and all(column.gaps.all() for column in table.columns):
            raise UserError(text("Type the row's values first."))
        if label.strip():
            spec = self._layout().label or _ID
            others = [column for column in table.columns if column.name != spec.name]
            own = Column(
                ColumnSpec(name=spec.name, kind=Kind.TEXT), np.array([label_of(label)], dtype=object)
            )
            table = Table([own, *others]) if len(others) == len(table.columns) else table
        return self.enter_table(table)[0]

    def paste(self, clipboard: str) -> list[Entry]:
        """Predict and log raw rows that were copied with their header. Returns them oldest first."""
        known = [*self._layout().specs, *self.run.model.known_specs]
        table = read_clipboard(clipboard, list({spec.name: spec for spec in known}.values()))
        require_settled(table, [spec.name for spec in known])
        return self.enter_table(table)

    def enter_table(self, table: Table) -> list[Entry]:
        """Predict and log rows that come from no watched file. Returns them oldest first."""
        model, now, stored = self.run.model, self._now(), self._layout()
        table = named_as(table, [*stored.specs, *model.known_specs])
        found = find_layout(table, model)
        label = stored.label if stored.label and find_column(table, stored.label.name) else found.label
        layout = Layout(found.time_column, label, found.values)
        identity = identify(table, layout, secrets.token_hex(8))
        dated = stored.time_column or model.derivation.time_column
        if layout.time_column is None and dated and dated.kind is Kind.TIME and len(table) == 1:
            moment = np.array([round(now) - clock.zone_shift(dated.zone)])
            table = replace(table, columns=[Column(dated, time_values(moment, Kind.TIME)), *table.columns])
        self._intake.require_inputs(table)
        ordering = layout.times_in(table)
        order = np.argsort(moments(ordering), kind="stable") if ordering else np.arange(len(table))
        if not self.setup.log:
            own_log()
        with self.log.writing(self._targets) as series:
            entered = self._intake.take_rows(series, Arrival(table, identity, "", 0, now), order, now)
            return entries_by_id(series, entered.rows)

    def enter_result(
        self,
        target: str,
        typed: str,
        *,
        row: int | None = None,
        label: str = "",
        time: datetime | None = None,
    ) -> None:
        """Log a typed lab result: for an `Entry.id`, an ID, a sample's time, or else the newest row."""
        spec = self.run.model.target_specs[require_target(target, self.run.model.target_specs)]
        value, now = self._result_value(spec, typed), self._now()
        with self.log.writing(self._targets) as series:
            if time and not label.strip() and row is None:
                if (sampled := clock.seconds_of(time)) > now + 60:
                    raise UserError(text("The time of the sample lies in the future."))
                result = LabResult(spec.name, f"typed {sampled}", value, sampled)
            else:
                if label.strip():
                    rows = entries_where(
                        series, "label = ? ORDER BY time DESC, id DESC LIMIT 1", label_of(label)
                    )
                else:
                    rows = newest_rows(series, 1, now) if row is None else entries_by_id(series, [row])
                if not rows:
                    raise UserError(text("The log has no such row. Check the ID, or enter the row first."))
                result = result_for_row(spec.name, value, rows[0].id, rows[0].seconds)
            self._intake.take_results(series, [result], "", now)

    def enter_results(
        self, typed: Mapping[str, str], *, row: int | None, label: str, time: datetime | None
    ) -> None:
        """Like `enter_result`, for one sample's results by target. If one is no number, none is logged."""
        given = [spec for spec in self.run.model.target_specs if typed.get(spec.name, "").strip()]
        if not given:
            raise UserError(text("Type the result first."))
        for spec in given:
            self._result_value(spec, typed[spec.name])
        for spec in given:
            self.enter_result(spec.name, typed[spec.name], row=row, label=label, time=time)

    def unlikely_results(self, typed: Mapping[str, str]) -> list[Text]:
        """Words on each typed result that lies outside its training range by more than that range's width."""
        found = []
        for target in (head.target for head in self.run.model.heads):
            if words := typed.get(target.spec.name, "").strip():
                value, span = float(self._result_value(target.spec, words)), target.high - target.low
                if not target.low - span <= value <= target.high + span:
                    found.append(
                        text(
                            "{name} was {range} in training, far from {value}.",
                            name=target.spec.name,
                            range=Range(target.low, target.high).words,
                            value=words,
                        )
                    )
        return found

    def _result_value(self, spec: ColumnSpec, typed: str) -> float | str:
        if (head := self.run.model.class_head) is None:
            return float(parse_value(spec, typed, gap_codes=True))
        label = head.labels[head.classes.number(typed.strip())]
        return float(label) if spec.kind is Kind.NUMBER else label

    def acknowledge(self, alarms: Sequence[int], by: str = "") -> None:
        with self.log.writing(self._targets) as series:
            acknowledge(series, alarms, by, self._now())

    # What the log says

    def present(self) -> Present:
        with self.log.reading(self._targets) as series:
            return present_of(series, self.run, self.setup.stale_after, self._now())

    def trend(self, most: int = 500) -> Trend:
        """The newest rows."""
        with self.log.reading(self._targets) as series:
            return trend_of([newest_rows(series, most, self._now())[::-1]], self.run.model)

    def trend_between(self, start: datetime, end: datetime) -> Trend:
        return trend_of(pages(self.log, self._targets, Query(start=start, end=end)), self.run.model)

    def alarms_between(self, start: datetime, end: datetime) -> list[Alarm]:
        with self.log.reading(self._targets) as series:
            return alarms_during(series, clock.seconds_of(start), clock.seconds_of(end))

    def search(self, search: Query = _ALL, most: int = 5000) -> list[Entry]:
        """The newest rows that a search finds, newest first."""
        return newest_entries(self.log, self._targets, search, most)

    def logged(self, search: Query = _ALL, stop: Event | None = None) -> Prediction:
        """The rows as they were predicted, to export. Its table serves the health check and retraining."""
        return logged_prediction(self.log, self.run.model, search, stop)

    @property
    def files(self) -> list[Path]:
        """The files that nothing may be saved over."""
        return [Path(path) for path in (self.setup.source, self.setup.lab, self.log.path) if path]

    def _layout(self) -> Layout:
        with self.log.reading(self._targets) as series:
            return series.recall("layout", Layout) or Layout()
