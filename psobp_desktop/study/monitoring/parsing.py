"""A watched file's bytes as a table with a model's columns."""

from dataclasses import replace
from pathlib import Path
from threading import Event

from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.names import count_matches, find_name
from psobp_desktop.core.table import ColumnSpec, ReadOptions, Table, with_held
from psobp_desktop.reading.assembly.assembling import read_joined, with_join
from psobp_desktop.reading.assembly.folders import holds_predictions
from psobp_desktop.reading.assembly.sources import Join, Sources
from psobp_desktop.reading.doubts import require_settled
from psobp_desktop.reading.file_formats.workbook import OLE, ZIP
from psobp_desktop.reading.reader import read_content
from psobp_desktop.study.monitoring.intake import Intake
from psobp_desktop.study.monitoring.layout import Layout, find_layout, time_column_of
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.monitoring.tables import named_as, target_names
from psobp_desktop.study.new_rows.model_reading import read_for


class Unreadable(UserError):
    """A file cannot be used as it is now, so it is not read again until it changes."""

    def __init__(self, message: Text, is_foreign: bool = False) -> None:
        super().__init__(message)
        self.is_foreign = is_foreign  # it has nothing to do with the model


class Parser:
    """Reads a set-up's files. The first rows that it meets settle the `layout`, unless the log has one."""

    def __init__(self, intake: Intake, setup: Setup) -> None:
        self._intake, self._setup, self._run = intake, setup, intake.run
        self._model = intake.run.model
        self.layout: Layout | None = None

    def readings(self, path: Path, stop: Event | None, data: bytes, options: ReadOptions | None) -> Table:
        """A source's rows. `options` are those that were found when the file was read whole."""
        table = self._rows(path, data, _with_choices(options, self._setup.reading), stop)
        if holds_predictions(table) and path != Path(self._setup.source):
            raise Unreadable(text("{name} holds predictions, and no readings.", name=path.name), True)
        try:
            self._intake.require_inputs(table)
        except UserError as error:
            raise Unreadable(error.message, not self._has_inputs(table)) from None
        if self.layout is None and len(table):
            self.layout = find_layout(table, self._model, self._id_column(table))
            return self.readings(path, stop, data, options) if self.layout.label else table
        self._require_same_id()
        return table

    def results(self, path: Path, stop: Event | None, data: bytes, options: ReadOptions | None) -> Table:
        """The rows of a lab's file."""
        known = [*self._model.target_specs, *self._model.derivation.operands]
        chosen = _with_choices(options, self._setup.lab_reading)
        return self._intake.completed(self._read(path, data, chosen, known, stop, is_lab=True))

    def _rows(self, path: Path, data: bytes, options: ReadOptions, stop: Event | None) -> Table:
        table = self._read(path, data, options, self._model.known_specs, stop)
        if self._has_inputs(table):
            table = self._with_lab_inputs(path, table, stop)
        return self._intake.completed(table)

    def _read(
        self,
        path: Path,
        data: bytes,
        options: ReadOptions,
        own: list[ColumnSpec],
        stop: Event | None,
        is_lab: bool = False,
    ) -> Table:
        layout = self.layout or Layout()
        known = list({spec.name: spec for spec in [*layout.specs, *own]}.values())
        has_sheets = data.startswith((ZIP, OLE)) and any(
            plan.same_workbook for plan in self._run.recipe.joins
        )
        if has_sheets and not is_lab:
            kinds = {spec.name: spec.kind for spec in known if spec == layout.label} | options.kinds
            table = read_for(
                self._run, Sources.of(path, options=structs.replace(options, kinds=kinds)), stop
            )[1]
        else:
            try:
                table = read_content(data, path.name, options, known, stop)
            except UserError as error:
                raise Unreadable(error.message) from None
        table = named_as(table, known)
        time_column = time_column_of(table, layout.time_column)
        try:
            require_settled(
                table, [*(spec.name for spec in known), *([time_column.name] if time_column else [])]
            )
        except UserError as error:
            raise Unreadable(error.message) from None
        return table

    def _with_lab_inputs(self, path: Path, table: Table, stop: Event | None) -> Table:
        """The table with the inputs that come from the lab, each at its last known value, as in training."""
        plans, targets = self._run.recipe.joins, target_names(self._model)
        joined = {name for plan in plans for name in plan.columns}
        inputs = [s for s in self._model.derivation.sources if s.name in joined and s.name not in targets]
        if self._setup.lab and (lacking := [spec for spec in inputs if spec.name not in table.names]):
            join, kept = Join(Path(self._setup.lab), self._setup.lab_reading), {*table.names}
            kept |= {spec.name for spec in lacking}
            other = read_joined(Sources.of(path), join, table, self._model.known_specs, stop)
            table = named_as(with_join(table, other, join, 1, plans), lacking)
            table = replace(table, columns=[column for column in table.columns if column.name in kept])
        return with_held(table, [spec.name for spec in inputs])

    def _has_inputs(self, table: Table) -> bool:
        sources = [feed.source for feed in self._model.derivation.feeds]
        return bool(count_matches(table.names, [*sources, *self._model.input_specs]))

    def _id_column(self, table: Table) -> str:
        """The chosen ID, or else the key by which the lab's results were joined in training."""
        keys = (plan.rule.key[0] for plan in self._run.recipe.joins if plan.rule.key)
        return self._setup.id_column or next((key for key in keys if key in table.names), "")

    def _require_same_id(self) -> None:
        if self.layout and (chosen := self._setup.id_column):
            label = self.layout.label
            if label is None or find_name(chosen, [label.name]) is None:
                raise Unreadable(
                    text(
                        "The log does not know its rows by {name}. To change that, begin a new log.",
                        name=chosen,
                    )
                )


def _with_choices(found: ReadOptions | None, chosen: ReadOptions) -> ReadOptions:
    """The options that were found for a file, but with the user's own for what differs by column."""
    return structs.replace(found, gap_codes=chosen.gap_codes, kinds=chosen.kinds) if found else chosen
