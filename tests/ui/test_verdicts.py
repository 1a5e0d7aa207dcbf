import numpy as np
from PySide6.QtCore import Qt

from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.ui.workspace import Page
from tests.tables import kiln, trained


def enter_tolerance(user, words):
    user.type(user.tab.tolerance.size_field, words)
    user.qtbot.keyClick(user.tab.tolerance.size_field, Qt.Key.Key_Return)
    user.wait()


def test_results_open_on_the_worst_target_and_the_table_chooses_another(user, tmp_path):
    columns = kiln() | {"dust": np.random.default_rng(3).normal(size=200)}
    save_run(trained(columns, ["strength", "dust"], hidden=8), tmp_path / "m.psobp")
    user.drop(tmp_path / "m.psobp")
    assert "Poor for dust" in user.go(Page.PREDICT).verdict.words.text()
    results = user.go(Page.RESULTS)
    assert results.targets.cells.cell(1, 1) == "Poor" and results.overview.chart.chart.y_label == "dust"
    assert results.verdict.property("look") == "poor"
    user.click_cell(results.targets, 0, 2)
    assert results.overview.chart.chart.y_label == "strength" and results.verdict.property("look") != "poor"
    assert (user.window.width(), user.window.height()) == (1024, 540)


def test_a_tolerance_changes_the_verdict_at_once_and_is_kept(user, kiln_file, tmp_path):
    user.drop(kiln_file)
    results = user.train()
    assert results.verdict.property("look") == "good"
    enter_tolerance(user, "wide")
    assert "must be a number" in results.verdict.words.text()
    enter_tolerance(user, "0.01")
    assert results.verdict.property("look") == "poor" and "Hit rate %" in results.targets.cells.headers
    assert user.go(Page.PREDICT).verdict.property("look") == "poor"
    user.go(Page.RESULTS)
    enter_tolerance(user, "2%")
    assert results.verdict.property("look") == "good" and results.tolerance.unit.currentIndex() == 1
    user.click(user.train(seed="2").save_button, tmp_path / "m.psobp")
    assert load_run(tmp_path / "m.psobp").tolerances == {"strength": Tolerance(2, relative=True)}
    enter_tolerance(user, "\b")
    assert not any(kept.run.tolerances for kept in user.workspace.runs.all)
