"""Taking rows and lab results into the log, with all that follows from them, in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from psobp_desktop.core.names import require_columns
from psobp_desktop.core.table import Table
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.study.monitoring.clock import seconds_of
from psobp_desktop.study.monitoring.conditions import check_rows
from psobp_desktop.study.monitoring.drift import check_drift
from psobp_desktop.study.monitoring.entries import entries_by_id
from psobp_desktop.study.monitoring.lab_limits import check_lab_limits
from psobp_desktop.study.monitoring.log import LogSeries
from psobp_desktop.study.monitoring.predicting import log_predictions, names_inputs, predicted_rows
from psobp_desktop.study.monitoring.readings import Arrival, Entered, enter_rows
from psobp_desktop.study.monitoring.results import LabResult, match_again, take_results, withdraw_missing
from psobp_desktop.study.monitoring.sensing import sensed_rows
from psobp_desktop.study.monitoring.tables import note_columns, target_names
from psobp_desktop.study.runs.run import Run


@dataclass(frozen=True)
class Intake:
    """A model's part in a log."""

    run: Run
    model_file: str

    def require_inputs(self, table: Table) -> None:
        model = self.run.model
        if not names_inputs(model, table.names):
            needed = [spec.name for spec in model.derivation.sources if spec.name not in target_names(model)]
            require_columns(self.completed(table), needed)

    def completed(self, table: Table) -> Table:
        """The table with those targets and times that formulas give."""
        return self.run.model.derivation.completed(table, target_names(self.run.model))

    def take_rows(self, series: LogSeries, arrival: Arrival, rows: np.ndarray, now: float) -> Entered:
        """Log some rows of a table, and predict those that are new or corrected."""
        model, model_id = self.run.model, self._model_id(series)
        derivation, arrival = model.derivation, replace(arrival, table=self.completed(arrival.table))
        # What the lab measures to work out a target comes late, and changes no prediction.
        late = set(raw_names(target_names(model), derivation.formulas)) - {s.name for s in derivation.sources}
        used = {spec.name for spec in model.known_specs} - late
        note_columns(series, arrival.table)
        entered = enter_rows(series, arrival, rows, used, target_names(model), now)
        matched = 0
        if changed := entered.new + entered.corrected:
            entries = entries_by_id(series, changed)
            labels = [entry.label for entry in entries if entry.label]
            matched = match_again(series, [entry.seconds for entry in entries], labels)
            for predicted in (
                sensed_rows(series, model, model_id, entries, set(entered.new))
                if derivation.soft_sensor
                else [predicted_rows(series, model, entries)]
            ):
                log_predictions(series, model, model_id, predicted, now)
                check_rows(series, self.run, predicted, now)
        if entered.results or matched:
            self._check_results(series, now)
        return entered

    def take_results(
        self, series: LogSeries, results: Sequence[LabResult], file: str, now: float, whole: bool = False
    ) -> int:
        """Log lab results, and return how many were new or changed. `whole`: the file has no others."""
        count = withdraw_missing(series, results, file, now) if whole else 0
        count += take_results(series, results, file, now)
        if count:
            self._check_results(series, now)
        return count

    def _check_results(self, series: LogSeries, now: float) -> None:
        (newest,) = series.run("SELECT max(time) FROM readings WHERE series = $series").fetchone()
        now = min(now, newest or now)  # what old rows raise is no alarm of today's shift
        check_lab_limits(series, self.run.model, now)
        check_drift(series, self.run, self._model_id(series), now)

    def _model_id(self, series: LogSeries) -> int:
        return series.model_id(self.model_file, self.run.title, seconds_of(self.run.last_changed))
