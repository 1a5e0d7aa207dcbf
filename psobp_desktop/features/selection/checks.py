"""The refusals of columns and splits that no model can be made from."""

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.numerals import LARGEST_VALUE, SMALLEST_RANGE
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import (
    Part,
)


def check_columns(inputs: list[Column], targets: list[Column]) -> None:
    """Refuse columns that no model can be made from."""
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


def check_parts(selection: Selection, validated: bool) -> None:
    """Refuse a split that leaves a target too little to learn from."""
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
