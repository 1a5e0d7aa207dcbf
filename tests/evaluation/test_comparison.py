from threading import Event

import numpy as np
import pytest
from msgspec.structs import replace

from psobp_desktop.core.errors import Stopped, UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.evaluation.comparison.plan import SCHEMES, Comparing
from psobp_desktop.evaluation.comparison.record import RPE
from psobp_desktop.evaluation.comparison.running import compare
from psobp_desktop.evaluation.comparison.splits import Splitter
from psobp_desktop.evaluation.comparison.verdict import comparison_verdict, lead
from psobp_desktop.features.columns.directions import Direction
from psobp_desktop.features.columns.roles import Role, with_role
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.runs.comparisons import TEST_ROWS_SEEN, same_choices, same_data, with_comparison
from psobp_desktop.study.runs.training import train
from psobp_desktop.views.comparison.tables import fits_grid, pairs_grid, windows_grid
from tests.tables import kiln, minutes, recipe_for, table_of

SMALL_WINDOWS = {"train_rows": 80, "test_rows": 20, "step_rows": 30}


def planned(columns, settings=(), **plan):
    table = table_of(columns)
    recipe = recipe_for(table, ["strength"], **({"method": "bp"} | dict(settings)))
    return table, recipe, Comparing(**({"methods": (), "repeats": 3} | plan))


def compared(columns, settings=(), **plan):
    return finish(compare(*planned(columns, settings, **plan), cores=1))


def splits_of(table, recipe, plan, repeat=0):
    splitter = Splitter(recipe.select(table), plan, recipe.settings)
    return [splitter.make(repeat, index) for index in range(splitter.count)]


@pytest.mark.parametrize("scheme", [name for name in SCHEMES if name != "leave-one-out"])
def test_the_past_alone_is_learnt_and_equal_times_stay_together(scheme):
    times = np.random.default_rng(0).permutation(200) // 3
    table, recipe, plan = planned({"time": minutes(times)} | kiln(), scheme=scheme, **SMALL_WINDOWS)
    untouched = times[recipe.select(table).rows(Part.TEST)]
    for split in splits_of(table, recipe, plan):
        training, validation, test = (times[split.rows(part)] for part in list(Part)[:3])
        assert (
            training.max() < validation.min() <= validation.max() < test.min() <= test.max() < untouched.min()
        )


@pytest.mark.parametrize("scheme", ["holdout", "folds", "growing"])
@pytest.mark.parametrize("grouped", [False, True])
def test_duplicates_and_groups_stay_on_one_side(scheme, grouped):
    batch = np.arange(240) % 60
    columns = kiln(240) if grouped else {name: values[batch] for name, values in kiln(60).items()}
    table, recipe, plan = planned(columns | ({"batch": batch} if grouped else {}), scheme=scheme)
    if grouped:
        recipe = replace(recipe, roles=with_role(recipe.roles, ["batch"], Role.GROUP))
    for split in splits_of(table, recipe, plan):
        assert len(set(zip(batch, split.parts, strict=True))) == 60


def test_folds_test_each_row_once_and_differ_between_repeats():
    table, recipe, plan = planned(kiln(), scheme="folds")
    first, second = ([split.rows(Part.TEST) for split in splits_of(table, recipe, plan, r)] for r in (0, 1))
    assert sorted(np.concatenate(first)) == sorted(recipe.select(table).known_rows)
    assert [len(rows) for rows in first] == [32] * 5 and set(first[0]) != set(second[0])


def test_a_growing_training_set_keeps_its_test_rows():
    splits = splits_of(*planned(kiln(), scheme="growing", sizes=4))
    assert [len(split.known_rows) for split in splits] == [32, 64, 96, 128]
    assert len({tuple(split.rows(Part.TEST)) for split in splits}) == 1


def test_the_four_windows_of_2991_rows():
    splits = splits_of(*planned(kiln(2991), {"order": "time"}, scheme="rolling"))
    windows = [(s.sequence[0] + 1, len(s.known_rows), len(s.rows(Part.TEST))) for s in splits]
    assert windows == [(1, 1000, 200), (401, 1000, 200), (801, 1000, 200), (1201, 1000, 193)]


def test_figures_agree_with_least_squares_on_the_same_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 2))
    y = x @ [2, -1] + rng.normal(0, 0.3, 200)
    columns = {"a": x[:, 0], "b": x[:, 1], "strength": y}
    comparison, design = compared(columns), np.column_stack([x, np.ones(200)])
    for repeat, rmse in enumerate(comparison.figures(comparison.methods.index("linear"), 0)):
        (split,) = splits_of(*planned(columns), repeat)
        training, test = split.known_rows, split.rows(Part.TEST)  # as many as Auto learns from
        misses = design[test] @ np.linalg.lstsq(design[training], y[training])[0] - y[test]
        assert rmse == pytest.approx(np.sqrt(np.mean(misses**2)), rel=1e-5)


def test_the_working_test_rows_change_nothing():
    columns = kiln()
    table, recipe, _plan = planned(columns)
    before = compared(columns)
    for name in ("heat", "strength"):
        columns[name][recipe.select(table).rows(Part.TEST)] *= 3
    for ours, theirs in zip(before.results, compared(columns).results, strict=True):
        assert np.array_equal(ours.figures, theirs.figures)


@pytest.mark.parametrize("order", ["none", "time", "blocks"])
def test_a_network_beats_the_line_on_a_curve(order):
    comparison = compared(kiln(400), {"order": order}, repeats=5)
    assert lead(comparison, 0, *map(comparison.methods.index, ["bp", "linear"])) == 1
    assert comparison_verdict(comparison, 0).details[0].en == "It beats Linear fit by more than chance."


def test_a_target_with_gaps_beside_a_full_one():
    columns = kiln()
    columns["wear"] = np.where(np.arange(200) % 4, np.nan, columns["heat"] / 9 + columns["strength"])
    table = table_of(columns)
    recipe = recipe_for(table, ["strength", "wear"], method="bp", order="time")
    comparison = finish(compare(table, recipe, Comparing(repeats=2), cores=1))
    assert comparison.p_values.shape == (2, 3, 3) and np.isfinite(comparison.p_values).all()


def test_stopping_keeps_the_finished_repeats():
    stop = Event()
    steps = compare(*planned(kiln(), repeats=50), stop, cores=1)
    stopped = finish(steps, lambda standing: standing.comparison and stop.set())
    assert stopped.repeats == 1 and stopped.figures(0, 0)[0] == compared(kiln()).figures(0, 0)[0]
    with pytest.raises(Stopped):
        finish(compare(*planned(kiln()), stop))


@pytest.mark.parametrize(
    ("settings", "plan", "words"),
    [
        ({}, {"scheme": "rolling"}, "time order"),
        ({"order": "time"}, {"scheme": "rolling"}, "1,200 rows does not fit in the 160"),
        ({"order": "blocks"}, {"scheme": "folds", "folds": 20}, "too few different rows"),
        ({}, {"methods": ("svm",)}, "no method svm"),
        ({}, {"repeats": 0}, "Repeats must be"),
        ({}, {"scheme": "folds", "folds": 50, "repeats": 1000}, "100,000 fits"),
    ],
)
def test_what_cannot_be_compared_is_refused(settings, plan, words):
    with pytest.raises(UserError, match=words):
        compared(kiln(), settings, **plan)


def test_it_goes_with_runs_on_the_same_data_and_owns_up_to_seen_test_rows(tmp_path):
    def run_on(columns, **settings):
        return finish(train(*planned(columns, settings)[:2]))

    comparison = compared(kiln(), repeats=1)
    save_run(with_comparison(run_on(kiln()), comparison), tmp_path / "kiln.psobp")
    run = load_run(tmp_path / "kiln.psobp")
    assert np.array_equal(run.comparison.figures(0, 0), comparison.figures(0, 0))
    assert TEST_ROWS_SEEN not in run.notes
    assert with_comparison(run_on(kiln(seed=1)), comparison).comparison is None
    for settings in ({"seed": 2}, {"test_share": 0.3}, {"order": "time"}):
        assert TEST_ROWS_SEEN in with_comparison(run_on(kiln(), **settings), comparison).notes
    assert TEST_ROWS_SEEN in with_comparison(run, compared(kiln(), repeats=1, all_rows=True)).notes
    small = with_comparison(run_on(kiln(30), method="linear"), compared(kiln(30), repeats=1))
    assert small.data.folds and TEST_ROWS_SEEN in small.notes


def test_other_directions_or_known_futures_outdate_a_comparison():
    comparison = compared(kiln(), repeats=1)
    recipe = comparison.recipe
    assert same_choices(comparison, replace(recipe, known=("heat",)))
    assert not same_choices(comparison, replace(recipe, directions=(Direction("feed", "strength", 1),)))
    forecast = replace(recipe, steps=replace(recipe.steps, forecast=3))
    assert not same_data(forecast, replace(forecast, known=("heat",)))


def test_an_entrant_does_what_its_settings_would_do_for_all():
    own = "bp:hidden=4-3:trainer=br"
    mixed, alone = compared(kiln(), methods=(own,)), compared(kiln(), {"hidden": "4,3", "trainer": "br"})
    assert mixed.methods == ["bp", own, "linear"]
    assert np.array_equal(mixed.results[1].figures, alone.results[0].figures)
    assert not np.array_equal(mixed.results[0].figures, mixed.results[1].figures)


@pytest.mark.parametrize(
    ("entrant", "words"),
    [
        ("bp:seed=2", "cannot differ"),
        ("linear:hidden=3", "no effect"),
        ("bp:hidden=0", "cannot be"),
        ("bp:size=3", "no setting"),
        ("pb:hidden=3", "no method"),
    ],
)
def test_an_entrant_that_would_mislead_is_refused(entrant, words):
    with pytest.raises(UserError, match=words):
        compared(kiln(), methods=(entrant,))


def test_the_tables_agree_with_the_kept_predictions():
    comparison = compared(kiln(), repeats=8)
    measured, best = comparison.measured[:, 0], comparison.ranking(0)[0]
    errors = np.abs(comparison.results[best].predicted[:, 0] - measured)
    mse, _rmse, mae, mape, rpe, _r2 = (cell.value for cell in fits_grid(comparison, 0).rows[0][3:])
    expected = (
        np.mean(errors**2),
        errors.mean(),
        100 * np.mean(errors / measured),
        100 * errors.sum() / measured.sum(),
    )
    assert (mse, mae, mape, rpe) == pytest.approx(expected)
    sure = replace(comparison, p_values=np.full_like(comparison.p_values, 3e-7))
    ((*_names, gap, low, high, p_value, _outcome),) = pairs_grid(sure, 0).rows
    assert low.value < gap.value < high.value and p_value == "< 0.0001"


def test_r2_and_rpe_are_given_for_each_window():
    comparison = compared({"time": minutes(np.arange(200))} | kiln(), scheme="rolling", **SMALL_WINDOWS)
    grid, best = windows_grid(comparison, 0), comparison.results[comparison.ranking(0)[0]]
    assert len(grid.rows) == len(comparison.split_rows) > 1
    assert grid.rows[1][2].value == pytest.approx(best.figures[:, 1, 0, RPE].mean())
