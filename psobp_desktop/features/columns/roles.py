"""What each column is for, and the first guess at it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import chain, islice

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.names import require_columns
from psobp_desktop.core.table import Column, Kind, Table, varies
from psobp_desktop.core.times import best_clock, holds_years
from psobp_desktop.features.columns.classes import is_likely_class
from psobp_desktop.features.columns.unusable_columns import (
    earlier_results,
    is_batch_label,
    unusable_columns,
)
from psobp_desktop.features.formulas import Formula, raw_names
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.splitting.batches import is_batch_name
from psobp_desktop.features.time_order.log_detection import is_elapsed_time


class Role(StrEnum):
    """What a column is for."""

    INPUT = "input"
    TARGET = "target"
    TIME = "time"
    GROUP = "group"
    SERIES = "series"
    IGNORE = "ignore"


Roles = dict[str, Role]

ROLE_LABELS = {
    Role.INPUT: text("Input"),
    Role.TARGET: text("Target"),
    Role.TIME: text("Time"),
    Role.GROUP: text("Group"),
    Role.SERIES: text("Series"),
    Role.IGNORE: text("Ignore"),
}

KIND_LABELS = {
    Kind.NUMBER: text("Number"),
    Kind.TIME: text("Time"),
    Kind.CATEGORY: text("Category"),
    Kind.TEXT: text("Text"),
}

_LONG_SERIES = 20
_STRAY_RESULTS = 0.1  # of a column's values, from samples that were not analysed for the target


def named(roles: Roles, role: Role) -> list[str]:
    """The names of the columns that have the role."""
    return [name for name, its_role in roles.items() if its_role is role]


def allowed_roles(column: Column) -> list[Role]:
    return {
        Kind.NUMBER: [Role.INPUT, Role.TARGET, Role.TIME, Role.GROUP, Role.SERIES, Role.IGNORE],
        Kind.CATEGORY: [Role.INPUT, Role.TARGET, Role.GROUP, Role.SERIES, Role.IGNORE],
        Kind.TIME: [Role.TIME, Role.GROUP, Role.IGNORE],
    }.get(column.kind, [Role.INPUT, Role.GROUP, Role.SERIES, Role.IGNORE])


def suggest_roles(table: Table, targets: Sequence[str] = (), inputs: Sequence[str] = ()) -> Roles:
    """Roles for all columns. Without `targets`, one is guessed."""
    chosen_targets = [column.name for column in require_columns(table, targets)]
    chosen_inputs = [column.name for column in require_columns(table, inputs)]
    if both := [name for name in chosen_inputs if name in chosen_targets]:
        raise UserError(text("{name} cannot be both an input and a target.", name=both[0]))
    unusable = unusable_columns(table, table.names)
    usable = [column for column in table.columns if column.name not in unusable]
    if not targets:
        numbers = [column for column in usable if column.kind is Kind.NUMBER]
        chosen_targets = _likely_target([column.name for column in _first_results(numbers) or numbers])
        # Classes are the target where they stand after every number, as results do.
        last_number = table.names.index(numbers[-1].name) if numbers else -1
        earlier = earlier_results(table.names)
        after = (column for column in table.columns[last_number + 1 :] if column.name not in earlier)
        chosen_targets = [column.name for column in after if is_likely_class(column)][-1:] or chosen_targets
    if not inputs:
        late = {*chosen_targets, *joined_with(table, chosen_targets)}
        chosen_inputs = [column.name for column in usable if column.name not in late]
        chosen_inputs = chosen_inputs or _counting_columns(table, chosen_targets)[-1:]
    # The user's order of targets is kept: the first one leads every summary.
    roles = dict.fromkeys(chosen_targets, Role.TARGET)
    for name in table.names:
        roles.setdefault(name, Role.INPUT if name in chosen_inputs else Role.IGNORE)
    spare = [table[name] for name in named(roles, Role.IGNORE)]
    dates = [column for column in spare if column.kind is Kind.TIME or holds_years(column)]
    if time_column := best_clock(dates) or next(filter(is_elapsed_time, spare), None):
        roles[time_column.name] = Role.TIME
        return roles
    # The rows of one batch are alike, and must not be on both sides of a random split.
    labels = (c for c in usable if c.kind is Kind.CATEGORY and c.name not in (*inputs, *chosen_targets))
    described = (label for label in labels if is_batch_name(label, usable))
    batches = chain(filter(is_batch_label, spare), described)
    return roles | {column.name: Role.GROUP for column in islice(batches, 1)}


def with_role(roles: Roles, names: Iterable[str], role: Role) -> Roles:
    """The roles, with `role` given to the named columns.

    Only one column can be the time, one the group, and one the series.
    """
    for name in names:
        if role in (Role.TIME, Role.GROUP, Role.SERIES):
            roles = roles | dict.fromkeys(named(roles, role), Role.IGNORE)
        roles = roles | {name: role}
    return roles


def joined_with(table: Table, targets: Iterable[str]) -> list[str]:
    """The columns that were joined from the same source as a target, and so are known no sooner than it."""
    joins = {table[name].joined for name in targets} - {0}
    return [column.name for column in table.columns if column.joined in joins]


def sampled_with(target: Column, columns: Iterable[Column]) -> list[str]:
    """The number columns that are filled only where a sparse target is, as other lab results are."""
    if 2 * target.gap_count < len(target.values):
        return []
    numbers = (c for c in columns if c.kind is Kind.NUMBER and not c.joined and c.name != target.name)
    sparse = (c for c in numbers if len(c.values) <= 2 * c.gap_count < 2 * len(c.values))
    return [c.name for c in sparse if target.gaps[~c.gaps].mean() <= _STRAY_RESULTS]


def _first_results(columns: list[Column]) -> list[Column]:
    """The columns of the first join that is sparse, as lab results are."""
    sparse = [c.joined for c in columns if c.joined and 2 * c.gap_count >= len(c.values)]
    return [column for column in columns if column.joined in sparse[:1]]


def from_targets(roles: Roles, formulas: Sequence[Formula]) -> list[str]:
    """The formula columns that are computed from a target."""
    late = set(named(roles, Role.TARGET))
    found: list[str] = []
    for formula in formulas:
        if late.union(found).intersection(formula.reads):
            found.append(formula.name)
    return found


def raw_roles(roles: Roles, formulas: Sequence[Formula]) -> Roles:
    """The roles of the columns as read. An ignored one that a formula in use reads counts as used."""
    computed, ignored = {formula.name for formula in formulas}, set(named(roles, Role.IGNORE))
    raw = {name: role for name, role in roles.items() if name not in computed}
    targets = computed.intersection(named(roles, Role.TARGET))
    for role, names in ((Role.TARGET, targets), (Role.INPUT, computed - targets - ignored)):
        raw |= dict.fromkeys(ignored.intersection(raw_names(names, formulas)), role)
    return raw


def held_names(roles: Roles, rules: Iterable[Rule], formulas: Sequence[Formula] = ()) -> set[str]:
    """The columns that hold their last value if they were joined: all that are used, but the targets."""
    roles, ruled = raw_roles(roles, formulas), raw_names([rule.column for rule in rules], formulas)
    used = {*named(roles, Role.INPUT), *named(roles, Role.GROUP), *named(roles, Role.SERIES), *ruled}
    return used - set(named(roles, Role.TARGET))


def _likely_target(names: list[str]) -> list[str]:
    """The last column that is not one of a long numbered series, such as a spectrum's wavelengths."""
    stems = [re.sub(r"[\d.]+", "", name) for name in names]
    counts = Counter(stems)
    alone = [name for name, stem in zip(names, stems, strict=True) if counts[stem] < _LONG_SERIES]
    return (alone or names)[-1:]


def _counting_columns(table: Table, targets: Sequence[str]) -> list[str]:
    """The number columns that vary, row numbers included.

    A column of 1, 2, 3 with nothing else to learn from is the x of a curve.
    """
    return [
        column.name
        for column in table.columns
        if column.kind is Kind.NUMBER and column.name not in targets and varies(column)
    ]
