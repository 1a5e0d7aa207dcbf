"""Target leakage: inputs that give a target away. Only training and validation rows decide."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding, listed_columns
from psobp_desktop.core.statistics import average_ranks, pearson
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.evaluation.classes.leakage import gives_classes_away
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.evidence import Leak
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.identities import (
    by_distinct_x,
    find_identity,
    is_monotone,
    measured_sample,
    monotone_copies,
)
from psobp_desktop.features.columns.roles import Role, named, sampled_with
from psobp_desktop.features.columns.unusable_columns import earlier_results
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.features.selection.selection import Selection

AnyRun = TypeVar("AnyRun", bound=EvaluatedModel)

_LEAKAGE_R = 0.999
_FEWEST_ROWS = 10
_FEWEST_RANKS = 20  # fewer may well agree by chance


def find_leaks(selection: Selection) -> tuple[Leak, ...]:
    """The inputs that may have been computed from a target. The lone input of a curve is beyond suspicion."""
    present = _present_inputs(selection)
    leaks: list[Leak] = []
    for target in selection.targets:
        operands = raw_names([target.name], selection.derivation.formulas)
        if set(operands) <= set(present):  # then nothing is left to learn
            reason = finding(
                "target_is_formula", target=ColumnName(target.name), names=listed_columns(operands)
            )
            leaks.append(Leak(target=target.name, inputs=tuple(operands), reason=reason))
        elif len(selection.inputs) > 1 and selection.classes:
            leaks += _class_leaks(target, selection)
        elif len(selection.inputs) > 1 and present:
            leaks += _leaks(target, present, selection)
        if selection.log and (results := list(dict.fromkeys(sampled_with(target, selection.log.readings)))):
            reason = finding(
                "sampled_with_target", names=listed_columns(results), target=ColumnName(target.name)
            )
            leaks.append(Leak(target=target.name, inputs=tuple(results), reason=reason))
    return tuple(leaks)


def leak_notices(leaks: Iterable[Leak], recipe: Recipe) -> list[Finding]:
    """The reasons for those suspicions that the user has not answered."""
    return [leak.reason for leak in leaks if leak.is_open(recipe.known)]


def confirmed(run: AnyRun, names: Iterable[str]) -> AnyRun:
    """The run with these inputs known in advance, and without the notices that this answers."""
    recipe = replace(run.recipe, known=tuple(dict.fromkeys([*run.recipe.known, *names])))
    still_open = leak_notices(run.data.leaks, recipe)
    answered = [leak.reason for leak in run.data.leaks if leak.reason not in still_open]
    notices = tuple(notice for notice in run.data.notices if notice not in answered)
    return replace(run, recipe=recipe, data=replace(run.data, notices=notices))


def plain_copies(recipe: Recipe, table: Table, target: str) -> list[str]:
    """The inputs that are the target on another scale, unless they are all there is or known in advance."""
    inputs = named(recipe.roles, Role.INPUT)
    chosen = {*recipe.known, *(formula.name for formula in recipe.steps.formulas)}
    unconfirmed = (table[name] for name in inputs if name not in chosen)
    # A glance spares most tables the work of splitting them.
    likely = monotone_copies(unconfirmed, table[target], np.arange(len(table)), roughly=True)
    if not likely or len(inputs) < 2:
        return []
    try:
        selection = recipe.select(table)
    except UserError:  # training will say what is wrong
        return []
    present = (table[name] for name in _present_inputs(selection) if name in likely)
    copies = monotone_copies(present, table[target], selection.known_rows)
    return copies if len(copies) < len(inputs) else []


def _present_inputs(selection: Selection) -> dict[str, Column]:
    """The number inputs that are not lagged, by the name of the table's column."""
    feeds = [*zip(selection.derivation.feeds, selection.inputs, strict=True), *selection.encoded]
    return {feed.source.name: c for feed, c in feeds if c.kind is Kind.NUMBER and not feed.shift}


def _leaks(target: Column, present: dict[str, Column], selection: Selection) -> Iterator[Leak]:
    rows = measured_sample(target, selection.known_rows)
    if len(rows) < _FEWEST_ROWS:
        return
    y, names = target.values[rows], list(present)
    x = np.column_stack([column.values[rows] for column in present.values()])
    own_results = [name for name in earlier_results(names) if name.startswith(f"{target.name}_")]
    r, counts = pearson(x, y[:, None])
    alike = (np.abs(r[:, 0]) > _LEAKAGE_R) & (counts[:, 0] >= _FEWEST_ROWS)
    alike |= [name in own_results or _ranks_agree(x[:, k], y) for k, name in enumerate(names)]
    if copies := [name for name, is_alike in zip(names, alike, strict=True) if is_alike]:
        reason = finding("target_leak", names=listed_columns(copies))
        yield Leak(target=target.name, inputs=tuple(copies), reason=reason)
    others = np.flatnonzero(~alike)
    if identity := find_identity(x[:, others], y):
        first, second = names[others[identity.first]], names[others[identity.second]]
        reason = finding(
            "target_computed",
            target=ColumnName(target.name),
            first=ColumnName(first),
            sign=identity.sign,
            second=ColumnName(second),
        )
        yield Leak(target=target.name, inputs=(first, second), reason=reason)


def _class_leaks(target: Column, selection: Selection) -> Iterator[Leak]:
    rows = measured_sample(target, selection.known_rows)
    for feed, column in selection.encoded:
        if not feed.shift and gives_classes_away(column, target.values, rows):
            reason = finding("class_given_away", names=listed_columns([feed.source.name]))
            yield Leak(target=target.name, inputs=(feed.source.name,), reason=reason)


def _ranks_agree(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether Spearman's correlation is nearly perfect, or a coarse y never turns back as x rises."""
    levels, its_y = by_distinct_x(x, y)  # rows at rest would swamp the others
    if len(levels) < _FEWEST_RANKS or len(np.unique(its_y)) < 3:
        return False
    return (
        is_monotone(x, y) or abs(np.corrcoef(np.arange(len(levels)), average_ranks(its_y))[0, 1]) > _LEAKAGE_R
    )
