"""From a table and its roles to the rows and columns that a model is made from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from psobp_desktop.dataset.roles import Role, Roles, ignored_notices, named
from psobp_desktop.dataset.split import Part, shuffled_rank, split_units
from psobp_desktop.errors import UserError
from psobp_desktop.language import Text, listing, text
from psobp_desktop.reading import Column, Kind, Table

Order = Literal["auto", "time", "none"]

FEWEST_ROWS = 8
LARGEST_VALUE = 1e100  # its square, summed over any table, is still finite


@dataclass(frozen=True)
class Selection:
    inputs: list[Column]
    targets: list[Column]
    clock: Column | None
    ordered: bool
    sequence: np.ndarray  # the used rows, oldest first if ordered
    parts: np.ndarray  # a Part for every row of the table
    notices: list[Text]

    def rows(self, *parts: Part) -> np.ndarray:
        return self.sequence[np.isin(self.parts[self.sequence], parts)]

    @property
    def summary(self) -> Text:
        training, validation, test, _left_out = np.bincount(self.parts, minlength=len(Part))
        return text(
            "Rows: {training:,} to train, {validation:,} to validate, {test:,} to test ({how}).",
            training=training,
            validation=validation,
            test=test,
            how=held_out_words(self.ordered),
        )

    def measured(self, rows: np.ndarray) -> np.ndarray:
        """(rows, targets)"""
        return np.column_stack([target.values[rows] for target in self.targets])


def held_out_words(ordered: bool) -> Text:
    return text("the newest") if ordered else text("drawn at random")


def select(
    table: Table, roles: Roles, *, order: Order, test_share: float, validation_share: float, seed: int
) -> Selection:
    by_name = {column.name: column for column in table.columns}
    inputs, targets, clocks = (
        [by_name[name] for name in named(roles, role)] for role in (Role.INPUT, Role.TARGET, Role.TIME)
    )
    _check_columns(inputs, targets)
    rows, notices = _usable_rows(inputs, targets)
    clock = clocks[0] if clocks else None
    ordered = order == "time" or (order == "auto" and clock is not None)
    if ordered:
        rank = _time_rank(clock)[rows] if clock else rows
        sequence = rows[np.argsort(rank, kind="stable")]
    else:
        rank, sequence = shuffled_rank(_row_hashes(inputs + targets, rows), seed), rows
    parts = np.full(len(table), Part.LEFT_OUT, dtype=np.uint8)
    parts[rows] = split_units(rank, test_share, validation_share)
    notices = ignored_notices(table, roles) + notices + _gap_notices(inputs, rows)
    selection = Selection(inputs, targets, clock, ordered, sequence, parts, notices)
    _check_parts(selection)
    return selection


def _check_columns(inputs: list[Column], targets: list[Column]) -> None:
    if not targets:
        raise UserError(text("Choose a target: the number column to predict."))
    for target in targets:
        if target.gaps.all():
            raise UserError(text("The target {name} is empty.", name=target.name))
        if target.kind is not Kind.NUMBER:
            raise UserError(
                text("The target {name} holds text or dates. A target must be numbers.", name=target.name)
            )
    if not inputs:
        raise UserError(text("Choose at least one input column."))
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


def _usable_rows(inputs: list[Column], targets: list[Column]) -> tuple[np.ndarray, list[Text]]:
    no_target = np.logical_and.reduce([column.gaps for column in targets])
    no_input = np.logical_and.reduce([column.gaps for column in inputs]) & ~no_target
    notices = []
    if no_target.any():
        notices.append(text("Rows left out because they have no target: {count}.", count=no_target.sum()))
    if no_input.any():
        notices.append(text("Rows left out because they have no input: {count}.", count=no_input.sum()))
    rows = np.flatnonzero(~(no_target | no_input))
    if len(rows) < FEWEST_ROWS:
        raise UserError(
            text(
                "Too few rows: {count} with a target and an input, where at least {fewest} are needed.",
                count=len(rows),
                fewest=FEWEST_ROWS,
            )
        )
    return rows, notices


def _time_rank(clock: Column) -> np.ndarray:
    """Equal times rank equal; a row without a time goes with the row above it."""
    known = np.flatnonzero(~clock.gaps)
    if len(known) == 0:
        raise UserError(text("The time column {name} is empty.", name=clock.name))
    rank = np.unique(clock.values[known], return_inverse=True)[1]
    above = np.searchsorted(known, np.arange(len(clock.values)), side="right") - 1
    return rank[np.maximum(above, 0)]


def _row_hashes(columns: list[Column], rows: np.ndarray) -> np.ndarray:
    """Equal for duplicate rows: a test row with a twin in training would flatter the model."""
    from pandas.util import hash_array

    hashes = np.zeros(len(rows), dtype=np.uint64)
    for column in columns:
        hashes = hashes * np.uint64(1_000_003) + hash_array(column.values[rows])
    return hashes


def _gap_notices(inputs: list[Column], rows: np.ndarray) -> list[Text]:
    counts = {column.name: int(column.gaps[rows].sum()) for column in inputs}
    with_gaps = [f"{name} ({count})" for name, count in counts.items() if count]
    if not with_gaps:
        return []
    return [
        text(
            "Gaps are filled with the training rows' median or commonest category: {names}.",
            names=listing(with_gaps),
        )
    ]


def _check_parts(selection: Selection) -> None:
    for target in selection.targets:
        measured = ~target.gaps
        trained = target.values[measured & (selection.parts == Part.TRAINING)]
        used = target.values[measured & (selection.parts != Part.LEFT_OUT)]
        if len(used) and np.ptp(used) == 0:
            raise UserError(
                text("The target {name} is constant, so there is nothing to predict.", name=target.name)
            )
        if len(trained) < 3 or not (measured & (selection.parts == Part.VALIDATION)).any():
            raise UserError(
                text(
                    "Too few different rows of {name} are left for training and validation. "
                    "Add rows, or lower the test share.",
                    name=target.name,
                )
            )
        if np.ptp(trained) == 0:
            raise UserError(
                text(
                    "The target {name} is constant in the training rows, so there is nothing to learn.",
                    name=target.name,
                )
            )
