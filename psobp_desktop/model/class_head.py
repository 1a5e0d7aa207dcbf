"""The head of a target that is a category: from the members' outputs to probabilities and a class."""

from functools import reduce
from itertools import accumulate

import msgspec
import numpy as np

from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.status import Flag
from psobp_desktop.engine.softmax import softmax
from psobp_desktop.features.columns.classes import Classes
from psobp_desktop.model.formula_ops import Arithmetic, Linear
from psobp_desktop.model.ops import Op, Opcode, OpList, weighted_sum

CLOSE_CALL = 2 / 3  # a runner-up with more than this share of the winner's claim: 40% against 60%


class ClassHead(msgspec.Struct, frozen=True, kw_only=True):
    """Calibrated class probabilities, and the class that costs least to predict (Elkan 2001).

    The members give one output for each class. A class's claim is its probability times the cost of a miss.
    """

    classes: Classes
    event: int  # the rarest class: of two, the one that an alarm, the threshold and the AUC are about
    miss_costs: tuple[float, ...]  # of taking each class for another
    sharpness: float = 1.0  # the inverse of the softmax's temperature

    def __post_init__(self) -> None:
        fits = len(self.miss_costs) == len(self.classes) and 0 <= self.event < len(self.classes)
        if not fits or not all(0 < number < np.inf for number in (*self.miss_costs, self.sharpness)):
            raise ValueError("the costs do not fit the classes")

    @property
    def labels(self) -> tuple[str, ...]:
        return self.classes.labels

    @property
    def probability_names(self) -> list[str]:
        """The name of each output's column."""
        return [f"{self.classes.spec.name}_p_{label}" for label in self.labels]

    @property
    def threshold(self) -> float:
        """Of two classes: the probability above which the event is predicted."""
        return 1 - self.miss_costs[self.event] / sum(self.miss_costs)

    @property
    def has_equal_costs(self) -> bool:
        return len(set(self.miss_costs)) == 1

    def with_miss_cost(self, number: int, cost: float) -> "ClassHead":
        costs = tuple(cost if at == number else own for at, own in enumerate(self.miss_costs))
        return msgspec.structs.replace(self, miss_costs=costs)

    def with_threshold(self, threshold: float) -> "ClassHead":
        return self.with_miss_cost(1 - self.event, 1.0).with_miss_cost(self.event, 1 / threshold - 1)

    def encode(self, codes: np.ndarray) -> np.ndarray:
        """(rows, classes): what the probabilities are trained to be, for these class numbers."""
        return self.classes.one_hot(codes)

    def apply(self, mean: np.ndarray) -> np.ndarray:
        """The probabilities (rows, classes), from the mean of the members' outputs."""
        return softmax(self.sharpness * mean)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """Each row's class number, (rows,); -1 where it has no probabilities."""
        claims = probabilities * self.miss_costs
        return np.where(np.isnan(claims).any(axis=1), -1, claims.argmax(axis=1))

    def close_calls(self, probabilities: np.ndarray) -> np.ndarray:
        """A mask of the rows that another class claims nearly as much."""
        claims = np.sort(probabilities * self.miss_costs, axis=1)
        return claims[:, -2] > CLOSE_CALL * claims[:, -1]

    def lower(self, ops: OpList, outputs: list[list[Op]], shares: list[list[float]]) -> int:
        """Add the members' last ops for each class, and its own. Give the place of the first result.

        The results are the predicted class's number, from 1, and each class's probability.
        """
        firsts = [ops.add(own) for own in outputs]
        pairs = zip(firsts, shares, strict=True)
        first = ops.add(
            [weighted_sum(Opcode.SUM, at, self.sharpness * np.array(own), 0) for at, own in pairs]
        )
        count, maths = len(self.classes), Arithmetic(ops)

        def larger(x: Linear, y: Linear) -> Linear:
            return maths.op(Opcode.MAX, x, y)

        def less(place: int, function: Opcode, start: int) -> int:
            """Add the function of each class's value from `start` on, less the value at `place`."""
            between = [[0] * (place - start - at - 1) for at in range(count)]
            return ops.add(
                [weighted_sum(function, start + at, [1, *between[at], -1], 0) for at in range(count)]
            )

        # Less the largest output, no exponential can overflow.
        shifted = less(reduce(larger, (Linear(first + at) for at in range(count))).place, Opcode.SUM, first)
        powers = ops.add([weighted_sum(Opcode.EXP, shifted + at, [1], 0) for at in range(count)])
        total = ops.add([weighted_sum(Opcode.LN, powers, np.ones(count), 0)])
        probabilities = less(total, Opcode.EXP, shifted)

        claims = [Linear(probabilities + at, cost) for at, cost in enumerate(self.miss_costs)]
        *so_far, best = accumulate(claims, larger)

        def count_of(marks: list[tuple[Linear, Linear]], offset: float) -> Op:
            """The op that counts the pairs in which the first is the greater."""
            start = ops.add([side.op() for pair in marks for side in pair])
            greater = [weighted_sum(Opcode.GREATER, start + 2 * at, [1], 0) for at in range(len(marks))]
            return weighted_sum(Opcode.SUM, ops.add(greater), np.ones(len(marks)), offset)

        number = count_of([(best, own) for own in so_far], 1)  # the classes up to the first best
        rivals = ops.add([count_of([(own, Linear(best.place, CLOSE_CALL)) for own in claims], -1)])
        close = maths.compared(Linear(rivals), ">", 0.5)
        ops.alarms[self.classes.spec.name] = [(Flag.CLOSE_CALL, ops.add([close.op()]))]
        return ops.add([number, *(Linear(probabilities + at).op() for at in range(count))])

    def describe(self) -> list[Text]:
        rules = [
            text(
                "A class's probability = exp({sharpness:.7g} × its output), divided by the sum of those.",
                sharpness=self.sharpness,
            )
        ]
        if self.has_equal_costs:
            return [*rules, text("The class with the highest probability is predicted.")]
        costs = [f"{label} {cost:.7g}" for label, cost in zip(self.labels, self.miss_costs, strict=True)]
        words = text(
            "The class with the highest probability × cost of a miss is predicted. The costs: {costs}.",
            costs=listing(costs, most=len(costs)),
        )
        return [*rules, words]
