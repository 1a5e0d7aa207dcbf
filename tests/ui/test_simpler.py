from PySide6.QtGui import QGuiApplication

from psobp_desktop.ui.workspace import Page
from tests.study.test_simpler_models import surface
from tests.tables import kiln, write_csv


def test_one_click_trains_the_simpler_model_and_shows_its_equation(user, tmp_path, qtbot):
    user.drop(write_csv(tmp_path / "design.csv", surface(20)))
    results = user.train(method="BP")
    offered = user.workspace.runs.current.run.simpler
    assert "Cross-validated on 20 rows" in results.verdict.headline.text()
    assert "A simpler model does as well or better: Quadratic surface" in results.verdict.words.text()
    assert not results.refit_button.isVisible()
    qtbot.wait(10)
    user.press("Use the simpler model")
    qtbot.waitUntil(lambda: len(user.workspace.runs.all) == 2)
    user.go(Page.RESULTS)
    user.click(results.overview.equation.copy_button)
    assert QGuiApplication.clipboard().text() == offered.equations[0]
    user.workspace.open(write_csv(tmp_path / "kiln.csv", kiln()))
    user.wait()
    assert user.workspace.data.recipe.settings.method == "bp"


def test_a_plc_budget_is_met_and_its_cost_is_shown(user, tmp_path):
    user.drop(write_csv(tmp_path / "kiln.csv", kiln()))
    results = user.train(method="BP", hidden="40", epochs="10", plc_kb="1")
    assert "The full model takes" in results.verdict.words.text()
    assert user.workspace.runs.current.run.asked_recipe == user.workspace.data.recipe
    user.go(Page.MODEL)
