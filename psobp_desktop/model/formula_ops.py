"""Formulas as export ops. No op may give NaN, so each value goes with a mark of whether it is a gap."""

import math
from dataclasses import dataclass

from psobp_desktop.core.formulas.expression import Primitive
from psobp_desktop.model.ops import Op, Opcode, OpList, weighted_sum


@dataclass(frozen=True)
class Linear:
    """weight * values[place] + offset, which the op that reads it computes for nothing."""

    place: int = 0
    weight: float = 1.0
    offset: float = 0.0

    @classmethod
    def constant(cls, value: float) -> "Linear":
        return cls(weight=0.0, offset=value)

    def __neg__(self) -> "Linear":
        return Linear(self.place, -self.weight, -self.offset)

    @property
    def opposite(self) -> "Linear":
        """1 for 0, and 0 for 1."""
        return Linear(self.place, -self.weight, 1 - self.offset)

    def op(self, function: Opcode = Opcode.SUM) -> Op:
        return weighted_sum(function, self.place, [self.weight], self.offset)


ZERO, ONE = Linear.constant(0.0), Linear.constant(1.0)


@dataclass(frozen=True)
class Marked:
    """A value, which is finite but means nothing where `gap` is 1."""

    value: Linear
    gap: Linear = ZERO


class Arithmetic:
    """Adds the ops of a calculation to a list, each of them once."""

    def __init__(self, ops: OpList) -> None:
        self._ops = ops
        self._done: dict[tuple[Opcode, Linear, Linear | None], Linear] = {}

    def op(self, function: Opcode, x: Linear, y: Linear | None = None) -> Linear:
        if (function, x, y) not in self._done:
            if y is None:
                op = x.op(function)
            else:
                side_by_side = (x, y) == (Linear(x.place), Linear(x.place + 1))
                first = x.place if side_by_side else self._ops.add([x.op(), y.op()])
                op = weighted_sum(function, first, [1, 1] if function is Opcode.SUM else [1], 0)
            self._done[function, x, y] = Linear(self._ops.add([op]))
        return self._done[function, x, y]

    def either(self, x: Linear, y: Linear) -> Linear:
        """The "or" of two marks."""
        return x if y in (x, ZERO) else y if x == ZERO else self.op(Opcode.MAX, x, y)

    def where(self, mark: Linear, x: Linear) -> Linear:
        """`x` where the mark is 1, and else 0."""
        return ZERO if ZERO in (mark, x) else mark if x == ONE else self.op(Opcode.PRODUCT, x, mark)

    def chosen(self, mark: Linear, then: Linear, otherwise: Linear) -> Linear:
        x, y = self.where(mark, then), self.where(mark.opposite, otherwise)
        return x if y == ZERO else y if x == ZERO else self.op(Opcode.SUM, x, y)

    def clipped(self, x: Linear, low: float, high: float) -> Linear:
        raised = self.op(Opcode.MAX, x, Linear.constant(low))
        return -self.op(Opcode.MAX, -raised, Linear.constant(-high))

    def compared(self, x: Linear, sign: str, bound: float) -> Linear:
        """The mark of x <sign> bound."""
        if sign in ("<=", ">=", "="):
            return self.compared(x, {"<=": ">", ">=": "<", "=": "!="}[sign], bound).opposite
        if sign == "!=":
            return self.either(self.compared(x, "<", bound), self.compared(x, ">", bound))
        limit = Linear.constant(bound)
        return self.op(Opcode.GREATER, *((x, limit) if sign == ">" else (limit, x)))

    def checked(self, x: Linear, gap: Linear) -> Marked:
        """A value that is also a gap if it is too large, as an op's result is where it has none."""
        fits = self.op(Opcode.FITS, x)
        return Marked(self.where(fits, x), self.either(gap, fits.opposite))

    @staticmethod
    def constant(value: float) -> Marked:
        return Marked(ZERO, ONE) if math.isnan(value) else Marked(Linear.constant(value))

    def apply(self, primitive: Primitive, *operands: Marked) -> Marked:
        """One step of an expression."""
        first, last = operands[0], operands[-1]
        if primitive is Primitive.IF:
            taken, then = self.compared(first.value, "!=", 0.0), operands[1]
            gap = self.either(first.gap, self.chosen(taken, then.gap, last.gap))
            return Marked(self.chosen(taken, then.value, last.value), gap)
        gap = self.either(first.gap, last.gap)
        if primitive is Primitive.PRODUCT and last.value == -ONE:
            return Marked(-first.value, gap)
        result = self.op(Opcode[primitive.name], *(operand.value for operand in operands))
        always_fits = primitive in (Primitive.MAX, Primitive.GREATER, Primitive.FLOOR, Primitive.SIN)
        return Marked(result, gap) if always_fits else self.checked(result, gap)
