import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication

from psobp_desktop.model.prediction import predict
from psobp_desktop.study.files.model_file import save_run
from psobp_desktop.ui.workspace import Page
from tests.tables import kiln, table_of, trained

LEFT = Qt.MouseButton.LeftButton
HEAT, FEED, FUEL = range(3)


@pytest.fixture(scope="module")
def run():
    return trained(kiln() | {"dust": 3 * kiln()["heat"]}, ["strength", "dust"], epochs=80)


@pytest.fixture
def what_if(user, tmp_path):
    def opened(run):
        save_run(run, tmp_path / "model.psobp")
        user.drop(tmp_path / "model.psobp")
        return show_what_if(user)

    return opened


def show_what_if(user):
    tab = user.go(Page.PREDICT)
    user.go(tab.views.indexOf(tab.what_if), tab.views)
    return tab.what_if


def enter(user, editor, words):
    user.type(editor, words)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    user.wait()


def shows(view, run, heat, feed, fuel):
    expected = predict(run.model, table_of({"heat": [heat], "feed": [feed], "fuel": [fuel]})).predicted[0]
    return [float(reading.value) for reading in view.answer.readings] == pytest.approx(expected, rel=1e-3)


def test_what_matters_fits_and_a_bar_leads_to_its_curve(user, what_if, run):
    what_if(run)
    results = user.go(Page.RESULTS)
    user.go(results.views.indexOf(view := results.matters), results.views)
    assert results.views.tabBar().sizeHint().width() <= results.views.width() and user.window.width() == 1024
    targets = [row[0] for row in results.targets.cells.grid.rows]
    user.click_cell(results.targets, targets.index("strength"), 0)  # Results opens on the worst target
    user.wait()
    assert list(view.ranking.chart.y_ticks.values()) == ["feed", "heat", "fuel"]
    assert "40 test rows" in view.words.text()
    plot = view.ranking.plot
    user.qtbot.mouseClick(
        plot.viewport(), LEFT, pos=plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(5, 1)))
    )
    assert set(view.effect.chart.y_ticks.values()) == {"gas", "coal", "oil"}
    user.click_cell(results.targets, targets.index("dust"), 0)
    user.wait()
    assert view.effect.chart.x_label == "heat"


def test_mouse_keyboard_and_typing_move_every_plot(user, what_if, run):
    view = what_if(run)
    heat, before = view.cards[HEAT].curves, view.cards[FEED].curves.sweep.predicted
    user.qtbot.mouseClick(heat, LEFT, pos=QPoint(round(heat.across.pixel(950)), 20))
    user.wait()
    dragged = float(view.cards[HEAT].editor.text())
    assert dragged == pytest.approx(950, abs=2)
    assert not np.allclose(before, view.cards[FEED].curves.sweep.predicted)
    user.qtbot.keyClick(heat, Qt.Key.Key_Right)
    user.choose(view.cards[FUEL].editor, "oil")
    enter(user, view.cards[FEED].editor, "2.5")
    assert shows(view, run, dragged + 2, 2.5, "oil")
    assert view.note.text() == "Outside the training range: feed."
    enter(user, view.cards[FEED].editor, "much")
    assert view.cards[FEED].editor.property("look") == "problem" and shows(view, run, dragged + 2, 2.5, "oil")
    view.copy_data()
    assert "fuel\toil\t" in QApplication.clipboard().text()
    user.click(view.start.reset_button)
    assert float(view.cards[FEED].editor.text()) == pytest.approx(run.model.inputs[FEED].fill)


def test_it_starts_from_any_row_and_outlives_a_change_of_language(user, what_if, run, kiln_file):
    user.drop(kiln_file)
    what_if(run)
    user.workspace.predictions.predict_file(kiln_file)
    user.workspace.predictions.type_cells({0: {"heat": "820", "feed": "0.3", "fuel": "gas"}})
    user.wait()
    view, columns = show_what_if(user), kiln()
    for source, number in (("Row of the dataset", 7), ("Row of the file", 200)):
        user.choose(view.start.source, source)
        enter(user, view.start.number, str(number))
        assert shows(view, run, *(columns[name][number - 1] for name in ("heat", "feed", "fuel")))
    user.choose(view.start.source, "Typed row")
    enter(user, view.cards[HEAT].editor, "990")
    user.click(user.window.language_button)
    assert shows(show_what_if(user), run, 990, 0.3, "gas")


def test_the_map_follows_the_other_inputs_and_a_click_moves_its_own(user, what_if, run):
    view = what_if(run)
    view.map_wanted.click()
    user.wait()
    card = view.map_card
    user.choose(card.axes[0], "feed")
    user.choose(card.axes[1], "fuel")
    user.wait()
    lowest = card.map.contours.edges[0]
    enter(user, view.cards[HEAT].editor, "800")
    user.wait()
    assert card.map.contours.edges[0] == pytest.approx(lowest + 4, abs=0.7)
    x, y = card.map.scales(card.map.contours)
    user.qtbot.mouseClick(card.map, LEFT, pos=QPoint(round(x.pixel(1.5)), round(y.pixel(2))))
    user.wait()
    assert user.workspace.what_if.row == pytest.approx([800, 1.5, 2], abs=0.02)


def test_of_many_inputs_the_leading_ones_show_and_any_can_be_added(user, what_if):
    x = np.random.default_rng(0).normal(size=(60, 400))
    view = what_if(
        trained({f"x{n}": x[n] for n in range(60)} | {"y": 2 * x[55] + x[9]}, ["y"], method="linear")
    )
    assert len(view.cards) == 20 and list(view.cards)[:2] == [55, 9]
    hidden = max(set(range(60)) - set(view.cards))
    view.picker.menu().popup(QPoint())
    user.type(view.picker.search, f"x{hidden}")
    choices = view.picker.choices
    (item,) = (choices.item(row) for row in range(60) if not choices.item(row).isHidden())
    choices.setCurrentItem(item)
    user.qtbot.keyClick(choices, Qt.Key.Key_Space)
    view.picker.menu().close()
    assert hidden in view.cards and view.picker.text() == "Inputs: 21 of 60"


def test_the_other_parts_of_a_mixture_give_way_and_come_back(user, what_if):
    rng = np.random.default_rng(0)
    sand, lime, clay = (rng.dirichlet([0.6, 0.6, 0.6], 120) * 100).round(1).T
    strength = sand + 3 * lime + rng.normal(0, 1, 120)
    view = what_if(trained({"sand": sand, "lime": lime, "clay": clay, "strength": strength}, method="linear"))
    state = user.workspace.what_if
    start = state.row
    assert start.sum() == pytest.approx(100) and "add up to 100" in view.note.text()
    for key in (Qt.Key.Key_End, *[Qt.Key.Key_PageDown] * 5):
        user.qtbot.keyClick(view.cards[0].curves, key)
        user.wait()
        assert state.row.sum() == pytest.approx(100)
    assert state.row[0] > start[0] and state.row[1] / state.row[2] == pytest.approx(
        start[1] / start[2], rel=0.01
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_the_usual_values_of_a_skewed_input_can_be_seen_and_dragged(user, what_if, sign):
    gas, heat = sign * np.geomspace(0.01, 90_000, 200), kiln()["heat"]
    view = what_if(trained({"gas": gas, "heat": heat, "y": gas / 1e4 + heat}, ["y"], method="linear"))
    card = view.cards[0]
    across = card.curves.across
    assert abs(across.pixel(sign * 100) - across.pixel(sign * 8)) > 0.15 * (across.last - across.first)
    user.qtbot.mouseClick(card.curves, LEFT, pos=QPoint(round(across.pixel(sign * 8)), 20))
    user.wait()
    assert (dragged := float(card.editor.text())) == pytest.approx(sign * 8, abs=0.4)
    user.qtbot.keyClick(card.curves, Qt.Key.Key_Right)
    user.wait()
    assert 0 < float(card.editor.text()) - dragged < 2
    even = view.cards[1].curves.across
    assert even.pixel((even.low + even.high) / 2) == pytest.approx((even.first + even.last) / 2)
