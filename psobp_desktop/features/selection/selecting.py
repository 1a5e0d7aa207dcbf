"""From a table and its roles to the rows and columns that a model is made from."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding
from psobp_desktop.core.language import joined_sentences, text
from psobp_desktop.core.table import Column, Table, with_held
from psobp_desktop.features.columns.classes import class_target, classes_in
from psobp_desktop.features.columns.roles import Role, Roles, held_names, named
from psobp_desktop.features.derivation import Derivation
from psobp_desktop.features.derivation_fitting import fit_derivation
from psobp_desktop.features.forecast.series import TrainingSeries, past_and_known
from psobp_desktop.features.formulas import with_formulas
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.features.rows.usable import Unusable, left_out_notices, unusable_rows, usable_mask
from psobp_desktop.features.selection.checks import check_columns, check_parts
from psobp_desktop.features.selection.notices import (
    data_notices,
    ignored_column_notices,
)
from psobp_desktop.features.selection.selection import FEWEST_ROWS, Selection
from psobp_desktop.features.sensor.process_log import ProcessLog, run_side_by_side
from psobp_desktop.features.sensor.steps import is_dated
from psobp_desktop.features.splitting.batches import with_centre_parted
from psobp_desktop.features.splitting.grouping import Grouping, group_rows
from psobp_desktop.features.splitting.split import (
    SMALL_TABLE,
    USUAL_TEST_SHARE,
    Order,
    Part,
    Split,
    deal_folds,
    draw_parts,
    places_in_series,
    time_rank,
)
from psobp_desktop.features.steps import Steps

_MOST_DRAWS = 20


def prepared_table(table: Table, roles: Roles, steps: Steps, edits: ManualEdits) -> Table:
    """The table as read, with its joined inputs held, its cells corrected, and its formula columns."""
    held = with_held(table, held_names(roles, steps.rules, steps.formulas))
    return with_formulas(edits.applied_to(held), steps.formulas)


def select(
    table: Table,
    roles: Roles,
    steps: Steps,
    edits: ManualEdits,
    *,
    order: Order,
    find_batches: bool,
    test_share: float | None,
    validation_share: float,
    seed: int,
    known: tuple[str, ...] = (),
) -> Selection:
    """The selection that results from applying the edits and steps, and splitting the usable rows.

    Without a `test_share`, a small unordered table gets folds, and any other the usual share.
    """
    table, target_names = prepared_table(table, roles, steps, edits), named(roles, Role.TARGET)
    derivation, excluded = fit_derivation(table, roles, steps), edits.excluded_rows(len(table))
    log = derivation.process_log(table, excluded) if derivation.soft_sensor else None
    derived = derivation.sensed(log)[0] if log else derivation.apply(table, excluded)
    inputs, targets = derived.inputs, [table[name] for name in target_names]
    all_inputs = inputs + derivation.computed_columns(inputs)
    category = class_target(table, target_names, numbers_only=bool(log or steps.forecast))
    check_columns(all_inputs, targets)
    ordering = _ordering(table, derivation, steps, order)
    series = _training_series(table, derivation, roles, steps, known, excluded) if steps.forecast else None
    rows, row_notices = _usable_rows(
        unusable_rows(table, derivation, derived, targets), excluded, log, series
    )
    classes = classes_in(category, rows) if category else None
    targets = [classes.coded(targets[0])] if classes else targets

    rows = rows[np.argsort(ordering.ranks[rows], kind="stable")]
    ranks, group = ordering.ranks[rows] if ordering.by_time else None, ordering.group
    if ranks is not None and group is None and (series or derivation.by_series):
        grouping = Grouping(Split.NEWEST, ranks, [])
    else:
        grouping = group_rows(inputs, targets, rows, ranks, group, order, find_batches, bool(classes))
    unsplit = Selection(
        derivation=derivation,
        inputs=inputs,
        targets=targets,
        time_column=ordering.time_column,
        split=grouping.split,
        sequence=rows,
        groups=grouping.groups,
        parts=np.full(len(table), Part.LEFT_OUT, dtype=np.uint8),
        notices=grouping.notices,
        log=log,
        series=series,
        classes=classes,
    )
    selection = _split(unsplit, test_share, validation_share, seed)
    check_parts(selection, validation_share > 0)

    before = [*ignored_column_notices(table, roles, steps, selection), *row_notices, *ordering.notices]
    return replace(
        selection, notices=[*before, *data_notices(table, selection, all_inputs, ordering.by_time)]
    )


def _training_series(
    table: Table,
    derivation: Derivation,
    roles: Roles,
    steps: Steps,
    known: tuple[str, ...],
    excluded: np.ndarray,
) -> TrainingSeries:
    timeline = derivation.timeline(table, np.zeros(len(table), dtype=bool))
    read = past_and_known(table, roles, known, steps.formulas)
    return TrainingSeries(steps.forecast, timeline, is_dated(derivation.time_column), excluded, *read)


def _usable_rows(
    unusable: Unusable, excluded: np.ndarray, log: ProcessLog | None, series: TrainingSeries | None
) -> tuple[np.ndarray, list[Finding]]:
    """The rows that are left, if they are enough, and notices on the others."""
    unusable = {finding("by_hand"): excluded} | unusable
    # A soft sensor or a forecast is judged as it would have run, and so only on rows with a place in time.
    if log:
        unusable[finding("no_history")] = ~log.placed
    elif series:
        unusable[finding("no_history")] = series.timeline.history() < 0
    rows = np.flatnonzero(usable_mask(unusable))
    notices = left_out_notices(unusable, len(excluded))
    if len(rows) < FEWEST_ROWS:
        message = text(
            "Too few rows: {count}, where at least {fewest} are needed.", count=len(rows), fewest=FEWEST_ROWS
        )
        raise UserError(joined_sentences([message, *notices]))
    if log:  # the rows between the results are the inputs' history, and so are not left out
        notices = [notice for notice in notices if notice.values["reason"] != finding("no_target")]
        notices.insert(0, finding("readings_and_results", readings=int(log.placed.sum()), results=len(rows)))
    return rows, notices


@dataclass(frozen=True)
class _Ordering:
    """The order of a table's rows in time, and what that means for the split."""

    time_column: Column | None
    ranks: np.ndarray  # (rows,)
    by_time: bool  # whether the newest rows are held out
    group: Column | None  # whose groups are held out whole
    notices: list[Finding]


def _ordering(table: Table, derivation: Derivation, steps: Steps, order: Order) -> _Ordering:
    time_column, group = derivation.time_and_group(table)
    ranks, sensor = time_rank(time_column, len(table)), derivation.soft_sensor
    if group and (derivation.by_series or (sensor and sensor.by_group)):
        # Every series is tested on its newest rows.
        return _Ordering(time_column, ranks if time_column else places_in_series(group), True, None, [])
    notices = []
    if group and (steps.horizon or steps.forecast) and run_side_by_side(group, time_column):
        notices.append(finding("perhaps_series", name=ColumnName(group.name)))
    by_time = (
        sensor or steps.forecast or order == "time" or (order == "auto" and (time_column or steps.looks_back))
    )
    return _Ordering(time_column, ranks, bool(by_time), group, notices)


def _split(selection: Selection, test_share: float | None, validation_share: float, seed: int) -> Selection:
    """The selection with a part for each of its rows, and with folds where it is too small for test rows."""
    split, rows, groups = selection.split, selection.sequence, selection.groups
    if test_share is None and len(rows) <= SMALL_TABLE and not split.sequential:
        with suppress(UserError):  # where some fold would leave nothing to learn from, one split must do
            folded = with_folds(selection, small_table_folds(selection), validation_share, seed)
            # Once the centre points are parted, it cannot be said that all replicates stay together.
            whole = _units(selection) is groups
            said = [own for own in folded.notices if whole or own.code != "replicates_kept_together"]
            return replace(folded, notices=said)
    parts, test_share = selection.parts.copy(), USUAL_TEST_SHARE if test_share is None else test_share
    parts[rows] = draw_parts(split, groups, test_share, validation_share, seed, selection.strata)
    return selection.with_parts(parts)


def small_table_folds(selection: Selection, count: int | None = None) -> np.ndarray:
    """The fold that tests each row of a small table's sequence."""
    return deal_folds(_units(selection), count, selection.strata)


def _units(selection: Selection) -> np.ndarray:
    """The groups that a fold keeps whole."""
    if selection.split is not Split.RANDOM:
        return selection.groups
    return with_centre_parted(selection.inputs, selection.sequence, selection.groups)


def with_folds(selection: Selection, dealt: np.ndarray, validation_share: float, seed: int) -> Selection:
    """The selection with no test rows, and with folds. Each fold draws validation rows of its own.

    `dealt` is the fold that tests each row of the sequence, or -1 for none.
    """

    def parts_testing(tested: np.ndarray) -> np.ndarray:
        parts, known = np.full_like(selection.parts, Part.LEFT_OUT), selection.sequence[~tested]
        parts[selection.sequence] = Part.TEST
        groups = np.unique(selection.groups[~tested], return_inverse=True)[1]
        if any(len(np.unique(groups[~target.gaps[known]])) < 2 for target in selection.targets):
            raise UserError(text("Too few different rows or groups are left for cross-validation."))
        strata = selection.targets[0].values[known] if selection.classes else None
        for draw in range(_MOST_DRAWS):  # a target that is seldom measured needs a value among them too
            parts[known] = draw_parts(selection.split, groups, 0, validation_share, seed + draw, strata)
            validation = parts == Part.VALIDATION
            if not validation_share or not any(target.gaps[validation].all() for target in selection.targets):
                break
        check_parts(selection.with_parts(parts), validation_share > 0)
        return parts

    folds = tuple(parts_testing(dealt == fold) for fold in np.unique(dealt[dealt >= 0]))
    return replace(selection, parts=parts_testing(np.zeros(len(dealt), dtype=bool)), folds=folds)
