"""The Monitor tab, worked as an engineer and an operator would."""

import shutil
from datetime import datetime, timedelta
from pathlib import Path
from threading import Event

import numpy as np
import openpyxl
import pytest
from PySide6.QtWidgets import QApplication

from psobp_desktop.core.profile import app_folder
from psobp_desktop.core.ranges import Range
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.limits import Limit
from psobp_desktop.reading import read_table
from psobp_desktop.study.monitoring import clock
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.samples import SAMPLES
from psobp_desktop.ui.workspace import Page
from tests.tables import write_csv
from tests.ui.test_soft_sensing import plant as sensed_plant

NOW = datetime.now().replace(second=0, microsecond=0)
HEADER = "time,batch,heat,feed,strength\n"


def line(minutes_ago, batch, heat, feed=5, strength=""):
    return f"{NOW - timedelta(minutes=minutes_ago)},{batch},{heat},{feed},{strength}\n"


def cells(view, row):
    return dict(zip(view.cells.headers, (view.cells.cell(row, c) for c in range(99)), strict=False))


def tick(user):
    user.workspace.monitor.timer.timeout.emit()
    user.wait()


def train(user, path, lags=None):
    """A model of strength = 2 heat + feed, which passes up to 150."""
    rng = np.random.default_rng(1)
    heat, feed = rng.uniform([[10], [0]], [[100], [10]], (2, 200)).round(1)
    times = [f"{NOW - timedelta(days=9, minutes=-10 * row)}" for row in range(200)]
    strength = 2 * np.roll(heat, 1 if lags else 0) + feed + rng.normal(0, 0.3, 200)
    user.drop(write_csv(path / "past.csv", {"time": times, "heat": heat, "feed": feed, "strength": strength}))
    user.workspace.data.set_lags(lags or {})
    user.workspace.data.set_settings(Settings(method="linear"))
    user.wait()
    user.click(user.tab.train_button)
    user.workspace.set_limits({"strength": Limit(Range(high=150))})


@pytest.fixture
def plant(user, tmp_path):
    """A file that a trained model watches."""
    train(user, tmp_path)
    source = tmp_path / "plant.csv"
    source.write_text(HEADER + "".join(line(10 * (4 - row), f"B{row}", 40 + row) for row in range(4)))
    tab = user.go(Page.MONITOR)
    user.click(tab.watch_button)
    user.click(tab.dialog.start_button)
    assert "Choose the file" in tab.dialog.problem.words.text()
    user.press("File…", tab.dialog, source)
    user.click(tab.dialog.start_button)
    return source


def add(path, *lines):
    with path.open("a") as file:
        file.writelines(lines)


def test_a_new_row_shows_by_itself_and_its_alarm_is_acknowledged(user, plant):
    now = user.tab.now
    (card,) = now.cards
    assert float(card.value.text()) == pytest.approx(91, abs=0.3)
    assert (card.judgement.text(), card.property("look")) == ("Within limits", "good")
    assert card.age.text().endswith("min ago · B3") and card.verdict.text() == "Model verdict: Good"

    add(plant, line(0, "B4", 90))
    user.qtbot.waitUntil(lambda: card.judgement.text() == "Outside limits", timeout=8000)
    assert card.property("look") == "poor" and float(card.value.text()) == pytest.approx(185, abs=0.3)
    name, change, effect = (part.text() for part in now.movers.lines[0])
    assert now.movers.title.wordWrap()
    assert (name, change) == ("heat", "41 → 90") and float(effect) == pytest.approx(98, abs=0.3)
    assert [own.name for own in now.trends[0].chart.series] == ["Predicted", "90% interval", "Limits"]
    user.wait()
    user.press("Acknowledge", now.alarms)
    (alarm,) = now.alarms.alarms
    assert "out of specification" in str(alarm.words) and alarm.acknowledged


def test_a_value_turns_stale_even_while_the_log_does_not_answer(user, plant, monkeypatch):
    user.workspace.monitor.timer.stop()
    (card,), later = user.tab.now.cards, clock.now() + 3 * 3600
    monkeypatch.setattr(clock, "now", lambda: later)
    user.qtbot.waitUntil(lambda: card.judgement.text() == "Stale: 3 h old", timeout=4000)
    assert (card.property("look"), card.value.ink) == ("caution", "edge")


def test_typed_results_and_rows_are_logged_found_and_exported(user, plant, tmp_path):
    tab = user.tab
    user.click(tab.result_button)
    user.type(tab.dialog.batch, "B1")
    user.type(tab.dialog.values["strength"], "eighty")
    user.click(tab.dialog.enter_button)
    assert "eighty" in tab.dialog.problem.words.text()
    user.type(tab.dialog.values["strength"], "8750")
    user.click(tab.dialog.enter_button)
    assert "far from 8750" in tab.dialog.problem.words.text() and not tab.now.cards[0].lab.text()
    user.type(tab.dialog.values["strength"], "87.5")
    user.click(tab.dialog.enter_button)
    assert tab.now.cards[0].lab.text().startswith("Lab: 87.5")

    user.click(tab.row_button)
    for field, words in zip((tab.dialog.batch, *tab.dialog.values.values()), ("X7", "20", "1"), strict=True):
        user.type(field, words)
    user.click(tab.dialog.enter_button)
    assert float(tab.now.cards[0].value.text()) == pytest.approx(41, abs=0.3)

    log = user.go(1, tab.views).log
    assert log.grid.cells.row_count == 5
    user.type(log.words, "B1\r")
    assert log.grid.cells.row_count == 1 and float(cells(log.grid, 0)["Lab result"]) == 87.5
    user.click(log.export_button, tmp_path / "found.csv")
    assert read_table(tmp_path / "found.csv")["strength"].values.tolist() == [87.5]
    before = plant.read_bytes()
    user.click(log.export_button, plant)
    assert plant.read_bytes() == before and user.window.problem.isVisible()


def test_a_saved_model_opens_on_the_monitor_and_carries_on(user, plant, start, tmp_path):
    user.press("Save model…", user.tab.offer, tmp_path / "line.psobp")
    user.workspace.monitor.timer.stop()
    add(plant, line(0, "B4", 50))
    operator = start()
    operator.drop(tmp_path / "line.psobp")
    assert operator.window.pages.currentIndex() == Page.MONITOR and not operator.tab.offer.isVisible()
    assert float(operator.tab.now.cards[0].value.text()) == pytest.approx(105, abs=0.3)
    assert len(operator.workspace.monitor.screen.trend.times) == 5

    operator.will_choose(tmp_path / "month.xlsx")
    next(own for own in operator.tab.report_button.menu().actions() if own.text() == "This month…").trigger()
    operator.wait()
    assert (tmp_path / "month.xlsx").stat().st_size


def test_a_model_retrained_on_the_log_serves_only_when_told(user, plant):
    heats = np.random.default_rng(2).uniform(20, 90, 80).round(1)
    add(plant, *(line(900 - 10 * row, f"C{row}", h, row % 9, 3 * h + row % 9) for row, h in enumerate(heats)))
    tick(user)
    tab, serving = user.tab, user.workspace.monitor.monitor
    user.click(user.go(1, tab.views).log.health_button)
    health = user.tab.health
    assert health.isVisible() and health.message.property("look") == "poor"
    assert health.source.text().startswith("Monitor's log")
    assert not (health.join_button.isVisible() or health.serve_button.isVisible())
    user.click(health.retrain_button)
    assert user.workspace.monitor.monitor is serving
    assert "goes on with the model that it has" in tab.offer.words.text()
    user.click(health.serve_button)
    assert user.tab is tab
    now = user.workspace.monitor.monitor
    assert now.run.model is not serving.run.model and now.setup == serving.setup
    assert tab.log.grid.cells.row_count == 84
    user.press("Save model…", tab.offer, plant.with_name("new.psobp"))
    assert not tab.offer.isVisible()


def test_sheets_of_one_workbook_are_named_and_the_screen_outlasts_a_change_of_language(user, plant):
    book, earlier = openpyxl.Workbook(), NOW - timedelta(minutes=5)
    for name, heat in (("Line 1", 20), ("Line 2", 30)):
        sheet = book.create_sheet(name)
        for row in (("time", "heat", "feed"), (earlier, heat, 1), (NOW, heat, 2)):
            sheet.append(row)
    sheet = book.create_sheet("Lab")
    for row in (("time", "strength"), (earlier, 61.5)):
        sheet.append(row)
    book.save(plant.with_suffix(".xlsx"))
    user.click(user.tab.setup_button)
    dialog = user.tab.dialog
    user.press("File…", dialog, plant.with_suffix(".xlsx"))
    for field, words in zip(dialog.sheets, ("Line 2", "Lab"), strict=True):
        user.type(field, words)
    user.click(dialog.start_button)
    user.switch_language()
    user.wait()
    (card,) = user.tab.now.cards
    assert card.isVisible() and float(card.value.text()) == pytest.approx(62, abs=0.3)
    assert card.lab.text().startswith("化验值 61.5")


def test_a_source_that_goes_away_raises_an_alarm(user, plant):
    plant.unlink()
    tick(user)
    tick(user)
    assert "cannot be reached" in str(user.tab.now.alarms.alarms[0].words)


def test_raw_rows_are_pasted_for_a_model_with_lags(user, tmp_path):
    train(user, tmp_path, {"heat": (1,)})
    rows = HEADER + line(20, "B1", 30) + line(10, "B2", 60) + line(0, "B3", 20)
    QApplication.clipboard().setText(rows.replace(",", "\t"))
    typed = user.go(Page.PREDICT).typed
    user.click(typed.paste_button)
    answers = [cells(typed.sides.answers, row) for row in range(3)]
    assert "not enough history" in answers[0]["Status"]
    assert [float(own["Predicted"]) for own in answers[1:]] == pytest.approx([65, 125], abs=1.5)
    user.click(typed.clear_button)
    assert typed.grid.cells.headers == ["heat[t-1]", "feed"]

    QApplication.clipboard().setText((HEADER + line(-10, "B4", 50)).replace(",", "\t"))
    tab = user.go(Page.MONITOR)
    user.click(tab.row_button)
    user.click(tab.dialog.paste_button)
    assert float(tab.now.cards[0].value.text()) == pytest.approx(45, abs=1.5)


def test_the_released_history_is_in_the_log(user, tmp_path):
    shutil.copy(next(Path("tests").rglob("profile-1")) / "history.sqlite", app_folder())
    train(user, tmp_path)
    log = user.go(1, user.go(Page.MONITOR).views).log
    user.choose(log.scope, "Rows typed on this PC")
    assert "heat = 900" in cells(log.grid, 0)["Inputs"]


def test_the_simulated_plant_is_played_into_a_log_of_its_own(user):
    user.drop(SAMPLES[-1].path)
    user.workspace.data.set_settings(Settings(method="linear"))
    user.wait()
    user.click(user.tab.train_button)
    tab = user.go(Page.MONITOR)
    user.click(tab.play_button)
    rows = len(user.workspace.monitor.screen.trend.times)
    tick(user)
    assert len(user.workspace.monitor.screen.trend.times) > rows and "simulated" in tab.source.text()
    assert tab.now.cards[0].lab.text() and "Stale" not in tab.now.cards[0].judgement.text()
    assert "Limits" in [own.name for own in tab.now.trends[0].chart.series]
    user.click(tab.stop_button)
    assert tab.play_button.isVisible() and not list(app_folder().glob("*.sqlite"))


def test_an_alarm_just_past_the_limit_quotes_no_value_that_equals_it(user, plant):
    value = user.workspace.monitor.screen.present.targets[0].answer.predicted
    limit = round(value, user.workspace.runs.current.run.model.heads[0].decimals)
    user.workspace.set_limits({"strength": Limit(Range(high=limit) if value > limit else Range(low=limit))})
    user.wait()
    add(plant, line(0, "B4", 43))
    tick(user)
    (alarm,) = user.tab.now.alarms.alarms
    assert str(alarm.words).startswith("strength has just crossed its limit (")


def test_a_long_poll_is_told_of(user, plant, monkeypatch):
    state, release = user.workspace.monitor, Event()
    monkeypatch.setattr(state.monitor, "poll", lambda _stop: release.wait(20) and None)
    state.timer.start(200)
    user.qtbot.waitUntil(lambda: user.tab.source.text() == "Catching up with plant.csv…")
    release.set()
    state.timer.stop()
    user.wait()
    assert user.tab.source.text() == "Watching plant.csv"


def test_a_move_that_no_input_explains_is_put_down_to_the_lab(user, tmp_path):
    columns = sensed_plant()
    user.drop(write_csv(tmp_path / "log.csv", columns))
    user.workspace.data.set_settings(Settings(method="linear"))
    user.wait()
    user.click(user.tab.suggestion.make_button)
    user.click(user.tab.train_button)
    # Steady inputs, while the lab's results climb.
    rows = (
        f"{NOW - timedelta(minutes=2 * (300 - n))},15,15,{'' if n % 10 else 47 + n / 100}\n"
        for n in range(301)
    )
    (source := tmp_path / "now.csv").write_text("time,flow,other,quality\n" + "".join(rows))
    now = user.go(Page.MONITOR).now
    user.workspace.monitor.set_up(Setup(source=str(source)))
    user.wait()
    predicted = user.workspace.monitor.screen.trend.predicted[:, 0]
    name, _change, effect = (part.text() for part in now.movers.lines[0])
    assert name == "Correction by the lab"
    assert float(effect) == pytest.approx(predicted[-1] - predicted[-16], abs=0.06)
