"""The few operations to which every part of a model lowers itself, and which every export can run.

Values stand in one row: the inputs as features, then for each input 1 if it is a gap, then each op's result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from psobp_desktop.core.formulas.expression import TOO_LARGE
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.status import Flag


class Opcode(IntEnum):
    """What an op computes. The exported programs know these by number."""

    SUM = 0
    TANH = 1
    LOGISTIC = 2
    RELU = 3
    ASINH = 4
    SQUARE = 5
    ROOT = 6
    LINE = 7
    EXP = 8  # up to 0, and 1 + x beyond, so that it cannot overflow
    # The rest serve formulas (core.formulas.expression) and classes. With no result, they give NO_RESULT.
    FITS = 9  # 1 if below TOO_LARGE in size, and else 0
    FLOOR = 10
    LN = 11
    SIN = 12
    MAX = 13  # from here on, of values[first] and the value after it
    GREATER = 14
    PRODUCT = 15
    QUOTIENT = 16
    POWER = 17


NO_RESULT = 10 * TOO_LARGE
LARGEST_EXPONENT = 83.0  # of e, in a POWER that is computed


@dataclass(frozen=True)
class Op:
    """function(offset + weights . values[first:]), or a broken line of values[first], level past its ends."""

    function: Opcode
    first: int
    count: int  # of weights or knots
    numbers: np.ndarray  # the weights and the offset; or the rising knots and their heights


@dataclass(frozen=True)
class OpGroup:
    """Ops of one function that read only earlier groups."""

    start: int
    ops: list[Op]


class OpList:
    """A model as groups of ops, in the order in which they run."""

    def __init__(self, features: int, inputs: int) -> None:
        self.groups: list[OpGroup] = []
        self.first_gap = features
        self.first_feature = 0  # of those that the members read
        self.first_doubt = features  # see `Features.doubts`
        self.unscaled: set[int] = set()  # the inputs that must be given as they are, for formulas to read
        self.alarms: dict[str, list[tuple[Flag, int]]] = {}  # by column: flags, and where 1 raises each
        self.size = features + inputs  # of the row of values
        self.means: list[int] = []  # where each target's mean of the members' outputs stands
        self.reaches: list[int] = []  # and the reach of its interval, on the same scale
        self.results: list[int] = []  # where each target's prediction stands; its other results follow

    @property
    def ops(self) -> list[Op]:
        return [op for group in self.groups for op in group.ops]

    def add(self, ops: list[Op]) -> int:
        """Append a group, and give the place of its first result."""
        start = self.size
        if ops:
            self.groups.append(OpGroup(start, ops))
        self.size += len(ops)
        return start


def weighted_sum(function: Opcode, first: int, weights: np.ndarray | Sequence[float], offset: float) -> Op:
    """An op on the values from `first` on, without the zero weights at either end."""
    used = np.flatnonzero(weights)
    low, high = (int(used[0]), int(used[-1]) + 1) if len(used) else (0, 1)
    return Op(function, int(first) + low, high - low, np.array([*weights[low:high], offset], dtype=float))


def layer_ops(function: Opcode, first: int, layer: np.ndarray) -> list[Op]:
    """An op for each column of a (sources + 1, units) matrix whose last row holds the offsets."""
    return [weighted_sum(function, first, column[:-1], column[-1]) for column in layer.T]


def clipped(ops: OpList, first: int, count: int, bounds: Range) -> int:
    """Add ops that hold `count` values within the bounds, and give the place of their first result."""
    for bound, sign in ((bounds.high, -1), (bounds.low, 1)):
        if bound is not None:
            first = ops.add(
                [weighted_sum(Opcode.RELU, first + at, [sign], -sign * bound) for at in range(count)]
            )
            first = ops.add([weighted_sum(Opcode.SUM, first + at, [sign], bound) for at in range(count)])
    return first


def broken_line(source: int, knots: np.ndarray, heights: np.ndarray) -> Op:
    """The op of a piecewise-linear function of the value at `source`."""
    knots, kept = np.unique(knots, return_index=True)
    return Op(Opcode.LINE, int(source), len(knots), np.concatenate([knots, heights[kept]], dtype=float))
