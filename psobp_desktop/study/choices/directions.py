"""Marking inputs as raising or lowering a target."""

from collections.abc import Sequence

from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import listing, text
from psobp_desktop.core.names import find_column, require_columns, require_target
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.directions import Direction
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.features.derivation_fitting import lags_of


def can_have_direction(recipe: Recipe, column: Column) -> bool:
    """Whether the column is a number that the model reads: an input, or a target with lags."""
    return column.kind is Kind.NUMBER and bool(lags_of(column.name, recipe.roles, recipe.steps))


def signs_of(recipe: Recipe, column: Column) -> dict[str, int]:
    """For each target, the column's sign: 1, -1, or 0 if it is free. Empty if it can have no direction."""
    marks = {own.target: own.sign for own in recipe.directions if own.column == column.name}
    targets = named(recipe.roles, Role.TARGET) if can_have_direction(recipe, column) else []
    return {target: marks.get(target, 0) for target in targets}


def with_direction(recipe: Recipe, table: Table, names: Sequence[str], target: str, sign: int) -> Recipe:
    """The recipe in which the columns raise (1) or lower (-1) a target, or are free (0)."""
    columns = require_columns(table, names)
    for column in columns:
        if sign and not can_have_direction(recipe, column):
            raise UserError(
                text("{name} is no number input, so it cannot have a direction.", name=column.name)
            )
    names = list(dict.fromkeys(column.name for column in columns))
    others = [own for own in recipe.directions if own.target != target or own.column not in names]
    return replace(recipe, directions=(*others, *(Direction(name, target, sign) for name in names if sign)))


def with_typed_directions(recipe: Recipe, table: Table, rises: Sequence[str], falls: Sequence[str]) -> Recipe:
    """The recipe with directions typed as "COL", or as "COL=TARGET" where there are several targets."""
    signs: dict[tuple[str, str], int] = {}
    for sign, entries in ((1, rises), (-1, falls)):
        for name, target in (_parsed(recipe, table, entry) for entry in entries):
            if signs.setdefault((name, target), sign) != sign:
                raise UserError(
                    text("{name} cannot both raise and lower {target}.", name=name, target=target)
                )
            recipe = with_direction(recipe, table, [name], target, sign)
    return recipe


def _parsed(recipe: Recipe, table: Table, entry: str) -> tuple[str, str]:
    """The names of the column and of the target, as the table spells them."""
    targets = named(recipe.roles, Role.TARGET)
    if "=" in entry and find_column(table, entry) is None:
        cuts = [(entry[:at], entry[at + 1 :]) for at, letter in enumerate(entry) if letter == "="]
        name, target = next((cut for cut in cuts if find_column(table, cut[0])), cuts[0])
        place = require_target(target, [table[own].spec for own in targets])
        return require_columns(table, [name])[0].name, targets[place]
    name = require_columns(table, [entry])[0].name
    if len(targets) != 1:
        raise UserError(
            text(
                "Say which target {name} acts on, as {name}=TARGET. The targets are: {targets}.",
                name=name,
                targets=listing(targets),
            )
        )
    return name, targets[0]
