import numpy as np
import pytest

from psobp_desktop.core.ranges import Range
from psobp_desktop.evaluation.intervals import Residuals, fit_interval
from psobp_desktop.study.files.model_file import load_run, save_run
from tests import tables


def simulate(process, rows=500, **settings):
    """A run on a process of two inputs and a noise, and 3000 new rows with their target."""
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(rows + 3000, 2))
    y = process(*x.T, rng.normal(size=len(x)))
    columns = {"a": x[:rows, 0], "b": x[:rows, 1], "y": y[:rows]}
    return tables.trained(columns, ["y"], **{"method": "linear"} | settings), x[rows:], y[rows:]


def held(estimate, y):
    return (estimate.low[:, 0] <= y) & (y <= estimate.high[:, 0])


def held_by_fifth(estimate, y):
    return held(estimate, y)[np.argsort(estimate.predicted[:, 0])].reshape(5, -1).mean(axis=1)


@pytest.mark.parametrize("settings", [{}, {"method": "bp"}, {"method": "auto", "effort": "quick"}])
def test_a_target_over_five_decades_is_positive_and_covered_at_every_level(settings, tmp_path):
    run, x, y = simulate(lambda a, b, noise: 10 ** (3 * a + 2 * b - 1) * np.exp(0.1 * noise), **settings)
    save_run(run, tmp_path / "m.psobp")
    model = load_run(tmp_path / "m.psobp").model
    estimate = model.predict(x)
    assert model.heads == run.model.heads and estimate.low.min() > 0
    assert np.median(np.abs(estimate.predicted[:, 0] / y - 1)) < 0.08  # the noise alone gives 0.067
    assert held_by_fifth(estimate, y) == pytest.approx(0.91, abs=0.08)


def test_the_width_follows_the_noise_without_a_transform():
    run, x, y = simulate(lambda a, b, noise: -100 * a + (0.3 + 6 * a) * noise, rows=1500)
    assert run.model.heads[0].logarithm is None
    assert held_by_fifth(run.model.predict(x), y) == pytest.approx(0.91, abs=0.07)


@pytest.mark.parametrize(
    ("process", "bounds"),
    [
        (lambda a, b, noise: 2 + 20 * a + 0.3 * noise, Range()),
        (lambda a, b, noise: np.minimum(100, 90 + 12 * a + noise), Range(None, 100)),
        (lambda a, b, noise: np.maximum(0, 20 * a - 2 + noise), Range(0, None)),
        (lambda a, b, noise: 1 / (1 + np.exp(3 - 6 * a - noise)), Range(0, 1)),
    ],
)
def test_only_a_plain_floor_or_ceiling_is_kept(process, bounds):
    assert simulate(process)[0].model.heads[0].bounds == bounds


def test_a_skewed_target_that_a_line_fits_gets_no_logarithm():
    rng = np.random.default_rng(0)
    feed = rng.lognormal(size=300)
    run = tables.trained({"feed": feed, "y": 1 + 10 * feed + rng.normal(0, 0.1, 300)}, ["y"], method="linear")
    assert run.model.heads[0].logarithm is None


def test_a_gap_widens_the_interval_by_what_the_input_matters():
    run, x, y = simulate(lambda a, b, noise: 20 * a + 0.5 * noise)
    whole, no_a, no_b = (run.model.predict(x * mask) for mask in ([1, 1], [np.nan, 1], [1, np.nan]))
    assert held(no_a, y).mean() == pytest.approx(0.92, abs=0.06)
    assert no_b.high - no_b.low == pytest.approx(whole.high - whole.low, rel=0.02)


def test_rows_that_chose_the_best_of_ten_models_still_give_a_90_percent_interval():
    rng, margins = np.random.default_rng(0), []
    for _ in range(300):
        best = min(rng.normal(size=(10, 15)), key=np.linalg.norm)
        found = Residuals(np.zeros(15), best, np.zeros(15), np.ones(15, dtype=bool))
        margins.append(fit_interval(found, 2 * np.log(10), sequential=False).margins[0])
    assert np.mean(np.abs(rng.normal(size=(1000, 1))) <= margins) == pytest.approx(0.92, abs=0.04)


@pytest.mark.parametrize("settings", [{}, {"method": "auto", "effort": "quick"}])
@pytest.mark.parametrize("times", [1, 5])
def test_each_grade_is_covered_though_one_is_noisier(settings, times, tmp_path):
    rng = np.random.default_rng(0)
    a, grade = rng.uniform(size=8000), rng.choice(["A", "B", "C"], 8000, p=[0.5, 0.35, 0.15])
    columns = {"a": a, "grade": grade, "y": 30 * a + rng.normal(size=8000) * np.where(grade == "C", times, 1)}
    run = tables.trained(
        {name: own[:2000] for name, own in columns.items()}, ["y"], **{"method": "linear"} | settings
    )
    save_run(run, tmp_path / "m.psobp")
    model = load_run(tmp_path / "m.psobp").model
    inside = held(
        model.predict_rows(tables.table_of(columns).columns[:2], np.arange(2000, 8000)), columns["y"][2000:]
    )
    assert [inside[grade[2000:] == own].mean() for own in "ABC"] == pytest.approx([0.9] * 3, abs=0.07)
    assert bool(model.heads[0].interval.category_margins) == (times > 1)
