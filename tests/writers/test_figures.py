import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage

from psobp_desktop.core.errors import UserError
from psobp_desktop.views.axes import time_ticks
from psobp_desktop.views.charts import BLUE, GREEN, VERMILION, Chart, Series, Style, histogram
from psobp_desktop.views.figures import figure_of
from psobp_desktop.writers.paged.axes import axes_of
from psobp_desktop.writers.paged.figure import save_figure
from psobp_desktop.writers.paged.inks import in_monochrome

X = np.arange(40.0)
LINES = Chart(
    "强度 <b>&",
    "Epoch",
    "MSE",
    [
        Series(name, X, np.sin(X / 5 + at), Style.LINE, colour)
        for at, (name, colour) in enumerate(zip("abc", (BLUE, GREEN, VERMILION), strict=True))
    ],
)
BARS = Chart("Bars", "x", "Rows", [histogram(X, BLUE)])
PANEL = replace(figure_of([LINES, BARS, LINES, Chart("Empty", "", "")]), width_mm=127, height_mm=100)


def colours_in(path):
    image = QImage(str(path)).convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].copy()


def test_a_png_has_the_chosen_size_and_dpi(tmp_path):
    save_figure(replace(PANEL, dpi=200), tmp_path / "a.PNG")
    image = QImage(str(tmp_path / "a.PNG"))
    assert (image.width(), image.height(), round(image.dotsPerMeterX() * 0.0254)) == (1000, 787, 200)


def test_an_svg_has_the_chosen_size_and_its_titles_as_text(tmp_path):
    save_figure(PANEL, tmp_path / "a.svg")
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert (root.get("width"), root.get("height")) == ("127mm", "100mm")
    words = "".join(element.text for element in root.findall(".//{*}text"))
    assert "(a) 强度 <b>&" in words and "(d) Empty" in words
    assert not root.findall(".//{*}image")


def test_a_pdf_is_one_page_of_vectors_of_the_chosen_size(tmp_path):
    save_figure(PANEL, tmp_path / "a.pdf")
    content = (tmp_path / "a.pdf").read_bytes()
    [box] = re.findall(rb"/MediaBox \[(.*?)\]", content)
    assert [float(points) * 25.4 / 72 for points in box.split()] == pytest.approx([0, 0, 127, 100], abs=0.3)
    assert b"/Subtype /Image" not in content


def test_monochrome_has_no_colour_and_tells_lines_apart(tmp_path):
    for monochrome in (False, True):
        save_figure(replace(PANEL, monochrome=monochrome, dpi=100), tmp_path / "a.png")
        assert np.ptp(colours_in(tmp_path / "a.png"), axis=1).any() != monochrome
    looks = [look for _series, look in in_monochrome(LINES)]
    assert len({look.marker for look in looks}) == len({look.dashes for look in looks}) == 3


def test_a_bad_place_or_size_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(UserError, match="no folder"):
        save_figure(PANEL, tmp_path / "none" / "a.pdf")
    with pytest.raises(UserError, match="too many"):
        save_figure(replace(PANEL, width_mm=400, height_mm=400, dpi=1200), tmp_path / "a.png")
    assert not list(tmp_path.glob("*.png"))


@pytest.mark.parametrize("days", [0.001, 0.2, 2.1, 9, 37, 100, 700, 4000])
def test_dates_are_few_enough_not_to_overprint_and_enough_to_give_the_scale(days):
    step, ticks = time_ticks(1.71e9, 1.71e9 + days * 86400, 5)
    assert 2 <= len(ticks) <= 6 and np.diff(ticks) == pytest.approx(step, rel=0.1)


@pytest.mark.parametrize(("low", "high"), [(0.06, 0.38), (0.21, 0.23), (1e-5, 3), (0.5, 0.5)])
def test_the_data_fill_their_axes(low, high):
    line = Series("", np.arange(1.0, 207), np.geomspace(low, high, 206), Style.LINE, BLUE)
    across, up = axes_of(Chart("", "", "", [line], log_y=True))
    for axis, values, least in ((across, line.x, 0.9), (up, line.y, 0.75 * (low < high))):
        shares = axis.shares(values)
        assert shares.min() >= -1e-9 and shares.max() <= 1 + 1e-9 and np.ptp(shares) >= least
        assert len(axis.ticks) > 2 and axis.low <= min(axis.ticks) and max(axis.ticks) <= axis.high + 1e-9
