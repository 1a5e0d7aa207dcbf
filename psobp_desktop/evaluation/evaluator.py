"""The evidence on a trained model: its interval, its scores, and the rows for its charts."""

from functools import cached_property
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.sampling import subsample
from psobp_desktop.evaluation.baselines import LAST_VALUE, LINEAR, MEAN, STATIC
from psobp_desktop.evaluation.calibration import calibrated
from psobp_desktop.evaluation.cross_validation import CrossValidation
from psobp_desktop.evaluation.evidence import PartScores, Points, TargetScores
from psobp_desktop.evaluation.metrics import score
from psobp_desktop.evaluation.rest import at_rest
from psobp_desktop.evaluation.service import held_out_outputs, replayed, with_correctors
from psobp_desktop.evaluation.skill import HeldOut, Skill
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.fitted import Fitted
from psobp_desktop.model.model import Model

MOST_POINTS = 20_000
MOST_EXTREMES = 300  # beside them
USED_PARTS = (Part.TRAINING, Part.VALIDATION, Part.TEST)


class Evaluator:
    """Predicts a selection's rows, sets the model's interval, and scores it beside the baselines."""

    def __init__(self, selection: Selection, fitted: Fitted, line: Model, stop: Event | None) -> None:
        self._selection, rows = selection, selection.sequence
        self._parts, self._measured = selection.parts[rows], selection.measured(rows)
        is_line, fitted = line is fitted.model, calibrated(selection, fitted, stop)
        self.model = fitted.model
        self._estimate = self.model.predict_rows(selection.inputs, rows, stop)
        self._predicted = self._estimate.predicted
        self._linear = (
            self._predicted if is_line else line.predict_rows(selection.inputs, rows, stop).predicted
        )
        self._out_of_fold = fitted.out_of_fold is not None
        if fitted.out_of_fold:
            self._held, self._held_linear = fitted.out_of_fold.on(rows, len(selection.parts))
        else:
            validation = (self._parts == Part.VALIDATION)[:, None]
            self._held, self._held_linear = (
                np.where(validation, fit, np.nan) for fit in (self._predicted, self._linear)
            )
        self._static: tuple[np.ndarray, np.ndarray] | None = None  # as predicted, and as held out
        if selection.log:
            self._put_in_service(fitted, stop)

    def _put_in_service(self, fitted: Fitted, stop: Event | None) -> None:
        """Give a soft sensor its correctors, and take its predictions as they would have been made."""
        selection = self._selection
        model = self.model = with_correctors(selection, fitted, stop)
        self._estimate, newest = replayed(
            model, selection, model.ensemble_on(selection.inputs, selection.sequence, stop), stop
        )
        held = self._estimate.predicted
        if fitted.out_of_fold:
            held = replayed(model, selection, held_out_outputs(selection, fitted, stop)[0], stop)[0].predicted
        judged = newest[:, None] & ~np.isnan(self._held)
        self._static, self._predicted = (self._predicted, self._held), self._estimate.predicted
        self._held, self._held_linear = (np.where(judged, own, np.nan) for own in (held, self._held_linear))

    def target_scores(self, last_values: np.ndarray | None) -> tuple[TargetScores, ...]:
        """Each target's scores. `last_values` are those of `baselines.last_values`."""
        last = None if last_values is None else last_values[self._selection.sequence]
        return tuple(
            self._target_scores(target, None if last is None else last[:, target])
            for target in range(len(self._selection.targets))
        )

    def _target_scores(self, target: int, last: np.ndarray | None) -> TargetScores:
        measured, predicted = self._measured[:, target], self._predicted[:, target]
        own = self._part_scores(measured, predicted, self._held[:, target])
        tested = (self._parts == Part.TEST) & ~np.isnan(measured)
        low, high = self._estimate.low[:, target], self._estimate.high[:, target]
        judged = tested if tested.any() else ~np.isnan(self._held[:, target] - measured)
        linear = (self._linear if tested.any() else self._held_linear)[:, target]
        mean = self._training_mean(target)
        baselines = {MEAN: np.full(len(measured), mean), LINEAR: linear, LAST_VALUE: last}
        if self._static:
            baselines[STATIC] = self._static[not tested.any()][:, target]
        # On a skewed target, a level below the mean beats it wherever no large value happens to be tested.
        levels = mean, float(np.mean(predicted[(self._parts == Part.TRAINING) & ~np.isnan(measured)]))
        pooled = np.where(tested, predicted, self._held[:, target])
        last_value_p = None
        if last is not None and (both := judged & ~np.isnan(last - pooled)).any():
            last_value_p = self._held_out(target, pooled, both).p_value(last[both])
        running = judged & ~self._at_rest
        while_running = score(measured[running], pooled[running]) if (judged & self._at_rest).any() else None
        return TargetScores(
            model=own,
            linear=self._part_scores(measured, self._linear[:, target], self._held_linear[:, target]),
            baselines={
                name: scores.rmse
                for name, values in baselines.items()
                if values is not None and (scores := score(measured[judged], values[judged]))
            },
            skill=self._held_out(target, pooled, judged).skill(levels, self._held_out(target, pooled)),
            coverage=float(np.mean(((low <= measured) & (measured <= high))[tested]))
            if tested.any()
            else None,
            half_width=float(np.median((high - low)[judged] / 2)),
            last_value_p=last_value_p,
            running_r2=while_running.r2 if while_running else None,
        )

    @cached_property
    def _at_rest(self) -> np.ndarray:
        return at_rest(self._selection)

    def _held_out(self, target: int, predicted: np.ndarray, among: np.ndarray | bool = True) -> HeldOut:
        """Those of the rows that have both a prediction and a measured value."""
        measured, selection = self._measured[:, target], self._selection
        rows = among & ~np.isnan(predicted - measured)
        return HeldOut(measured[rows], predicted[rows], selection.groups[rows], selection.split.sequential)

    def _training_mean(self, target: int) -> float:
        selection = self._selection
        return float(np.nanmean(selection.targets[target].values[selection.parts == Part.TRAINING]))

    def _part_scores(self, measured: np.ndarray, predicted: np.ndarray, held: np.ndarray) -> PartScores:
        training, test = (
            score(measured[self._parts == p], predicted[self._parts == p]) for p in (Part.TRAINING, Part.TEST)
        )
        return PartScores(training, score(measured, held), test, score(measured, predicted))

    def points(self) -> Points:
        even = subsample(np.arange(len(self._parts)), MOST_POINTS)
        kept = np.union1d(even, self._worst_rows()) if len(even) < len(self._parts) else even
        rows = self._selection.sequence[kept]
        return Points(
            rows=rows,
            parts=self._parts[kept],
            times=self._selection.dates(rows),
            measured=self._measured[kept],
            predicted=self._predicted[kept],
            out_of_fold=self._held[kept] if self._out_of_fold else None,
            extremes=np.flatnonzero(~np.isin(kept, even)) if len(kept) > len(even) else None,
        )

    def _worst_rows(self) -> np.ndarray:
        """The positions of the largest errors of each target in each part."""
        errors = np.nan_to_num(np.abs(self._predicted - self._measured))
        each = max(1, MOST_EXTREMES // (len(USED_PARTS) * errors.shape[1]))
        parts = (np.flatnonzero(self._parts == part) for part in USED_PARTS)
        return np.concatenate([rows[np.argsort(-errors[rows], axis=0)[:each]].ravel() for rows in parts])


class CrossValidatedEvaluator(Evaluator):
    """The evaluator of a model of every row. The pooled rows of its cross-validation are its test rows."""

    def __init__(self, selection: Selection, fitted: Fitted, line: Model, pooled: CrossValidation) -> None:
        super().__init__(selection, fitted, line, None)
        self.pooled = pooled

    def _target_scores(self, target: int, last: np.ndarray | None) -> TargetScores:
        pooled, measured = self.pooled, self._measured[:, target]
        known, means = ~np.isnan(measured), pooled.means[:, target]

        def part_scores(fit: np.ndarray, unseen: np.ndarray) -> PartScores:
            learnt = score(measured, fit[:, target])
            return PartScores(
                training=learnt, validation=None, test=score(measured, unseen[:, target]), all=learnt
            )

        own, linear = part_scores(self._predicted, pooled.predicted), part_scores(self._linear, pooled.linear)
        baselines = {MEAN: score(measured, means), LINEAR: linear.test}
        # A fold's mean leans away from its test rows, so the mean of all rows must be beaten too.
        levels: list[float | np.ndarray] = [means[known], self._training_mean(target)]
        return TargetScores(
            model=own,
            linear=linear,
            baselines={name: scores.rmse for name, scores in baselines.items() if scores},
            skill=self._skill_over_folds(target, pooled.predicted[:, target], levels),
            coverage=float(pooled.covered[known, target].mean()),
            half_width=float(np.median((self._estimate.high - self._estimate.low)[known, target] / 2)),
        )

    def _skill_over_folds(
        self, target: int, predicted: np.ndarray, levels: list[float | np.ndarray]
    ) -> Skill:
        """The skill, in which only rows whose replicates were held out with them bound the error.

        A design's centre points are predicted from each other, which says nothing of a new setting.
        """
        skill, groups = self._held_out(target, predicted).skill(levels), self._selection.groups
        parted = [np.intersect1d(groups[tested], groups[~tested]) for _model, tested in self.pooled.models]
        whole = self._held_out(target, predicted, ~np.isin(groups, np.concatenate(parted)))
        if not len(whole.measured):
            return skill
        return replace(skill, worst_rmse=max(skill.worst_rmse, whole.skill([0.0]).worst_rmse))

    def points(self) -> Points:
        return replace(super().points(), out_of_fold=None, cross_validated=self.pooled.predicted)
