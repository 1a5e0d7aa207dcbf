import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel
from scipy import stats

from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.ui.widgets.figure_dialog import FigureDialog
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.ui.widgets.plot import Plot
from psobp_desktop.ui.workspace import Page
from psobp_desktop.views.charts import BLUE, ORANGE, Chart, Series, Style
from psobp_desktop.views.document import Grid
from tests.tables import kiln, minutes, write_csv


@pytest.fixture
def results(user, kiln_file):
    user.drop(kiln_file)
    return user.train()


def opened_dialog(user, widget, words="Save picture…"):
    next(action for action in widget.actions() if action.text() == words).trigger()
    return next(dialog for dialog in user.window.findChildren(FigureDialog) if dialog.isVisible())


def save(user, dialog, path):
    user.click(dialog.save_button, path, wait=False)
    user.qtbot.waitUntil(path.exists)
    user.qtbot.waitUntil(lambda: not user.window.findChildren(FigureDialog))


def test_the_square_regression_panel_is_saved_with_an_edited_title(user, results, tmp_path):
    user.go(results.views.indexOf(results.regression), results.views)
    view = results.regression.panel.views[0]
    box = view.plot.plotItem.vb
    user.window.resize(1280, 730)
    user.qtbot.waitUntil(lambda: box.width() > 300 and box.height() > 120)  # too low for squares
    user.window.resize(1920, 1200)
    user.qtbot.waitUntil(lambda: box.height() > 340 and abs(box.width() - box.height()) <= 2)
    assert box.viewRange()[0] == box.viewRange()[1]
    assert box.geometry().right() <= view.plot.width()

    dialog = opened_dialog(user, view, "Save all as one picture…")
    user.choose(dialog.panel, dialog.panel.itemText(2))
    user.type(dialog.titles["title"], "Unseen rows")
    user.click(dialog.save_button, tmp_path / "none" / "panel.svg", wait=False)
    user.qtbot.waitUntil(lambda: "no folder" in dialog.note.text())
    save(user, dialog, tmp_path / "panel.svg")
    drawing = (tmp_path / "panel.svg").read_text("utf-8")
    assert ">Unseen rows<" in drawing and ">(d) All rows" in drawing


def test_the_flow_chart_and_what_if_are_saved_from_their_data(user, results, tmp_path):
    user.go(results.views.indexOf(results.network), results.views)
    user.choose(results.network.part, "Flow chart")
    save(user, opened_dialog(user, results.network.diagram), tmp_path / "flow.svg")
    assert "Marquardt" in (tmp_path / "flow.svg").read_text("utf-8")

    tab = user.go(Page.PREDICT)
    user.go(tab.views.indexOf(tab.what_if), tab.views)
    save(user, opened_dialog(user, tab.what_if), tmp_path / "curves.svg")
    assert "If heat changes" in (tmp_path / "curves.svg").read_text("utf-8")
    tab.what_if.map_wanted.setChecked(True)
    user.wait()
    save(user, opened_dialog(user, tab.what_if.map_card), tmp_path / "map.svg")
    assert ">Training rows<" in (tmp_path / "map.svg").read_text("utf-8")


def test_lines_join_only_rows_that_follow_each_other(user, results, tmp_path):
    assert {series.style for series in results.overview.chart.chart.series} == {Style.DOTS}
    times = np.arange(200) + 5000 * (np.arange(200) >= 185)
    user.will_answer("Don't save")
    user.drop(write_csv(tmp_path / "log.csv", {"time": minutes(times)} | kiln()))
    measured = user.train().overview.chart.chart.series[0]
    assert measured.style is Style.LINE and measured.rows[np.isnan(measured.y)].tolist() == [184]


def test_a_column_is_copied_with_its_row_names(themed, qtbot):
    view = GridView(Grid(["Method", "Fits", "Rows"], [["BP", 3, 40], ["PSO-BP", 4, 50]]))
    qtbot.addWidget(view)
    view.show()
    view.selectColumn(2)
    view.copy()
    assert QGuiApplication.clipboard().text() == "\tRows\nBP\t40\nPSO-BP\t50\n"


def test_an_axis_keeps_its_numbers_when_only_a_label_changes(themed, qtbot):
    qtbot.addWidget(plot := Plot())
    plot.show()
    line = Series("", np.array([100.0, 200]), np.array([1.0, 2]), Style.LINE, BLUE)
    for words in ("strength", "slump"):
        plot.draw(Chart("", "Sample", words, [line]))
        plot.grab()
    assert plot.plotItem.getAxis("bottom").range == pytest.approx([100, 200], abs=10)


@pytest.mark.parametrize("x", [np.arange(2.0), np.array(["2026-01-01", "2026-01-02"], "datetime64[ms]")])
def test_a_long_axis_title_stays_inside_the_plot_and_keeps_its_unit(themed, qtbot, x):
    title = "Coating weight on the upper side of the strip (g/m²)"
    qtbot.addWidget(plot := Plot())
    plot.show()
    plot.draw(Chart("", title, title, [Series("", x, np.arange(2.0), Style.LINE, BLUE)]))
    for width, height, whole in (260, 150, False), (700, 500, True):
        plot.resize(width, height)
        qtbot.wait(15)
        plot.grab()
        left, bottom = (plot.plotItem.getAxis(side).label for side in ("left", "bottom"))
        assert 0 <= left.sceneBoundingRect().top() < left.sceneBoundingRect().bottom() <= height + 4
        assert 0 <= bottom.sceneBoundingRect().left() < bottom.sceneBoundingRect().right() <= width
        for shown in left.toPlainText().strip(), bottom.toPlainText().strip():
            assert shown.endswith("(g/m²)") and (shown == title) == whole


def test_a_copied_picture_is_drawn_at_its_own_size(user, results):
    clipboard = QGuiApplication.clipboard()
    clipboard.clear()
    next(action for action in results.overview.chart.actions() if action.text() == "Copy picture").trigger()
    user.qtbot.waitUntil(lambda: not clipboard.image().isNull())
    assert clipboard.image().size().toTuple() == (1654, 1063)  # 140 by 90 mm at 300 dpi


def test_residuals_against_an_input_and_the_normal_distribution(user, results):
    user.go(results.views.indexOf(results.residuals), results.views)
    view = results.residuals
    user.choose(view.choice, "Against “heat”")
    dots = view.panel.views[0].chart.series[0]
    assert dots.x == pytest.approx(kiln()["heat"][dots.rows], rel=1e-4)
    user.choose(view.choice, "In order; normal plot")
    order, normal = (own.chart for own in view.panel.views[:2])
    (quantiles, residuals), _fit = stats.probplot(order.series[2].y)
    assert normal.series[0].y == pytest.approx(residuals)
    assert normal.series[0].x == pytest.approx(quantiles, abs=0.05)  # SciPy takes Filliben's positions


def test_predicted_is_blue_and_measured_orange_as_in_every_other_chart(results):
    colours = {series.name: series.colour for series in results.overview.chart.chart.series}
    assert colours == {"Predicted": BLUE, "Measured": ORANGE}


def test_a_long_legend_wraps(themed, qtbot):
    qtbot.addWidget(view := ChartView())
    view.resize(300, 300)
    view.show()
    line = np.arange(2.0)
    view.show_chart(
        Chart("ROC", "", "", [Series(f"高能放电 {n}", line, line, Style.LINE, BLUE) for n in range(7)])
    )
    legend = next(own for own in view.findChildren(QLabel) if "放电" in own.text())
    qtbot.waitUntil(lambda: legend.height() >= legend.heightForWidth(legend.width()) > 24)
    assert legend.width() < view.width()
