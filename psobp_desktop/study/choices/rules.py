"""What each choice does to a recipe, whether it is made in the window, on the command line or in Python."""

from collections.abc import Collection, Sequence

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import require_columns
from psobp_desktop.core.table import Kind, Table
from psobp_desktop.core.times import holds_years
from psobp_desktop.evaluation.leakage import plain_copies
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns import roles as role_rules
from psobp_desktop.features.columns.identities import monotone_copies
from psobp_desktop.features.columns.roles import (
    ROLE_LABELS,
    Role,
    Roles,
    allowed_roles,
    from_targets,
    joined_with,
    named,
    sampled_with,
)
from psobp_desktop.features.columns.unusable_columns import unusable_columns, why_unusable
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.features.sensor.steps import GivenDynamics, SensorSteps
from psobp_desktop.features.steps import Steps
from psobp_desktop.features.time_order.log_detection import is_elapsed_time

_FEW_GAPS = 0.1


def with_role(recipe: Recipe, table: Table, names: Sequence[str], role: Role) -> Recipe:
    """The recipe with a role for the named columns, which must be able to have it."""
    columns = require_columns(table, names)
    for column in columns:
        if role not in allowed_roles(column):
            raise role_refusal(column.name, role)
    roles = role_rules.with_role(recipe.roles, [column.name for column in columns], role)
    if role is Role.TARGET:
        roles = _following_targets(roles, table, recipe)
    changed = _with_roles(recipe, roles)
    return without_copies(changed, table, named(recipe.roles, Role.TARGET))


def without_copies(recipe: Recipe, table: Table, checked: Sequence[str] = ()) -> Recipe:
    """The recipe without the inputs that are plainly copies of a target. `checked` ones are skipped."""
    for target in named(recipe.roles, Role.TARGET):
        if target not in checked and (copies := plain_copies(recipe, table, target)):
            # A column of another file or sheet was not computed beside the target. The verdict names it.
            beside = (name for name in copies if table[name].joined == table[target].joined)
            recipe = _with_roles(recipe, recipe.roles | dict.fromkeys(beside, Role.IGNORE))
    return recipe


def with_known(recipe: Recipe, table: Table, names: Sequence[str]) -> Recipe:
    """The recipe in which these columns too are known in advance. One that was left out becomes an input."""
    known = _exact(table, names)
    if targets := [name for name in known if recipe.roles[name] is Role.TARGET]:
        raise UserError(text("{name} cannot be both an input and a target.", name=targets[0]))
    ignored = [name for name in known if recipe.roles[name] is Role.IGNORE]
    changed = with_role(recipe, table, ignored, Role.INPUT)
    return replace(changed, known=tuple(dict.fromkeys([*recipe.known, *known])))


def role_refusal(name: str, role: Role) -> UserError:
    return UserError(text("{name} cannot have the role {role}.", name=name, role=ROLE_LABELS[role]))


def with_targets(recipe: Recipe, table: Table, names: Sequence[str], results: Collection[str] = ()) -> Recipe:
    """The recipe with just these targets, in this order.

    A former target becomes an input if it can, as do its copies, unless it is one of the `results`.
    The copies of a new target are left out.
    """
    targets = dict.fromkeys(_exact(table, names), Role.TARGET)
    roles = targets | {name: recipe.roles[name] for name in table.names if name not in targets}
    for former in set(named(recipe.roles, Role.TARGET)) - set(targets):
        ignored = (table[name] for name in named(roles, Role.IGNORE))
        freed = [former, *monotone_copies(ignored, table[former], np.arange(len(table)))]
        unusable = unusable_columns(table, freed)
        late = set(freed) if former in results else known_late(recipe, table, list(targets))
        roles |= {name: Role.IGNORE if name in late or name in unusable else Role.INPUT for name in freed}
    roles = _following_targets(roles, table, recipe)
    changed = without_copies(_with_roles(recipe, roles), table, named(recipe.roles, Role.TARGET))
    if named(recipe.roles, Role.INPUT):
        changed = _with_some_input(changed, table)
    if uses_latest_value(recipe) and set(targets) != set(named(recipe.roles, Role.TARGET)):
        changed = with_latest_value(changed, table, True)
    return changed


def _following_targets(roles: Roles, table: Table, recipe: Recipe) -> Roles:
    """The roles in which nothing that is `known_late` becomes an input.

    What only the recipe's former targets kept out is an input again.
    """
    before, now = (known_late(recipe, table, named(own, Role.TARGET)) for own in (recipe.roles, roles))
    freed = [name for name in named(roles, Role.IGNORE) if name in before - now]
    unusable = unusable_columns(table, freed)
    late = [name for name in named(roles, Role.INPUT) if name in now - before]
    return (
        roles
        | {name: Role.INPUT for name in freed if name not in unusable}
        | dict.fromkeys(late, Role.IGNORE)
    )


def known_late(recipe: Recipe, table: Table, targets: Sequence[str]) -> set[str]:
    """The columns known no sooner than these targets: joined or sampled with one, or computed from one."""
    computed = from_targets(dict.fromkeys(targets, Role.TARGET), recipe.steps.formulas)
    sampled = _other_results(recipe, table, targets) if recipe.steps.soft_sensor else []
    return {*joined_with(table, targets), *computed, *sampled}


def _other_results(recipe: Recipe, table: Table, targets: Sequence[str]) -> list[str]:
    """The lab results beside these targets, unless the user has said that they are known in advance."""
    unconfirmed = [column for column in table.columns if column.name not in recipe.known]
    return [name for target in targets for name in sampled_with(table[target], unconfirmed)]


def with_inputs(recipe: Recipe, table: Table, names: Sequence[str]) -> Recipe:
    """The recipe with just these inputs."""
    inputs = _exact(table, names)
    if both := [name for name in inputs if recipe.roles[name] is Role.TARGET]:
        raise UserError(text("{name} cannot be both an input and a target.", name=both[0]))
    former = dict.fromkeys(named(recipe.roles, Role.INPUT), Role.IGNORE)
    return _with_roles(recipe, recipe.roles | former | dict.fromkeys(inputs, Role.INPUT))


def with_steps(recipe: Recipe, table: Table, steps: Steps) -> Recipe:
    """The recipe with these steps. An ignored column that is given lags becomes an input."""
    before, roles = recipe.steps, recipe.roles
    lags = {
        name: own
        for name, own in zip(_exact(table, list(steps.lags)), steps.lags.values(), strict=True)
        if own
    }
    if before.horizon and not steps.horizon:  # a target's lag 0 would now be the answer itself
        lags = {name: own for name, own in lags.items() if roles[name] is not Role.TARGET or own != (0,)}
    steps, inputs = replace(steps, lags=lags), named(roles, Role.INPUT)
    # A lone row counter stands in for inputs only while there is no past to learn from.
    starts_looking_back = steps.looks_back and not before.looks_back
    if starts_looking_back and len(inputs) == 1 and why_unusable(table[inputs[0]]):
        roles = roles | {inputs[0]: Role.TIME if _can_be_the_time(recipe, table, inputs[0]) else Role.IGNORE}
    if steps.soft_sensor and not before.soft_sensor:  # it would read them before the lab has reported them
        results = _other_results(recipe, table, named(roles, Role.TARGET))
        roles = roles | {name: Role.IGNORE for name in results if name in inputs}
    roles = roles | {name: Role.INPUT for name in lags if roles[name] is Role.IGNORE}
    changed = replace(recipe, steps=steps, roles=roles)
    return _with_some_input(changed, table) if before.looks_back else changed


def with_dynamics(recipe: Recipe, table: Table, name: str, given: GivenDynamics | None) -> Recipe:
    """The recipe of a soft sensor with an input's dead time and lag; with None, training finds them."""
    (column,), steps = require_columns(table, [name]), recipe.steps
    operands = raw_names(named(recipe.roles, Role.INPUT), steps.formulas)
    if given and (column.kind is not Kind.NUMBER or column.name not in operands):
        raise UserError(
            text(
                "Only an input that is read as a number has a dead time and a lag, and {name} is none. "
                "A formula takes those of its columns.",
                name=column.name,
            )
        )
    sensor = steps.soft_sensor or SensorSteps()
    dynamics = {key: own for key, own in (sensor.dynamics | {column.name: given}).items() if own}
    return replace(recipe, steps=replace(steps, soft_sensor=replace(sensor, dynamics=dynamics)))


def uses_latest_value(recipe: Recipe) -> bool:
    """Whether a forecast starts from some target's own latest value."""
    targets, steps = named(recipe.roles, Role.TARGET), recipe.steps
    return bool(steps.horizon) and any(0 in steps.lags.get(name, ()) for name in targets)


def with_latest_value(recipe: Recipe, table: Table, used: bool) -> Recipe:
    """The recipe with or without lag 0 for each target that is nearly always measured."""
    lags = dict(recipe.steps.lags)
    for name in named(recipe.roles, Role.TARGET):
        if not used:
            lags[name] = tuple(lag for lag in lags.get(name, ()) if lag)
        elif recipe.steps.horizon and table[name].gap_count <= _FEW_GAPS * len(table):
            lags[name] = tuple(sorted({0, *lags.get(name, ())}))
    return with_steps(recipe, table, replace(recipe.steps, lags=lags))


def _with_roles(recipe: Recipe, roles: Roles) -> Recipe:
    """The recipe with these roles. Lags were chosen for a column's former role, and go with it."""
    lags = {name: own for name, own in recipe.steps.lags.items() if roles[name] is recipe.roles[name]}
    return replace(recipe, roles=roles, steps=replace(recipe.steps, lags=lags))


def _with_some_input(recipe: Recipe, table: Table) -> Recipe:
    """The recipe, with a row counter as its input if the table has nothing else to learn from."""
    if named(recipe.roles, Role.INPUT) or recipe.steps.looks_back:
        return recipe
    suggested = named(role_rules.suggest_roles(table, named(recipe.roles, Role.TARGET)), Role.INPUT)
    spare = (name for name in suggested if recipe.roles[name] in (Role.IGNORE, Role.TIME))
    counters = [name for name in spare if why_unusable(table[name])]
    return replace(recipe, roles=recipe.roles | dict.fromkeys(counters, Role.INPUT))


def _can_be_the_time(recipe: Recipe, table: Table, name: str) -> bool:
    return (is_elapsed_time(table[name]) or holds_years(table[name])) and not named(recipe.roles, Role.TIME)


def _exact(table: Table, names: Sequence[str]) -> list[str]:
    """The names as the table spells them."""
    return [column.name for column in require_columns(table, names)]
