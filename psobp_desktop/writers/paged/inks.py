"""The colours of a drawing, and how a monochrome one tells its series apart."""

from dataclasses import dataclass, replace

from PySide6.QtGui import QImage

from psobp_desktop.views.charts import Chart, Series, Style
from psobp_desktop.views.colours import GRID, INK, MUTED, PALE, WHITE
from psobp_desktop.writers.paged.lettering import qt_colour

_BLACK = "000000"
_DASHES = ((), (5, 2.5), (1, 2), (6, 2, 1, 2), (9, 3))  # in widths of the line
_GREYS = ("8C8C8C", "404040", "C8C8C8", "666666", "AAAAAA")


@dataclass(frozen=True)
class Inks:
    """The colours of all but the series, as RRGGBB. The defaults are those of reports."""

    ink: str = INK
    muted: str = MUTED
    grid: str = GRID
    wash: str = PALE
    paper: str = WHITE
    bold_titles: bool = True
    monochrome: bool = False


def figure_inks(monochrome: bool) -> Inks:
    """A saved figure's inks: black, and no false bold, which shows double where an SVG's font differs."""
    return Inks(
        _BLACK, _BLACK, "E8E8E8", WHITE if monochrome else PALE, bold_titles=False, monochrome=monochrome
    )


@dataclass(frozen=True)
class Marking:
    """The marker and dashes that stand for a series' colour in monochrome."""

    marker: int | None = None  # the number of its shape
    dashes: tuple[float, ...] = ()


def in_monochrome(chart: Chart) -> list[tuple[Series, Marking]]:
    """Each series in black or grey, with a marker and dashes for each colour that the legend names."""
    all_series = chart.series
    marked = [own for own in all_series if own.style is Style.DOTS or (own.style is Style.LINE and own.name)]
    colours = list(dict.fromkeys(own.colour for own in marked if own.name))
    if len(marked) - sum(not own.name for own in marked) < 2:
        colours = []  # nothing to tell apart
    guides = list(dict.fromkeys(own.colour for own in all_series if own.style is Style.DASHED))
    bars = list(
        dict.fromkeys(own.colour for own in all_series if own.style in (Style.BARS, Style.LEVEL_BARS))
    )
    drawn = []
    for series in all_series:
        ink, marking = _BLACK, Marking()
        if chart.backdrop and series.style is Style.BARS:  # the key to a band, which turns grey as it does
            ink = _as_grey(series.colour)
        elif series.style in (Style.BARS, Style.LEVEL_BARS):
            ink = _GREYS[bars.index(series.colour) % len(_GREYS)]
        elif series.style is Style.DASHED:
            ink, marking = (
                "666666",
                Marking(None, _DASHES[1 + guides.index(series.colour) % (len(_DASHES) - 1)]),
            )
        elif series.style is not Style.MARK and series.colour in colours:
            number = colours.index(series.colour)
            marking = Marking(number, _DASHES[number % len(_DASHES)])
        elif series.style is Style.DOTS:
            marking = Marking(0)
        drawn.append((replace(series, colour=ink), marking))
    return drawn


def _as_grey(colour: str) -> str:
    """The grey that Qt makes of this colour in a picture."""
    dot = QImage(1, 1, QImage.Format.Format_RGB888)
    dot.fill(qt_colour(colour))
    return dot.convertToFormat(QImage.Format.Format_Grayscale8).pixelColor(0, 0).name()
