"""Reading a list of sources as one table. It is a plain function, so it can be called again for new rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import find_column, find_name
from psobp_desktop.core.table import ColumnSpec, JoinPlan, JoinRule, Table
from psobp_desktop.core.times import moments
from psobp_desktop.reading.assembly.appending import appended
from psobp_desktop.reading.assembly.joining import RENAMED, joined
from psobp_desktop.reading.assembly.keys import Key, NoMatch, time_column_of
from psobp_desktop.reading.assembly.overlaps import without_overlaps
from psobp_desktop.reading.assembly.parts import asks_about, read_parts
from psobp_desktop.reading.assembly.sources import Join, RowSource, Sources


def read_sources(
    sources: Sources,
    known: Sequence[ColumnSpec] = (),
    stop: Event | None = None,
    plans: Sequence[JoinPlan] = (),
) -> Table:
    """The sources as one table. `known` are a model's columns, and `plans` its joins."""
    return with_joins(read_parts(sources.parts, known, stop), sources, known, stop, plans)


def with_joins(
    table: Table, sources: Sources, known: Sequence[ColumnSpec], stop: Event | None, plans: Sequence[JoinPlan]
) -> Table:
    """The rows of the sources, with the columns of their joins."""
    others = [read_joined(sources, join, table, known, stop) for join in sources.joins]
    leaders = _leaders(sources.joins, others)
    for own, (join, other) in enumerate(zip(sources.joins, others, strict=True)):
        place = len(sources.parts) + own
        if leaders[own] != own:  # it was joined with the file that it continues
            report = structs.replace(table.joins[leaders[own]], sheets=other.sheets, options=other.options)
            table = replace(table, joins=(*table.joins, report))
            continue
        if len(pieces := [others[index] for index, leader in enumerate(leaders) if leader == own]) > 1:
            other = without_overlaps(appended(*pieces), pieces)
        try:
            table = with_join(table, other, join, place, plans)
        except UserError:
            # Where no sheet was named, the likeliest may be the wrong one.
            fitting = []
            for sheet in other.sheets if join.options.sheet is None else ():
                named = replace(join, options=structs.replace(join.options, sheet=sheet))
                with suppress(UserError):
                    other = read_joined(sources, named, table, known, stop)
                    fitting.append(with_join(table, other, named, place, plans))
            if len(fitting) != 1:
                raise
            (table,) = fitting
    return table


def _leaders(joins: Sequence[Join], tables: Sequence[Table]) -> list[int]:
    """For each joined file, the first one that it continues, as June's lab file does May's; else itself."""
    leaders: list[int] = []
    for own, table in enumerate(tables):
        earlier = (index for index in set(leaders) if joins[index].path and joins[own].path)
        leaders.append(min((index for index in earlier if _continues(tables[index], table)), default=own))
    return leaders


def _continues(first: Table, second: Table) -> bool:
    """Whether two tables have the same columns for other times or keys, and so are not two quantities."""
    before, after = ([(c.name, c.spec.unit, c.values.dtype) for c in t.columns] for t in (first, second))
    if before != after or any(q.at_stake for q in second.questions):
        return False
    if (times := time_column_of(first)) is None:
        return Key.of(first.columns[0], second.columns[0]).shared < 0.5
    one, other = moments(times), moments(second[times.name])
    return bool(np.mean((other >= np.nanmin(one)) & (other <= np.nanmax(one))) < 0.5)


def read_joined(
    sources: Sources, join: Join, table: Table, known: Sequence[ColumnSpec] = (), stop: Event | None = None
) -> Table:
    """A joined source by itself, read by the known columns and chosen kinds that `table` has no use for."""
    kinds = {name: kind for name, kind in sources.options.kinds.items() if not find_column(table, name)}
    kinds = {name.removesuffix(RENAMED): kind for name, kind in kinds.items()}
    options = structs.replace(join.options, kinds=join.options.kinds | kinds)
    lacking = [spec for spec in known if not find_column(table, spec.name)]
    wanted = [structs.replace(spec, name=spec.name.removesuffix(RENAMED)) for spec in lacking]
    paths = [join.path] if join.path else _workbooks(sources, table, join.options.sheet)
    other = read_parts([RowSource(path, options) for path in paths], wanted, stop)
    return other if join.path else replace(other, source=other.options.sheet or other.source)


def _workbooks(sources: Sources, table: Table, sheet: str | None) -> list[Path]:
    """Those of the files and folders of the rows that have the sheet; else the first, which will say so."""
    reports = zip(sources.parts, table.reports, strict=False)
    having = [part.path for part, report in reports if sheet and find_name(sheet, report.sheets) is not None]
    return list(dict.fromkeys(having)) or [sources.main]


def with_join(table: Table, other: Table, join: Join, place: int, plans: Sequence[JoinPlan] = ()) -> Table:
    """The table with `other`, which `join` gave, and with an account of it that a model can keep."""
    if join.path is None and other.options.sheet == table.options.sheet:
        raise UserError(
            text(
                "{name} cannot be joined to itself. Name another sheet (--with sheet=NAME).",
                name=table.source,
            )
        )
    try:
        result = joined(table, other, _rule_for(join.rule, table, other, plans))
    except NoMatch as error:
        error.place = place
        raise
    *earlier, report = result.joins
    options = structs.replace(join.options, sheet=other.options.sheet)
    plan = structs.replace(report.plan, options=options, same_workbook=join.path is None)
    # A doubt about its time or key is one about every column that it gives.
    questions = [
        replace(
            question,
            cause=text("{name}: {notice}", name=other.source, notice=question.cause),
            place=place,
            at_stake=plan.columns if question.at_stake else (),
        )
        for question in other.questions
        if question.at_stake or not (plan.rule.key and asks_about(question, "pivot"))
    ]
    return replace(
        result,
        joins=(*earlier, structs.replace(report, plan=plan)),
        questions=(*result.questions, *questions),
    )


def _rule_for(rule: JoinRule, table: Table, other: Table, plans: Sequence[JoinPlan]) -> JoinRule:
    """The rule, completed by the one under which a model met these columns."""
    for plan in plans:
        same_columns = any(find_column(other, name.removesuffix(RENAMED)) for name in plan.columns)
        if same_columns and rule.key is None and all(find_column(table, n) for n in plan.rule.key or ()):
            given = {name: value for name, value in structs.asdict(rule).items() if value is not None}
            return structs.replace(plan.rule, **given)
    return rule
