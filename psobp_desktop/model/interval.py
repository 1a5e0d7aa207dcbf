"""How far a 90% interval reaches, on the scale of the members' outputs."""

import msgspec
import numpy as np

from psobp_desktop.core.language import Text, text
from psobp_desktop.model.ops import Opcode, OpList, broken_line, weighted_sum


class Interval(msgspec.Struct, frozen=True, kw_only=True):
    """One target's prediction interval.

    It reaches sqrt(margin² + (widening x the members' std)² + extra²) each way. The margin is a broken line
    of the output, level past its ends. The extra is for a row's gaps, and for a category that errs more.
    """

    levels: tuple[float, ...] = (0.0,)  # rising outputs
    margins: tuple[float, ...] = (0.0,)  # at each of them
    widening: float = 0.0
    gap_margins: tuple[float, ...] = ()  # what a gap costs, for each input; or for none
    category_margins: tuple[
        float, ...
    ] = ()  # for each feature, and 0 but for a noisier category; or for none

    def __post_init__(self) -> None:
        if not 0 < len(self.levels) == len(self.margins) or not (np.diff(self.levels) > 0).all():
            raise ValueError("the margins do not fit their levels")

    def margin(self, mean: np.ndarray) -> np.ndarray:
        return np.interp(mean, self.levels, self.margins)

    def extra(self, gaps: np.ndarray, features: np.ndarray) -> np.ndarray:
        """Each row's extra margin, from a (rows, inputs) mask of its gaps and from its features.

        The gaps' margins add up plainly, since inputs that fail together often move together.
        """
        extra = gaps @ np.array(self.gap_margins) if self.gap_margins else np.zeros(len(gaps))
        if noisier := np.flatnonzero(self.category_margins).tolist():
            return np.sqrt(extra**2 + features[:, noisier] @ np.square(self.category_margins)[noisier])
        return extra

    def reach(self, mean: np.ndarray, std: np.ndarray, extra: np.ndarray) -> np.ndarray:
        return np.hypot(np.hypot(self.margin(mean), self.widening * std), extra)

    def lower(self, ops: OpList, first: int, shares: list[float]) -> int:
        """Add its ops, and give the reach's place. At `first` are the members' outputs, then their mean."""
        count = len(shares)
        margin = ops.add([broken_line(first + count, np.array(self.levels), np.array(self.margins))])
        squares = [weighted_sum(Opcode.SQUARE, first, [*pick, -1], 0) for pick in np.eye(count)]
        squares.append(weighted_sum(Opcode.SQUARE, margin, [1], 0))
        squares.append(weighted_sum(Opcode.SQUARE, ops.first_doubt, self.gap_margins or [0], 0))
        weights = [*(self.widening**2 * share for share in shares), 1, 1]
        for place in np.flatnonzero(self.category_margins).tolist():
            squares.append(weighted_sum(Opcode.SQUARE, ops.first_feature + place, [1], 0))
            weights.append(self.category_margins[place] ** 2)
        return ops.add([weighted_sum(Opcode.ROOT, ops.add(squares), weights, 0)])

    def describe(self, name: str) -> list[Text]:
        rules = [
            text(
                "The 90% interval is set on rows that the members did not train on. It is wider where they "
                "disagree, and for a gap, by how much that input matters."
            )
        ]
        if len(self.levels) > 1:
            rules.append(text("The interval of {name} follows its level, as its errors do.", name=name))
        if self.category_margins:
            rules.append(text("The interval of {name} is wider for categories that err more.", name=name))
        return rules
