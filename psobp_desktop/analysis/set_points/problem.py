"""What the user asks for, read from words as they are typed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np

from psobp_desktop.analysis.set_points.formulas import (
    Constraint,
    TypedExpression,
    parse_constraints,
    parse_cost,
)
from psobp_desktop.analysis.set_points.steady_state import DecisionVariable, SteadyModel
from psobp_desktop.analysis.set_points.steps import ValueStep
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.formulas.parsing import spelt
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.names import find_name, label_of, require_target
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.model import Adjustable
from psobp_desktop.reading.typed import parse_number, parse_range, typed_column

_LIKELY = "0.9:"
_DIRECTIONS = {"min": -1, "minimum": -1, "最小": -1, "max": 1, "maximum": 1, "最大": 1}
_NO_GOAL = ("none", "-", "无")  # in place of the specification limits


class Goal(msgspec.Struct, frozen=True):
    """What is wanted of a target: a range or one value, or else to go as far as possible in a direction."""

    range: Range = Range()
    direction: int = 0  # 1 for the maximum, -1 for the minimum: of the excess, if there is a range

    @property
    def traded(self) -> "Goal":
        """The goal of being as deep in the range as possible."""
        return Goal(self.range, -1)

    def loss(self, values: np.ndarray) -> np.ndarray:
        """What a goal with a direction brings down."""
        return -self.direction * (self.range.excess(values) if self.range.is_bounded else values)

    @property
    def words(self) -> Text:
        if self.direction:
            return text("as high as possible") if self.direction > 0 else text("as low as possible")
        return self.range.words


@dataclass(frozen=True)
class SetPointProblem:
    """Goals for the targets, and the decision variables that may move to reach them."""

    goals: dict[int, Goal]  # by target
    present: np.ndarray  # (variables,)
    free: dict[int, Range]  # the operating limits of each variable that may move
    given: frozenset[int] = frozenset()  # the variables whose present value is the user's, not a typical one
    cost: TypedExpression | None = None
    constraints: tuple[Constraint, ...] = ()
    steps: dict[int, ValueStep] = field(default_factory=dict)  # the user's, in place of those in the data
    by_limits: frozenset[int] = frozenset()  # the targets whose goal is their specification limits
    exploring: bool = False  # operating limits then hold even beyond the training range

    @property
    def extremes(self) -> list[int]:
        """The targets that should be as high or as low as possible."""
        return [target for target, goal in self.goals.items() if goal.direction]

    @property
    def ranges(self) -> dict[int, Range]:
        """The goals that are a range or one value."""
        return {target: goal.range for target, goal in self.goals.items() if not goal.direction}

    @property
    def specifications(self) -> dict[int, Range]:
        """The goals that a measured value has a chance of meeting: ranges, but no single values."""
        return {target: own for target, own in self.ranges.items() if own.low != own.high}

    def within(self, values: np.ndarray) -> np.ndarray:
        """Whether values (..., targets) meet all the `specifications`."""
        met = [own.excess(values[..., target]) <= 0 for target, own in self.specifications.items()]
        return np.all(met, axis=0)

    def judged_targets(self, steady: SteadyModel) -> list[int]:
        """The targets that have a goal, or that the cost names."""
        named = self.cost.expression.names if self.cost else ()
        return [
            t for t, spec in enumerate(steady.model.target_specs) if t in self.goals or spec.name in named
        ]

    def step(self, steady: SteadyModel, place: int) -> ValueStep:
        """A variable's step. One from the data gives way to limits that lie between two of its values."""
        if place in self.steps:
            return self.steps[place]
        found, limits = steady.steps[place], self.free.get(place, Range())
        if limits.low is None or limits.high is None:
            return found
        low, high = found.within(limits.low, limits.high)
        return found if low <= high else ValueStep()

    def bounds(self, steady: SteadyModel, place: int) -> tuple[float, float]:
        """A free variable's operating limits, narrowed to its training range and to its steps."""
        variable, limits = steady.variables[place], self.free[place]
        (low, high), (least, most) = limits.ends, variable.range
        if self.exploring:
            least, most = least if limits.low is None else low, most if limits.high is None else high
        if low > most or high < least:
            raise UserError(
                text(
                    "The limits of {name} lie outside its training range, {low:.6g} to {high:.6g}. "
                    "The model knows nothing there.",
                    name=variable.spec.name,
                    low=variable.range[0],
                    high=variable.range[1],
                )
            )
        low, high = self.step(steady, place).within(max(low, least), min(high, most))
        if low > high:
            raise UserError(text("No step of {name} lies within its limits.", name=variable.spec.name))
        return low, high


def make_problem(
    steady: SteadyModel,
    goals: Mapping[str, str],
    present: Mapping[str, str],
    adjustable: Sequence[Adjustable],
    *,
    cost: str = "",
    constraints: Sequence[str] = (),
    steps: Mapping[str, str] | None = None,
) -> SetPointProblem:
    """The problem from what was typed, all by column name.

    A blank present value is a typical one, and a blank goal is the target's specification limits.
    """
    variables, targets = steady.variables, steady.model.target_specs
    if not variables:
        raise UserError(text("This model reads only the target's own past, so there is nothing to set."))
    goals = chance_goals(head, goals) if (head := steady.run.model.class_head) else goals
    wanted = {require_target(name, targets): typed.strip() for name, typed in goals.items() if typed.strip()}
    given, stepped = _by_place(steady, present), _by_place(steady, steps or {})
    free = {variable_named(steady, item.name): item.limits for item in adjustable}
    known, constraints = steady.known_settings, [*constraints, *_rules_as_constraints(steady)]
    columns = steady.columns(known, steady.respond(known).predicted) if cost or any(constraints) else {}
    problem = SetPointProblem(
        {t: parse_goal(targets[t], typed) for t, typed in wanted.items() if typed.lower() not in _NO_GOAL},
        steady.typical({place: parse_setting(variables[place], typed) for place, typed in given.items()}),
        dict(sorted(free.items())),
        frozenset(given),
        parse_cost(cost, list(columns)),
        parse_constraints(constraints, columns),
        {place: parse_step(variables[place], typed) for place, typed in stepped.items()},
        frozenset(range(len(targets))).difference(wanted),
    )
    return with_limits_as_goals(steady, problem)


def _rules_as_constraints(steady: SteadyModel) -> list[str]:
    """The model's rules on formulas. The training ranges already keep to those on a single input."""
    computed = {formula.name for formula in steady.formulas}
    rules = (
        rule for rule in steady.model.derivation.rules if rule.column in computed and not rule.looks_back
    )
    return [f"{spelt(rule.column)} {rule.sign} {label_of(rule.value)}" for rule in rules]


def with_limits_as_goals(steady: SteadyModel, problem: SetPointProblem) -> SetPointProblem:
    """The problem with the specification limits of its present grade as goals. That grade is then held."""
    goals, free = dict(problem.goals), dict(problem.free)
    for target in sorted(problem.by_limits):
        limits, grade = specification(steady, target, problem.present)
        goals.pop(target, None)
        goals |= {target: Goal(limits)} if limits.is_bounded else {}
        if grade is not None:
            free.pop(grade, None)
    return replace(problem, goals=goals, free=free)


def specification(steady: SteadyModel, target: int, settings: np.ndarray) -> tuple[Range, int | None]:
    """A target's specification limits at some settings, and the variable that names their grade, if any."""
    if not (limit := steady.model.limits.get(steady.model.target_specs[target].name)):
        return Range(), None
    grade = find_name(limit.by, [own.spec.name for own in steady.variables]) if limit.grades else None
    if grade is None or not (levels := steady.variables[grade].levels):
        return limit.general, None
    return limit.of_grade(levels[int(settings[grade])]), grade


def _by_place(steady: SteadyModel, entries: Mapping[str, str]) -> dict[int, str]:
    return {variable_named(steady, name): typed for name, typed in entries.items() if typed.strip()}


def parse_step(variable: DecisionVariable, typed: str) -> ValueStep:
    """The multiples of a typed step; any value for 0."""
    if not variable.is_number or (size := parse_number(variable.spec, typed)) < 0:
        raise UserError(
            text("The step of {name} must be a number, or 0 for any value.", name=variable.spec.name)
        )
    return ValueStep(size if size > 1e-9 * np.ptp(variable.range) else 0.0)


def chance_goals(head: ClassHead, goals: Mapping[str, str]) -> dict[str, str]:
    """The goals, with a class that is wanted of the target as a high probability of that class."""
    return dict(
        (head.probability_names[head.classes.number(typed.strip())], _LIKELY)
        if find_name(name, [head.classes.spec.name]) is not None
        else (name, typed)
        for name, typed in goals.items()
    )


def variable_named(steady: SteadyModel, name: str) -> int:
    offered = [variable.spec.name for variable in steady.variables]
    if (place := find_name(name, offered)) is None:
        names = listing(offered, most=12)
        raise UserError(
            text("{name} is not an input that can be set. These are: {names}.", name=name, names=names)
        )
    return place


def parse_setting(variable: DecisionVariable, typed: str) -> float:
    if variable.is_number:
        return parse_number(variable.spec, typed)
    level = typed if typed in variable.levels else typed_column(variable.spec, [typed]).values[0]
    if level not in variable.levels:
        raise UserError(
            text(
                "The model knows no category “{value}” of {name}. It knows: {levels}.",
                value=typed,
                name=variable.spec.name,
                levels=listing(variable.levels, most=12),
            )
        )
    return float(variable.levels.index(level))


def parse_goal(spec: ColumnSpec, typed: str) -> Goal:
    if direction := _DIRECTIONS.get(typed.strip().lower()):
        return Goal(direction=direction)
    if not any(character.isdigit() for character in typed):
        raise UserError(
            text(
                "“{goal}” is no goal for {name}. Give a value, a range such as 58:62, min or max.",
                goal=typed,
                name=spec.name,
            )
        )
    return Goal(parse_range(spec, typed))


def parse_adjustable(variable: DecisionVariable, typed: str) -> Adjustable:
    """The variable as adjustable within the typed range. A blank is no limit."""
    if typed.strip() and not variable.is_number:
        raise UserError(text("{name} holds categories, which have no limits.", name=variable.spec.name))
    return Adjustable(variable.spec.name, parse_range(variable.spec, typed))


def chosen_adjustable(
    steady: SteadyModel, named: Sequence[str], fixed: Iterable[str], bounds: Mapping[str, str]
) -> list[Adjustable]:
    """The inputs to adjust: those `named`, or else those that the model remembers, or else all.

    Those with typed `bounds` join them, and the `fixed` are left out.
    """
    remembered = {variable_named(steady, item.name): item for item in steady.model.adjustable}
    places = [variable_named(steady, name) for name in named] or remembered or range(len(steady.variables))
    chosen = {place: remembered.get(place, Adjustable(steady.variables[place].spec.name)) for place in places}
    held = {variable_named(steady, name) for name in fixed}
    for name, typed in bounds.items():
        if (place := variable_named(steady, name)) in held:
            raise UserError(text("{name} cannot be both fixed and bounded.", name=name))
        chosen[place] = parse_adjustable(steady.variables[place], typed)
    return [item for place, item in sorted(chosen.items()) if place not in held]
