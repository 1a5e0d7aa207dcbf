"""The data of the what-if plots: the values to which a dragged input snaps, and the contour map."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from psobp_desktop.analysis.what_if import Ruler, mixtures_of, surface
from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.numerals import decimals_for, figure
from psobp_desktop.core.sampling import subsample
from psobp_desktop.features.encoding import Category, Input
from psobp_desktop.model.chances import in_percent
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.axes import linear_ticks, tick_text
from psobp_desktop.views.charts import GREY, Backdrop, Chart, Series, Style

_DRAG_STEPS = 100
# Points along viridis (van der Walt and Smith), which lightens evenly and so survives colour blindness.
_VIRIDIS = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])
_NO_SUCH_MIXTURE = (225, 225, 225)
_PIXELS = 640
_MOST_BANDS = 12
_MOST_DOTS = 600


@dataclass(frozen=True)
class Notches:
    """The round values at which a dragged input comes to rest."""

    low: float
    high: float
    whole: bool
    ruler: Ruler

    @classmethod
    def of(cls, item: Input, seen: np.ndarray) -> "Notches":
        """The notches of an input, given its training values: one that was always whole stays whole."""
        if isinstance(item, Category):
            return cls(0, max(len(item.levels) - 1, 0), True, Ruler())
        known = seen[np.isfinite(seen)]
        return cls(item.low, item.high, bool((known == known.round()).all()), Ruler.of(item))

    def nearest(self, value: float) -> float:
        step = self._step(value)
        rounded = round(round(value / step) * step, decimals_for(step, 2))
        return min(max(rounded, self.low), self.high)

    def moved(self, value: float, hundredths: int) -> float:
        """The value moved by hundredths of the axis, and by one notch at least."""
        first, here, last = self.ruler.place([self.low, value, self.high])
        distance = abs(float(self.ruler.value(here + hundredths * (last - first) / 100)) - value)
        return self.nearest(value + math.copysign(max(distance, self._step(value)), hundredths))

    def _step(self, value: float) -> float:
        span = self.ruler.span_at(value, self.low, self.high)
        step = 10.0 ** math.floor(math.log10(span / _DRAG_STEPS or 1))
        return max(step, 1) if self.whole else step


def ruler_ticks(ruler: Ruler, low: float, high: float, most: int) -> list[float]:
    """Round values between `low` and `high` that lie about evenly along an input's axis."""
    if not ruler.width:
        return linear_ticks(low, high, most)
    inner = ruler.steps(low, high, most + 2)[1:-1].tolist()
    ticks = {round(v, -math.floor(math.log10(max(abs(v - ruler.origin), ruler.width)))) for v in inner}
    return sorted(tick for tick in ticks if low < tick < high)


@dataclass(frozen=True)
class ContourAxis:
    """One input along a side of the map."""

    position: int
    item: Input
    steps: np.ndarray
    notches: Notches

    @property
    def ends(self) -> tuple[float, float]:
        if isinstance(self.item, Category):
            return -0.5, len(self.steps) - 0.5
        low, high = self.notches.ruler.place(self.steps[[0, -1]]).tolist()
        return low, high

    def ticks(self, most: int) -> dict[float, str]:
        if isinstance(self.item, Category):
            levels = list(enumerate(self.item.levels[: len(self.steps)]))
            return dict(levels[:: 1 + len(levels) // max(most + 1, 1)])
        ticks = ruler_ticks(self.notches.ruler, self.steps[0], self.steps[-1], most)
        return {value: tick_text(value) for value in ticks}

    def placed_ticks(self, most: int) -> dict[float, str]:
        return {float(self.notches.ruler.place(value)): words for value, words in self.ticks(most).items()}

    def places(self, values: np.ndarray) -> np.ndarray:
        return np.clip(self.notches.ruler.place(values), *self.ends)

    def spreading(self) -> np.ndarray:
        """Interpolation weights (pixels, steps): linear for a number, and in blocks for a category."""
        count = len(self.steps)
        if isinstance(self.item, Category):
            return np.eye(count)[np.arange(_PIXELS) * count // _PIXELS]
        return np.maximum(0, 1 - np.abs(np.linspace(0, count - 1, _PIXELS)[:, None] - np.arange(count)))


@dataclass(frozen=True)
class Contours:
    """One target over two inputs, as a picture in bands of colour."""

    across: ContourAxis
    up: ContourAxis
    edges: list[float]  # of the bands, rising
    colours: np.ndarray  # (bands, 3)
    pixels: np.ndarray  # (height, width, 3)
    dots: np.ndarray  # (rows, 2)

    def chart(self, title: str) -> Chart:
        """The map as a chart to save. Its legend names the bands."""
        nowhere, (across, up) = np.empty(0), (self.across, self.up)
        bands = [
            Series(f"{figure(low)} – {figure(high)}", nowhere, nowhere, Style.BARS, "#" + bytes(tint).hex())
            for (low, high), tint in zip(pairwise(self.edges), self.colours.tolist(), strict=True)
        ]
        x, y = across.places(self.dots[:, 0]), up.places(self.dots[:, 1])
        dots = Series(_("Training rows"), x, y, Style.DOTS, GREY)
        backdrop = Backdrop(self.pixels, across.ends, up.ends, across.placed_ticks(8), up.placed_ticks(8))
        return Chart(
            title, labelled(across.item.spec), labelled(up.item.spec), [*bands, dots], backdrop=backdrop
        )


def contours_of(run: Run, row: np.ndarray, inputs: tuple[int, int], target: int) -> Contours:
    found = surface(in_percent(run.model), row, *inputs, mixtures_of(run))
    items = [run.model.inputs[position] for position in inputs]
    across, up = (
        ContourAxis(position, item, steps, Notches.of(item, run.typical_inputs[:, position]))
        for position, item, steps in zip(inputs, items, (found.x, found.y), strict=True)
    )
    heights = np.nan_to_num(found.predicted[..., target])
    low, high = float(heights.min()), float(heights.max())
    edges = [low, *(value for value in linear_ticks(low, high, _MOST_BANDS) if low < value < high), high]
    places = np.linspace(0, len(_VIRIDIS) - 1, len(edges) - 1)
    colours = np.array([np.interp(places, range(len(_VIRIDIS)), part) for part in _VIRIDIS.T], np.uint8).T
    bands = np.searchsorted(edges[1:-1], up.spreading()[::-1] @ heights @ across.spreading().T)
    pixels = np.ascontiguousarray(colours[bands])
    pixels[up.spreading()[::-1] @ found.possible @ across.spreading().T < 0.5] = _NO_SUCH_MIXTURE
    dots = subsample(run.typical_inputs, _MOST_DOTS)[:, inputs]
    # The rows of one category are fanned out, or they would hide each other.
    dots = dots + np.outer(np.sin(np.arange(len(dots))) / 4, [isinstance(i, Category) for i in items])
    return Contours(across, up, edges, colours, pixels, dots[np.isfinite(dots).all(axis=1)])
