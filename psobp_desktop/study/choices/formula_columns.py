"""What adding, changing or removing a formula column does to a recipe."""

from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.features.formulas import MOST_FORMULAS, Formula, make_formula, with_formulas
from psobp_desktop.study.choices.rules import known_late


def checked_formula(recipe: Recipe, table: Table, name: str, typed: str) -> Formula:
    """A new formula for the prepared table, or one in the place of the recipe's formula of that name."""
    names = [formula.name for formula in recipe.steps.formulas]
    later = names[names.index(name.strip()) :] if name.strip() in names else []
    if not later and len(names) >= MOST_FORMULAS:
        raise UserError(text("A table can have at most {most} formulas.", most=MOST_FORMULAS))
    return make_formula(name, typed, Table([column for column in table.columns if column.name not in later]))


def with_formula(recipe: Recipe, table: Table, name: str, typed: str) -> Recipe:
    """The recipe with this formula. A new one is an input, unless it is known no sooner than a target."""
    formula = checked_formula(recipe, table, name, typed)
    formulas = tuple(({own.name: own for own in recipe.steps.formulas} | {formula.name: formula}).values())
    recipe, roles = replace(recipe, steps=replace(recipe.steps, formulas=formulas)), recipe.roles
    if formula.name not in roles:
        late = known_late(recipe, with_formulas(table, [formula]), named(roles, Role.TARGET))
        roles = roles | {formula.name: Role.IGNORE if formula.name in late else Role.INPUT}
    return replace(recipe, roles=roles)


def without_formula(recipe: Recipe, as_read: Table, name: str) -> Recipe:
    """The recipe without a formula, and without its role, rules and lags."""
    steps = recipe.steps
    if users := [formula.name for formula in steps.formulas if name in formula.reads]:
        raise UserError(text("{user} is computed from {name}. Remove it first.", user=users[0], name=name))
    steps = replace(
        steps,
        formulas=tuple(formula for formula in steps.formulas if formula.name != name),
        rules=tuple(rule for rule in steps.rules if rule.column != name),
        lags={own: lags for own, lags in steps.lags.items() if own != name},
    )
    roles = {own: role for own, role in recipe.roles.items() if own != name or own in as_read.names}
    known = tuple(own for own in recipe.known if own != name)
    directions = tuple(own for own in recipe.directions if name not in (own.column, own.target))
    return replace(recipe, steps=steps, roles=roles, known=known, directions=directions)
