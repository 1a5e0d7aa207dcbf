"""The other sheets of a workbook: which of them fit the table, and how."""

from collections.abc import Sequence
from threading import Event

from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.names import count_matches
from psobp_desktop.core.table import ReadOptions, Table
from psobp_desktop.reading.assembly.assembling import read_joined
from psobp_desktop.reading.assembly.joining import joined
from psobp_desktop.reading.assembly.sources import Join, RowSource, Sources

_MOST_SHEETS = 32  # looked at unasked
_LARGEST_WORKBOOK = 20 * 2**20  # bytes; each look opens it again


def unused_sheets(sources: Sources, table: Table) -> list[str]:
    own = (source.options.sheet for source in sources.all if source.path in (None, sources.main))
    used = {table.options.sheet, *own}
    return [sheet for sheet in table.sheets if sheet not in used]


def sheet_source(
    sources: Sources, table: Table, sheet: str, stop: Event | None = None
) -> tuple[RowSource | Join, Table]:
    """A sheet as a source, and its table: more rows if it has the table's columns, and else a join."""
    join = Join(None, ReadOptions(sheet=sheet))
    other = read_joined(Sources(sources.parts[:1]), join, table, stop=stop)
    own = [column.spec for column in table.columns if not column.joined]
    alike = count_matches(other.names, own) > 0.75 * max(len(own), len(other.columns))
    return RowSource(sources.main, join.options) if alike else join, other


def fitting_sheets(
    sources: Sources, table: Table, sheets: Sequence[str], stop: Event | None = None
) -> list[RowSource | Join]:
    """A source for each of these sheets that can be appended or joined. Notes and empty sheets cannot."""
    found = []
    for sheet in sheets:
        try:
            source, other = sheet_source(sources, table, sheet, stop)
            if isinstance(source, RowSource) or joined(table, other).joins[-1].plan.columns:
                found.append(source)
        except UserError:
            continue
    return found


def suggested_sheets(sources: Sources, table: Table, stop: Event | None = None) -> list[RowSource | Join]:
    """The unused sheets that fit, if that is quick to find out."""
    sheets = unused_sheets(sources, table)
    try:
        quick = sources.main.is_file() and sources.main.stat().st_size <= _LARGEST_WORKBOOK
    except OSError:
        return []
    return fitting_sheets(sources, table, sheets, stop) if quick and len(sheets) <= _MOST_SHEETS else []


def with_sheet_settled(sources: Sources, table: Table) -> Sources:
    """The sources with the sheet that was read as their choice: to add to it answers which is meant."""
    if len(table.sheets) > 1 and sources.main.is_file():
        return sources.with_options(structs.replace(sources.options, sheet=table.options.sheet))
    return sources
