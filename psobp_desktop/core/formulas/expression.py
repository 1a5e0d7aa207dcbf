"""A parsed formula: a list of steps, each one of a few primitives, evaluated on arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TypeVar

import numpy as np

from psobp_desktop.core.sampling import blocks

TOO_LARGE = 1e36  # no number, like 1/0. A PLC's 32-bit REAL must hold the sum of any two values.
ROUNDING = 2.0**-48  # As in a spreadsheet, 0.1+0.2 is not greater than 0.3, and INT(0.3/0.1) is 3.

_ROWS_AT_ONCE = 8192  # so that a long formula needs no more memory for a long table

Value = TypeVar("Value")


class Primitive(Enum):
    """What a step computes. All the language's operators and functions are made of these."""

    SUM = auto()
    PRODUCT = auto()
    QUOTIENT = auto()
    POWER = auto()  # of a base above 0
    MAX = auto()
    GREATER = auto()
    FLOOR = auto()
    LN = auto()
    SIN = auto()
    IF = auto()  # only the branch that is taken must be a number


_ON_ARRAYS: dict[Primitive, Callable[..., np.ndarray]] = {
    Primitive.SUM: np.add,
    Primitive.PRODUCT: np.multiply,
    Primitive.QUOTIENT: np.divide,
    Primitive.POWER: lambda x, y: np.where((x > 0) & ~np.isnan(y), np.power(x, y), np.nan),
    Primitive.MAX: np.maximum,
    Primitive.GREATER: lambda x, y: np.heaviside(x - y - ROUNDING * np.abs(x), 0.0),
    Primitive.FLOOR: lambda x: np.floor(x + np.minimum(ROUNDING * np.abs(x), 0.25)),
    Primitive.LN: np.log,
    Primitive.SIN: np.sin,
    Primitive.IF: lambda test, then, other: np.where(np.isnan(test), np.nan, np.where(test, then, other)),
}


@dataclass(frozen=True, eq=False)
class Step:
    """A primitive of earlier terms."""

    primitive: Primitive
    operands: tuple["Term", ...]

    @property
    def earlier(self) -> list["Step"]:
        return [term for term in self.operands if isinstance(term, Step)]


Term = Step | str | float  # a str is a column's name


def number_or_gap(values: np.ndarray | float) -> np.ndarray:
    return np.where(np.abs(values) < TOO_LARGE, values, np.nan)


@np.errstate(all="ignore")
def _computed(primitive: Primitive, *operands: np.ndarray | float) -> np.ndarray:
    return number_or_gap(_ON_ARRAYS[primitive](*operands))


def step(primitive: Primitive, *operands: Term) -> Term:
    """A step, or its result where that depends on no column."""
    constants = [operand for operand in operands if isinstance(operand, float)]
    if len(constants) == len(operands):
        return float(_computed(primitive, *constants))
    if primitive is Primitive.IF and isinstance(test := operands[0], float):
        return test if np.isnan(test) else operands[1 if test else 2]
    return Step(primitive, operands)


@dataclass(frozen=True)
class Expression:
    """A formula's result, and the columns that it names, in the order of its text."""

    result: Term
    names: tuple[str, ...]

    def evaluate(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """The result for each element of the columns, which broadcast. NaN is a gap, in and out.

        A comparison gives 1 or 0. A formula that names no column gives an array of no dimensions.
        """
        values = {name: number_or_gap(columns[name]) for name in self.names}
        shape = np.broadcast_shapes(*(own.shape for own in values.values()))
        if not shape or shape[0] <= _ROWS_AT_ONCE:
            return self.folded(values, np.asarray, _computed) + np.zeros(shape)
        result = np.zeros(shape)
        for rows in blocks(shape[0], _ROWS_AT_ONCE):
            block = {name: np.broadcast_to(own, shape)[rows] for name, own in values.items()}
            result[rows] += self.folded(block, np.asarray, _computed)
        return result

    def folded(
        self, columns: Mapping[str, Value], constant: Callable[[float], Value], apply: Callable[..., Value]
    ) -> Value:
        """The result in any arithmetic. `apply(primitive, *operands)` is called once for each step."""
        done: dict[Step, Value] = {}

        def value_of(term: Term) -> Value:
            if isinstance(term, Step):
                return done[term]
            return columns[term] if isinstance(term, str) else constant(term)

        for own, spent in self._schedule.items():
            done[own] = apply(own.primitive, *map(value_of, own.operands))
            for term in spent:
                del done[term]
        return value_of(self.result)

    @cached_property
    def _schedule(self) -> dict[Step, list[Step]]:
        """The steps in order, each with those that are needed no more after it."""
        schedule: dict[Step, list[Step]] = {}
        waiting = [self.result] if isinstance(self.result, Step) else []
        while waiting:  # a long sum is too deep for recursion
            if first := [term for term in waiting[-1].earlier if term not in schedule]:
                waiting += first
            else:
                schedule.setdefault(waiting.pop(), [])
        for term, last_user in {term: own for own in schedule for term in own.earlier}.items():
            schedule[last_user].append(term)
        return schedule
