"""Reading new data for a model, put together the way its training table was."""

from dataclasses import replace
from threading import Event

from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import finding
from psobp_desktop.core.names import find_column
from psobp_desktop.core.table import JoinPlan, Table
from psobp_desktop.reading.assembly.assembling import read_joined, read_sources, with_join
from psobp_desktop.reading.assembly.sources import Join, Sources
from psobp_desktop.study.new_rows.joined_future import with_joined_future
from psobp_desktop.study.runs.run import Run


def keeping_cells(sources: Sources) -> Sources:
    """The sources, set to keep their cells as they are written, which predictions hand back."""
    parts = (replace(part, options=structs.replace(part.options, keep_cells=True)) for part in sources.parts)
    return replace(sources, parts=tuple(parts))


def read_to_predict(run: Run, sources: Sources, stop: Event | None = None) -> tuple[Sources, Table]:
    """Like `read_for`, with the cells as written, and with a forecast's future from the joined files."""
    sources, table = read_for(run, keeping_cells(sources), stop)
    return sources, with_joined_future(run, table, sources, stop)


def own_table(run: Run, table: Table, sources: Sources | None, stop: Event | None = None) -> Table:
    """A run's training table to predict, with what its sources still give of cells and of a future."""
    table = with_cells(table, sources, stop)
    try:
        return with_joined_future(run, table, sources, stop) if sources else table
    except UserError:  # a study may have outlived its files
        return table


def with_cells(table: Table, sources: Sources | None, stop: Event | None = None) -> Table:
    """A table that was read for training, with the cells of those columns that its sources still give."""
    try:
        again = read_sources(keeping_cells(sources), stop=stop) if sources else table
    except UserError:  # a study may have outlived its files
        return table
    if (again.names, len(again)) != (table.names, len(table)):
        return table
    pairs = zip(table.columns, again.columns, strict=True)
    changed = {own.name for own, other in pairs if not own.has_values_of(other)}
    written = (own.forgotten() if own.column in changed else own for own in again.written)
    return replace(table, written=tuple(written))


def read_for(run: Run, sources: Sources, stop: Event | None = None) -> tuple[Sources, Table]:
    """The sources' table for a model, and the sources with the sheets that had to be added.

    A model that was trained on several sheets of a workbook joins the same sheets of its successor.
    """
    known, plans = run.model.known_specs, run.recipe.joins
    if not any(plan.same_workbook for plan in plans):
        return sources, read_sources(sources, known, stop, plans)
    sources = _on_main_sheet(run, sources, stop)
    table = read_sources(sources, known, stop, plans)
    for plan in plans:
        wanted = [spec for spec in known if spec.name in plan.columns and not find_column(table, spec.name)]
        if not (plan.same_workbook and wanted and len(table.sheets) > 1):
            continue
        try:
            other = read_joined(sources, _join_of(plan, table), table, wanted, stop)
            if other.options.sheet != table.options.sheet:
                join = Join(None, structs.replace(plan.options, sheet=other.options.sheet))
                table = with_join(table, other, join, len(sources.all), [plan])
                sources = sources.adding(join)
        except UserError:
            if any(spec not in run.model.target_specs for spec in wanted):
                raise
            # There may be no results yet, and none are needed to predict.
            unread = finding("sheet_not_joined", name=plan.options.sheet or "")
            table = replace(table, notices=(*table.notices, unread))
    return sources, table


def _on_main_sheet(run: Run, sources: Sources, stop: Event | None) -> Sources:
    """The sources with the sheet that gives the rows, which need not have most of the model's columns."""
    if sources.options.sheet is not None:
        return sources
    joined = {name for plan in run.recipe.joins for name in plan.columns}
    own = [spec for spec in run.model.known_specs if spec.name not in joined]
    table, sheet = read_sources(Sources(sources.parts[:1]), own, stop), run.recipe.reading.sheet
    sheet = sheet if sheet in table.sheets else table.options.sheet
    return sources.with_options(structs.replace(sources.options, sheet=sheet))


def _join_of(plan: JoinPlan, table: Table) -> Join:
    """The planned join. A sheet that has been renamed is found by its columns."""
    sheet = plan.options.sheet if plan.options.sheet in table.sheets else None
    return Join(None, structs.replace(plan.options, sheet=sheet))


def is_open_ended(run: Run, table: Table) -> bool:
    """Whether the model forecasts beyond its training table, or the last row awaits its target."""
    steps = run.recipe.steps
    return bool(steps.horizon or steps.forecast) or any(
        table[s.name].gaps[-1] for s in run.model.target_specs
    )
