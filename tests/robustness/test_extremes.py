import numpy as np
import pandas as pd
import pytest

from tests.tables import kiln, minutes, write_csv

pytestmark = pytest.mark.filterwarnings("error")
PLAIN = kiln(60)
TRAIN = "train d.csv --target strength --out m.psobp --set effort=quick --iterations 3 --epochs 5 --method "


def with_one(values, value, row):
    return np.where(np.arange(len(values)) == row, value, values)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"heat": PLAIN["heat"] * 1e300}, "too large"),
        ({"heat": PLAIN["heat"] * 1e-300}, "too small"),
        ({"strength": PLAIN["strength"] * 1e-300}, "too small"),
        ({"strength": with_one(PLAIN["strength"] * 1e-300, 1, 59), "t": minutes(range(60))}, "constant"),
    ],
)
def test_numbers_beyond_computing_are_refused(psobp, tmp_path, changes, cause):
    write_csv(tmp_path / "d.csv", PLAIN | changes)
    printed = psobp(TRAIN + "linear")
    assert printed.status == 2 and cause in printed.err


@pytest.mark.parametrize(
    ("method", "changes"),
    [
        ("auto", {"strength": PLAIN["strength"] * 1e90}),
        ("pso-bp", {"heat": with_one(PLAIN["heat"], np.inf, 3)}),
        ("linear", {"heat": with_one(PLAIN["heat"] * 1e-300, 1, 3)}),
    ],
)
def test_extreme_numbers_train_and_are_never_passed_as_ok(psobp, tmp_path, method, changes):
    write_csv(tmp_path / "d.csv", PLAIN | changes)
    write_csv(tmp_path / "new.csv", PLAIN | changes | {"feed": [np.inf, 1e308, *PLAIN["feed"][2:]]})
    assert psobp(TRAIN + method).status == psobp("predict m.psobp new.csv --out p.csv").status == 0
    rows = pd.read_csv(tmp_path / "p.csv")
    ok = rows[rows.status == "ok"]
    assert ok.index.min() >= 2 and np.isfinite(ok.filter(like="strength_")).all(axis=None)


def test_explain_takes_a_table_with_a_further_column(psobp, tmp_path):
    write_csv(tmp_path / "d.csv", PLAIN)
    write_csv(tmp_path / "more.csv", PLAIN | {"note": ["a", "b"] * 30, "empty": [None] * 60})
    psobp(TRAIN + "linear")
    assert psobp("explain m.psobp more.csv --json").json == psobp("explain m.psobp d.csv --json").json


def test_too_many_adjustable_inputs_are_refused_at_once(psobp, tmp_path):
    columns = np.random.default_rng(0).normal(size=(502, 12)).round(3)
    write_csv(
        tmp_path / "d.csv", dict(zip([*(f"x{n}" for n in range(501)), "strength"], columns, strict=True))
    )
    psobp(TRAIN + "linear")
    assert "the limit is 500" in psobp("optimise m.psobp --goal strength=max").err
