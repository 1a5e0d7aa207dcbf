"""Carrying a recipe over to another table, and naming what does not fit there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.names import match_names
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import Role, Roles, named, suggest_roles, with_role
from psobp_desktop.features.formulas import Formula, respelt, with_formulas
from psobp_desktop.features.rows.edits import Correction, ManualEdits, row_ranges
from psobp_desktop.features.steps import Steps
from psobp_desktop.study.refresh.row_matching import GONE, ColumnPair, matched_rows

_MOST_NAMED = 12


@dataclass(frozen=True)
class Transfer:
    """A recipe as far as it fits a table."""

    recipe: Recipe
    names: dict[str, str]  # of each column that was found: as it was, and as the table spells it
    missing: list[str]  # columns that the recipe used, and that are gone or of another kind
    misfits: list[Text]


def transferred(recipe: Recipe, specs: Sequence[ColumnSpec], table: Table, adopt: bool = False) -> Transfer:
    """`recipe` for `table`, without its hand edits. `specs` are what is known of its own table's columns.

    Columns that it has not met are ignored, or with `adopt` get the roles that they would in a new study.
    """
    formulas = respelt(recipe.steps.formulas, _matched(recipe, specs, table)[1])
    table = with_formulas(table, formulas)
    found, names = _matched(recipe, specs, table)
    roles = {names[old]: role for old, role in recipe.roles.items() if old in names}
    new = [name for name in table.names if name not in roles]
    roles = _with_suggestions(roles, table) if adopt else roles | dict.fromkeys(new, Role.IGNORE)
    missing = [name for name in recipe.used if name not in names]
    met = {column.name for column in found.values()}
    misfits = _naming(
        (text("Columns that the table lacks:"), [name for name in missing if name not in found]),
        (text("Columns that now hold another kind of value:"), [name for name in missing if name in found]),
        (
            text("Rules that no longer apply:"),
            [rule for rule in recipe.steps.rules if rule.column not in names],
        ),
        (text("Formulas that no longer apply:"), [f for f in recipe.steps.formulas if f.name not in names]),
        (text("New columns, which are ignored:"), [] if adopt else [name for name in new if name not in met]),
    )
    known = tuple(names[name] for name in recipe.known if name in names)
    directions = tuple(
        replace(own, column=names[own.column], target=names[own.target])
        for own in recipe.directions
        if own.column in names and own.target in names
    )
    fitting = replace(
        recipe,
        reading=table.options,
        edits=ManualEdits(),
        steps=_renamed_steps(recipe, formulas, names, roles),
        roles=roles,
        known=known,
        directions=directions,
    )
    return Transfer(fitting, names, missing, misfits)


def _renamed_steps(recipe: Recipe, formulas: list[Formula], names: dict[str, str], roles: Roles) -> Steps:
    """The steps whose columns were found, under their new names."""
    steps = replace(
        recipe.steps,
        formulas=tuple(formula for formula in formulas if formula.name in names),
        rules=tuple(replace(r, column=names[r.column]) for r in recipe.steps.rules if r.column in names),
        lags={
            names[old]: lags
            for old, lags in recipe.steps.lags.items()
            if old in names and roles[names[old]] is recipe.roles[old]
        },
    )
    if sensor := steps.soft_sensor:
        dynamics = {names[old]: own for old, own in sensor.dynamics.items() if old in names}
        steps = replace(steps, soft_sensor=replace(sensor, dynamics=dynamics))
    return steps


def _matched(
    recipe: Recipe, specs: Sequence[ColumnSpec], table: Table
) -> tuple[dict[str, Column], dict[str, str]]:
    """The table's column for each of the recipe's, and the new name of those that are of the same kind."""
    kinds = {spec.name: spec.kind for spec in specs}
    places = zip(recipe.roles, match_names(list(recipe.roles), table.names), strict=True)
    found = {name: table.columns[place] for name, place in places if place is not None}

    def fits(old: str, column: Column) -> bool:
        """A target that the user has made a category, or a number again, stays the target."""
        declared = table.options.kinds.get(column.name) in (Kind.NUMBER, Kind.CATEGORY)
        return same_kind(kinds.get(old, column.kind), column.kind) or (
            declared and recipe.roles[old] is Role.TARGET
        )

    return found, {old: column.name for old, column in found.items() if fits(old, column)}


def same_kind(first: Kind, second: Kind) -> bool:
    """Whether both hold the same sort of value. Labels are categories or text by how often they repeat."""
    return first is second or {first, second} == {Kind.CATEGORY, Kind.TEXT}


def _with_suggestions(kept: Roles, table: Table) -> Roles:
    """Roles for all columns: those that are kept, and suggested ones for the rest."""
    targets = named(kept, Role.TARGET)
    if any(column.joined and column.name not in kept for column in table.columns):
        own = Table([column for column in table.columns if not column.joined])
        if targets == named(suggest_roles(own), Role.TARGET):  # a mere guess gives way to lab results
            targets = []
    roles = suggest_roles(table, targets)
    for name, role in kept.items():
        if Role.TARGET not in (roles[name], role):
            roles = with_role(roles, [name], role)
    return roles


def followed_edits(
    edits: ManualEdits, before: Table, table: Table, names: dict[str, str]
) -> tuple[ManualEdits, list[Text]]:
    """The edits of `before` on the same rows of `table`, and lines that name those which no longer fit.

    `names` is `Transfer.names`. Rows that are gone are named by their old numbers, others by their new ones.
    """
    if edits == ManualEdits():
        return edits, []
    read = {
        old: new
        for old, new in names.items()
        if old in before.names and new in table.names and same_kind(before[old].kind, table[new].kind)
    }  # no formulas
    pairs = {old: ColumnPair.of(before[old], table[new]) for old, new in read.items()}
    places = matched_rows(list(pairs.values()), len(before), len(table))
    excluded = np.flatnonzero(edits.excluded_rows(len(before)))
    gone, excluded = excluded[places[excluded] == GONE], excluded[places[excluded] != GONE]
    altered = np.zeros(len(excluded), dtype=bool)
    for pair in pairs.values():
        altered |= pair.identifies & (pair.old[excluded] != pair.new[places[excluded]])
    corrections, orphaned, overtaken = _followed_corrections(edits, before, pairs, places)
    misfits = _naming(
        (text("Excluded rows that are no longer there ({count:,}):", count=len(gone)), row_ranges(gone)),
        (
            text("Rows that stay excluded, though their values changed:"),
            row_ranges(places[excluded[altered]]),
        ),
        (text("Corrections dropped, as their cells are gone:"), [c.words for c in orphaned]),
        (text("Corrections dropped, as the source now has another value:"), [c.words for c in overtaken]),
    )
    hard = places[list(edits.hard_test_rows)]
    followed = ManualEdits(corrections=tuple(corrections), hard_test_rows=tuple(hard[hard != GONE].tolist()))
    return followed.excluding(places[excluded], len(table)), misfits


def _followed_corrections(
    edits: ManualEdits, before: Table, pairs: dict[str, ColumnPair], places: np.ndarray
) -> tuple[list[Correction], list[Correction], list[Correction]]:
    """Those that still fit, those whose cell is gone, and those whose cell has changed in the source."""
    corrected = edits.applied_to(before)
    fitting, orphaned, overtaken = [], [], []
    for correction in edits.corrections:
        pair, row, place = pairs.get(correction.column), correction.row, int(places[correction.row])
        if pair is None or place == GONE:
            orphaned.append(correction)
            continue
        moved = Correction(place, pair.now.name, correction.typed)
        if pair.old[row] == pair.new[place]:
            fitting.append(moved)
        elif not _same_cell(corrected[correction.column], row, pair.now, place):  # else mended at the source
            overtaken.append(moved)
    return fitting, orphaned, overtaken


def _same_cell(first: Column, row: int, second: Column, place: int) -> bool:
    one, other = first.values[row], second.values[place]
    return bool(one == other or (one != one and other != other))


def _naming(*findings: tuple[Text, Sequence[object]]) -> list[Text]:
    return [
        text("{lead} {names}.", lead=lead, names=listing(items, most=_MOST_NAMED))
        for lead, items in findings
        if items
    ]
