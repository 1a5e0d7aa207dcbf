"""Tables below each other, matched by column name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import Finding, finding, listed, listed_columns
from psobp_desktop.core.language import listing, text
from psobp_desktop.core.names import match_names, name_key
from psobp_desktop.core.table import Column, Kind, ReadOptions, Table, blank_values
from psobp_desktop.reading.assembly.keys import time_column_of
from psobp_desktop.reading.time_matching import on_clock, require_one_clock
from psobp_desktop.reading.unit_matching import reconciled
from psobp_desktop.reading.units import name_without_unit
from psobp_desktop.reading.values.labels import with_usual_spellings
from psobp_desktop.reading.values.low_values import with_low_values
from psobp_desktop.reading.values.numbers import with_range
from psobp_desktop.reading.verbatim import stacked

_FEW_FILES = 3  # up to this many get a notice each


def appended(*tables: Table, like: Table | None = None) -> Table:
    """The rows of all tables in turn, in the columns of `like`, which by default is the first."""
    like = like or tables[0]
    matches = [_matched(like, table) for table in tables]
    columns = [
        _stacked(column, [own[place] for own in matches], tables) for place, column in enumerate(like.columns)
    ]
    if len(tables) > _FEW_FILES:
        notices = [finding("files_appended", files=len(tables), count=len(columns[0].values))]
    else:
        notices = [finding("rows_appended", name=table.source, count=len(table)) for table in tables[1:]]
    notices = [*tables[0].notices, *notices, *_differences(like, tables, matches), *_about_the_rest(tables)]
    for place, column in enumerate(columns):
        columns[place], said = _read_as_a_whole(column, like.options)
        notices += said
    # One answer goes to all files of a source, so one question is enough.
    asked = {(q.place, q.at_stake, len(q.choices)): q for table in tables[::-1] for q in table.questions}
    return replace(
        like,
        columns=columns,
        notices=tuple(notices),
        questions=tuple(asked.values()),
        written=stacked(like, tables),
    )


def _matched(like: Table, more: Table) -> list[Column | None]:
    """The column of `more` for each column of `like`."""
    found = [None if place is None else more.columns[place] for place in match_names(like.names, more.names)]
    spare = [column for column in more.columns if not any(column is match for match in found)]
    found = [
        match or _in_other_unit(own, spare, like.options)
        for own, match in zip(like.columns, found, strict=True)
    ]
    missing = [name for name, match in zip(like.names, found, strict=True) if match is None]
    if len(missing) * 2 >= len(found):
        raise UserError(
            text(
                "{name} cannot be appended: it lacks the columns {names}.",
                name=more.source,
                names=listing(missing),
            )
        )
    if (times := time_column_of(like)) and (own_times := found[like.names.index(times.name)]):
        require_one_clock(like, times, more, own_times)
    return found


def _in_other_unit(column: Column, spare: list[Column], options: ReadOptions) -> Column | None:
    """The spare column of the same name but for its unit. Raises UserError if that cannot be converted."""
    stem = name_key(name_without_unit(column.name))
    alike = [own for own in spare if own.spec.unit and name_key(name_without_unit(own.name)) == stem]
    if len(alike) != 1 or not column.spec.unit or not column.kind is alike[0].kind is Kind.NUMBER:
        return None
    return alike[0] if options.convert_units is False else reconciled(alike[0], column.spec)[0]


def _stacked(column: Column, matches: list[Column | None], tables: Sequence[Table]) -> Column:
    pieces = [
        match or Column(column.spec, blank_values(column.values, len(table)))
        for match, table in zip(matches, tables, strict=True)
    ]
    zone = next((own.spec.zone for own in (column, *pieces) if own.spec.zone is not None), None)
    values = np.concatenate([on_clock(piece, zone).values for piece in pieces])
    codes = tuple(sorted({code for piece in pieces for code in piece.spec.gap_codes}))
    if codes and column.kind is Kind.NUMBER:  # a code that one file proves counts in all
        values[np.isin(values, codes)] = np.nan
    starts = np.cumsum([0, *map(len, tables)]).tolist()
    unreadable = {
        start + row: words
        for piece, start in zip(pieces, starts, strict=False)
        for row, words in piece.unreadable.items()
    }
    spec = structs.replace(column.spec, gap_codes=codes, zone=zone)
    return replace(column, spec=spec, values=values, unreadable=unreadable, held=None)


def _read_as_a_whole(column: Column, options: ReadOptions) -> tuple[Column, list[Finding]]:
    """The column with what only all files together tell: its range, what ND means, the usual spellings."""
    if column.kind is Kind.NUMBER:
        return with_low_values(with_range(column), is_new=True)
    if column.kind is Kind.CATEGORY and options.merge_spellings is not False:
        return with_usual_spellings(column)
    return column, []


def _differences(like: Table, tables: Sequence[Table], matches: list[list[Column | None]]) -> list[Finding]:
    files: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for table, found in zip(tables, matches, strict=True):
        missing = [name for name, match in zip(like.names, found, strict=True) if match is None]
        extra = sorted(set(table.names) - {match.name for match in found if match})
        for code, names in (("columns_lacking", missing), ("columns_extra", extra)):
            if names:
                files[code, tuple(names)].append(table.source)
    return [
        finding(code, name=listed(sources, _FEW_FILES), names=listed_columns(names))
        for (code, names), sources in files.items()
    ]


def _about_the_rest(tables: Sequence[Table]) -> list[Finding]:
    """The notices of all tables but the first. Of each kind a few are given, and the others counted."""
    said = {notice.en for notice in tables[0].notices}
    by_code: dict[str, list[tuple[str, Finding]]] = defaultdict(list)
    for table in tables[1:]:
        for notice in table.notices:
            if notice.en not in said or len(tables) <= _FEW_FILES:
                by_code[notice.code].append((table.source, notice))
    notices = []
    for found in by_code.values():
        notices += [finding("about_file", name=name, notice=notice) for name, notice in found[:_FEW_FILES]]
        if rest := found[_FEW_FILES:]:
            notices.append(finding("likewise_in", names=listed((name for name, _notice in rest), _FEW_FILES)))
    return notices
