"""Saving work and coming back to it."""

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

import psobp_desktop
from psobp_desktop.cli import main
from psobp_desktop.core.ranges import Range
from psobp_desktop.model.limits import Limit
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.files.study_file import load_study
from psobp_desktop.ui.workspace import Page
from tests.tables import QUICK, kiln, trained, write_csv
from tests.ui.test_deciding import enter, view
from tests.ui.test_run_list import describe, names
from tests.ui.test_short_ways import forecast


@pytest.fixture
def study_file(tmp_path):
    return tmp_path / "窑.psobp-study"


@pytest.fixture
def model_file(tmp_path):
    save_run(trained(kiln(), seed=5), tmp_path / "kiln.psobp")
    return tmp_path / "kiln.psobp"


def title(user):
    return user.window.windowTitle().removesuffix(" - PSO-BP Desktop")


def exclude_row(user, row):
    tab = user.go(Page.DATASET)
    user.go(0, tab.views)
    user.click_cell(tab.rows, row, 0)
    tab.rows.actions()[0].trigger()
    user.wait()


def set_lags(user, name, typed):
    user.go(Page.DATASET)
    cells = view(user, "lags").grid.model()
    cells.setData(cells.index(cells.names.index(name), 2), typed)
    user.wait()


def add_rule(user, name, sign, value):
    user.go(Page.DATASET)
    rules = view(user, "rules")
    user.choose(rules.editor.column, name)
    user.choose(rules.editor.sign, sign)
    user.type(rules.editor.value, value)
    user.click(rules.editor.add_button)


def report_details(user, heading=None):
    """The title that the dialog shows, after typing it."""
    shown = []

    def fill_in():
        dialog = QApplication.activeModalWidget()
        dialog.title.setText(dialog.title.text() if heading is None else heading)
        shown.append(dialog.title.text())
        dialog.save_button.click()

    QTimer.singleShot(0, fill_in)
    user.menu("Report details…")
    return shown


def press_ctrl_s(user, file=None):
    user.will_choose(file)
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.qtbot.keyClick(user.window, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    user.wait()


def test_a_reopened_study_shows_everything_as_it_was(user, start, kiln_file, study_file):
    user.drop(kiln_file)
    exclude_row(user, 3)
    user.tab.rows.model().setData(user.tab.rows.model().index(1, 0), "888")
    add_rule(user, "feed", ">", "0.1")
    set_lags(user, "heat", "0,1")
    user.train(seed="3")
    describe(user, "Line 2", "dry season")
    listed = names(user.tab)
    user.go(1, user.go(Page.MODEL).views)
    user.type(user.tab.compare.form.counts["repeats"], "2")
    user.click(user.tab.compare.start_button)
    user.go(Page.PREDICT)
    enter(user, view(user, "set_points").goals, 0, 1, "42")
    report_details(user, "Acceptance")
    user.workspace.set_limits({"strength": Limit(Range(41))})
    assert title(user) == "kiln.csv*"
    press_ctrl_s(user, study_file)
    assert title(user) == study_file.name
    recipe = user.workspace.data.recipe
    user.workspace.preferences.limits["strength"] = Range(7, 8)  # as another study would leave it
    user.workspace.preferences.save()
    kiln_file.unlink()

    (later := start()).press(study_file.name)
    assert names(later.tab) == listed and "dry season" in later.tab.run_list.item(0).text()
    assert later.workspace.data.recipe == recipe and recipe.steps.rules and recipe.steps.lags
    assert later.go(Page.DATASET).rows.model().index(1, 0).data() == "888.0"
    model = later.go(Page.MODEL)
    assert model.basic.editors["seed"].text() == "3" and model.compare.form.counts["repeats"].text() == "2"
    assert model.compare.view.isVisible() and model.compare.status.text() == "Repeats finished: 2 of 2."
    later.go(Page.PREDICT)
    assert view(later, "set_points").goals.cells.cell(0, 1) == "42"
    assert report_details(later) == ["Acceptance"] and title(later) == study_file.name
    later.click(later.go(Page.RESULTS).refit_button)
    assert later.workspace.runs.current.run.refitted and title(later) == study_file.name + "*"
    assert later.workspace.runs.current.run.model.limits == {"strength": Limit(Range(41))}
    later.will_answer("Save")
    assert not later.window.close()
    later.wait()
    assert not later.window.isVisible() and len(load_study(study_file).runs) == 2


@pytest.mark.parametrize("way", ["drop", "dialog", "sample", "paste"])
def test_unsaved_work_is_asked_about_before_another_table_opens(user, kiln_file, study_file, way):
    other = write_csv(kiln_file.with_name("other.csv"), kiln(50))
    QApplication.clipboard().setText(other.read_text().replace(",", "\t"))
    leave = {
        "drop": lambda: user.drop(other),
        "dialog": lambda: user.menu("Open…", other),
        "sample": lambda: user.menu("PM2.5 (simulated)"),
        "paste": lambda: user.menu("Paste cells copied from Excel"),
    }[way]
    user.drop(kiln_file)
    exclude_row(user, 3)
    user.will_answer("Cancel")
    leave()
    assert title(user) == "kiln.csv*" and "kiln.csv" in user.questions[0]
    user.menu("Save study", study_file)
    exclude_row(user, 4)
    user.will_answer("Save")
    leave()
    assert load_study(study_file).recipe.edits.excluded == ((3, 5),)
    assert len(user.workspace.data.table) != 200 and "*" not in title(user)
    leave()
    assert len(user.questions) == 2 and user.window.close()


def test_a_study_can_open_while_the_results_tab_is_not_yet_built(user, kiln_file, study_file):
    user.drop(kiln_file)
    user.train()
    user.menu("Save study", study_file)
    user.window._build(Page.RESULTS)  # as in the middle of a change of language
    user.drop(study_file)
    assert user.tab.run_list.currentRow() == 0


def test_a_save_that_fails_loses_nothing(user, kiln_file, tmp_path):
    user.drop(kiln_file)
    exclude_row(user, 3)
    user.will_choose(tmp_path / "gone" / "s.psobp-study")
    user.will_answer("Save…")
    user.drop(kiln_file)
    assert "no folder" in user.window.problem.words.text() and title(user) == "kiln.csv*"
    user.click(user.tab.undo_button)
    assert title(user) == "kiln.csv"


def test_a_saved_model_does_not_stand_in_for_hand_edits(user, kiln_file, tmp_path):
    user.drop(kiln_file)
    exclude_row(user, 3)
    user.click(user.train().save_button, tmp_path / "m.psobp")
    user.will_answer("Cancel")
    assert not user.window.close()


def test_an_operator_hears_nothing_of_studies(user, model_file, tmp_path):
    user.drop(model_file)
    QApplication.clipboard().setText("900\t1\tgas\n")
    user.click(user.tab.typed.paste_button)
    enter(user, view(user, "set_points").goals, 0, 1, "42")
    report_details(user, "Shift")
    press_ctrl_s(user, tmp_path / "copy.psobp")
    assert load_run(tmp_path / "copy.psobp").recipe.settings.seed == 5
    assert title(user) == "PSO-BP Desktop" and not user.window.suggestion.isVisible() and user.window.close()


def test_next_months_model_is_refresh_and_train(user, kiln_file):
    user.drop(kiln_file)
    for row in (0, 5):
        exclude_row(user, row)
    user.train()
    now, more = kiln(), kiln(60, seed=1)
    write_csv(kiln_file, {name: np.concatenate([now[name][2:], more[name]]) for name in now})
    user.click(user.go(Page.DATASET).refresh_button)
    told = user.tab.renewal.words.text()
    assert "Rows now: 258" in told and "no longer there (1): 1." in told
    assert user.workspace.data.recipe.edits.excluded == ((3, 4),)
    user.click(user.tab.train_button)
    assert [sum(kept.run.data.part_rows) for kept in user.workspace.runs.all] == [258, 200]
    user.click(user.go(Page.DATASET).undo_button)
    assert len(user.workspace.data.table) == 200 and not user.tab.renewal.isVisible()
    assert len(user.workspace.runs.all) == 2


def test_refresh_asks_where_a_missing_source_is(user, kiln_file):
    user.drop(kiln_file)
    exclude_row(user, 3)
    user.menu("Refresh", moved := kiln_file.rename(kiln_file.with_name("may.csv")))
    assert user.workspace.data.sources.main == moved and user.workspace.data.recipe.edits.excluded == (
        (3, 4),
    )


@pytest.mark.parametrize("table_first", [True, False])
def test_a_model_sets_a_table_up_the_way_it_was_made(user, kiln_file, model_file, table_first):
    if table_first:
        user.drop(kiln_file)
    user.drop(model_file)
    user.press("Set it up" if table_first else "Set up a table like it", file=kiln_file)
    made, recipe = load_run(model_file).recipe, user.workspace.data.recipe
    assert (recipe.roles, recipe.settings) == (made.roles, made.settings) and recipe.settings.seed == 5
    assert "set up like" in user.tab.renewal.words.text() and not user.window.suggestion.isVisible()
    assert len(user.workspace.runs.all) == 1


def test_the_window_the_command_and_python_make_the_same_recipe(user, kiln_file, tmp_path):
    settings = QUICK | {"seed": "4"}
    user.drop(kiln_file)
    user.choose(user.tab.target, "feed")
    add_rule(user, "heat", ">", "820")
    set_lags(user, "strength", "0,2")
    forecast(user, "1")
    user.click(user.train(**settings).save_button, tmp_path / "window.psobp")

    options = ["--target", "feed", "--keep", "heat>820", "--lag", "strength=0,2", "--lag", "feed=0"]
    options += ["--horizon", "1", "--method", "pso-bp", "--out", str(tmp_path / "command.psobp")]
    options += [word for entry in settings.items() for word in ("--set", "=".join(entry))]
    assert main(["train", str(kiln_file), *options]) == 0
    lags = {"strength": (0, 2), "feed": 0}
    psobp_desktop.train(
        kiln_file, target="feed", keep="heat>820", lags=lags, horizon=1, method="pso-bp", **settings
    ).save(tmp_path / "python.psobp")

    window, *others = (load_run(tmp_path / f"{name}.psobp") for name in ("window", "command", "python"))
    for other in others:
        assert other.recipe == window.recipe and other.scores == window.scores


def test_a_study_reopens_on_the_run_that_was_in_view(user, start, kiln_file, study_file):
    user.drop(kiln_file)
    user.train(seed="3")
    user.train(seed="4")
    runs = user.workspace.runs
    runs.choose(runs.all[1])
    press_ctrl_s(user, study_file)
    runs.choose(runs.all[0])
    assert not user.workspace.study.unsaved
    later = start()
    later.drop(study_file)
    assert later.workspace.runs.current.number == 1 and not later.workspace.study.unsaved
