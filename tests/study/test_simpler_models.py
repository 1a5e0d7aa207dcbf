import re

import numpy as np
import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.evaluation.alternatives import LINE, SURFACE
from psobp_desktop.model.equation import equation
from psobp_desktop.model.footprint import plc_kilobytes
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.views.run.simplicity import size_remarks
from tests.tables import kiln, trained

FUNCTIONS = {"exp": np.exp, "tanh": np.tanh, "min": np.minimum, "max": np.maximum}


def evaluated(lines, columns):
    """The last line's value, as Python computes the printed text."""

    def cell(name):
        column, _, level = name.partition(" = ")
        return (columns[column] == level).astype(float) if level else columns[name]

    values = FUNCTIONS | columns | {"cell": cell}
    for line in lines:
        name, expression = line.split(" = ", 1)
        values[name] = eval(re.sub(r"\[(.*?)]", r'cell("\1")', expression).replace("^", "**"), values)
    return values[name]


def surface(rows, seed=0):
    rng = np.random.default_rng(seed)
    heat, time = rng.uniform(1500, 1520, rows), rng.uniform(0, 2, rows)
    y = 70 - (heat - 1510) ** 2 / 20 + 0.3 * (heat - 1510) * time + 4 * time
    return {"heat": heat, "hold time": time, "y": y + rng.normal(0, 0.05, rows)}


def skewed(rows=120):
    rng = np.random.default_rng(0)
    z, h1 = rng.uniform(0, 4, (2, rows))
    return {"z": z, "h1": h1, "y": np.exp(z - h1 / 2 + rng.normal(0, 0.1, rows))}


def mixture(rows=30):
    rng = np.random.default_rng(0)
    a, b, c = (10 + 70 * rng.dirichlet([1, 1, 1], rows)).T
    return {"a": a, "b": b, "c": c, "y": a * b / 50 + c / 5 + rng.normal(0, 0.2, rows)}


@pytest.mark.parametrize("columns", [kiln(100), surface(25), skewed(), mixture()])
@pytest.mark.parametrize(
    "settings", [{"method": "linear"}, {"method": "quadratic"}, {}, {"activation": "logistic"}]
)
def test_the_printed_equation_gives_the_predictions(columns, settings):
    run = trained(columns, test_share=0, **settings)
    computed = evaluated(equation(run.model, 0), columns)[run.points.rows]
    assert computed == pytest.approx(run.points.predicted[:, 0], abs=2e-3 * run.points.measured.std())


@pytest.mark.parametrize("rows", [40, 1000])
def test_the_quadratic_finds_the_true_coefficients(rows):
    (line,) = equation(trained(surface(rows), method="quadratic").model, 0)
    assert float(re.search(r"- ([\d.]+)\*heat\^2", line)[1]) == pytest.approx(0.05, rel=0.02)
    assert float(re.search(r"\+ ([\d.]+)\*heat\*\[hold time]", line)[1]) == pytest.approx(0.3, rel=0.03)


@pytest.mark.parametrize("rows", [25, 200])
def test_the_offer_is_the_model_that_training_then_gives(rows, tmp_path):
    save_run(trained(surface(rows), hidden=8), tmp_path / "m.psobp")
    run = load_run(tmp_path / "m.psobp")
    assert run.simpler.changes == {"method": "quadratic"}
    taken = trained(surface(rows), **run.simpler.changes)
    assert list(run.simpler.equations) == equation(taken.model, 0)
    assert taken.simpler is None


def test_test_rows_have_no_say_in_the_offer():
    columns = surface(200)
    first = trained(columns)
    columns["y"][first.points.rows[first.points.parts == 2]] += 50
    assert trained(columns).simpler == first.simpler is not None


def test_nothing_is_offered_where_a_network_is_needed_or_nothing_can_be_learnt():
    assert trained(kiln(400), hidden=8, epochs=100).simpler is None
    assert trained(surface(200) | {"y": np.random.default_rng(5).normal(size=200)}).simpler is None


def test_a_budget_gives_a_model_that_fits_and_says_what_it_costs(tmp_path):
    full = trained(kiln(), method="auto", effort="quick")
    save_run(trained(kiln(), method="auto", effort="quick", plc_kb=1), tmp_path / "m.psobp")
    small = load_run(tmp_path / "m.psobp")
    assert plc_kilobytes(small.model) <= 1 < plc_kilobytes(full.model) == small.downsized.full_kb
    assert small.downsized.full_rmse == (full.scores[0].model.test.rmse,)
    assert small.scores[0].model.test.rmse < 0.3 * small.scores[0].linear.test.rmse
    assert small.asked_recipe.settings.method == "auto"
    assert "The full model takes" in size_remarks(small, 0)[0]


def test_a_row_has_no_say_in_which_small_model_predicts_it(monkeypatch):
    monkeypatch.setattr("psobp_desktop.study.runs.plc_budget._HIDDEN", ())  # for speed
    monkeypatch.setattr("psobp_desktop.study.runs.training.cores_for", lambda _selection: 1)
    runs = []
    for shift in (0, 10, -10):
        x, z, noise = np.random.default_rng(0).normal(size=(3, 64))
        columns = {"x": x, "z": z, "y": x + z + x * z / 10 + noise / 5 + shift * (np.arange(64) == 1)}
        runs.append(trained(columns, hidden=60, epochs=3, plc_kb=1.3))
    assert {run.recipe.settings.method for run in runs} == {"linear", "quadratic"}  # the row sways the winner
    assert len({run.points.cross_validated[run.points.rows == 1].item() for run in runs}) == 1


def test_test_rows_have_no_say_in_the_budget():
    columns = surface(120)
    first = trained(columns, hidden=60, epochs=3, plc_kb=1.3)
    columns["y"][first.points.rows[first.points.parts == 2]] *= -9
    second = trained(columns, hidden=60, epochs=3, plc_kb=1.3)
    assert first.downsized and (first.points.predicted == second.points.predicted).all()


@pytest.mark.parametrize("rows, offered", [(25, SURFACE), (200, LINE)])
def test_a_small_tables_folds_do_not_pick_among_simpler_models(rows, offered):
    x, z, noise = np.random.default_rng(0).normal(size=(3, rows))
    assert (
        trained({"x": x, "z": z, "y": x + z + noise / 5}, method="bp", hidden=30).simpler.changes == offered
    )


def test_a_budget_that_nothing_fits_is_refused_and_a_wide_one_changes_nothing():
    with pytest.raises(UserError, match=r"No model fits in 0\.05 KB"):
        trained(kiln(), plc_kb=0.05)
    assert trained(kiln(), plc_kb=100).downsized is None
