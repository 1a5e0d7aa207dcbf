"""One poll of a monitor's files: whatever has changed in them goes into the log."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np
from msgspec import structs

from psobp_desktop.core.errors import SystemRefusal, UserError, check_stop
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.sampling import blocks
from psobp_desktop.core.table import Table
from psobp_desktop.core.times import moments
from psobp_desktop.study.monitoring.clock import on_wall_clock
from psobp_desktop.study.monitoring.following import Cursor, Piece, Signature, read_piece, rows_of, signatures
from psobp_desktop.study.monitoring.intake import Intake
from psobp_desktop.study.monitoring.layout import Layout, identify
from psobp_desktop.study.monitoring.log import Log, LogSeries
from psobp_desktop.study.monitoring.parsing import Parser, Unreadable
from psobp_desktop.study.monitoring.readings import Arrival, continued, follow_edits
from psobp_desktop.study.monitoring.results import are_logged, lab_results
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.monitoring.tables import target_names

_ROWS_AT_ONCE = 5000  # in one transaction


@dataclass
class Poll:
    """What one look at the files has found."""

    new: int = 0
    corrected: int = 0
    results: int = 0
    problems: dict[str, Text] = field(default_factory=dict)  # by path; each is tried again
    notes: list[Text] = field(default_factory=list)
    alarms_changed: bool = False
    is_blind: bool = False  # the source or the lab's file failed, and not just a file in a folder

    @property
    def changed(self) -> bool:
        return bool(self.new or self.corrected or self.results or self.alarms_changed)


@dataclass
class _Place:
    """The source or the lab's: a file or a folder. Its files are known by their paths."""

    path: str
    is_lab: bool
    done: dict[str, Signature] = field(default_factory=dict)
    failed: dict[str, tuple[Signature, Unreadable]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Change:
    """A file's new rows, and the cursor that they were read from."""

    place: _Place
    path: Path
    before: Cursor
    piece: Piece


class _Later(Exception):
    """A file waits for the next poll, as when another watcher has just logged a newer state of it."""


class Watcher:
    """Follows a set-up's files. What counts is in the log; it remembers only what spares it work."""

    def __init__(self, intake: Intake, setup: Setup, log: Log) -> None:
        self._intake, self._log, self._parser = intake, log, Parser(intake, setup)
        self._model, self._targets = intake.run.model, target_names(intake.run.model)
        self._source, self._lab = _Place(setup.source, is_lab=False), _Place(setup.lab, is_lab=True)

    def poll(self, now: float, stop: Event | None) -> Poll:
        poll = Poll()
        rows = self._changes(self._source, poll, stop)
        # Results go first, since a row's prediction may rest on those before it.
        for change in [*self._changes(self._lab, poll, stop), *sorted(rows, key=self._oldest_first)]:
            path, take = change.path, self._take_results if change.place.is_lab else self._take_rows
            try:
                take(change, poll, now, stop)
            except _Later:
                continue
            except SystemRefusal:  # the log's fault, and not this file's
                raise
            except UserError as error:
                poll.problems[str(path)] = _naming(path, error.message)
                continue
            if change.piece.held_back:
                poll.notes.append(
                    text("The last line of {name} has no line end yet, so it waits.", name=path.name)
                )
            change.place.done[str(path)] = _logged(change.piece, change.piece.cursor).signature
        poll.is_blind = not poll.problems.keys().isdisjoint([self._source.path, self._lab.path])
        return poll

    def _changes(self, place: _Place, poll: Poll, stop: Event | None) -> list[_Change]:
        try:
            found = signatures(Path(place.path)) if place.path else {}
        except UserError as error:
            poll.problems[place.path] = error.message
            return []
        if not place.is_lab and self._lab.path != place.path:
            found.pop(self._lab.path, None)  # the lab's file may lie among the exports
        changes, foreign = [], dict[str, Text]()
        for name, signature in found.items():
            if place.done.get(name) == signature:
                continue
            check_stop(stop)
            path, (failed_at, problem) = Path(name), place.failed.get(name, (None, None))
            try:
                if problem and failed_at == signature:
                    raise problem.with_traceback(None)
                changes += self._change(place, path, signature, stop)
            except Unreadable as error:
                place.failed[name] = signature, error
                (foreign if error.is_foreign else poll.problems)[name] = _naming(path, error.message)
            except UserError as error:  # it is locked, or has just gone
                poll.problems[name] = _naming(path, error.message)
        if len(foreign) == len(found):
            poll.problems |= foreign
            return changes
        for name in foreign:
            place.done[name] = found[name]
            poll.notes.append(text("{name} is passed over: it holds other data.", name=Path(name).name))
        return changes

    def _change(self, place: _Place, path: Path, signature: Signature, stop: Event | None) -> list[_Change]:
        with self._log.reading(self._targets) as series:
            before = series.recall(_cursor_name(place, path), Cursor) or Cursor()
            self._parser.layout = series.recall("layout", Layout) or self._parser.layout
        if before.signature == signature:
            place.done[str(path)] = signature
            return []
        parse = partial(self._parser.results if place.is_lab else self._parser.readings, path, stop)
        return [_Change(place, path, before, read_piece(path, before, parse, str(path) not in place.done))]

    def _moments(self, table: Table) -> np.ndarray:
        """The moments that order a table's rows."""
        column = (self._parser.layout or Layout()).times_in(table)
        return moments(column) if column else np.zeros(len(table))

    def _oldest_first(self, change: _Change) -> tuple[float, int, str]:
        first = np.fmin.reduce(self._moments(change.piece.table), initial=np.inf)
        return first, change.piece.cursor.signature[1], change.path.name

    def _take_rows(self, change: _Change, poll: Poll, now: float, stop: Event | None) -> None:
        piece, name = change.piece, change.path.name
        table, cursor = rows_of(piece.table, 0, self._filled_rows(piece.table)), piece.cursor
        if len(table) < len(piece.table):  # the blank rows are read again, once others follow
            start = change.before if piece.first_row else Cursor()
            cursor = structs.replace(start, signature=cursor.signature, inode=cursor.inode)
        layout = self._parser.layout
        saved = on_wall_clock(cursor.signature[1] / 1e9)
        arrival = Arrival(table, identify(table, layout or Layout(), name), name, piece.first_row, saved)
        order = np.argsort(self._moments(table), kind="stable")
        for block in list(blocks(len(table), _ROWS_AT_ONCE)) or [slice(0, 0)]:
            check_stop(stop)
            with self._log.writing(self._targets) as series:
                self._require_turn(series, change)
                if block.start == 0 and piece.first_row:
                    arrival = continued(series, arrival)
                elif block.start == 0 and len(table):
                    follow_edits(series, arrival)
                entered = self._intake.take_rows(series, arrival, order[block], now)
                if block.stop >= len(table):
                    _keep_cursor(series, change, cursor)
            poll.new += len(entered.new)
            poll.corrected += len(entered.corrected)
            poll.results += entered.results

    def _filled_rows(self, table: Table) -> int:
        """How many rows there are before those at the end that a form has only made ready."""
        names = {spec.name for spec in (*self._model.input_specs, *self._model.target_specs)}
        names |= {feed.source.name for feed in self._model.derivation.feeds}
        last = -1
        for column in table.columns:
            if column.name in names and not column.joined:
                last = max(last, *column.unreadable, *np.flatnonzero(~column.gaps)[-1:], -1)
        return int(last) + 1

    def _take_results(self, change: _Change, poll: Poll, now: float, stop: Event | None) -> None:
        if (layout := self._parser.layout) is None:
            raise _Later  # the first rows will tell whether results go by their IDs
        results = lab_results(change.piece.table, self._model, layout)
        with self._log.reading(self._targets) as series:
            repeated = bool(change.piece.first_row) and are_logged(series, results)
        # New lines alone cannot tell a second sample from the first, nor midnight from a bare date.
        if change.piece.first_row and (repeated or any(result.span for result in results)):
            piece = read_piece(change.path, Cursor(), partial(self._parser.results, change.path, stop))
            return self._take_results(replace(change, piece=piece), poll, now, stop)
        cursor, name = change.piece.cursor, _cursor_name(change.place, change.path)
        with self._log.writing(self._targets) as series:
            self._require_turn(series, change)
            count = self._intake.take_results(series, results, name, now, whole=not change.piece.first_row)
            is_dated = any(result.span for result in results)
            _keep_cursor(series, change, Cursor(signature=cursor.signature) if is_dated else cursor)
        poll.results += count
        return None

    def _require_turn(self, series: LogSeries, change: _Change) -> None:
        layout = series.recall("layout", Layout)
        cursor = series.recall(_cursor_name(change.place, change.path), Cursor)
        if (cursor or Cursor()) != change.before or layout not in (None, self._parser.layout):
            raise _Later
        if layout is None and self._parser.layout:
            series.keep("layout", self._parser.layout)


def _cursor_name(place: _Place, path: Path) -> str:
    """Without the folder, so that a share may be mapped to another drive."""
    return f"{'lab' if place.is_lab else 'file'} {path.name}"


def _logged(piece: Piece, cursor: Cursor) -> Cursor:
    """The cursor to keep. With a line held back, the file counts as grown even if it stays as it is."""
    return structs.replace(cursor, signature=(cursor.signature[0] - 1, -1)) if piece.held_back else cursor


def _keep_cursor(series: LogSeries, change: _Change, cursor: Cursor) -> None:
    if (cursor := _logged(change.piece, cursor)) != change.before:
        series.keep(_cursor_name(change.place, change.path), cursor)


def _naming(path: Path, problem: Text) -> Text:
    return problem if path.name in problem.en else text("{name}: {notice}", name=path.name, notice=problem)
