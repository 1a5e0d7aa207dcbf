"""Steps that a user should not have to take."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from psobp_desktop.study.choices.options import RecipeChoices, SourceChoices, chosen_study
from psobp_desktop.study.files.model_file import save_run
from psobp_desktop.ui.dataset.lags_view import LagsView
from psobp_desktop.ui.workspace import Page
from psobp_desktop.views.document import Grid
from psobp_desktop.views.predictions.report import prediction_report
from tests.tables import kiln, write_csv


def forecast(user, rows):
    tab = user.go(Page.DATASET)
    tab.views.setCurrentWidget(tab.lags)
    user.type(tab.lags.horizon, rows)
    user.qtbot.keyClick(tab.lags.horizon, Qt.Key.Key_Return)
    user.wait()
    return user.workspace.data.recipe.steps.lags


def test_an_operator_pastes_as_soon_as_the_model_is_open(user, kiln_file, tmp_path):
    user.drop(kiln_file)
    user.train()
    save_run(user.workspace.runs.current.run, tmp_path / "kiln.psobp")
    user.drop(tmp_path / "kiln.psobp")
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    assert user.tab.typed.grid.hasFocus()
    user.tab.model.setFocus()
    QApplication.clipboard().setText("900\t1\tgas\n950\t0.5\tgas\n")
    user.qtbot.keyClick(user.tab.model, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert [user.tab.typed.sides.cells.cell(row, 3) for row in range(3)] == ["ok", "ok", ""]


def test_a_forecast_starts_from_the_latest_value_and_is_shown_at_once(user, kiln_file):
    user.drop(kiln_file)
    assert forecast(user, "1") == {"strength": (0,)}
    assert forecast(user, "0") == {}
    forecast(user, "2")
    user.click(user.train().predict_button)
    assert user.tab.from_file.isVisible()
    assert len(user.workspace.predictions.from_file.table) == len(user.workspace.data.table) + 2


def test_without_the_latest_value_a_horizon_means_what_it_does_on_the_command_line(user, kiln_file):
    user.drop(kiln_file)
    forecast(user, "1")
    box = user.tab.findChild(LagsView).from_latest
    assert box.isChecked()
    box.click()
    assert forecast(user, "2") == {} and not box.isChecked()
    command, _notices = chosen_study(
        kiln_file, SourceChoices(), RecipeChoices(targets=["strength"], horizon="2")
    )
    recipe = user.workspace.data.recipe
    assert (recipe.roles, recipe.steps) == (command.recipe.roles, command.recipe.steps)


def test_blank_targets_at_the_end_are_filled_in_at_once(user, tmp_path):
    table = kiln()
    table["strength"][-5:] = np.nan
    user.drop(write_csv(tmp_path / "kiln.csv", table))
    user.click(user.train().predict_button)
    assert user.tab.from_file.isVisible()
    assert np.isfinite(user.workspace.predictions.from_file.predicted[-5:]).all()


def test_a_whole_table_leads_to_typing(user, kiln_file):
    user.drop(kiln_file)
    user.click(user.train().predict_button)
    assert user.tab.typed.isVisible() and user.workspace.predictions.from_file is None


def test_a_new_file_shows_its_rows_and_how_it_was_read(user, kiln_file):
    user.drop(kiln_file)
    forecast(user, "1")
    user.will_answer("Don't save")
    user.drop(kiln_file)
    assert user.tab.rows.isVisible()


def test_a_few_predictions_stand_on_the_page_that_is_signed(user, kiln_file):
    user.drop(kiln_file)
    user.train()
    QApplication.clipboard().setText("900\t1\tgas\n5000\t0.5\tgas\n")
    user.click(user.go(Page.PREDICT).typed.paste_button)
    report = prediction_report(user.workspace.runs.current.run, user.workspace.predictions.typed)
    _facts, rows, _scores, signatures = (
        block for block in report.sections[0].in_print if isinstance(block, Grid)
    )
    assert [row[-1].split(":")[0] for row in rows.rows] == ["ok", "outside the training range"]
    assert "Signature" in signatures.header


def test_the_refusal_of_a_horizon_goes_once_it_is_corrected(user, kiln_file):
    user.drop(kiln_file)
    forecast(user, "soon")
    assert user.tab.lags.message.isVisible()
    forecast(user, "2")
    assert not user.tab.lags.message.isVisible()
