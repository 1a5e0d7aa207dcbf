"""Between values and pixels, for the plots that are painted by hand because they must follow a drag."""

from dataclasses import dataclass, field

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtGui import QFont, QPolygonF

from psobp_desktop.analysis.what_if import Ruler
from psobp_desktop.core.numerals import decimals_for
from psobp_desktop.features.encoding import Category, Input, Quantity


@dataclass(frozen=True)
class PixelScale:
    """A map between the values along an axis and pixels."""

    low: float
    high: float
    first: float  # the pixels of `low` and `high`
    last: float
    ruler: Ruler = field(default_factory=Ruler)

    @classmethod
    def along(cls, item: Input, steps: np.ndarray, first: float, last: float) -> "PixelScale":
        """The scale of an input. A category's levels each stand in the middle of an equal part."""
        half = 0.5 if isinstance(item, Category) else 0
        return cls(float(steps[0] - half), float(steps[-1] + half), first, last, Ruler.of(item))

    def pixels(self, values: np.ndarray) -> np.ndarray:
        if self.high <= self.low:
            return np.full(values.shape, (self.first + self.last) / 2)
        low, high = self.ruler.place([self.low, self.high])
        parts = np.clip(np.nan_to_num((self.ruler.place(values) - low) / (high - low)), -1, 2)
        return self.first + parts * (self.last - self.first)

    def pixel(self, value: float) -> float:
        return float(self.pixels(np.array(min(max(value, self.low), self.high))))

    def value(self, pixel: float) -> float:
        low, high = self.ruler.place([self.low, self.high])
        part = min(max((pixel - self.first) / (self.last - self.first), 0), 1)
        return float(self.ruler.value(low + part * (high - low)))


def value_text(value: float, item: Quantity, digits: int) -> str:
    """The value, written to `digits` digits of the input's range, or finer where its axis is."""
    span = min(item.high - item.low, Ruler.of(item).span_at(value, item.low, item.high))
    return f"{round(value, decimals_for(span or value, digits)):z.12g}"


def polygon(x: np.ndarray, y: np.ndarray) -> QPolygonF:
    points = create_qpolygonf(len(x))
    if len(x):
        ndarray_from_qpolygonf(points).T[:] = x, y
    return points


def small(font: QFont) -> QFont:
    font = QFont(font)
    font.setPixelSize(11)
    return font
