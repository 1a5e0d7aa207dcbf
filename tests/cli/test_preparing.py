import numpy as np
import pandas as pd
import pytest

from tests.tables import kiln, minutes, wandering, write_csv

LINEAR = "--out m.psobp --method linear --json"


def test_a_forecast_stands_on_its_own_row_and_reaches_past_the_end(psobp):
    x = wandering(100, 0)
    frame = pd.DataFrame({"t": minutes(range(100)), "x": x, "y": 2 * np.roll(x, 2) + 1})
    frame[2:].to_csv("log.csv", index=False)
    assert psobp(f"train log.csv --target y --horizon 2 {LINEAR}").json["inputs"] == ["x[t-2]"]
    frame[["x", "t"]][::-1].to_csv("new.csv", index=False)
    assert psobp("predict m.psobp new.csv --out p.csv").status == 0
    rows = pd.read_csv("p.csv", parse_dates=["t"])
    assert rows.t.tolist()[-3:] == list(minutes([0, 100, 101]))
    assert (
        rows.status[98:100].str.contains("not enough history").all() and rows.y_predicted[98:100].isna().all()
    )
    np.testing.assert_allclose(rows.y_predicted[:98], frame.y[:1:-1], atol=1e-4)
    np.testing.assert_allclose(rows.y_predicted[100:], 2 * x[-2:] + 1, atol=1e-4)

    frame[::5].to_csv("coarse.csv", index=False)
    assert "5 min apart" in psobp("predict m.psobp coarse.csv --out p.csv").err


def test_a_single_series_is_forecast_from_its_past(psobp):
    write_csv("wave.csv", {"n": np.arange(200), "y": np.sin(np.arange(200) / 5)})
    summary = psobp(f"train wave.csv --target y --lag y=0,1 --horizon 1 {LINEAR}").json
    assert (summary["split"], summary["inputs"]) == ("newest", ["y[t-1]", "y[t-2]"])
    psobp("predict m.psobp wave.csv --out p.csv")
    assert pd.read_csv("p.csv").y_predicted[200] == pytest.approx(np.sin(40), abs=1e-4)


def test_a_rule_drops_rows_from_training_but_only_flags_them_later(psobp):
    columns = kiln() | {"running": np.arange(200) % 10}
    write_csv("kiln.csv", columns)
    printed = psobp(f"train kiln.csv --target strength --inputs heat feed --keep running>0 {LINEAR}")
    assert "fail running > 0: 20" in printed.err
    psobp("predict m.psobp kiln.csv --out p.csv")
    rows = pd.read_csv("p.csv")
    assert rows.strength_predicted.notna().all()
    assert (rows.status.str.contains("fails the rule: running > 0") == (rows.running == 0)).all()


def test_a_join_is_replayed_on_readings_alone(psobp):
    x = pd.Series(wandering(2000, 0))
    truth = 3 * x.rolling(30).mean().shift(10)
    for name, part in (("one", slice(1000)), ("two", slice(1000, None))):
        write_csv(f"{name}.csv", {"t": minutes(range(2000))[part], "x": x[part]})
    write_csv("lab.csv", {"sampled": minutes(range(60, 2000, 40)), "purity": truth[60::40]})
    joining = "--append two.csv --join lab.csv --window 30min --delay 10min"
    assert (
        psobp(f"train one.csv --target purity {joining} {LINEAR}").json["targets"]["purity"]["test"]["rmse"]
        < 1e-4
    )
    psobp("predict m.psobp one.csv --out p.csv")
    np.testing.assert_allclose(pd.read_csv("p.csv").purity_predicted, truth[:1000], atol=1e-4)


def test_a_group_is_no_input_and_stays_on_one_side(psobp):
    write_csv("kiln.csv", kiln() | {"oven": np.arange(200) % 10})
    summary = psobp(f"train kiln.csv --target strength --group oven {LINEAR}").json
    assert (summary["split"], summary["inputs"]) == ("random groups", ["heat", "feed", "fuel"])


def test_reading_can_be_overridden(psobp, tmp_path):
    (tmp_path / "a.csv").write_text("t;x;code\n01/02/2024;5;1\n01/03/2024;7;2\n01/04/2024;6;1\n")
    facts = psobp("inspect a.csv --read date_order=mdy --read gap_codes=7 --kind code=category --json").json
    t, x, code = facts["columns"]
    assert (t["last"], x["missing"], code["kind"]) == ("2024-01-04T00:00:00", 1, "category")
    assert "Header rows cannot be" in psobp("inspect a.csv --read header_rows=x").err
