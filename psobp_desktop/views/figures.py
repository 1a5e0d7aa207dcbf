"""A figure for a paper or a slide: some charts or diagrams, with the size and style to save them in."""

from dataclasses import dataclass, replace
from string import ascii_lowercase

from psobp_desktop.model.description import Layer
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.run.flow_chart import FlowChart

LEAST_MM, MOST_MM = 40, 400
LEAST_DPI, MOST_DPI = 72, 1200
MOST_PIXELS = 100_000_000


@dataclass(frozen=True)
class NetworkPicture:
    """A network's units, and the weights between them."""

    title: str
    layers: list[Layer]


Panel = Chart | FlowChart | NetworkPicture


@dataclass(frozen=True)
class PrintFigure:
    """Panels in a grid, on paper of a given size."""

    panels: tuple[Panel, ...]
    width_mm: int
    height_mm: int
    dpi: int = 300  # of a PNG
    monochrome: bool = False

    @property
    def columns(self) -> int:
        return _columns(len(self.panels))

    @property
    def rows(self) -> int:
        return -(-len(self.panels) // self.columns)

    @property
    def pixels(self) -> tuple[int, int]:
        """The width and height of its PNG."""
        return round(self.width_mm / 25.4 * self.dpi), round(self.height_mm / 25.4 * self.dpi)


def figure_of(panels: list[Panel]) -> PrintFigure:
    """The panels at a size that suits a journal's page. Several are lettered (a), (b) and so on."""
    first, count = panels[0], len(panels)
    square = isinstance(first, Chart) and first.square
    if count == 1:
        return PrintFigure(
            (first,), *((90, 95) if square else (140, 90) if isinstance(first, Chart) else (170, 100))
        )
    if count <= len(ascii_lowercase):
        panels = [replace(own, title=f"({ascii_lowercase[at]}) {own.title}") for at, own in enumerate(panels)]
    rows = -(-count // _columns(count))
    return PrintFigure(tuple(panels), 170, min(rows * (85 if square else 65), MOST_MM))


def _columns(count: int) -> int:
    return 1 if count == 1 else 2 if count <= 8 else 3
