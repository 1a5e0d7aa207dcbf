"""Where two sources meet: finding a column whose name has another unit, and bringing it to the known one."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding
from psobp_desktop.core.language import text, with_chinese_marks
from psobp_desktop.core.names import match_specs, name_key
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.reading.unit_conversion import SAME, Conversion, conversion
from psobp_desktop.reading.units import name_without_unit, unit_of_name


def match_quantities(
    names: Sequence[str], units: Sequence[str], known: Sequence[ColumnSpec]
) -> list[ColumnSpec | None]:
    """The spec of each column: that of its name, or of its name with another unit of the same quantity."""
    specs = match_specs(names, known)
    taken = {spec.name for spec in specs if spec}
    stems = [name_key(name_without_unit(name)) for name in names] if len(taken) < len(known) else []
    for spec in known:
        if spec.name in taken or not spec.unit:
            continue
        stem = name_key(name_without_unit(spec.name))
        places = [
            place
            for place, own in enumerate(stems)
            if own == stem and units[place] and not specs[place] and conversion(units[place], spec)
        ]
        if len(places) == 1:
            specs[places[0]] = spec
    return specs


def _is_part_of_name(unit: str, spec: ColumnSpec) -> bool:
    """Whether a header's unit is just what ends the column's own name, in either language."""
    return unit in (unit_of_name(spec.name), unit_of_name(with_chinese_marks(spec.name)))


def required_conversion(unit: str, spec: ColumnSpec) -> Conversion:
    """The conversion from `unit` to the column's own. Raises UserError where that is not certain."""
    if spec.kind is not Kind.NUMBER or _is_part_of_name(unit, spec):
        return SAME
    if (found := conversion(unit, spec)) is None:
        raise UserError(
            text(
                "{name} is given in {unit}, but {expected} is expected, and the conversion is not certain. "
                "Convert the column. If both mean the same, correct the unit, or set “Convert units” to No "
                "(--read convert_units=no).",
                name=spec.name,
                unit=unit,
                expected=spec.unit,
            )
        )
    return found


def reconciled(column: Column, spec: ColumnSpec) -> tuple[Column, list[Finding]]:
    """The column in the unit of `spec`, with a notice if that changed its values. Raises UserError."""
    unit = column.spec.unit
    if column.kind is not Kind.NUMBER or (found := required_conversion(unit, spec)) == SAME:
        return column, []
    own = structs.replace(column.spec, unit=spec.unit, largest=spec.largest, lowest=spec.lowest)
    held = None if column.held is None else found.apply(column.held)
    converted = replace(column, spec=own, values=found.apply(column.values), held=held)
    return converted, [conversion_notice(unit, spec)]


def conversion_notice(unit: str, spec: ColumnSpec) -> Finding:
    return finding("unit_converted", name=ColumnName(spec.name), unit=unit, to=spec.unit)


def unconverted_notices(unit: str, spec: ColumnSpec) -> list[Finding]:
    """What to say of a column in `unit` while conversions are switched off."""
    if spec.kind is not Kind.NUMBER or _is_part_of_name(unit, spec) or conversion(unit, spec) == SAME:
        return []
    return [finding("unit_not_converted", name=ColumnName(spec.name), unit=unit, to=spec.unit)]


def in_units_of(table: Table, known: Sequence[ColumnSpec]) -> Table:
    """A table that was read by itself, with the known columns in their known units. Raises UserError."""
    specs = match_quantities(table.names, [column.spec.unit for column in table.columns], known)
    columns, notices = [], []
    for column, spec in zip(table.columns, specs, strict=True):
        if spec and table.options.convert_units is not False:
            column, said = reconciled(column, spec)
            notices += said
        elif spec:
            notices += unconverted_notices(column.spec.unit, spec)
        if spec and name_key(spec.name) != name_key(column.name):
            column = replace(column, spec=structs.replace(column.spec, name=spec.name))
        columns.append(column)
    if not notices and all(new is old for new, old in zip(columns, table.columns, strict=True)):
        return table
    return replace(table, columns=columns, notices=(*table.notices, *notices))
