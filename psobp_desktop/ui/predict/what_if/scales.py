"""Between values and pixels, for the plots that are painted by hand because they must follow a drag."""

from dataclasses import dataclass

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtGui import QFont, QPolygonF

from psobp_desktop.core.numerals import decimals_for
from psobp_desktop.features.encoding import Category, Input, Quantity


@dataclass(frozen=True)
class PixelScale:
    """A straight map between the values along an axis and pixels."""

    low: float
    high: float
    first: float  # the pixels of `low` and `high`
    last: float

    @classmethod
    def along(cls, item: Input, steps: np.ndarray, first: float, last: float) -> "PixelScale":
        """The scale of an input. A category's levels each stand in the middle of an equal part."""
        half = 0.5 if isinstance(item, Category) else 0
        return cls(float(steps[0] - half), float(steps[-1] + half), first, last)

    def pixels(self, values: np.ndarray) -> np.ndarray:
        if self.high <= self.low:
            return np.full(values.shape, (self.first + self.last) / 2)
        parts = np.clip(np.nan_to_num((values - self.low) / (self.high - self.low)), -1, 2)
        return self.first + parts * (self.last - self.first)

    def pixel(self, value: float) -> float:
        part = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return self.first + min(max(part, 0), 1) * (self.last - self.first)

    def value(self, pixel: float) -> float:
        return self.low + (pixel - self.first) / (self.last - self.first) * (self.high - self.low)


def value_text(value: float, item: Quantity, digits: int) -> str:
    """The value, written to `digits` digits of the input's range."""
    return f"{round(value, decimals_for(item.high - item.low or value, digits)):z.12g}"


def polygon(x: np.ndarray, y: np.ndarray) -> QPolygonF:
    points = create_qpolygonf(len(x))
    if len(x):
        ndarray_from_qpolygonf(points).T[:] = x, y
    return points


def small(font: QFont) -> QFont:
    font = QFont(font)
    font.setPixelSize(11)
    return font
