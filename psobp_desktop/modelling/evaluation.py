"""The evidence on a trained model: its interval, its scores, and the rows for its charts."""

import hashlib
import math

import msgspec
import numpy as np

from psobp_desktop.dataset.screening import screen
from psobp_desktop.dataset.selection import Selection
from psobp_desktop.dataset.split import Part, evenly
from psobp_desktop.modelling.metrics import interval_margin, score
from psobp_desktop.modelling.model import Model
from psobp_desktop.modelling.recipe import Recipe
from psobp_desktop.modelling.run import DataFacts, PartScores, Points, TargetScores, judging_part
from psobp_desktop.reading import Kind, Table

MOST_POINTS = 20_000
USED_PARTS = (Part.TRAINING, Part.VALIDATION, Part.TEST)


class Judge:
    """Scores predictions for the used rows of a selection, given in the order of its sequence."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._parts = selection.parts[selection.sequence]
        self._measured = selection.measured(selection.sequence)

    def with_interval(self, model: Model, predicted: np.ndarray) -> Model:
        held = self._parts == Part.VALIDATION
        residuals = predicted[held] - self._measured[held]
        return msgspec.structs.replace(model, margins=tuple(map(interval_margin, residuals.T)))

    def part_scores(self, predicted: np.ndarray) -> list[PartScores]:
        masks = [self._parts == part for part in USED_PARTS]
        return [
            PartScores(*(score(y[mask], fit[mask]) for mask in masks), all=score(y, fit))  # type: ignore[misc]
            for y, fit in zip(self._measured.T, predicted.T, strict=True)
        ]

    def target_scores(
        self, model: Model, predicted: np.ndarray, linear: list[PartScores]
    ) -> tuple[TargetScores, ...]:
        return tuple(
            TargetScores(
                model=scores,
                linear=linear[target],
                previous_rmse=self._previous_rmse(target, judging_part(scores)),
                coverage=self._coverage(target, predicted[:, target], model.margins[target]),
            )
            for target, scores in enumerate(self.part_scores(predicted))
        )

    def points(self, predicted: np.ndarray) -> Points:
        kept = evenly(np.arange(len(self._parts)), MOST_POINTS)
        rows, clock = self._selection.sequence[kept], self._selection.clock
        dated = clock is not None and clock.kind is Kind.TIME and self._selection.split.sequential
        return Points(
            rows=rows,
            parts=self._parts[kept],
            times=clock.values[rows] if clock and dated else None,
            measured=self._measured[kept],
            predicted=predicted[kept],
        )

    def _previous_rmse(self, target: int, part: Part) -> float | None:
        if not self._selection.split.sequential:
            return None
        known = ~np.isnan(self._measured[:, target])
        back = max(1, self._selection.derivation.horizon)  # a forecast knows no later value either
        values = self._measured[known, target]
        steps = (values[back:] - values[:-back])[self._parts[known][back:] == part]
        return math.sqrt(np.mean(steps**2)) if len(steps) else None

    def _coverage(self, target: int, predicted: np.ndarray, margin: float) -> float | None:
        measured = self._measured[:, target]
        tested = (self._parts == Part.TEST) & ~np.isnan(measured)
        return float(np.mean(np.abs(predicted - measured)[tested] <= margin)) if tested.any() else None


def data_facts(table: Table, recipe: Recipe, selection: Selection) -> DataFacts:
    digest = hashlib.sha256()
    for column in selection.inputs + selection.targets:
        numeric = column.kind is Kind.NUMBER
        digest.update(column.values.tobytes() if numeric else repr(column.values.tolist()).encode())
    training, validation, test, left_out = np.bincount(selection.parts, minlength=len(Part)).tolist()
    return DataFacts(
        source=table.source,
        fingerprint=digest.hexdigest()[:16],
        split=selection.split,
        part_rows=(training, validation, test, left_out),
        notices=(
            *table.notices,
            *recipe.handwork.described(),
            *recipe.steps.described(),
            *selection.notices,
            *screen(selection),
        ),
    )
