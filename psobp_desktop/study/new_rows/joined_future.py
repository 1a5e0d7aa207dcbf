"""A forecast's future from a joined file, such as a plan that runs on past the table's end."""

from dataclasses import replace
from threading import Event

import numpy as np

from psobp_desktop.core.table import Column, Table, blank_values, with_held
from psobp_desktop.model.prediction import derive
from psobp_desktop.reading.assembly.assembling import with_joins
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.study.new_rows.future_inputs import known_columns
from psobp_desktop.study.runs.run import Run


def with_joined_future(run: Run, table: Table, sources: Sources, stop: Event | None = None) -> Table:
    """The sources' table with a forecast's future rows, if a joined file has their known inputs."""
    model, count = run.model, len(table)
    known = [column.name for column in known_columns(model, table) if column.joined]
    if not known:
        return table
    longer = derive(model, table)[0]
    own = [longer[column.name] for column in table.columns if not column.joined]
    again = with_joins(
        replace(table, columns=own, joins=()), sources, model.known_specs, stop, run.recipe.joins
    )
    planned = with_held(again, known)
    # A value that is merely held over from the past is no plan.
    known = [name for name in known if name in again.names and not again[name].gaps[count:].all()]
    if not known:
        return table

    def extended(column: Column) -> Column:
        if not column.joined:
            return longer[column.name]
        future = (
            planned[column.name].values[count:]
            if column.name in known
            else blank_values(column.values, len(longer) - count)
        )
        held = None if column.held is None else np.concatenate([column.held, future])
        return replace(column, values=np.concatenate([column.values, future]), held=held)

    return replace(table, columns=list(map(extended, table.columns)), joins=again.joins)
