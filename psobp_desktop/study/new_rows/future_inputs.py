"""Typing a forecast's future: the inputs known in advance, on the rows after the last measurement."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import find_column
from psobp_desktop.core.table import Column, Table
from psobp_desktop.features.formulas import FormulaColumn, needed_for, raw_names
from psobp_desktop.features.rows.edits import Correction, ManualEdits
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.reading.assembly.keys import shown_value


def future_columns(model: Model, prediction: Prediction) -> list[Column]:
    """The table's columns that a forecast reads on its future rows. Other predictions have none."""
    if prediction.origins is None or not prediction.origins.future.any():
        return []
    return known_columns(model, prediction.table)


def known_columns(model: Model, table: Table) -> list[Column]:
    """The table's columns that give a forecast's inputs known in advance."""
    names = raw_names(_known_names(model), model.derivation.formulas)
    return [column for name in names if (column := find_column(table, name))]


def with_typed(
    edits: ManualEdits, model: Model, prediction: Prediction, cells: Mapping[tuple[int, str], str]
) -> ManualEdits:
    """The edits with these texts, by row and column. Raises UserError for a cell that takes none."""
    columns = {column.name: column for column in future_columns(model, prediction)}
    for (row, name), typed in cells.items():
        if name not in columns or row >= len(prediction.table) or not prediction.asked[row]:
            raise UserError(text("Only the future rows of inputs known in advance can be typed here."))
        edits = edits.correcting(columns[name], [row], typed)
    return edits


def future_rows(model: Model, prediction: Prediction) -> dict[str, int]:
    """The future rows by their series and time, which name them in a longer or a shorter table too."""
    table, (time_column, group) = prediction.table, model.derivation.time_and_group(prediction.table)

    def key(row: int) -> str:
        moment = shown_value(time_column, row) if time_column else f"{table.source} {row + 1}"
        return f"{shown_value(group, row)} {moment}" if group else moment

    return {key(row): row for row in np.flatnonzero(prediction.asked).tolist()}


def kept_future(edits: ManualEdits, model: Model, prediction: Prediction) -> dict[str, dict[str, str]]:
    """The typed cells as a study keeps them: by column, and then by `future_rows`."""
    keys, kept = (
        {row: key for key, row in future_rows(model, prediction).items()},
        dict[str, dict[str, str]](),
    )
    for cell in (own for own in edits.corrections if own.row in keys):
        kept.setdefault(cell.column, {})[keys[cell.row]] = cell.typed
    return kept


def edits_from(kept: Mapping[str, Mapping[str, str]], model: Model, prediction: Prediction) -> ManualEdits:
    """The edits that put a `kept_future` into the cells that the table leaves blank."""
    columns = future_columns(model, prediction)
    rows = future_rows(model, prediction) if columns else {}
    cells = (
        Correction(row, column.name, typed)
        for column in columns
        for key, row in rows.items()
        if column.gaps[row] and (typed := kept.get(column.name, {}).get(key))
    )
    return ManualEdits(corrections=tuple(cells))


def with_future_inputs(model: Model, table: Table, edits: ManualEdits) -> Table:
    """The table with the typed cells, and without the formula columns that must be computed anew."""
    stale = {formula.name for formula in needed_for(_known_names(model), model.derivation.formulas)}
    columns = edits.applied_to(table).columns
    written = (
        own.forgotten()
        if any(cell.column == own.column and cell.row < len(own.texts) for cell in edits.corrections)
        else own
        for own in table.written
    )
    kept = [own for own in columns if not (isinstance(own, FormulaColumn) and own.name in stale)]
    return replace(table, columns=kept, written=tuple(written))


def _known_names(model: Model) -> list[str]:
    plan = model.derivation.forecast
    return [item.spec.name for item in plan.known] if plan else []
