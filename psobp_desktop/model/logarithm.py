"""The transform of a skewed target."""

import msgspec
import numpy as np

from psobp_desktop.core.language import Text, text
from psobp_desktop.model.ops import Op, Opcode, weighted_sum

_TINY = 1e-300


class Logarithm(msgspec.Struct, frozen=True, kw_only=True):
    """A shifted Box-Cox (1964) transform: ln((value + offset) / top), less `centre`, over `spread`.

    From `top` on, it goes on along its tangent, so that an extrapolation cannot grow exponentially.
    """

    offset: float
    top: float
    centre: float = 0.0
    spread: float = 1.0

    def __post_init__(self) -> None:
        if not (self.top > 0 and self.spread > 0):
            raise ValueError("the logarithm has no scale")

    def encode(self, values: np.ndarray) -> np.ndarray:
        ratio = (values + self.offset) / self.top
        return (np.log(np.clip(ratio, _TINY, 1)) + np.maximum(ratio - 1, 0) - self.centre) / self.spread

    def decode(self, outputs: np.ndarray) -> np.ndarray:
        z = outputs * self.spread + self.centre
        return self.top * (np.exp(np.minimum(z, 0)) + np.maximum(z, 0)) - self.offset

    def smearing(self, residuals: np.ndarray) -> float:
        """What to add to outputs with these residuals, so that they decode to a mean (Duan 1983).

        Far-out residuals are clipped, since a single one would decide it.
        """
        logs = (residuals - np.median(residuals)) * self.spread
        reach = 2 * np.quantile(np.abs(logs), 0.9)
        logs = np.clip(logs, -reach, reach)
        return float(np.logaddexp.reduce(logs - logs.mean()) - np.log(len(logs))) / self.spread

    def ratio_op(self, output: int) -> Op:
        """The op that turns an output into (value + offset) / top."""
        return weighted_sum(Opcode.EXP, output, [self.spread], self.centre)

    def describe(self, name: str, bias: float) -> Text:
        return text(
            "{name} is learnt on a logarithmic scale. With z = output × {spread:.7g} + ({centre:.7g}), its "
            "prediction = {top:.7g} × exp(z) − {offset:.7g}. Where z > 0, 1 + z takes the place of exp(z).",
            name=name,
            spread=self.spread,
            centre=self.centre + bias * self.spread,
            top=self.top,
            offset=self.offset,
        )
