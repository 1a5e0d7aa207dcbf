"""The last part of a model: for each target, from the members' outputs to a result in its own units."""

import msgspec
import numpy as np

from psobp_desktop.core.language import Text, text
from psobp_desktop.core.numerals import decimals_for
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import Kind
from psobp_desktop.features.encoding import Quantity
from psobp_desktop.model.interval import Interval
from psobp_desktop.model.logarithm import Logarithm
from psobp_desktop.model.ops import Op, Opcode, OpList, clipped, weighted_sum

Z_90 = 1.6448536269514722  # the standard normal's 95% quantile


class NumberHead(msgspec.Struct, frozen=True, tag="number"):
    """A number with its 90% interval, which is symmetric only on the scale of the members' outputs."""

    target: Quantity
    logarithm: Logarithm | None = None  # in place of the target's own centre and spread
    # These are set after the fit.
    bias: float = 0.0  # added to the output, since the exponential of a mean is less than the mean
    interval: Interval = Interval()
    bounds: Range = Range()  # which no measured value can pass
    shift: float = 0.0  # the sum of the bias corrections, in the target's units

    def __post_init__(self) -> None:
        if self.target.spec.kind is not Kind.NUMBER or not self.target.spread > 0:
            raise ValueError("the target is no number that varies")

    @property
    def decimals(self) -> int:
        """The decimal places to which a prediction is shown: digits far below its interval mean nothing."""
        typical, lowest = self.encode(np.array([self.target.fill, self.target.low]))
        margin = max(self.interval.margin(typical), 1e-3)
        widths = [np.ptp(self.decode(np.array([at, at + margin]))) for at in (typical, lowest)]
        return min(12, max(decimals_for(widths[0], 3), decimals_for(widths[1], 1)))

    def shown(self, value: float) -> str:
        """A prediction, or a distance from one, as text."""
        return f"{value:z.{self.decimals}f}"

    def shown_with_interval(self, predicted: float, low: float, high: float) -> Text:
        """A result of `apply` in words, with its unit: "5.0 ± 0.4 MPa", or "5.0 MPa (4.7 to 5.6)"."""
        unit = f" {self.target.spec.unit}".rstrip()
        value, below, above = map(self.shown, (predicted, predicted - low, high - predicted))
        if below == above:
            return Text(*[f"{value} ± {above}{unit}"] * 2)
        return text(
            "{value} ({low} to {high})", value=value + unit, low=self.shown(low), high=self.shown(high)
        )

    def encode(self, measured: np.ndarray) -> np.ndarray:
        """What the members are trained to give for these values."""
        if self.logarithm:
            return self.logarithm.encode(measured)
        return (measured - self.target.centre) / self.target.spread

    def decode(self, outputs: np.ndarray) -> np.ndarray:
        """The inverse of `encode`."""
        if self.logarithm:
            return self.logarithm.decode(outputs)
        return outputs * self.target.spread + self.target.centre

    def predict(self, mean: np.ndarray) -> np.ndarray:
        """The prediction, from the mean of the members' outputs."""
        return self._result(mean + self.bias)

    def apply(
        self, mean: np.ndarray, std: np.ndarray, extra: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The prediction and the ends of its interval, from the mean and std of the members' outputs."""
        reach = self.interval.reach(mean, std, extra)
        return self.predict(mean), self._result(mean - reach), self._result(mean + reach)

    def _result(self, outputs: np.ndarray) -> np.ndarray:
        values = self.decode(outputs) + self.shift
        return np.where(np.isfinite(values), np.clip(values, *self.shifted_bounds.ends), np.nan)

    @property
    def shifted_bounds(self) -> Range:
        """The bounds of the results: a correction moves those at a bound too, but never past one."""
        low, high = self.bounds.low, self.bounds.high
        floor, ceiling = self.bounds.ends
        return Range(
            None if low is None else min(low + max(self.shift, 0), ceiling),
            None if high is None else max(high + min(self.shift, 0), floor),
        )

    def probability(
        self, limits: Range, predicted: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> np.ndarray:
        """For each result of `apply`, the probability that the measured value lies within the limits.

        Errors are taken as normal on the outputs' scale, with 5% beyond each end of the interval. What would
        lie beyond a bound lies on it.
        """
        from scipy.special import ndtr

        def output(values: np.ndarray | float) -> np.ndarray:
            return self.encode(np.asarray(values) - self.shift)

        centre = output(predicted) - self.bias
        reach = np.maximum(np.maximum(centre - output(low), output(high) - centre), 1e-12)
        (lowest, highest), (floor, ceiling) = limits.ends, self.bounds.ends
        under, up_to = (ndtr(Z_90 * (output(limit) - centre) / reach) for limit in (lowest, highest))
        # An interval that has shrunk onto a bound still has no more than 5% beyond it.
        under = np.where(lowest <= low, np.minimum(under, 0.05), under) * (lowest > floor)
        up_to = np.maximum(np.where(highest >= high, np.maximum(up_to, 0.95), up_to), highest >= ceiling)
        return (up_to - under) * (highest >= floor and lowest <= ceiling)

    def shifted(self, shift: float) -> "NumberHead":
        """The head whose predictions are higher by `shift`, as far as its bounds allow."""
        return msgspec.structs.replace(self, shift=self.shift + shift)

    def lower(self, ops: OpList, outputs: list[Op], shares: list[float]) -> int:
        """Add the members' last ops and its own, and give the place of the first of its three results."""
        first = ops.add(outputs)
        mean = ops.add([weighted_sum(Opcode.SUM, first, shares, 0)])
        ops.means.append(mean)
        ops.reaches.append(self.interval.lower(ops, first, shares))
        between = [0] * (ops.reaches[-1] - mean - 1)
        sides = (0, self.bias), (-1, 0), (1, 0)
        first = ops.add([weighted_sum(Opcode.SUM, mean, [1, *between, side], bias) for side, bias in sides])
        factor, offset = self.target.spread, self.target.centre
        if self.logarithm:
            first = ops.add([self.logarithm.ratio_op(first + at) for at in range(3)])
            factor, offset = self.logarithm.top, -self.logarithm.offset
        results = [weighted_sum(Opcode.SUM, first + at, [factor], offset + self.shift) for at in range(3)]
        return clipped(ops, ops.add(results), 3, self.shifted_bounds)

    def describe(self) -> list[Text]:
        name = self.target.spec.name
        plain = text("Prediction = output × spread + centre.")
        rules = [self.logarithm.describe(name, self.bias) if self.logarithm else plain]
        if self.shift:
            rules.append(text("A correction of {shift:.7g} is added to {name}.", shift=self.shift, name=name))
        if self.bounds.is_bounded:
            words = self.shifted_bounds.words
            rules.append(
                text("Predictions and intervals of {name} are held to: {range}.", name=name, range=words)
            )
        return rules + self.interval.describe(name)


Head = NumberHead
