"""Reading a study's sources again, and setting its table up the way a model was made."""

from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Event

from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.names import count_matches, find_column
from psobp_desktop.core.table import Column, ColumnSpec, Kind, ReadOptions, Table
from psobp_desktop.features.columns.constants import find_constants
from psobp_desktop.features.columns.roles import Role, Roles, joined_with, named, raw_roles, with_role
from psobp_desktop.features.columns.unusable_columns import why_unusable
from psobp_desktop.reading.assembly.assembling import read_sources
from psobp_desktop.reading.assembly.sources import Join, Sources
from psobp_desktop.reading.unit_matching import in_units_of
from psobp_desktop.reading.values.gap_codes import with_gap_codes_of
from psobp_desktop.study.refresh.transfer import Transfer, followed_edits, same_kind, transferred
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.study import Specifications, Study


@dataclass(frozen=True)
class Renewed:
    """A study with another table or recipe, and what could not be carried over to it."""

    study: Study
    summary: Text
    misfits: list[Text]
    missing: list[str]  # the columns in use that were not found


def refreshed(study: Study, sources: Sources | None = None, stop: Event | None = None) -> Renewed:
    """The study with its sources read again and its steps repeated. New columns are ignored.

    `sources` take the place of its own, such as next month's file, or one that has moved.
    """
    sources = sources or study.sources
    if sources is None:
        raise UserError(text("This table did not come from a file, so it cannot be read again."))
    if lost := next((path for path in sources.paths if not path.exists()), None):
        raise UserError(
            text("The source {path} is missing. The study keeps its data as it was last read.", path=lost)
        )
    table, sheet = read_sources(sources, stop=stop), study.as_read.options.sheet
    # The sheet that was once found by itself is the study's, even if a likelier one has been added since.
    if sources.options.sheet is None and sheet in table.sheets and sheet != table.options.sheet:
        sources = sources.with_options(structs.replace(sources.options, sheet=sheet))
        table = read_sources(sources, stop=stop)
    renewed = _on_table(study, table, sources, adopt=False)
    return replace(renewed, misfits=[*renewed.misfits, *_closed_range(sources.options)])


def reread(study: Study, sources: Sources, stop: Event | None = None) -> Renewed:
    """The study with other reading choices, or files appended or joined. New columns get suggested roles."""
    return _on_table(study, read_sources(sources, stop=stop), sources, adopt=True)


def _on_table(study: Study, table: Table, sources: Sources | None, adopt: bool) -> Renewed:
    before = study.as_read
    if table.options.sheet == before.options.sheet:
        # Rules, limits and corrections are in the units that the study had.
        used = study.recipe.used
        specs = [column.spec for column in before.columns if column.name in used]
        if _detects_gap_codes(study.sources) and _detects_gap_codes(sources):
            table = with_gap_codes_of(table, specs)
        table = in_units_of(table, specs)
    transfer = transferred(study.recipe, [column.spec for column in before.columns], table, adopt)
    edits, lost_edits = followed_edits(study.recipe.edits, before, table, transfer.names)
    roles, woken = _with_former_constants(study, table, transfer)
    renewed = study.with_table(table, sources, structs.replace(transfer.recipe, edits=edits, roles=roles))
    by_column = structs.asdict(study.specifications)
    axes = tuple((transfer.names.get(name, name), values) for name, values in by_column.pop("axes"))
    respelt = {
        kind: {transfer.names.get(name, name): value for name, value in entries.items()}
        for kind, entries in by_column.items()
    }
    renewed = replace(renewed, specifications=Specifications(**respelt, axes=axes))
    if _same_values(before, table):
        renewed, summary = replace(renewed, table_id=study.table_id), text("The data has not changed.")
    else:
        summary = text("Rows now: {now:,}. Before: {before:,}.", now=len(table), before=len(before))
    return Renewed(renewed, summary, [*transfer.misfits, *woken, *lost_edits], transfer.missing)


def _detects_gap_codes(sources: Sources | None) -> bool:
    return sources is not None and all(source.options.gap_codes is None for source in sources.all)


def _with_former_constants(study: Study, table: Table, transfer: Transfer) -> tuple[Roles, list[Text]]:
    """The roles in which columns that were ignored as constant, and now vary, are inputs; and a line on it.

    Left ignored, such a column would neither be learnt from nor be watched as a constant any more.
    """
    roles, constants = transfer.recipe.roles, find_constants(study.as_read, study.recipe.roles)
    names = [transfer.names[own.spec.name] for own in constants if own.spec.name in transfer.names]
    late = joined_with(table, [name for name in named(roles, Role.TARGET) if name in table.names])
    woken = [name for name in names if name not in late and why_unusable(table[name]) is None]
    words = text(
        "Columns that were constant now vary, and have become inputs: {names}.", names=listing(woken)
    )
    return with_role(roles, woken, Role.INPUT), [words] if woken else []


def _same_values(first: Table, second: Table) -> bool:
    return first.names == second.names and all(map(Column.has_values_of, first.columns, second.columns))


def _closed_range(options: ReadOptions) -> list[Text]:
    if options.cell_range and options.cell_range[-1].isdigit():
        return [text("Only the cells {range} are read, and no rows below them.", range=options.cell_range)]
    return []


def set_up_like(study: Study, run: Run, stop: Event | None = None) -> Renewed:
    """The study with the reading, roles, steps and settings that made `run`, but with its own hand edits."""
    sources, table = _read_like(study, run, stop)
    table = in_units_of(with_gap_codes_of(table, _specs_of(run)), _specs_of(run))
    transfer = transferred(run.recipe, _specs_of(run), table)
    edits, misfits = study.recipe.edits, transfer.misfits
    if table is study.as_read:
        study = study.with_recipe(structs.replace(transfer.recipe, edits=edits))
    else:
        names = transferred(study.recipe, [column.spec for column in study.as_read.columns], table).names
        edits, lost_edits = followed_edits(edits, study.as_read, table, names)
        study = study.with_table(table, sources, structs.replace(transfer.recipe, edits=edits))
        misfits = [*misfits, *lost_edits, *_closed_range(table.options)]
    summary = text("The table is set up like the model {title}.", title=run.title)
    return Renewed(study, summary, misfits, transfer.missing)


def _specs_of(run: Run) -> list[ColumnSpec]:
    """What the model knows of the columns of its own table."""
    own = raw_roles(run.recipe.roles, run.recipe.steps.formulas)
    return [spec for spec in run.model.known_specs if spec.name in own]


def _read_like(study: Study, run: Run, stop: Event | None) -> tuple[Sources | None, Table]:
    """The sources and their table, read in the way that shows most of the model's columns.

    The model's reading includes what was detected in its own file, such as the encoding. Another file is
    read by all of that only if that shows more of the columns.
    """
    sources, table, specs, reading = study.sources, study.as_read, _specs_of(run), run.recipe.reading
    if sources is None:
        return None, table
    if (
        sources.options.sheet is None
        and reading.sheet in table.sheets
        and reading.sheet != table.options.sheet
    ):
        sources, table = _read_by(sources, table, structs.replace(sources.options, sheet=reading.sheet), stop)
    if not sources.joins and (sheets := _planned_sheets(run, table)):
        with suppress(UserError):
            table = read_sources(sources.adding(*sheets), stop=stop)
            sources = sources.adding(*sheets)
    found, its_own_file = count_matches(table.names, specs), run.data.source == table.source
    if found < len(specs) or its_own_file:
        # Gap codes that were only detected must not become a choice, which would end their detection.
        whole = _read_by(sources, table, structs.replace(reading, gap_codes=sources.options.gap_codes), stop)
        gain = count_matches(whole[1].names, specs) - found
        if gain > 0 or (gain == 0 and its_own_file and not _same_values(table, whole[1])):
            sources, table = whole
    return _read_by(sources, table, _with_meanings(sources.options, table, run), stop)


def _planned_sheets(run: Run, table: Table) -> list[Join]:
    """The sheets that were joined for the model, as far as the table's workbook has them."""
    plans = (plan for plan in run.recipe.joins if plan.same_workbook and plan.options.sheet in table.sheets)
    return [Join(None, plan.options, plan.rule) for plan in plans]


def _read_by(
    sources: Sources, table: Table, options: ReadOptions, stop: Event | None
) -> tuple[Sources, Table]:
    """The sources with these options and their table, or both as they are if that cannot be read."""
    if options in (sources.options, table.options):
        return sources, table
    try:
        other = sources.with_options(options)
        return other, read_sources(other, stop=stop)
    except UserError:
        return sources, table


def _with_meanings(options: ReadOptions, table: Table, run: Run) -> ReadOptions:
    """`options` with the model's kinds, and its answers where the table leaves a doubt."""
    found = [(spec, column) for spec in _specs_of(run) if (column := find_column(table, spec.name))]
    # Words that are forced to be numbers would leave a column of gaps, which would hide the misfit.
    kinds = {
        column.name: spec.kind
        for spec, column in found
        if not same_kind(spec.kind, column.kind)
        and (spec.kind in (Kind.CATEGORY, Kind.TEXT) or spec.name in run.recipe.reading.kinds)
    }
    options = structs.replace(options, kinds=options.kinds | kinds)
    for doubt in ("date_order", "decimal"):
        answer = getattr(run.recipe.reading, doubt)
        offered = {
            getattr(choice, doubt) for question in table.questions for _label, choice in question.choices
        }
        if answer and answer in offered:
            options = structs.replace(options, **{doubt: answer})
    return options
