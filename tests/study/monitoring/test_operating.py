"""What the operator sees and does: lab results, typed rows, the present state, alarms and reports."""

import shutil
from datetime import datetime, time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.profile import app_folder
from psobp_desktop.core.table import ReadOptions
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading import read_table
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.monitoring.entries import Query, newest_entries
from psobp_desktop.study.monitoring.monitor import Monitor, with_setup
from psobp_desktop.study.monitoring.periods import PeriodKind, period_of
from psobp_desktop.study.monitoring.released_history import own_log
from psobp_desktop.study.monitoring.setup import Setup
from psobp_desktop.study.runs.training import with_choices_of
from psobp_desktop.study.specifications.limits import with_typed_limits
from psobp_desktop.views.document import Grid
from psobp_desktop.views.monitor.report import period_report
from tests.study.monitoring.plant import START, Clock, kiln_run, logged, monitor_of, readings, save

GAP = np.nan


def watched(tmp_path, frame, run=None, **setup):
    """A monitor that has logged the frame, and its clock, which stands at the last row."""
    clock = Clock(len(frame) - 1)
    monitor = monitor_of(save(frame, tmp_path / "kiln.csv"), run, clock, **setup)
    assert not monitor.poll().problems
    return monitor, clock


def standing(monitor):
    return [(alarm.kind, alarm.subject) for alarm in monitor.present().alarms if not alarm.cleared]


def test_lab_results_meet_their_rows_whichever_comes_first(tmp_path):
    frame, lab = readings(8).drop(columns="strength"), tmp_path / "lab.csv"
    results = pd.DataFrame(
        {"sampled": START + pd.to_timedelta([70, 200, 400], "s"), "strength": [91.0, 93, 96]}
    )
    monitor, _clock = watched(tmp_path, frame[:4], lab=save(results, lab))
    assert_array_equal(logged(monitor, "strength"), [GAP, 91, GAP, 93])
    before = monitor.logged().predicted
    save(frame[4:], tmp_path / "kiln.csv", append=True)
    save(results.assign(strength=[92.0, 93, 96]).drop(index=1), lab)
    assert monitor.poll().results == 2
    assert_array_equal(logged(monitor, "strength"), [GAP, 92, GAP, GAP, GAP, GAP, 96, GAP])
    assert_array_equal(monitor.logged().predicted[:4], before)


def test_a_lab_file_that_grows(tmp_path):
    lab, start = tmp_path / "lab.csv", START - timedelta(minutes=2)
    frame = readings(5, start=start)
    results = frame[["time", "strength"]].astype({"time": str})
    monitor, _clock = watched(tmp_path, frame.drop(columns="strength"), lab=save(results[:1], lab))
    # The third is at midnight, and the last is a second sample.
    for more in (results[1:2], results[2:3], results[3:4], results[3:4].assign(strength=90.5)):
        save(more, lab, append=True)
        assert monitor.poll().results == 1
    assert_array_equal(logged(monitor, "strength"), [*frame.strength[:3], 90.5, GAP])


def test_lab_results_by_batch_number(tmp_path):
    frame = readings(3).drop(columns="strength").assign(批号=["007", "008", "009"])
    lab = save(
        pd.DataFrame({"批号": ["009", "007", "010"], "strength": [99.0, 97, 90]}), tmp_path / "lab.csv"
    )
    monitor, _clock = watched(tmp_path, frame, lab=lab)
    assert_array_equal(logged(monitor, "strength"), [97, GAP, 99])
    assert monitor.enter_row({"heat": "900", "feed": "2"}, "010").results == {"strength": 90}


def test_typed_rows_and_results():
    monitor = Monitor(kiln_run(), Setup())
    assert monitor.present().judgement(0)[0] is None
    entry = monitor.enter_row({"heat": "900", "feed": "2"}, "B-17")
    assert entry.answers["strength"].predicted == pytest.approx(94, abs=0.05)
    for _twice in range(2):
        monitor.enter_row({"heat": "910", "feed": "2"})
    monitor.enter_result("strength", "94.2", label="B-17")
    monitor.enter_result("strength", "95.5")
    monitor.enter_result("strength", "95.1")
    assert_array_equal(logged(monitor, "strength"), [94.2, GAP, 95.1])
    assert [found.id for found in monitor.search(Query(words="b-17"))] == [entry.id]
    for wrong in ({"typed": "high"}, {"typed": "94", "label": "B-18"}):
        with pytest.raises(UserError):
            monitor.enter_result("strength", **wrong)


@pytest.mark.parametrize("kind", ["lags", "means"])
def test_raw_rows_are_pasted_for_a_model_with_history(tmp_path, kind):
    frame, run = readings(20), kiln_run(kind)
    monitor = Monitor(run, Setup(), now=Clock(20))
    for part in (frame[:15], frame[10:][::-1]):
        monitor.paste(part.to_csv(sep="\t", index=False))
    whole = predict(run.model, read_table(save(frame, tmp_path / "kiln.csv")))
    assert_allclose(monitor.logged().predicted, whole.predicted)
    assert monitor.enter_row({"heat": "900", "feed": "2"}).answers["strength"].predicted is not None


def test_stale_data_never_looks_current(tmp_path):
    monitor, clock = watched(tmp_path, readings(10))
    present = monitor.present()
    assert present.judgement(0, clock())[0] is Tone.GOOD and not standing(monitor)
    clock.minutes += 4
    tone, words = present.judgement(0, clock())  # though nothing has been polled since
    assert (tone, str(words)) == (Tone.CAUTION, "Stale: 4 min old")
    assert monitor.poll().changed and standing(monitor) == [("stale", "")]
    save(readings(14)[10:], tmp_path / "kiln.csv", append=True)
    monitor.poll()
    assert not standing(monitor)


def test_the_stale_alarm_follows_rows_that_are_newer_but_still_stale(tmp_path):
    monitor, clock = watched(tmp_path, readings(10))
    clock.minutes += 60
    monitor.poll()
    (before,) = monitor.present().alarms
    save(readings(20)[10:], tmp_path / "kiln.csv", append=True)
    assert monitor.poll().alarms_changed and not monitor.poll().changed
    (after,) = monitor.present().alarms
    newest = f"{monitor.present().entry.time:%Y-%m-%d %H:%M}"
    assert newest in after.words.en and newest in after.words.zh and newest not in before.words.en
    assert (after.id, after.raised, after.cleared) == (before.id, before.raised, None)


def test_rows_dated_in_the_future_turn_stale_too(tmp_path):
    monitor, clock = watched(tmp_path, readings(10, start="2024-03-20"))
    assert monitor.present().freshness.is_stale(clock() + 600)


def test_an_excursion_is_one_alarm_that_stays_until_it_is_acknowledged(tmp_path):
    frame = readings(20).assign(feed=lambda rows: 1.5 + rows.index / 100).drop(columns="strength")
    frame["heat"] = [880 + row + 40 * (row in (5, 7, 8)) for row in range(20)]
    monitor, _clock = watched(tmp_path, frame, with_typed_limits(kiln_run(), {"strength": [":95"]}))
    (alarm,) = monitor.present().alarms
    assert (alarm.raised.minute, alarm.cleared.minute) == (5, 11) and "out of specification" in str(
        alarm.words
    )
    assert len(monitor.search(Query(not_passed=True))) == 3
    monitor.acknowledge([alarm.id], "Li")
    assert not monitor.present().alarms
    assert monitor.alarms_between(START, START + timedelta(1))[0].acknowledged_by == "Li"


@pytest.mark.parametrize(
    ("values", "kind"), [([2.345] * 30, "stuck"), (np.arange(5.0, 35), "range"), (["Bad"] * 30, "missing")]
)
def test_a_faulty_input_is_named_and_takes_the_green_away(tmp_path, values, kind):
    frame = readings(90).drop(columns="strength").astype({"feed": object})
    frame.loc[60:, "feed"] = values
    monitor, clock = watched(tmp_path, frame)
    assert (kind, "feed") in standing(monitor) and monitor.present().judgement(0, clock())[0] is not Tone.GOOD


def test_an_input_just_outside_its_range_is_flagged_without_an_alarm(tmp_path):
    monitor, clock = watched(tmp_path, readings(2).assign(feed=[2.5, 3.05]).drop(columns="strength"))
    assert not standing(monitor) and monitor.present().judgement(0, clock())[0] is Tone.CAUTION


def test_a_set_point_is_not_stuck(tmp_path):
    frame = readings(900).assign(feed=lambda rows: 1.5 + rows.index // 30 / 50).drop(columns="strength")
    monitor, _clock = watched(tmp_path, frame)
    assert not monitor.alarms_between(START + timedelta(minutes=650), START + timedelta(1))


@pytest.mark.parametrize("bias", [0, 0.5])
def test_drift_is_told_by_the_lab(tmp_path, bias):
    monitor, _clock = watched(tmp_path, readings(60).assign(strength=lambda rows: rows.strength + bias))
    assert standing(monitor) == [("drift", "strength")] * bool(bias)
    assert all("below the lab" in str(alarm.words) for alarm in monitor.present().alarms)


def test_old_rows_raise_no_alarm_of_today(tmp_path):
    frame = readings(60).assign(strength=lambda rows: rows.strength + 1)
    monitor = monitor_of(save(frame, tmp_path / "kiln.csv"), None, Clock(10_000))
    monitor.poll()
    [drift] = (alarm for alarm in monitor.present().alarms if alarm.kind == "drift")
    assert drift.raised == frame.time.iloc[-1]


def test_no_card_is_green_while_the_last_lab_result_is_outside(tmp_path):
    monitor, clock = watched(tmp_path, readings(5).drop(columns="strength"))
    for typed, tone in (("106", Tone.CAUTION), ("95", Tone.GOOD)):
        monitor.enter_result("strength", typed)
        assert monitor.present().judgement(0, clock())[0] is tone
        assert standing(monitor) == [("specification", "lab result of strength")] * (tone is Tone.CAUTION)


def test_an_older_model_is_told_of_its_successor(tmp_path):
    old, _clock = watched(tmp_path, readings(10))
    save(readings(12)[10:], tmp_path / "kiln.csv", append=True)
    new = Monitor(replace(old.run, created=old.run.created + timedelta(days=1)), old.setup, "new.psobp")
    new.poll()
    assert (str(old.present().newer_model), new.present().newer_model) == ("new.psobp", None)


def test_the_inputs_that_moved_the_value(tmp_path):
    monitor, _clock = watched(tmp_path, readings(2).assign(heat=[900.0, 890], feed=[1.5, 2.5]))
    movers = monitor.present().targets[0].movers
    assert [(mover.spec.name, mover.before, mover.now) for mover in movers] == [
        ("feed", 1.5, 2.5),
        ("heat", 900, 890),
    ]
    assert_allclose([mover.effect for mover in movers], [2, -1], atol=0.03)


def test_a_retrained_model_carries_on_the_log(tmp_path):
    monitor, _clock = watched(tmp_path, readings(10))
    save(readings(12)[10:], tmp_path / "kiln.csv", append=True)
    successor = Monitor(kiln_run("lags"), monitor.setup, "new.psobp")
    assert successor.poll().new == 2
    assert [str(e.answers["strength"].model) for e in successor.search(most=3)] == [
        *["new.psobp"] * 2,
        "kiln.psobp",
    ]


def test_the_released_history_is_taken_over_once():
    shutil.copytree(Path(__file__).parents[1] / "files" / "profile-1", app_folder(), dirs_exist_ok=True)
    Monitor(kiln_run(), Setup(), now=Clock(0)).enter_row({"heat": "910", "feed": "2"})
    (app_folder() / "history.sqlite").touch()
    old, _new = newest_entries(own_log(), None, Query(), 10)
    answer = old.answers["strength"]
    assert old.cells == {"heat": 900, "feed": 1, "fuel": "gas"} and old.time.year == 2027
    assert (answer.predicted, answer.low) == (42.781191127902474, 41.85750394325827)
    assert (str(answer.model), str(answer.status)) == ("kiln.psobp", "ok")


def test_the_set_up_is_saved_with_the_model(tmp_path):
    setup = Setup(
        source="D:/exports", log="D:/kiln.sqlite", reading=ReadOptions(sheet="Log"), stale_after=90.0
    )
    save_run(with_setup(kiln_run(), setup), tmp_path / "kiln.psobp")
    assert load_run(tmp_path / "kiln.psobp").monitoring == setup
    assert with_choices_of(load_run(tmp_path / "kiln.psobp"), kiln_run()).monitoring == setup  # retrained


def test_periods():
    night = datetime(2024, 12, 31, 3, 20)
    shift, month = period_of(PeriodKind.SHIFT, night, time(7, 30), 12), period_of(PeriodKind.MONTH, night)
    assert (shift.start, shift.end) == (datetime(2024, 12, 30, 19, 30), datetime(2024, 12, 31, 7, 30))
    assert (month.start, month.end) == (datetime(2024, 12, 1), datetime(2025, 1, 1))


def test_a_reports_rates_worked_by_hand(tmp_path):
    run = replace(
        with_typed_limits(kiln_run(), {"strength": [":95"]}), tolerances={"strength": Tolerance(0.5)}
    )
    # Predicted: 92, 93, 94, 95 and 96. The first is of the day before.
    frame = readings(5, start=START - timedelta(minutes=1))
    frame = frame.assign(heat=[880.0, 890, 900, 910, 920], feed=2.0, strength=[92, 93.4, 94, GAP, 97])
    monitor, _clock = watched(tmp_path, frame, run)
    report = period_report(monitor, period_of(PeriodKind.DAY, START.to_pydatetime()))
    grid = next(block for block in report.sections[0].blocks if isinstance(block, Grid))
    figures = {name: str(cell) for name, cell in grid.rows}
    assert figures["Pass rate, predicted beyond doubt (%)"] == "50.0" and figures["Doubtful rows"] == "1"
    assert figures["Pass rate, by the lab (%)"] == figures["Hit rate: within the tolerance (%)"] == "66.6"
    assert figures["Hit rate: within the 90% interval (%)"] == "33.3"
    assert report.sections[0].blocks[0].words == "Lab results were outside the limits: strength (1/3)."
