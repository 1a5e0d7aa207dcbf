import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from tests.tables import kiln, write_csv

COMPARE = "compare kiln.csv --target strength --lang en --hidden 5 --iterations 5 --epochs 20"


@pytest.fixture(autouse=True)
def kiln_file(tmp_path):
    write_csv(tmp_path / "kiln.csv", kiln())


def test_json_has_the_chosen_methods_and_both_baselines(psobp):
    printed = psobp(f"{COMPARE} --methods ga-bp --repeats 3 --json").json
    assert list(printed["methods"]) == ["ga-bp", "bp", "linear"]
    assert (printed["rows"], printed["rows_kept_out"]) == (160, 40)
    for method in printed["methods"].values():
        assert len(method["rmse"]) == 3 and method["seconds"] > 0
        assert method["rmse_mean"] == pytest.approx(np.mean(method["rmse"]))
        assert method["rmse_sd"] == pytest.approx(np.std(method["rmse"], ddof=1))


def test_with_all_rows_an_ordered_hold_out_is_the_split_of_train(psobp):
    printed = psobp(f"{COMPARE} --methods bp --repeats 2 --order time --all-rows --json").json
    trained = psobp("train kiln.csv --target strength --effort quick --order time --out m.psobp --json").json
    assert printed["methods"]["linear"]["rmse_mean"] == pytest.approx(
        trained["targets"]["strength"]["baselines"]["linear"]
    )


def test_the_table_and_the_report(psobp):
    printed = psobp(f"{COMPARE} --methods pso-bp --repeats 1 --sizes 3 --out compared.xlsx")
    assert "Lowest mean RMSE" in printed.out and "Growing training size" in printed.err
    sheet = load_workbook("compared.xlsx")["Comparison"]
    assert {"PSO-BP", "BP", "Linear fit"} <= {cell.value for cell in sheet["A"]}
    assert len(sheet._charts) == 5


@pytest.mark.parametrize(("options", "words"), [("--methods svm", "svm"), ("--out a.png", ".xlsx")])
def test_bad_options_are_named(psobp, options, words):
    printed = psobp(f"{COMPARE} {options}")
    assert (printed.status, printed.out) == (2, "") and words in printed.err


@pytest.mark.parametrize(
    ("options", "ignored"),
    [
        ("--scheme holdout --folds 2", "--folds"),
        ("--folds 2 --test-rows 9 --sizes 3", "--test-rows, --sizes"),
        ("--scheme folds --folds 2", None),
    ],
)
def test_a_count_of_another_scheme_is_named(psobp, options, ignored):
    printed = psobp(f"{COMPARE} --methods linear --repeats 1 {options}")
    assert printed.status == 0
    assert f"are ignored: {ignored}." in printed.err if ignored else "ignored" not in printed.err


@pytest.mark.parametrize("scheme", ["holdout", "folds", "growing --sizes 2"])
def test_uneven_groups_give_each_repeat_its_own_number_of_test_rows(psobp, scheme):
    rng = np.random.default_rng(0)
    heat = rng.normal(size=200)
    lots = [f"lot {number}" for number in rng.integers(30, size=200)]
    pd.DataFrame({"lot": lots, "heat": heat, "y": heat + rng.normal(size=200)}).to_csv(
        "lots.csv", index=False
    )
    options = "--group lot --methods linear --set epochs=2 --repeats 8 --json"
    assert psobp(f"compare lots.csv --target y {options} --scheme {scheme}").json["repeats"] == 8
