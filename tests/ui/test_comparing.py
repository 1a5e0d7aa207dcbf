import multiprocessing

import numpy as np
import pytest
from openpyxl import load_workbook

from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.ui.model.entrant_dialog import EntrantDialog
from psobp_desktop.ui.workspace import Page
from psobp_desktop.writers.paged.network import shown_units
from tests.tables import QUICK, write_csv


@pytest.fixture
def view(user, kiln_file):
    user.drop(kiln_file)
    tab = user.set(method="PSO-BP", **QUICK)
    user.go(1, tab.views)
    return tab.compare


def methods_in(view):
    return [row[0] for row in view.view.summary.cells.grid.rows]


def test_compare_then_train_the_chosen_method(user, view, tmp_path):
    view.form.methods["ga-bp"].click()
    user.type(view.form.counts["repeats"], "3")
    user.click(view.start_button)
    assert set(methods_in(view)) == {"PSO-BP", "GA-BP", "BP", "Linear fit"}
    assert methods_in(view)[-1] == "Linear fit"
    user.click(view.report_button, tmp_path / "compared.xlsx")
    assert "Comparison" in load_workbook(tmp_path / "compared.xlsx").sheetnames

    user.choose(view.method, "GA-BP")
    user.click(view.train_button)
    results = user.tab
    user.go(results.views.indexOf(results.comparison), results.views)
    assert methods_in(results.comparison) == methods_in(view)
    user.click(results.save_button, tmp_path / "kiln.psobp")
    run = load_run(tmp_path / "kiln.psobp")
    assert (run.recipe.settings.method, run.recipe.settings.seed, run.comparison.repeats) == ("ga-bp", 1, 3)
    user.click(results.report_button, tmp_path / "report.xlsx")
    assert {"Comparison", "Appendix weights"} <= set(load_workbook(tmp_path / "report.xlsx").sheetnames)


def test_it_fills_in_survives_a_new_language_and_stops(user, view, qtbot):
    user.type(view.form.counts["repeats"], "1000")
    user.click(view.start_button, wait=False)
    qtbot.waitUntil(view.view.isVisible, timeout=60_000)
    user.switch_language()
    qtbot.waitUntil(user.tab.compare.view.isVisible)
    view = user.tab.compare
    assert view.start_button.text() == "停止" and view.form.counts["repeats"].text() == "1000"
    user.click(view.start_button)
    assert 1 <= user.workspace.comparing.comparison.repeats < 1000 and len(methods_in(view)) == 3
    assert multiprocessing.active_children() == []
    assert user.window.size().toTuple() == (1024, 540)


def test_problems_are_told_in_place(user, view):
    user.type(view.form.counts["repeats"], "ten")
    assert "Repeats must be" in view.problem.words.text() and not view.start_button.isEnabled()
    user.type(view.form.counts["repeats"], "2")
    user.choose(view.form.scheme, "Rolling windows")
    user.click(view.start_button)
    assert view.problem.isVisible() and "time order" in view.problem.words.text()


def test_an_earlier_run_gets_the_comparison_and_later_changes_are_noted(user, view):
    results = user.train()
    user.go(results.views.indexOf(results.comparison), results.views)
    assert not results.comparison.view.isVisible()
    user.go(1, user.go(Page.MODEL).views)
    user.type(view.form.counts["repeats"], "2")
    user.click(view.start_button)
    user.set(hidden="3")
    assert "have changed" in view.status.text()
    assert user.go(Page.RESULTS).comparison.view.isVisible()


def test_the_network_of_500_inputs(user, tmp_path):
    rng = np.random.default_rng(0)
    user.drop(write_csv(tmp_path / "wide.csv", {f"x{index}": rng.normal(size=40) for index in range(501)}))
    results = user.train(hidden="2", epochs="2")
    user.go(results.views.indexOf(results.network), results.views)
    network = results.network
    assert network.diagram.isVisible() and not network.diagram.grab().isNull()
    assert shown_units(500, 6) == [0, 1, 2, None, 498, 499]
    user.choose(network.part, "Weights: Hidden layer")
    cells = network.table.cells
    assert (cells.headers[1:], cells.cell(499, 0), cells.cell(500, 0)) == (["H1", "H2"], "x499", "Threshold")
    weights = user.workspace.runs.current.run.model.members[0].weights
    assert float(cells.cell(500, 2)) == pytest.approx(weights[1001], abs=1e-6)


def test_a_method_with_its_own_settings_is_compared_and_trained(user, view):
    view.form.add_variant.trigger()
    dialog = view.findChild(EntrantDialog)
    assert not dialog.add_button.isEnabled()
    user.type(dialog.form.editors["hidden"], "4,3")
    name = dialog.summary.text()
    user.click(dialog.add_button)
    user.type(view.form.counts["repeats"], "2")
    user.click(view.start_button)
    assert "4-3" in name and set(methods_in(view)) == {"PSO-BP", name, "BP", "Linear fit"}
    user.choose(view.view.table_choice, "Every fit")
    assert view.view.table.cells.row_count == 8
    user.choose(view.method, name)
    user.click(view.train_button)
    assert user.workspace.runs.current.run.recipe.settings.hidden == (4, 3)
    user.go(1, user.go(Page.MODEL).views)
    user.choose(view.method, "BP")
    user.click(view.train_button)
    settings = user.workspace.comparing.comparison.recipe.settings
    assert user.workspace.runs.current.run.recipe.settings.hidden == settings.hidden
