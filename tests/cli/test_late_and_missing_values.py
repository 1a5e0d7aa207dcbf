"""Values that come late, end early, lie ahead or fail a rule, from training to the check and the export."""

import numpy as np
import pandas as pd
import pytest

from psobp_desktop.study.files.model_file import load_run


def log(rows=600, seed=0, start="2025-01-01"):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(1, 2, (rows, 2)).round(3), columns=["a", "b"])
    frame.insert(0, "time", pd.date_range(start, periods=rows, freq="h"))
    return frame.assign(y=(30 * frame.a + 10 * frame.b + rng.normal(0, 0.5, rows)).round(2))


def inputs_of(path):
    return {spec.name for spec in load_run(path).model.derivation.sources}


@pytest.fixture
def sampled(tmp_path):
    frame = log()
    frame["other"] = 100 - frame.y + np.random.default_rng(1).normal(0, 1, len(frame))
    frame.loc[frame.index % 6 > 0, ["y", "other"]] = np.nan
    frame.to_csv(tmp_path / "log.csv", index=False)
    return "train log.csv --target y --lab-delay 2h --method linear --out m.psobp"


def test_a_soft_sensor_leaves_out_the_other_results_of_a_sample(psobp, tmp_path, sampled):
    assert "Ignored (measured with a target, and so known no sooner): other." in psobp(sampled).err
    assert inputs_of(tmp_path / "m.psobp") == {"a", "b"}


@pytest.mark.parametrize(("option", "is_doubted"), [("--inputs a b other", True), ("--known other", False)])
def test_such_a_result_is_an_input_only_if_named_and_trusted_only_if_confirmed(
    psobp, tmp_path, sampled, option, is_doubted
):
    printed = psobp(f"{sampled} {option}")
    assert "other" in inputs_of(tmp_path / "m.psobp")
    assert ("may not be known in time" in printed.out) == is_doubted


def test_a_target_that_a_run_predicted_does_not_become_an_input(psobp, tmp_path):
    log().assign(z=lambda frame: frame.a - frame.b).to_csv(tmp_path / "log.csv", index=False)
    psobp("train log.csv --target y --ignore z --method linear --out m.psobp --save-study s.psobp-study")
    assert psobp("train s.psobp-study --target z --out m.psobp").status == 0
    assert inputs_of(tmp_path / "m.psobp") == {"a", "b"}


@pytest.mark.parametrize(("failing", "start"), [(2, "Good"), (60, "Unsure: 60 measured values fail y > 20")])
def test_a_rule_on_the_target_hides_no_failure_from_the_check(psobp, tmp_path, failing, start):
    old, new = log(), log(200, 1, "2025-06-01")
    old.loc[::100, "y"], new.loc[200 - failing :, "y"] = 0, 5
    old.to_csv(tmp_path / "old.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    psobp("train old.csv --target y --keep y>20 --method linear --out m.psobp")
    assert any(line.startswith(start) for line in psobp("check m.psobp new.csv").out.splitlines())


def test_the_check_sees_errors_grow_beyond_the_stated_ones_though_older_rows_were_noisier(psobp, tmp_path):
    old, new, rng = log(300), log(300, 1, "2025-06-01"), np.random.default_rng(2)
    old.loc[:239, "y"] += rng.normal(0, 1, 240)
    old.to_csv(tmp_path / "old.csv", index=False)
    new.assign(y=new.y + rng.normal(0, 1, 300)).to_csv(tmp_path / "new.csv", index=False)
    psobp("train old.csv --target y --method linear --out m.psobp")
    assert "Retrain: the errors scatter" in psobp("check m.psobp new.csv").out


def with_assay(frame, seed):
    """The log with the effect of a value that is measured every eight hours, and those values."""
    assay = frame[["time"]][::8].assign(m=np.random.default_rng(seed).uniform(0, 9, len(frame) // 8).round(2))
    return frame.assign(y=frame.y + 3 * np.repeat(assay.m.to_numpy(), 8)), assay


def test_a_joined_file_that_ends_early_is_no_bias(psobp, tmp_path):
    (old, old_assay), (new, new_assay) = with_assay(log(), 0), with_assay(log(200, 1, "2025-06-01"), 1)
    for name, frame in {"old": old, "m0": old_assay, "new": new, "m1": new_assay[:-2]}.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    psobp("train old.csv --join m0.csv --target y --method linear --out m.psobp")
    printed = psobp("check m.psobp new.csv --join m1.csv")
    assert "the joined m ends before them: 16." in printed.err and "Good: on these rows" in printed.out


@pytest.mark.parametrize(("ahead", "status"), [(6, "ok"), (0, "gap filled: b")])
def test_a_forecast_takes_its_future_from_a_joined_plan(psobp, tmp_path, ahead, status):
    whole = log(606).assign(y=lambda frame: frame.y - 30 * frame.a)[["time", "b", "y"]]
    whole[:600].drop(columns="b").to_csv(tmp_path / "log.csv", index=False)
    whole[: 600 + ahead].drop(columns="y").to_csv(tmp_path / "plan.csv", index=False)
    psobp("train log.csv --join plan.csv --target y --forecast 6 --known b --method linear --out m.psobp")
    assert psobp("predict m.psobp log.csv --join plan.csv --out out.csv").status == 0
    future = pd.read_csv(tmp_path / "out.csv")[600:]
    assert future.status.tolist() == [status] * 6 and future.y.isna().all()
    assert (np.abs(future.y_predicted - whole.y[600:]).max() < 1.5) == bool(ahead)


def test_an_export_names_the_rules_that_it_cannot_check(psobp, tmp_path, sampled):
    psobp(f"{sampled} --ignore b --keep b>1.1 --keep a>1.1")
    said, code = psobp("export m.psobp --out m.py").err, (tmp_path / "m.py").read_text(encoding="utf-8")
    for words in (said, code):
        assert "cannot check: b > 1.1. " in words and "Give it no lab result" in words


@pytest.mark.parametrize(("option", "most"), [("", 1.3), ("--constraint r<=1.1", 1.1)])
def test_set_points_keep_a_rule_and_a_constraint_on_a_formula(psobp, tmp_path, option, most):
    log().to_csv(tmp_path / "log.csv", index=False)
    psobp("train log.csv --target y --formula r=a/b --ignore r --keep r<1.3 --method linear --out m.psobp")
    advised = psobp(f"optimise m.psobp --goal y=max --fix b=1.2 {option} --json").json["inputs"]
    assert most - 0.02 < advised["a"] / advised["b"] <= most


@pytest.mark.parametrize(
    ("form", "cause"), [("{}.{}", "1.1 and 1.10 are the same"), ("200{}-{}", "a time in only one")]
)
def test_a_key_that_reading_has_changed_is_refused(psobp, tmp_path, form, cause):
    frame = log(60).drop(columns="time")
    frame.insert(0, "Lot", [form.format(month, lot) for month in range(1, 6) for lot in range(1, 13)])
    frame.drop(columns="y").to_csv(tmp_path / "lots.csv", index=False)
    frame[["Lot", "y"]].sample(frac=1, random_state=0).to_csv(tmp_path / "lab.csv", index=False)
    printed = psobp("train lots.csv --join lab.csv --with key=Lot --target y --out m.psobp")
    assert printed.status == 2 and cause in printed.err
