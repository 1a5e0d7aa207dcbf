"""The settings that were found, and in plain words whether they reach the goals."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from threading import Event

import numpy as np

from psobp_desktop.analysis.set_points.conflicts import allowed_position, conflict_words
from psobp_desktop.analysis.set_points.formulas import ALLOWED_EXCESS
from psobp_desktop.analysis.set_points.problem import SetPointProblem, specification
from psobp_desktop.analysis.set_points.scoring import AT_REST, EDGE
from psobp_desktop.analysis.set_points.search import Search
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.totals import impossible_total, total_remarks
from psobp_desktop.analysis.what_if import steady_state_notes
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.numerals import figure, plain, probability_words

_NEAR_ENOUGH = 0.003  # of a target's spread
_NEAR_ON_STEPS = 0.03, 0.1  # where steps rule out an exact value: the interval, as between these many spreads
# A shortfall matters once it passes the target's interval, which counts as between these many spreads.
_LEAST_SHORTFALL, _MOST_SHORTFALL = 0.1, 0.25


class Reach(Enum):
    """Whether the settings reach the goals, or why they must not be used."""

    REACHED = auto()
    COMPROMISE = auto()
    OUT_OF_REACH = auto()
    IMPOSSIBLE_TOTAL = auto()
    UNFAMILIAR = auto()
    UNSTEADY = auto()
    CONFLICT = auto()
    TRADED_AWAY = auto()  # a point of a front that misses a goal


HEADLINES = {
    Reach.CONFLICT: text("The constraints cannot be met."),
    Reach.TRADED_AWAY: text("These settings miss a goal, in return for another gain."),
    Reach.REACHED: text("These settings reach the goal."),
    Reach.COMPROMISE: text("The goals pull against each other. These settings are a compromise."),
    Reach.IMPOSSIBLE_TOTAL: text("The parts of the mixture cannot add up to their total."),
    Reach.OUT_OF_REACH: text("The goal cannot be reached. These settings come nearest."),
    Reach.UNFAMILIAR: text("The model has not seen such conditions. Do not use these settings."),
    Reach.UNSTEADY: text("The model does not settle at these conditions. Do not use these settings."),
}


@dataclass(frozen=True)
class Advice:
    """The best settings for a problem, and what the model predicts at them."""

    problem: SetPointProblem
    settings: np.ndarray  # (variables,)
    predicted: np.ndarray  # (targets,)
    low: np.ndarray  # the ends of the 90% interval
    high: np.ndarray
    predicted_now: np.ndarray  # at the present settings
    reach: Reach
    remarks: list[Text]
    chances: dict[int, float] = field(default_factory=dict)  # of meeting each range; none for classes
    cost: float = np.nan
    cost_now: float = np.nan
    at_edge: bool = False  # of the combinations seen in training

    @classmethod
    def refusal(cls, steady: SteadyModel, problem: SetPointProblem, reach: Reach, why: Text) -> "Advice":
        blank = np.full(len(steady.spreads), np.nan)
        return cls(problem, problem.present, blank, blank, blank, blank, reach, [why])

    @property
    def chance(self) -> float:
        """The chance of meeting all the goals with limits, if their errors are independent; NaN for none."""
        return float(np.prod(list(self.chances.values()))) if self.chances else np.nan

    @property
    def safe(self) -> bool:
        """Whether the whole interval lies inside each goal that has limits."""
        return bool(self.problem.within(self.low) & self.problem.within(self.high))

    @property
    def saving(self) -> float:
        return self.cost_now - self.cost

    @property
    def reached(self) -> bool:
        return self.reach is Reach.REACHED

    @property
    def usable(self) -> bool:
        """Whether the settings meet every value and range that was asked for, and can be trusted."""
        return self.reach in (Reach.REACHED, Reach.COMPROMISE)


def advise(steady: SteadyModel, problem: SetPointProblem, stop: Event | None = None) -> Advice:
    """The cheapest settings, or the smallest move, that meet the goals with a margin, or come nearest."""
    check_problem(steady, problem)
    advice = best_advice(steady, problem, stop)
    if advice.reach is Reach.CONFLICT:
        raise UserError(advice.remarks[0])
    return advice


def check_goals(steady: SteadyModel, problem: SetPointProblem) -> None:
    if not problem.judged_targets(steady):
        raise UserError(text("Give a target a goal: a value, a range such as 58:62, min or max."))


def check_problem(steady: SteadyModel, problem: SetPointProblem) -> None:
    """Refuse a problem that is not worth a search."""
    check_goals(steady, problem)
    if problem.free and (impossible := impossible_total(steady, problem)):
        raise UserError(impossible)


def best_advice(steady: SteadyModel, problem: SetPointProblem, stop: Event | None) -> Advice:
    """Like `advise`, but constraints that cannot be met give a refusal, and no error."""
    search = Search(steady, problem, stop)
    position, aim = search.best_with_margins()
    if (search.scores(position[None]).constraint_excess > ALLOWED_EXCESS).any():
        if (allowed := allowed_position(steady, problem, stop)) is None:
            return Advice.refusal(steady, problem, Reach.CONFLICT, conflict_words(steady, problem, stop))
        position = search.refined(aim, allowed)
    advice = assess(steady, problem, search.space.settings(position[None])[0])
    if problem.cost and np.isnan(advice.cost):
        raise UserError(text("The cost is no number at these settings. Look for a division by 0."))
    if advice.reach in (Reach.UNFAMILIAR, Reach.UNSTEADY):
        return advice
    shortfalls = _shortfalls(steady, advice, stop) if advice.reached else []
    remarks = advice.remarks + [shortfall.words for shortfall in shortfalls]
    if not (advice.reached and advice.safe) or problem.extremes or problem.cost:
        remarks += _at_limits(steady, problem, advice.settings) + [_AT_THE_EDGE] * advice.at_edge
        columns = steady.columns(advice.settings[None], advice.predicted[None])
        if binding := [own.typed for own in problem.constraints if own.excess(columns)[0] > -_NEAR_ENOUGH]:
            remarks.append(text("At a constraint: {formulas}.", formulas=listing(binding)))
    reach = Reach.COMPROMISE if any(own.given_up for own in shortfalls) else advice.reach
    return replace(advice, reach=reach, remarks=remarks)


def assess(steady: SteadyModel, problem: SetPointProblem, settings: np.ndarray) -> Advice:
    """What some settings (variables,) do for the goals, and whether to trust that."""
    both = np.array([settings, problem.present])
    response = steady.respond(both)
    predicted, low, high = response.predicted[0], response.low[0], response.high[0]
    near = _NEAR_ENOUGH * steady.spreads
    stepped = [p for p in problem.free if steady.variables[p].is_number and problem.step(steady, p).size]
    near_value = np.clip((high - low) / 2, *np.outer(_NEAR_ON_STEPS, steady.spreads)) if stepped else near
    missed = [
        target
        for target, own in problem.ranges.items()
        if not own.excess(predicted[target]) <= (near_value if own.low == own.high else near)[target]
    ]
    costs = (
        problem.cost.values(steady.columns(both, response.predicted)) if problem.cost else np.full(2, np.nan)
    )
    advice = Advice(
        problem,
        settings,
        predicted,
        low,
        high,
        response.predicted[1],
        Reach.OUT_OF_REACH if missed else Reach.REACHED,
        [],
        {
            t: float(steady.chance(t, own, response)[0])
            for t, own in problem.specifications.items()
            if not steady.run.classes
        },
        float(costs[0]),
        float(costs[1]),
        bool(response.novelty_score[0] > EDGE - 0.02),
    )
    if outside := steady.outside(settings):
        why = text("Outside the training range: {names}.", names=listing(outside))
        return replace(advice, reach=Reach.UNFAMILIAR, remarks=[why], chances={})
    if response.novelty_score[0] > 1:
        return replace(advice, reach=Reach.UNFAMILIAR, remarks=[_NOT_WITH_THESE], chances={})
    if response.steady_state_residual[0] > AT_REST:
        why = text("Its prediction runs on past the training range.")
        return replace(advice, reach=Reach.UNSTEADY, remarks=[why], chances={})
    told = missed or (list(problem.goals) if len(problem.goals) <= 2 else [])
    remarks = [_outcome(steady, target, predicted, low, high) for target in told]
    remarks += _on_chance(advice) + _on_cost(steady, advice) + _on_steps(steady, advice, stepped)
    remarks += total_remarks(steady, problem) + _beyond_measured(steady, problem, predicted)
    remarks += _on_grades(steady, problem)
    if steady.has_memory:
        remarks.append(text("This is the steady state, once the settings have been held for long enough."))
    return replace(advice, remarks=remarks + steady_state_notes(steady.model))


def _on_chance(advice: Advice) -> list[Text]:
    if not advice.chances:
        return []
    return [text("Chance of meeting all the limits: {chance}.", chance=probability_words(advice.chance))]


def _on_cost(steady: SteadyModel, advice: Advice) -> list[Text]:
    problem = advice.problem
    if not problem.cost or np.isnan(advice.saving):
        return []
    cost, change, now = map(figure, (advice.cost, abs(advice.saving), advice.cost_now))
    words = text("The cost is {cost}, a saving of {change} on {now} now.", cost=cost, change=change, now=now)
    if advice.saving < 0:
        words = text(
            "The cost is {cost}, a rise of {change} on {now} now.", cost=cost, change=change, now=now
        )
    names = [own.spec.name for place, own in enumerate(steady.variables) if place not in problem.given]
    if typical := [name for name in names if name in problem.cost.expression.names]:
        return [words, text("The present cost rests on typical values of {names}.", names=listing(typical))]
    return [words]


def _on_steps(steady: SteadyModel, advice: Advice, stepped: list[int]) -> list[Text]:
    """The steps that the user may not expect, and those that a mixture's total has overruled."""
    found, broken = [], []
    for place in stepped:
        name, step = steady.variables[place].spec.name, advice.problem.step(steady, place)
        if abs(step.nearest(advice.settings[place]) - advice.settings[place]) > 1e-6 * step.size:
            broken.append(name)
        elif place not in advice.problem.steps and (step.size != 1 or not advice.reached):
            found.append(f"{name} ({plain(step.size)})")
    kept = text("Kept to the steps seen in the data: {names}.", names=listing(found))
    between = text("Between two steps, to keep the total: {names}.", names=listing(broken))
    return [kept] * bool(found) + [between] * bool(broken)


def _on_grades(steady: SteadyModel, problem: SetPointProblem) -> list[Text]:
    """Words on limits by grade that were passed over, because the model does not read the grade."""
    return [
        text(
            "The limits of {name} by {grade} are not used. Type those of your grade as its goal.",
            name=name,
            grade=limit.by,
        )
        for target in sorted(problem.by_limits)
        if (limit := steady.model.limits.get(name := steady.model.target_specs[target].name))
        and limit.grades
        and specification(steady, target, problem.present)[1] is None
    ]


@dataclass(frozen=True)
class Shortfall:
    """What the other goals cost a target that should be as high or as low as possible."""

    words: Text
    given_up: bool  # for another minimum or maximum; a value or a range is a condition, and comes first


def _shortfalls(steady: SteadyModel, advice: Advice, stop: Event | None) -> list[Shortfall]:
    """The minima and maxima that a search without their rivals takes clearly further."""
    problem, predicted, half_widths = advice.problem, advice.predicted, (advice.high - advice.low) / 2
    conditions = {target: problem.goals[target] for target in problem.ranges}
    contested, found = len(problem.extremes) + bool(problem.cost) > 1, []
    for target in problem.extremes if contested or conditions else ():
        goal, spread = problem.goals[target], steady.spreads[target]
        alone = replace(problem, goals={target: goal} | (conditions if contested else {}), cost=None)
        best = steady.respond(Search(steady, alone, stop).best_settings()[None]).predicted[0, target]
        matters = np.clip(half_widths[target], _LEAST_SHORTFALL * spread, _MOST_SHORTFALL * spread)
        if goal.direction * (best - predicted[target]) > matters:
            spec, head = steady.model.target_specs[target], steady.model.heads[target]
            rivals = [steady.model.target_specs[t].name for t in problem.goals if t not in alone.goals]
            words = text(
                "{name} gives up {loss} for {others}: it could otherwise reach {best}.",
                name=spec.name,
                loss=f"{head.shown(abs(best - predicted[target]))} {spec.unit}".rstrip(),
                others=listing([*rivals, *[text("the cost")] * bool(problem.cost)]),
                best=head.shown(best),
            )
            found.append(Shortfall(words, contested))
    return found


_NOT_WITH_THESE = text("Within the limits, no settings make these fixed inputs a familiar combination.")
_AT_THE_EDGE = text("Going further would leave the combinations seen in training.")


def _outcome(
    steady: SteadyModel, target: int, predicted: np.ndarray, low: np.ndarray, high: np.ndarray
) -> Text:
    spec, head = steady.model.target_specs[target], steady.model.heads[target]
    return text(
        "{name} is predicted at {value}.",
        name=spec.name,
        value=head.shown_with_interval(predicted[target], low[target], high[target]),
    )


def _beyond_measured(steady: SteadyModel, problem: SetPointProblem, predicted: np.ndarray) -> list[Text]:
    targets = ((steady.model.targets[target], predicted[target]) for target in problem.goals)
    names = [item.spec.name for item, value in targets if not item.low <= value <= item.high]
    words = text("No training row went this far in {names}. Confirm it by a trial.", names=listing(names))
    at_end = (np.abs(steady.believable - predicted) <= _NEAR_ENOUGH * steady.spreads).any(axis=0)
    ended = [steady.model.target_specs[target].name for target in problem.goals if at_end[target]]
    end = text("The search ends a little beyond the measured values of {names}.", names=listing(ended))
    return [words] * bool(names) + [end] * bool(ended)


def _at_limits(steady: SteadyModel, problem: SetPointProblem, settings: np.ndarray) -> list[Text]:
    own, trained = list[str](), list[str]()
    for place in problem.free:
        variable, (low, high) = steady.variables[place], problem.bounds(steady, place)
        ends = [end for end in (low, high) if abs(settings[place] - end) <= 1e-3 * (high - low)]
        if ends and variable.is_number:
            by_user = problem.free[place].excess(np.array(ends[0])) >= -problem.step(steady, place).size
            (own if by_user else trained).append(variable.spec.name)
    remarks = [text("At an operating limit: {names}.", names=listing(own))] if own else []
    if trained:
        remarks.append(text("At the end of the training range: {names}.", names=listing(trained)))
    return remarks
