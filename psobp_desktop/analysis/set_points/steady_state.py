"""A model's inputs as an operator sees them: one value for each column, held until all is steady."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psobp_desktop.analysis.set_points.steps import ValueStep, find_step
from psobp_desktop.analysis.what_if import mixtures_of
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.features.columns.mixtures import Mixture, with_totals
from psobp_desktop.features.encoding import Category, Input, Quantity
from psobp_desktop.features.formulas import Formula
from psobp_desktop.model.chances import in_probabilities

_SETTLING_STEPS = 5
_BEYOND_MEASURED = 0.1  # of a target's range


@dataclass(frozen=True)
class DecisionVariable:
    """A column with all its lags. Its value is a number, or a category's place in `levels`."""

    spec: ColumnSpec
    feeds: dict[int, Input]  # by position among the model's inputs

    @cached_property
    def first(self) -> Input:
        return next(iter(self.feeds.values()))

    @property
    def is_number(self) -> bool:
        return isinstance(self.first, Quantity)

    @property
    def levels(self) -> tuple[str, ...]:
        return self.first.levels if isinstance(self.first, Category) else ()

    @cached_property
    def range(self) -> tuple[float, float]:
        """The values that every lag has had in training."""
        numbers = [item for item in self.feeds.values() if isinstance(item, Quantity)]
        if not numbers:
            return 0, max(0, len(self.levels) - 1)
        low = max(item.low for item in numbers)
        return low, max(low, min(item.high for item in numbers))

    @property
    def middle(self) -> float:
        return float(np.clip(self.first.fill, *self.range)) if isinstance(self.first, Quantity) else 0.0

    def write(self, values: np.ndarray, codes: np.ndarray) -> None:
        """Put the values, (rows,), into `codes` at every lag."""
        for position, item in self.feeds.items():
            if self.is_number or item is self.first:
                codes[:, position] = values
            else:  # each lag numbers its own levels
                codes[:, position] = item.codes(np.array(self.levels or [None], object))[values.astype(int)]


@dataclass(frozen=True)
class Response:
    """What a model predicts for each row of settings, and how far that can be trusted."""

    predicted: np.ndarray  # (rows, targets)
    low: np.ndarray  # the ends of the 90% interval
    high: np.ndarray
    novelty_score: np.ndarray  # (rows,), above 1 where the combination is unlike the training rows
    steady_state_residual: np.ndarray  # (rows,), how far the targets still move in a step, in their spreads


class SteadyModel:
    """A model at steady state: a function of settings, (rows, variables), that are held at every lag.

    A target's own past is no decision variable: it settles at the prediction. A classifier's targets are
    its classes' probabilities.
    """

    def __init__(self, run: EvaluatedModel) -> None:
        self.run, self.model = run, in_probabilities(run.model)
        feeds: dict[ColumnSpec, dict[int, Input]] = {}
        for position, feed in enumerate(self.model.derivation.feeds):
            feeds.setdefault(feed.source, {})[position] = self.model.inputs[position]
        targets = [spec.name for spec in self.model.target_specs]
        columns = [DecisionVariable(spec, items) for spec, items in feeds.items()]
        self.variables = [variable for variable in columns if variable.spec.name not in targets]
        self._pasts = {targets.index(c.spec.name): c for c in columns if c.spec.name in targets}
        self.spreads = np.array([target.spread for target in self.model.targets])

    @cached_property
    def known_settings(self) -> np.ndarray:
        """The settings of a sample of training rows, (rows, variables)."""
        codes = self.run.typical_inputs[:, [next(iter(variable.feeds)) for variable in self.variables]]
        return np.where(np.isnan(codes), [variable.middle for variable in self.variables], codes)

    @cached_property
    def ranges(self) -> np.ndarray:
        """The training ranges, (2, variables)."""
        return np.reshape([variable.range for variable in self.variables], (-1, 2)).T

    @cached_property
    def mixtures(self) -> list[Mixture]:
        """The variables with a constant total. A mixture counts once, though each of its lags shows it."""
        owners = [-1] * len(self.model.inputs)  # -1 for a target's own past
        for place, variable in enumerate(self.variables):
            for position in variable.feeds:
                owners[position] = place
        found, taken = [], {-1}
        for lagged in mixtures_of(self.run):
            mixture = lagged.renumbered(owners)
            if taken.isdisjoint(mixture.parts):
                found.append(mixture)
                taken |= set(mixture.parts)
        return found

    @cached_property
    def middles(self) -> np.ndarray:
        """Each variable's median, on a step, or commonest level, with each mixture brought to its total."""
        middles = [step.nearest(own.middle) for own, step in zip(self.variables, self.steps, strict=True)]
        return with_totals(np.array([middles]), self.mixtures, self.ranges)[0]

    @cached_property
    def steps(self) -> list[ValueStep]:
        """The step that each variable kept to in training. A category's levels are 1 apart."""
        return [
            find_step(self.run.typical_inputs[:, next(iter(own.feeds))]) if own.is_number else ValueStep(1.0)
            for own in self.variables
        ]

    @property
    def number_places(self) -> list[int]:
        return [place for place, variable in enumerate(self.variables) if variable.is_number]

    @cached_property
    def formulas(self) -> list[Formula]:
        """The recipe's formula columns that follow from the variables, in order."""
        known, found = {self.variables[place].spec.name for place in self.number_places}, []
        for formula in self.run.recipe.steps.formulas:
            if formula.name not in known and known.issuperset(formula.reads):
                found.append(formula)
                known.add(formula.name)
        return found

    @property
    def has_memory(self) -> bool:
        return any(feed.shift for feed in self.model.derivation.feeds)

    @cached_property
    def believable(self) -> np.ndarray:
        """The lowest and highest believable predictions, (2, targets).

        They lie a little beyond the measured values, and never across zero if none of those was.
        """
        low, high = np.array([(item.low, item.high) for item in self.model.targets]).T
        lowest, highest = low - _BEYOND_MEASURED * (high - low), high + _BEYOND_MEASURED * (high - low)
        return np.array(
            [np.where(low < 0, lowest, lowest.clip(0)), np.where(high > 0, highest, highest.clip(max=0))]
        )

    def typical(self, given: dict[int, float]) -> np.ndarray:
        """The given values beside the medians or, if that is unusual, beside a row's that are near them.

        The other parts of a mixture make up its total.
        """
        spans = np.array([np.ptp(variable.range) or 1.0 for variable in self.variables])
        rows = np.clip(np.vstack([self.middles, self.known_settings]), *self.ranges)
        rows[:, list(given)] = list(given.values())
        rows = with_totals(rows, self.mixtures, self.ranges, given)
        if len(given) == len(self.variables) or self.respond(rows[:1]).novelty_score[0] <= 1:
            return rows[0]
        distances = np.square((rows - rows[0]) / spans).sum(axis=1)
        return rows[np.lexsort((distances, np.maximum(self.respond(rows).novelty_score, 0.9)))[0]]

    def outside(self, settings: np.ndarray, but: Collection[int] = ()) -> list[str]:
        """The names of the variables whose settings (variables,) are outside their training range."""
        inside = np.isclose(settings, np.clip(settings, *self.ranges), rtol=1e-11, atol=0)
        return [self.variables[place].spec.name for place in np.flatnonzero(~inside) if place not in but]

    def columns(self, settings: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
        """What a cost or a constraint may name: number variables, their formulas and predicted targets."""
        numbers = {self.variables[place].spec.name: settings[:, place] for place in self.number_places}
        for formula in self.formulas:
            numbers[formula.name] = formula.expression.evaluate(numbers)
        return numbers | {spec.name: predicted[:, t] for t, spec in enumerate(self.model.target_specs)}

    def chance(self, target: int, wanted: Range, response: Response) -> np.ndarray:
        """For each row, the probability that the measured target lies in the range."""
        results = (own[:, target] for own in (response.predicted, response.low, response.high))
        return self.model.heads[target].probability(wanted, *results)

    def respond(self, settings: np.ndarray) -> Response:
        model, codes = self.model, np.empty((len(settings), len(self.model.inputs)))
        for variable, values in zip(self.variables, settings.T, strict=True):
            variable.write(values, codes)
        pasts = self._settle(codes) if self._pasts else np.zeros((len(codes), 0))
        estimate = model.predict(codes)
        steps = np.abs(estimate.predicted[:, list(self._pasts)] - pasts) / self.spreads[list(self._pasts)]
        return Response(
            estimate.predicted, estimate.low, estimate.high, model.novelty_score(codes), steps.sum(axis=1)
        )

    def _settle(self, codes: np.ndarray) -> np.ndarray:
        """Write the past values that the model predicts again, found by the secant method."""

        def step_from(pasts: np.ndarray) -> np.ndarray:
            write(pasts)
            return self.model.predict(codes).predicted[:, list(self._pasts)] - pasts

        def write(pasts: np.ndarray) -> None:
            for variable, values in zip(self._pasts.values(), pasts.T, strict=True):
                variable.write(values, codes)

        low, high = np.array([variable.range for variable in self._pasts.values()]).T
        before = np.tile([variable.middle for variable in self._pasts.values()], (len(codes), 1))
        step_before = step_from(before)
        pasts = np.clip(before + np.copysign((high - low) / 20, step_before), low, high)
        for _ in range(_SETTLING_STEPS):
            step, moved = step_from(pasts), pasts - before
            # A process that is not pulled back runs on the way that it is going, to the end of its range.
            pull = np.maximum((step_before - step) / np.where(moved == 0, np.inf, moved), 1e-3)
            before, step_before = pasts, step
            pasts = np.clip(pasts + step / np.where(moved == 0, 1, pull), low, high)
        write(pasts)
        return pasts
