"""Rows to predict, typed or from a file, and what the current model says of them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Signal

from psobp_desktop.core.language import Text, text
from psobp_desktop.core.table import ColumnSpec, Question, ReadOptions, Table
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.model.model import Model, predict_alike
from psobp_desktop.model.prediction import Prediction, judged, predict
from psobp_desktop.reading import read_cells
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.reading.doubts import open_question
from psobp_desktop.study.monitoring.monitor import Monitor
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.new_rows.entry_rows import TypedRow, pasted_rows, usable_columns
from psobp_desktop.study.new_rows.future_inputs import edits_from, kept_future, with_future_inputs, with_typed
from psobp_desktop.study.new_rows.model_reading import is_open_ended, own_table, read_to_predict
from psobp_desktop.ui.state.runs import RunState
from psobp_desktop.ui.state.study import StudyState
from psobp_desktop.ui.tasks import TaskRunner


class PredictionState(QObject):
    typed_changed = Signal()
    file_changed = Signal()
    future_changed = Signal()  # `from_file` has the same rows, with other inputs known in advance

    def __init__(self, tasks: TaskRunner, study: StudyState, runs: RunState) -> None:
        super().__init__(tasks)
        self._tasks, self._study, self._runs = tasks, study, runs
        self._answering: Model | None = None  # the model that the answers are of
        self.typed_rows: dict[int, TypedRow] = {}  # by row of the grid
        self._pasted_columns: list[ColumnSpec] = []
        self.typed: Prediction | None = None
        self.answered: dict[int, int] = {}  # row of the grid -> row of `typed`, until it is edited
        self.sources: Sources | None = None  # of `from_file` or the question
        self.refused: Sources | None = None  # the last ones, if they gave no prediction: more may be joined
        self.from_file: Prediction | None = None
        self._future = ManualEdits()  # typed into `from_file`
        self.file_problem: Text | None = None
        self.file_question: Question | None = None  # nothing is predicted until it is answered
        runs.current_changed.connect(self._forget_answers)
        for signal in (runs.changed, self.typed_changed, self.file_changed, self.future_changed):
            signal.connect(self._follow_limits)

    @property
    def typed_columns(self) -> list[ColumnSpec]:
        """The grid's columns: the model's inputs, or the raw columns of rows that were pasted."""
        return (
            usable_columns(self._runs.current.run.model, self._pasted_columns) if self._runs.current else []
        )

    @property
    def model(self) -> Model | None:
        return self._runs.current.run.model if self._runs.current else None

    @property
    def typed_is_current(self) -> bool:
        return self.typed is not None and len(self.answered) == len(self.typed.table)

    def type_cells(self, rows: dict[int, TypedRow]) -> None:
        self._tasks.drop("predict typed")
        for row, cells in rows.items():
            before = self.typed_rows.get(row, {})
            after = {name: cell for name, cell in (before | cells).items() if cell.strip()}
            if after != before:
                self.typed_rows[row] = after
                self.answered.pop(row, None)
        self.typed_rows = {row: cells for row, cells in self.typed_rows.items() if cells}
        self.typed_changed.emit()

    def paste(self, block: list[list[str]], first_row: int, first_column: int) -> None:
        """Put copied cells into the grid, and predict if they are whole rows. Raises UserError."""
        assert self._runs.current is not None
        columns, rows = pasted_rows(self._runs.current.run.model, block, self.typed_columns, first_column)
        if columns != self.typed_columns:
            self.clear_typed()
            self._pasted_columns, first_row = columns, 0
        self.type_cells(dict(enumerate(rows, first_row)))
        if all(len(cells) == len(columns) for cells in rows):
            self.predict_typed()

    def clear_typed(self) -> None:
        self._tasks.drop("predict typed")
        self.typed_rows, self.typed, self.answered, self._pasted_columns = {}, None, {}, []
        self.typed_changed.emit()

    def predict_typed(self) -> None:
        kept, specs = self._runs.current, self.typed_columns
        names = [spec.name for spec in specs]
        rows = sorted(row for row, cells in self.typed_rows.items() if not cells.keys().isdisjoint(names))
        if kept is None or not rows:
            return
        cells = [[self.typed_rows[row].get(name, "") for name in names] for row in rows]
        new = [own for own, row in zip(cells, rows, strict=True) if row not in self.answered]
        run, log = kept.run, Monitor(kept.run, Setup(), kept.path.name if kept.path else "")

        def done(prediction: Prediction) -> None:
            ahead = range(rows[-1] + 1, rows[-1] + 1 + len(prediction.table) - len(rows))  # of a forecast
            self.typed, self.answered = prediction, {row: place for place, row in enumerate([*rows, *ahead])}
            self.typed_changed.emit()
            if new:
                self._tasks.start(
                    f"log {id(prediction)}",
                    None,
                    lambda _stop: log.enter_table(read_cells(names, new, specs)),
                    lambda _entries: None,
                )

        self._tasks.start(
            "predict typed",
            text("Predicting…"),
            lambda stop: predict(run.model, read_cells(names, cells, specs), stop),
            done,
        )

    @property
    def training_table(self) -> Table | None:
        return self._runs.trained_on(self._runs.current) if self._runs.current else None

    @property
    def training_table_is_open_ended(self) -> bool:
        kept, table = self._runs.current, self.training_table
        return kept is not None and table is not None and is_open_ended(kept.run, table)

    def predict_training_table(self) -> None:
        """Predict the training table, for its blank targets or the forecast beyond its end."""
        kept, table, sources = self._runs.current, self.training_table, self._runs.sources
        if kept and table is not None:
            self._predict_table(None, lambda stop: (None, own_table(kept.run, table, sources, stop)))

    def predict_file(self, path: Path) -> None:
        self.predict_sources(Sources.of(path))

    def predict_sources(self, sources: Sources) -> None:
        if kept := self._runs.current:
            self._predict_table(sources, lambda stop: read_to_predict(kept.run, sources, stop))

    def answer(self, options: ReadOptions) -> None:
        if self.sources and self.file_question:
            self.predict_sources(self.sources.with_options(options, self.file_question.place))

    def type_future(self, cells: Mapping[tuple[int, str], str]) -> None:
        """Forecast again with these texts, by row and column, in the future rows. Raises UserError."""
        model, shown = self.model, self.from_file
        if model is None or shown is None:
            return
        self._future = edits = with_typed(self._future, model, shown, cells)
        self._study.change(self._study.now.with_specifications(future=kept_future(edits, model, shown)))

        def done(prediction: Prediction) -> None:
            self.from_file, self.file_problem = prediction, None
            self.future_changed.emit()

        self._tasks.start(
            "predict file",
            text("Predicting…"),
            lambda stop: predict(model, with_future_inputs(model, shown.table, edits), stop),
            done,
        )

    def _predict_table(
        self, asked: Sources | None, read: Callable[[Event], tuple[Sources | None, Table]]
    ) -> None:
        if self._runs.current is None:
            return
        model, future = self._runs.current.run.model, self._study.now.specifications.future

        def work(stop: Event) -> tuple[Sources | None, Prediction | Question, ManualEdits]:
            sources, table = read(stop)
            if sources and (question := open_question(table, (spec.name for spec in model.known_specs))):
                return sources, question, ManualEdits()
            prediction = predict(model, table, stop)
            if (edits := edits_from(future, model, prediction)).corrections:
                prediction = predict(model, with_future_inputs(model, prediction.table, edits), stop)
            return sources, prediction, edits

        def done(found: tuple[Sources | None, Prediction | Question, ManualEdits]) -> None:
            self.sources, result, self._future = found
            self.file_problem = self.refused = None
            self.from_file = result if isinstance(result, Prediction) else None
            self.file_question = result if isinstance(result, Question) else None
            self.file_changed.emit()

        def refused(problem: Text) -> None:
            self.file_problem, self.refused = problem, asked
            self.file_changed.emit()

        self._tasks.start("predict file", text("Predicting…"), work, done, on_problem=refused)

    def _follow_limits(self) -> None:
        """Judge the answers again, if the model's specification limits are no longer those that they had."""
        if self._runs.current is None:
            return
        model = self._runs.current.run.model
        stale = [
            prediction
            for prediction in (self.typed, self.from_file)
            if prediction and {name: own.limit for name, own in prediction.conformity.items()} != model.limits
        ]

        def done(fresh: list[Prediction]) -> None:
            for old, new in zip(stale, fresh, strict=True):
                if self.from_file is old:
                    self.from_file = new
                    self.file_changed.emit()
                if self.typed is old:
                    self.typed = new
                    self.typed_changed.emit()

        if stale:
            self._tasks.start("judge", None, lambda _stop: [judged(model, old) for old in stale], done)

    def _forget_answers(self) -> None:
        """Drop the answers, which belong to the model that gave them. Another verdict changes none."""
        before, self._answering = self._answering, self.model
        if before and self.model and predict_alike(before, self.model):
            return
        self._tasks.drop("predict typed")
        self._tasks.drop("predict file")
        self.typed, self.answered = None, {}
        self.sources = self.refused = self.from_file = self.file_problem = self.file_question = None
        self.typed_changed.emit()
        self.file_changed.emit()
