"""From a table and its roles to the rows and columns that a model is made from."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, column_counts, finding, listed_columns
from psobp_desktop.core.language import Text, joined_sentences, text
from psobp_desktop.core.numerals import LARGEST_VALUE
from psobp_desktop.core.table import Column, Kind, Table, with_held
from psobp_desktop.features.batches import with_centre_parted
from psobp_desktop.features.classes import Classes, class_notices, class_target, classes_in, code_notices
from psobp_desktop.features.derivation import Derivation, Feed, fit_derivation
from psobp_desktop.features.directions import Direction
from psobp_desktop.features.edits import ManualEdits
from psobp_desktop.features.forecast.series import TrainingSeries, past_and_known
from psobp_desktop.features.formulas import with_formulas
from psobp_desktop.features.grouping import Grouping, group_rows
from psobp_desktop.features.identities import monotone_copies
from psobp_desktop.features.logs import is_elapsed_time
from psobp_desktop.features.process_log import ProcessLog, run_side_by_side
from psobp_desktop.features.roles import Role, Roles, from_targets, held_names, ignored_notices, named
from psobp_desktop.features.row_hashes import row_hashes
from psobp_desktop.features.split import (
    SMALL_TABLE,
    SPLIT_LABELS,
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
from psobp_desktop.features.usable_rows import Unusable, left_out_notices, unusable_rows, usable_mask

FEWEST_ROWS = 8
_MOST_DRAWS = 20
SMALLEST_RANGE = 1 / LARGEST_VALUE


@dataclass(frozen=True)
class Selection:
    """The columns and rows that a model is made from, and the part that each row plays."""

    derivation: Derivation
    inputs: list[Column]
    targets: list[Column]
    time_column: Column | None
    split: Split
    sequence: np.ndarray  # the used rows, oldest first
    groups: np.ndarray  # for each of them, a number shared by those that stay on one side of any split
    parts: np.ndarray  # a Part for every row of the table
    notices: list[Finding]
    log: ProcessLog | None = None  # of a soft sensor
    classes: Classes | None = None  # of a target that is a category; its column holds their numbers
    series: TrainingSeries | None = None  # of a forecast
    folds: tuple[np.ndarray, ...] = ()  # where cross-validation stands in for test rows: each fold's `parts`
    directions: tuple[Direction, ...] = ()  # that the model must obey

    def with_parts(self, parts: np.ndarray) -> "Selection":
        """The same rows in other parts, such as those of one fold."""
        return replace(self, parts=parts, folds=())

    def rows(self, *parts: Part) -> np.ndarray:
        """The table's rows in these parts, oldest first."""
        return self.sequence[np.isin(self.parts[self.sequence], parts)]

    @property
    def encoded(self) -> list[tuple[Feed, Column]]:
        """The columns that become features: the direct inputs, then the formulas' results."""
        derivation = self.derivation
        direct = [pair for pair in zip(derivation.feeds, self.inputs, strict=True) if pair[0].direct]
        return direct + list(zip(derivation.computed, derivation.computed_columns(self.inputs), strict=True))

    @property
    def known_rows(self) -> np.ndarray:
        """The training and validation rows: all that may take part in a choice."""
        return self.rows(Part.TRAINING, Part.VALIDATION)

    @property
    def summary(self) -> Text:
        training, validation, test, _left_out = np.bincount(self.parts, minlength=len(Part))
        if self.folds:
            return text(
                "Rows: all {count} to train. So few are judged by cross-validation, in {folds} folds.",
                count=len(self.sequence),
                folds=len(self.folds),
            )
        if not validation:
            words = {"training": training, "test": test, "how": SPLIT_LABELS[self.split]}
            return text("Rows: {training:,} to train and cross-validate, {test:,} to test ({how}).", **words)
        return text(
            "Rows: {training:,} to train, {validation:,} to validate, {test:,} to test ({how}).",
            training=training,
            validation=validation,
            test=test,
            how=SPLIT_LABELS[self.split],
        )

    @property
    def strata(self) -> np.ndarray | None:
        """The class of each row of the sequence, by which splits are stratified; None for number targets."""
        return self.targets[0].values[self.sequence] if self.classes else None

    def measured(self, rows: np.ndarray) -> np.ndarray:
        """What the model should predict, (rows, outputs): the targets' values, or one-hot classes."""
        if self.classes:
            return self.classes.one_hot(self.targets[0].values[rows])
        return np.column_stack([target.values[rows] for target in self.targets])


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
    table = prepared_table(table, roles, steps, edits)
    targets = [table[name] for name in named(roles, Role.TARGET)]
    derivation, excluded = fit_derivation(table, roles, steps), edits.excluded_rows(len(table))
    log = derivation.process_log(table, excluded) if derivation.soft_sensor else None
    derived = derivation.sensed(log)[0] if log else derivation.apply(table, excluded)
    inputs = derived.inputs
    computed = derivation.computed_columns(inputs)
    category = class_target(table, named(roles, Role.TARGET), bool(log or steps.forecast))
    _check_columns(inputs + computed, targets)
    by_hand = {finding("by_hand"): excluded}
    if log:  # it is judged as it would have run, and so only on rows that have their place in time
        order, by_hand[finding("no_history")] = "time", ~log.placed
    series = None
    if steps.forecast:
        timeline = derivation.timeline(table, np.zeros(len(table), dtype=bool))
        dated = derivation.time_column is not None and derivation.time_column.kind is Kind.TIME
        read = past_and_known(table, roles, known, steps.formulas)
        series = TrainingSeries(steps.forecast, timeline, dated, excluded, *read)
        order, by_hand[finding("no_history")] = "time", timeline.history() < 0
    rows, notices = _usable_rows(by_hand | unusable_rows(table, derivation, derived, targets))
    if log:  # the rows between the results are the inputs' history, and so are not left out
        notices = [notice for notice in notices if notice.values["reason"] != finding("no_target")]
        notices.insert(0, finding("readings_and_results", readings=int(log.placed.sum()), results=len(rows)))
    classes = classes_in(category, rows) if category else None
    targets = [classes.coded(targets[0])] if classes else targets
    time_column, group = (
        table[spec.name] if spec else None for spec in (derivation.time_column, derivation.group)
    )
    time_ranks = time_rank(time_column, len(table))
    if group and (derivation.by_series or (derivation.soft_sensor and derivation.soft_sensor.by_group)):
        # Every series is tested on its newest rows.
        order, time_ranks, group = "time", time_ranks if time_column else places_in_series(group), None
    elif group and (steps.horizon or steps.forecast) and run_side_by_side(group, time_column):
        notices.append(finding("perhaps_series", name=ColumnName(group.name)))
    by_time = order == "time" or (order == "auto" and (time_column is not None or steps.looks_back))
    rows = rows[np.argsort(time_ranks[rows], kind="stable")]
    if group is None and (series or derivation.by_series):
        grouping = Grouping(Split.NEWEST, time_ranks[rows], [])
    else:
        grouping = group_rows(
            inputs,
            targets,
            rows,
            time_ranks[rows] if by_time else None,
            group,
            order,
            find_batches,
            bool(classes),
        )
    split, groups = grouping.split, grouping.groups
    parts = np.full(len(table), Part.LEFT_OUT, dtype=np.uint8)
    selection = Selection(
        derivation,
        inputs,
        targets,
        time_column,
        split,
        rows,
        groups,
        parts,
        [],
        log=log,
        series=series,
        classes=classes,
    )
    if test_share is None and len(rows) <= SMALL_TABLE and not split.sequential:
        with suppress(UserError):  # where some fold would leave nothing to learn from, one split must do
            units = with_centre_parted(inputs, rows, groups) if split is Split.RANDOM else groups
            selection = with_folds(
                selection, deal_folds(units, classes=selection.strata), validation_share, seed
            )
            if units is not groups:  # so it cannot be said that all replicates stay together
                kept = [own for own in grouping.notices if own.code != "replicates_kept_together"]
                grouping = replace(grouping, notices=kept)
    if not selection.folds:
        test_share = USUAL_TEST_SHARE if test_share is None else test_share
        parts[rows] = draw_parts(split, groups, test_share, validation_share, seed, selection.strata)
    notices = [
        *ignored_notices(table, roles),
        *_copy_notices(table, roles, np.flatnonzero(selection.parts < Part.TEST)),
        *_formula_notices(roles, steps),
        *notices,
        *_gap_notices(inputs + computed, rows),
        *_duplicate_notices([*inputs, *targets, *([time_column] if time_column and by_time else [])], rows),
        *grouping.notices,
        *(
            class_notices(classes, targets[0].values, selection.parts < Part.TEST)
            if classes
            else code_notices(table, named(roles, Role.TARGET))
        ),
    ]
    if time_column and by_time and is_elapsed_time(time_column):
        notices.append(finding("elapsed_time", name=ColumnName(time_column.name)))
    _check_parts(selection, validation_share > 0)
    return replace(selection, notices=notices)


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
        _check_parts(selection.with_parts(parts), validation_share > 0)
        return parts

    folds = tuple(parts_testing(dealt == fold) for fold in np.unique(dealt[dealt >= 0]))
    return replace(selection, parts=parts_testing(np.zeros(len(dealt), dtype=bool)), folds=folds)


def _check_columns(inputs: list[Column], targets: list[Column]) -> None:
    if not targets:
        raise UserError(text("Choose a target: the column to predict."))
    for target in targets:
        if target.gaps.all():
            raise UserError(text("The target {name} is empty.", name=target.name))
        if target.kind is Kind.TIME:
            raise UserError(
                text(
                    "The target {name} holds dates or times. A target must be numbers or classes.",
                    name=target.name,
                )
            )
    if not inputs:
        raise UserError(text("Choose at least one input column, or give the target lags or a horizon."))
    for column in inputs + targets:
        if column.kind is Kind.TIME:
            raise UserError(text("{name} holds dates or times, and cannot be an input.", name=column.name))
        if column.kind is Kind.NUMBER and (huge := np.abs(column.values) > LARGEST_VALUE).any():
            raise UserError(
                text(
                    "{name} holds {value:g} in row {row}, which is too large to compute with.",
                    name=column.name,
                    value=column.values[huge][0],
                    row=int(np.argmax(huge)) + 1,
                )
            )
        if column.kind is Kind.NUMBER and 0 < _range_of(column.values) < SMALLEST_RANGE:
            raise UserError(
                text(
                    "The values of {name} are too small to compute with. Use a smaller unit.",
                    name=column.name,
                )
            )


def _range_of(values: np.ndarray) -> float:
    return np.fmax.reduce(values, initial=-np.inf) - np.fmin.reduce(values, initial=np.inf)


def _usable_rows(unusable: Unusable) -> tuple[np.ndarray, list[Finding]]:
    """The rows that are left, if they are enough, and notices on the others."""
    usable = usable_mask(unusable)
    notices = left_out_notices(unusable, len(usable))
    if (count := np.count_nonzero(usable)) < FEWEST_ROWS:
        message = text(
            "Too few rows: {count}, where at least {fewest} are needed.", count=count, fewest=FEWEST_ROWS
        )
        raise UserError(joined_sentences([message, *notices]))
    return np.flatnonzero(usable), notices


def _copy_notices(table: Table, roles: Roles, rows: np.ndarray) -> list[Finding]:
    """Notices on the ignored columns that are a target in another form."""
    ignored = [table[name] for name in named(roles, Role.IGNORE)]
    copies = {name: monotone_copies(ignored, table[name], rows) for name in named(roles, Role.TARGET)}
    return [
        finding("ignored", reason=finding("is_copy", name=ColumnName(target)), names=listed_columns(names))
        for target, names in copies.items()
        if names
    ]


def _formula_notices(roles: Roles, steps: Steps) -> list[Finding]:
    names = [name for name in from_targets(roles, steps.formulas) if roles.get(name) is Role.IGNORE]
    return [finding("ignored", reason=finding("from_target"), names=listed_columns(names))] if names else []


def _duplicate_notices(columns: list[Column], rows: np.ndarray) -> list[Finding]:
    count = len(rows) - len(np.unique(row_hashes((column.values[rows] for column in columns), len(rows))))
    return [finding("duplicate_rows", count=count)] if count else []


def _gap_notices(inputs: list[Column], rows: np.ndarray) -> list[Finding]:
    counts = {column.name: int(column.gaps[rows].sum()) for column in inputs}
    with_gaps = {name: count for name, count in counts.items() if count}
    return [finding("gaps_filled", names=column_counts(with_gaps))] if with_gaps else []


def _check_parts(selection: Selection, validated: bool) -> None:
    for target in selection.targets:
        measured = ~target.gaps
        trained = target.values[measured & (selection.parts == Part.TRAINING)]
        used = target.values[measured & (selection.parts != Part.LEFT_OUT)]
        if len(used) and np.ptp(used) == 0:
            raise UserError(
                text("The target {name} is constant, so there is nothing to predict.", name=target.name)
            )
        if len(trained) < 3 or (validated and not (measured & (selection.parts == Part.VALIDATION)).any()):
            raise UserError(
                text(
                    "Too few different rows of {name} are left for training and validation. "
                    "Add rows, or lower the test share.",
                    name=target.name,
                )
            )
        if np.ptp(trained) < SMALLEST_RANGE:
            raise UserError(
                text(
                    "The target {name} is constant in the training rows, so there is nothing to learn.",
                    name=target.name,
                )
            )
