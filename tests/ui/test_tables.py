"""What the table views paint, read from their pixels."""

import numpy as np
import pytest
from PySide6.QtGui import QImage

from psobp_desktop.ui.theme import colour


@pytest.fixture
def wide(user, tmp_path):
    """150 columns of 300 rows, with one gap, and a long name far to the right."""
    cells = np.random.default_rng(0).uniform(10, 99, (300, 150)).round(1).astype(str)
    cells[299, 148] = ""
    names = [*(f"x{number}" for number in range(148)), "Temperature_of_the_cooling_zone", "y"]
    (path := tmp_path / "wide.csv").write_text("\n".join(map(",".join, [names, *cells])))
    user.drop(path)
    return user.tab.rows


def wash_and_ink(view, row, column):
    index = view.model().index(row, column)
    view.scrollTo(index)
    picture = view.viewport().grab(view.visualRect(index)).toImage()
    grey = picture.convertToFormat(QImage.Format.Format_Grayscale8)
    pixels = np.array(grey.constBits()).reshape(grey.height(), -1)[:, : grey.width()]
    return picture.pixelColor(3, 3), bool((pixels < 110).any())


def test_the_far_corner_shows_its_figures_its_gap_and_its_target(wide):
    assert wash_and_ink(wide, 298, 148) == (colour("surface"), True)
    assert wash_and_ink(wide, 299, 148) == (colour("caution_wash"), False)
    assert wash_and_ink(wide, 299, 149) == (colour("accent_wash"), True)


def test_only_the_chosen_cell_is_marked(user, wide):
    user.click_cell(wide, 2, 1)
    marked = [cell for cell in np.ndindex(4, 3) if wash_and_ink(wide, *cell)[0] == colour("selection")]
    assert marked == [(2, 1)]


def test_every_column_of_a_wide_table_has_room_for_its_name(wide):
    assert wide.columnWidth(148) > wide.fontMetrics().horizontalAdvance(wide.cells.headers[148])
    assert wide.columnWidth(147) == wide.columnWidth(47)
