"""The rows and columns that a model is made from. `selecting` finds them."""

from dataclasses import dataclass, replace

import numpy as np

from psobp_desktop.core.findings import Finding
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.features.columns.classes import Classes
from psobp_desktop.features.columns.directions import Direction
from psobp_desktop.features.derivation import Derivation, Feed
from psobp_desktop.features.forecast.series import TrainingSeries
from psobp_desktop.features.sensor.process_log import ProcessLog
from psobp_desktop.features.splitting.split import (
    SPLIT_LABELS,
    Part,
    Split,
)

FEWEST_ROWS = 8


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

    def subset(self, places: np.ndarray) -> "Selection":
        """Only the rows at these places of the sequence, given as a mask or as positions."""
        return replace(self, sequence=self.sequence[places], groups=self.groups[places])

    @property
    def part_rows(self) -> tuple[int, int, int, int]:
        """The number of rows in each `Part`."""
        training, validation, test, left_out = np.bincount(self.parts, minlength=len(Part)).tolist()
        return training, validation, test, left_out

    def dates(self, rows: np.ndarray) -> np.ndarray | None:
        """The dates and times of some rows, if the split follows them."""
        column = self.time_column
        return column.values[rows] if column and column.kind is Kind.TIME and self.split.sequential else None

    def rows(self, *parts: Part) -> np.ndarray:
        """The table's rows in these parts, oldest first."""
        return self.sequence[np.isin(self.parts[self.sequence], parts)]

    @property
    def encoded(self) -> list[tuple[Feed, Column]]:
        """The columns that become features: the direct inputs, then the formulas' results."""
        derivation = self.derivation
        direct = [self.inputs[place] for place in derivation.direct_places]
        columns = direct + derivation.computed_columns(self.inputs)
        return list(zip(derivation.encoded_feeds, columns, strict=True))

    @property
    def number_columns(self) -> dict[str, Column]:
        """The inputs, formulas and targets that are numbers, by name; one lag of each."""
        feeds = [*zip(self.derivation.feeds, self.inputs, strict=True), *self.encoded]
        columns = {feed.source.name: column for feed, column in feeds}
        columns |= {target.name: target for target in self.targets if not self.classes}
        return {name: column for name, column in columns.items() if column.kind is Kind.NUMBER}

    @property
    def known_rows(self) -> np.ndarray:
        """The training and validation rows: all that may take part in a choice."""
        return self.rows(Part.TRAINING, Part.VALIDATION)

    @property
    def summary(self) -> Text:
        training, validation, test, _left_out = self.part_rows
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
