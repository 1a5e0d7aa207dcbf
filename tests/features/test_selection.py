import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.features.derivation import Derivation, Feed
from psobp_desktop.features.encoding import fit_input
from psobp_desktop.features.sensor.steps import SensorSteps
from psobp_desktop.features.splitting.split import Part, Split
from psobp_desktop.features.steps import Steps
from psobp_desktop.model.features import Features
from psobp_desktop.reading import read_table
from tests.tables import column, kiln, recipe_for, table_of, wandering


def selected(columns, targets=(), **settings):
    table = table_of(columns)
    return recipe_for(table, targets, **settings).select(table)


def test_random_shares_follow_the_seed():
    first, again, other = (selected(kiln(), seed=seed).parts for seed in (1, 1, 2))
    assert np.bincount(first).tolist() == [136, 24, 40]
    assert (first == again).all() and (first != other).any()


def test_the_newest_rows_are_held_out_in_any_file_order():
    age = np.random.default_rng(0).permutation(200)
    selection = selected({"day": np.datetime64("2024-01-01") + age} | kiln())
    assert sorted(age[selection.rows(Part.TEST)]) == list(range(160, 200))
    assert age[selection.rows(Part.VALIDATION)].tolist() == list(range(136, 160))


@pytest.mark.parametrize("steps", [Steps(soft_sensor=SensorSteps()), Steps(forecast=3)])
def test_a_soft_sensor_or_a_forecast_leaves_out_the_rows_without_a_time(steps):
    days = np.datetime64("2024-01-01") + np.arange(200)
    days[[5, 190]] = np.datetime64("NaT")
    table = table_of({"day": days} | kiln())
    selection = replace(recipe_for(table), steps=steps).select(table)
    assert np.flatnonzero(selection.parts == Part.LEFT_OUT).tolist() == [5, 190]
    assert "Rows left out because they have too little history: 2." in [own.en for own in selection.notices]


def test_order_time_without_a_clock_is_the_files_order():
    assert selected(kiln(), order="time").rows(Part.TEST).tolist() == list(range(160, 200))


def test_duplicates_and_equal_times_stay_on_one_side():
    twice = selected({name: np.tile(values, 2) for name, values in kiln().items()}).parts
    assert (twice[:200] == twice[200:]).all()
    days = np.arange(200) // 7
    parts = selected({"day": np.datetime64("2024-01-01") + days} | kiln()).parts
    assert all(len(set(parts[days == day])) == 1 for day in set(days))


def test_rows_without_a_target_are_left_out_and_gaps_are_told():
    columns = kiln()
    columns["strength"][:5] = columns["heat"][10:13] = np.nan
    selection = selected(columns)
    assert np.flatnonzero(selection.parts == Part.LEFT_OUT).tolist() == [0, 1, 2, 3, 4]
    assert "no target: 5" in str(selection.notices[0]) and "heat (3)" in str(selection.notices[1])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"strength": np.ones(200)}, "constant"),
        ({"strength": np.arange(200).astype("M8[D]")}, "must be numbers or classes"),
        ({"strength": np.full(200, np.nan)}, "empty"),
        ({"strength": np.r_[1.0, 2, 4, np.full(197, np.nan)]}, "Too few rows: 3"),
        ({"heat": np.r_[1e300, np.linspace(0, 1, 199)]}, r"heat holds 1e\+300 in row 1"),
    ],
)
def test_a_table_that_cannot_be_trained_on_says_why(change, cause):
    with pytest.raises(UserError, match=cause):
        selected(kiln() | change, ["strength"])


def test_features_worked_by_hand():
    inputs = [
        column("x", [1, 3, np.nan, 8, 1000]),
        column("kind", np.array(["b", "a", "b", None, "z"], dtype=object)),
        column("steady", [5, 5, 5, 5, 9]),
    ]
    derivation = Derivation(feeds=tuple(Feed(item.spec) for item in inputs))
    features = Features(derivation, tuple(fit_input(item, np.arange(4), "z-score", False) for item in inputs))
    spread = np.sqrt((9 + 1 + 16) / 3)
    expected = [[-3, 1, 0, 0], [-1, 0, 1, 0], [-1, 1, 0, 0], [4, 1, 0, 0], [996, 1, 0, 0]]
    scaled = features.apply(features.codes(inputs, np.arange(5)))
    np.testing.assert_allclose(scaled, np.array(expected) / [spread, 1, 1, 1])


def test_a_log_without_times_is_held_out_in_blocks():
    selection = selected({"a": wandering(1000, 0), "b": wandering(1000, 1), "y": wandering(1000, 2)})
    assert selection.split is Split.BLOCKS
    assert (selection.parts.reshape(10, 100) == selection.parts[::100, None]).all()
    assert np.count_nonzero(selection.parts == Part.TEST) == 200


@pytest.mark.parametrize("key", ["heat", "strength"])
def test_a_sorted_table_is_no_log(key):
    columns = kiln(1000)
    order = np.argsort(columns[key])
    assert selected({name: values[order] for name, values in columns.items()}).split is Split.RANDOM


def test_a_factorial_design_is_no_log():
    a, b = np.mgrid[:30, :30].reshape(2, -1) / 7
    assert selected({"a": a, "b": b, "y": a * b}).split is Split.RANDOM


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("debutanizer", Split.BLOCKS),
        ("steam", Split.BLOCKS),
        ("factory_line", Split.BLOCKS),
        ("concrete", Split.RANDOM_GROUPS),
        ("low_alloy", Split.RANDOM),
        ("energy", Split.RANDOM),
        ("auto_mpg", Split.RANDOM),
    ],
)
def test_real_logs_are_told_from_sorted_experiments(real_data, name, split):
    table = read_table(real_data / f"tables/{name}.csv")
    assert recipe_for(table).select(table).split is split


def test_batches_stay_on_one_side_without_being_asked():
    batch = np.random.default_rng(0).integers(100, 125, 200)
    selection = selected({"batch no": batch} | kiln())
    assert selection.split is Split.RANDOM_GROUPS
    assert all(len(set(selection.parts[batch == number])) == 1 for number in set(batch))


@pytest.mark.parametrize("head_start", [0.01, 0.05])
def test_rows_can_be_hashed_while_another_thread_loads_pandas(head_start):
    program = f"""
import concurrent.futures, time, numpy
from psobp_desktop.features.rows.hashes import row_hashes
loading = concurrent.futures.ThreadPoolExecutor().submit(__import__, "pandas")
time.sleep({head_start})
first, second, third = row_hashes([numpy.array([1.0, 2, 1])], 3)
assert loading.result() and first == third != second
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
