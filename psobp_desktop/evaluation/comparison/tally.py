"""Gathers trials, as they come, into whole repeats, and tests the differences."""

from collections import defaultdict
from itertools import combinations
from typing import Any

import numpy as np

from psobp_desktop.core.sampling import subsample
from psobp_desktop.evaluation.comparison.entrants import method_of
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.record import RMSE, Comparison, MethodResult, counted_splits
from psobp_desktop.evaluation.comparison.significance import TIME_BLOCKS, block_t_test, corrected_t_test, holm
from psobp_desktop.evaluation.comparison.splits import Splitter
from psobp_desktop.evaluation.comparison.trial import TrialResult, figures_of
from psobp_desktop.evaluation.evidence import DataFacts
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.methods import METHODS

_NO_CURVE = np.empty(0)
_MOST_CHARTED_ROWS = 500


class Tally:
    """The trials so far, and the `comparison` of the repeats that are complete."""

    def __init__(self, splitter: Splitter, recipe: Recipe, plan: Comparing, facts: DataFacts) -> None:
        self._recipe, self._plan, self._facts, self._splitter = recipe, plan, facts, splitter
        self._methods = plan.compared(recipe.settings.method, bool(recipe.steps.forecast))
        self._counted = counted_splits(plan)
        self._waiting: dict[int, dict[tuple[str, int], TrialResult]] = defaultdict(dict)
        self._repeats = 0
        self._kept: dict[str, dict[str, list[Any]]] = {name: defaultdict(list) for name in self._methods}
        splits = (splitter.make(0, index) for index in range(splitter.count))
        rows = [(len(split.known_rows), split.rows(Part.TEST)) for split in splits]
        self._split_rows = tuple((known, len(test)) for known, test in rows)
        self._tested = np.concatenate([test for _known, test in rows[self._counted]])
        self._pooled = plan.scheme == "leave-one-out"  # one row has no RMSE or R², so the splits count as one
        self._fold_of = np.repeat(np.arange(len(rows)), [len(test) for _known, test in rows])
        self._time_ranks = np.empty(len(splitter.selection.parts), dtype=int)
        self._time_ranks[splitter.selection.sequence] = np.arange(len(splitter.selection.sequence))
        _ranks, once_each = np.unique(self._time_ranks[self._tested], return_index=True)
        self._charted = subsample(once_each, _MOST_CHARTED_ROWS)  # positions among the tested rows
        self._measured = splitter.selection.measured(self._tested[self._charted])
        self._of_classes = splitter.selection.classes is not None
        self._predicted: dict[str, np.ndarray] = {}
        self.comparison: Comparison | None = None

    def add(self, result: TrialResult) -> None:
        """Take one trial's result.

        Repeats join in their own order, so that the first n are the same however the cores took them.
        """
        repeat, split, method = result.trial
        self._waiting[repeat][method, split] = result
        while len(self._waiting[self._repeats]) == len(self._methods) * self._splitter.count:
            trials = self._waiting.pop(self._repeats)
            for name in self._methods:
                self._keep(name, [trials[name, index] for index in range(self._splitter.count)])
            self._repeats += 1
            self.comparison = self._summed_up()

    def _keep(self, method: str, trials: list[TrialResult]) -> None:
        kept, counted = self._kept[method], trials[self._counted]
        residuals = np.concatenate([result.residuals for result in counted])
        if not self._repeats:  # a later hold-out tests other rows, and perhaps fewer
            self._predicted[method] = self._measured + residuals[self._charted]
        errors = np.linalg.norm(residuals, axis=1, keepdims=True) if self._of_classes else residuals
        if self._pooled:
            measured = self._splitter.selection.measured(self._tested)
            kept["figures"].append([figures_of(measured, measured + residuals, self._of_classes)])
            kept["squares"].append(errors**2)
        else:
            kept["figures"].append([result.figures for result in trials])
        kept["seconds"] += [result.seconds for result in counted]
        if (learner := METHODS.get(method_of(method))) and learner.curves_show_objective:
            kept["swarm"] += [result.swarm_curve for result in counted]
            kept["bp"] += [result.bp_curve for result in counted]
        if self._facts.split.by_time:
            kept["blocks"].append([self._block_rmse(column) for column in errors.T])

    def _block_rmse(self, residuals: np.ndarray) -> np.ndarray:
        """The RMSE in each block of time, (blocks,). A row that several windows test falls in one block."""
        known = ~np.isnan(residuals)
        rows, places = np.unique(self._time_ranks[self._tested[known]], return_inverse=True)
        blocks = places * min(TIME_BLOCKS, len(rows)) // max(len(rows), 1)
        return np.sqrt(np.bincount(blocks, residuals[known] ** 2) / np.bincount(blocks))

    def _summed_up(self) -> Comparison:
        selection, facts = self._splitter.selection, self._facts
        results = tuple(
            MethodResult(
                method=name,
                figures=np.array(kept["figures"]),
                seconds=float(np.median(kept["seconds"])),
                swarm_curve=_median_curve(kept["swarm"]),
                bp_curve=_median_curve(kept["bp"]),
                predicted=None if self._of_classes else self._predicted[name],
            )
            for name, kept in self._kept.items()
        )
        tests = np.array([self._tests(results, target) for target in range(len(selection.targets))])
        return Comparison(
            recipe=self._recipe,
            plan=self._plan,
            source=facts.source,
            fingerprint=facts.fingerprint,
            split=facts.split,
            targets=tuple(column.spec for column in selection.targets),
            row_count=self._splitter.row_count,
            kept_out=len(selection.sequence) - self._splitter.row_count,
            split_rows=(max(self._split_rows),) if self._pooled else self._split_rows,
            results=results,
            differences=tests[:, 0],
            p_values=tests[:, 1],
            margins=tests[:, 2],
            measured=None if self._of_classes else self._measured,
            of_classes=self._of_classes,
        )

    def _tests(self, results: tuple[MethodResult, ...], target: int) -> tuple[np.ndarray, ...]:
        """The differences in RMSE, their p-values and their margins, all (methods, methods).

        Every pair is tested, since the best method is known only afterwards.
        """
        by_time = self._facts.split.by_time
        errors = [self._paired_errors(result, target) for result in results]
        known, test = np.sum(self._split_rows[self._counted], axis=0)
        pairs = list(combinations(range(len(results)), 2))
        differences = (errors[first] - errors[second] for first, second in pairs)
        tests = [
            block_t_test(difference) if by_time else corrected_t_test(difference, test / known)
            for difference in differences
        ]
        p_values, margins = np.ones((len(results),) * 2), np.zeros((len(results),) * 2)
        firsts, seconds = np.transpose(pairs)
        p_values[firsts, seconds] = p_values[seconds, firsts] = holm(np.array([t.p_value for t in tests]))
        margins[firsts, seconds] = margins[seconds, firsts] = [t.margin for t in tests]
        means = np.array([np.sqrt(error.mean()) if self._pooled else error.mean() for error in errors])
        if self._pooled:  # squares were tested, and a - b = (a² - b²) / (a + b)
            margins /= np.maximum(means[:, None] + means, np.finfo(float).tiny)
        return means[:, None] - means, p_values, margins

    def _paired_errors(self, result: MethodResult, target: int) -> np.ndarray:
        """The RMSE of each block of time or each split; or the mean squared error of each group left out."""
        kept = self._kept[result.method]
        if self._facts.split.by_time:
            return np.array([blocks[target] for blocks in kept["blocks"]])
        if not self._pooled:
            return result.figures[:, self._counted, target, RMSE]
        squares = np.mean(kept["squares"], axis=0)[:, target]  # repeats test the same rows: no new evidence
        known = ~np.isnan(squares)
        groups = np.unique(self._fold_of[known], return_inverse=True)[1]
        return np.bincount(groups, squares[known]) / np.bincount(groups)


def _median_curve(curves: list[np.ndarray]) -> np.ndarray:
    """The median of the learning curves, as long as the median fit. A shorter one holds its last value."""
    curves = [curve for curve in curves if len(curve)]
    if not curves:
        return _NO_CURVE
    steps = np.arange(int(np.median([len(curve) for curve in curves])))
    return np.median([curve.take(steps, mode="clip") for curve in curves], axis=0)
