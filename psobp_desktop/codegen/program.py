"""The one description of a model that every export renders."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TypeVar, cast

import numpy as np

from psobp_desktop.codegen.names import checked_names, column_groups, stems
from psobp_desktop.core.numerals import decimals_for
from psobp_desktop.core.results import COLUMN_ENDINGS
from psobp_desktop.core.status import FLAG_WORDS, Flag
from psobp_desktop.features.encoding import Category, Input, Quantity
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.model.model import Model
from psobp_desktop.model.ops import OpList
from psobp_desktop.study.runs.run import Run

_OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "!=", "!=": "="}
_CHECK_ROWS = 3


def flag_words(stateful: bool = False, classifies: bool = False) -> dict[Flag, str]:
    """The flags that an export can raise: it is given the inputs alone, with lags, and has no prototypes."""
    raised = {
        Flag.NO_PREDICTION,
        Flag.RULE,
        Flag.NOT_A_NUMBER,
        Flag.UNKNOWN,
        Flag.OUTSIDE,
        Flag.SPARSE,
        Flag.GAP,
    }
    raised |= {Flag.STEADY, Flag.NO_RESULT} if stateful else set()
    raised |= {Flag.CLOSE_CALL} if classifies else set()
    return {flag: str(FLAG_WORDS[flag]) for flag in Flag if flag in raised}


@dataclass(frozen=True, eq=False)
class NumberInput:
    """A numeric input of the generated program."""

    item: Quantity
    identifier: str
    first: int  # its feature
    alarms: dict[Flag, list[tuple[str, float]]]  # raised if value <sign> bound holds for any
    centre: float  # its feature is (value - centre) * factor
    factor: float


@dataclass(frozen=True, eq=False)
class CategoryInput:
    """A category input. Labels count from 1; a gap, and any label but its levels, is taken as the first."""

    item: Category
    identifier: str
    first: int
    labels: dict[str, int]  # with their flags: the levels, then those that only a rule names
    other: int  # the flags of any other label


Entry = TypeVar("Entry", bound=NumberInput | CategoryInput)


@dataclass(frozen=True)
class Output:
    """One result of the generated program."""

    name: str  # as `predict` calls its column
    identifier: str
    place: int  # among the values
    target: int
    scale: float  # the size of its usual changes
    labels: tuple[str, ...] = ()  # if it is a class's number, from 1

    def shown(self, value: float) -> float | str:
        return self.labels[int(value) - 1] if self.labels else value


@dataclass(frozen=True)
class CheckRow:
    """Inputs with the results that the app gives for them, by which to test an export."""

    inputs: list[float | str]
    results: list[float]  # for each output


@dataclass(frozen=True)
class Program:
    """A model as inputs, a list of ops and check rows."""

    run: Run
    name: str
    inputs: list[NumberInput | CategoryInput]
    op_list: OpList
    checks: list[CheckRow]
    target_stems: list[str]
    stateful: bool = False  # whether it is a soft sensor with its state

    @property
    def lacks_state(self) -> bool:
        """Whether it is a soft sensor without its state."""
        return bool(self.run.model.correctors) and not self.stateful

    @property
    def ports(self) -> list[NumberInput | CategoryInput]:
        """The inputs that the caller gives. A soft sensor may read one of them through several dynamics."""
        return [entry for entry in self.inputs if not self.stateful or self.port(entry) is entry]

    def port(self, entry: Entry) -> Entry:
        """The input that is given the column which this one reads."""
        feeds = self.run.model.derivation.feeds
        feed = feeds[self.inputs.index(entry)]
        first = next(at for at, own in enumerate(feeds) if own.source == feed.source)
        return cast(Entry, self.inputs[first]) if feed.path else entry

    def given(self, check: CheckRow) -> list[tuple[NumberInput | CategoryInput, float | str]]:
        """Each port with its value in a check row."""
        return [(entry, check.inputs[self.inputs.index(entry)]) for entry in self.ports]

    @property
    def targets(self) -> list[Quantity]:
        """The targets that are numbers."""
        return [head.target for head in self.run.model.heads]

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels of a classifier's classes; none for a model of numbers."""
        head = self.run.model.class_head
        return head.labels if head else ()

    @property
    def flags(self) -> dict[Flag, str]:
        return flag_words(self.stateful, bool(self.classes))

    @property
    def outputs(self) -> list[Output]:
        """Each number with the ends of its interval, or else the class and each class's probability."""
        if head := self.run.model.class_head:
            (stem,), (first,) = self.target_stems, self.op_list.results
            names = zip(head.probability_names, stems(list(head.labels), {}), strict=True)
            ending = COLUMN_ENDINGS[0]
            decided = Output(head.classes.spec.name + ending, f"out_{stem}{ending}", first, 0, 1, head.labels)
            chances = enumerate(names, first + 1)
            return [decided, *(Output(name, f"out_{stem}_p_{own}", at, 0, 1) for at, (name, own) in chances)]
        targets = enumerate(zip(self.targets, self.target_stems, self.op_list.results, strict=True))
        return [
            Output(target.spec.name + ending, f"out_{stem}{ending}", at, number, target.spread)
            for number, (target, stem, first) in targets
            for at, ending in enumerate(COLUMN_ENDINGS, first)
        ]

    @property
    def result_names(self) -> list[str]:
        return [output.name for output in self.outputs]

    @property
    def results(self) -> dict[str, int]:
        """Each result's identifier and place among the values."""
        return {output.identifier: output.place for output in self.outputs}

    def shown(self, check: CheckRow) -> list[float | str]:
        """A check row's results, with a class as its label."""
        return [output.shown(value) for output, value in zip(self.outputs, check.results, strict=True)]

    @property
    def alarms(self) -> list[tuple[Flag, int]]:
        """The flags of formulas and close calls, each with the place of the value that is 1 to raise it."""
        return [alarm for own in self.op_list.alarms.values() for alarm in own]

    @property
    def tolerances(self) -> list[float]:
        """How far each result of a check row may be off."""
        return [1e-6 * output.scale for output in self.outputs]


def program_of(run: Run, stem: str, typed_names: Mapping[str, str] | None = None) -> Program:
    model = run.model
    chosen = checked_names(model, {**run.export_names, **(typed_names or {})})
    input_stems, target_stems = (stems(names, chosen) for names in column_groups(model).values())
    items, rules = model.inputs, [rule for rule in model.derivation.rules if not rule.looks_back]
    names = [f"in_{own}" for own in input_stems]
    firsts = accumulate((item.width for item in items), initial=0)
    inputs = [
        _input(item, name, first, [rule for rule in rules if rule.column == item.spec.name])
        for item, name, first in zip(items, names, firsts, strict=False)
    ]
    ops, checks = model.lower(), [_check_row(model, row) for row in range(_CHECK_ROWS)]
    for place, entry in enumerate(inputs):
        if place in ops.unscaled and isinstance(entry, NumberInput):
            inputs[place] = replace(entry, centre=0.0, factor=1.0)
    return Program(run, stem, inputs, ops, checks, target_stems)


def _input(item: Input, identifier: str, first: int, rules: list[Rule]) -> NumberInput | CategoryInput:
    if isinstance(item, Quantity):
        low, high = item.accepted
        alarms = {Flag.OUTSIDE: [("<", low), (">", high)]}
        if item.measured.is_bounded:
            alarms[Flag.SPARSE] = list(zip("<>", item.supported, strict=True))
        if rules:
            alarms[Flag.RULE] = [(_OPPOSITES[rule.sign], cast(float, rule.value)) for rule in rules]
        return NumberInput(
            item, identifier, first, alarms, item.centre, 1 / item.spread if item.spread else 0.0
        )

    known, sparse = set(item.levels), set(item.sparse)

    def flags(label: str | None) -> int:
        broken = any((label in rule.labels) != (rule.sign == "=") for rule in rules)
        return Flag.RULE * broken + Flag.UNKNOWN * (label not in known) + Flag.SPARSE * (label in sparse)

    labels = [*item.levels, *(label for rule in rules for label in rule.labels)]
    return CategoryInput(item, identifier, first, {label: flags(label) for label in labels}, flags(None))


def _check_row(model: Model, row: int) -> CheckRow:
    """A check row, made up around the medians so that an export holds no row of the user's data."""
    inputs: list[float | str] = []
    codes = []
    for position, item in enumerate(model.inputs):
        if isinstance(item, Quantity):
            low, high = max(item.low, item.measured.ends[0]), min(item.high, item.measured.ends[1])
            near = item.fill + (0, 0.5, -0.5)[row] * (-1) ** position * item.spread
            codes.append(min(max(round(near, decimals_for(item.spread, 3)), low), high))
            inputs.append(float(codes[-1]))
        else:
            sparse = set(item.sparse)
            usual = [code for code, level in enumerate(item.levels) if level not in sparse] or [0]
            codes.append(usual[row % len(usual)])
            inputs.append(item.levels[int(codes[-1])] if item.levels else "")
    estimate = model.predict(np.array([codes], dtype=float))
    if head := model.class_head:
        return CheckRow(
            inputs, [1.0 + head.decide(estimate.predicted).item(), *estimate.predicted[0].tolist()]
        )
    return CheckRow(inputs, np.vstack([estimate.predicted, estimate.low, estimate.high]).T.ravel().tolist())
