from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.files.study_file import load_study, save_study
from tests.tables import kiln, write_csv

STUDY = Path("s.psobp-study")
AGAIN = f"train {STUDY} --out again.psobp --json"


@pytest.fixture
def first(psobp):
    write_csv("kiln.csv", kiln())
    line = (
        f"train kiln.csv --target strength --keep heat>810 --method linear --out m.psobp --save-study {STUDY}"
    )
    return psobp(f"{line} --json").json


def rows_in(path):
    return sum(load_run(Path(path)).data.part_rows)


def test_a_study_trains_the_same_model_without_its_source(psobp, first):
    Path("kiln.csv").unlink()
    assert psobp(AGAIN).json["targets"] == first["targets"]
    before, refused = STUDY.read_bytes(), psobp(f"{AGAIN} --refresh --save-study {STUDY}")
    assert refused.status == 2 and "kiln.csv is missing" in refused.err and STUDY.read_bytes() == before


def test_refresh_takes_new_rows_and_keeps_hand_edits(psobp, first):
    study = load_study(STUDY)
    save_study(study.with_edits(study.recipe.edits.excluding(np.array([0, 7]), 200)), STUDY)
    pd.concat([pd.DataFrame(kiln(50, 1)), pd.DataFrame(kiln())[1:]]).to_csv("kiln.csv", index=False)
    assert psobp(AGAIN).status == 0 and rows_in("again.psobp") == 200
    printed = psobp(f"{AGAIN} --refresh --save-study {STUDY}")
    assert rows_in("again.psobp") == 249 and "no longer there (1): 1." in printed.err
    study = load_study(STUDY)
    assert study.recipe.edits.excluded == ((56, 57),) and len(study.runs) == 2


def test_options_change_a_studys_choices(psobp, first):
    before = STUDY.read_bytes()
    summary = psobp(f"{AGAIN} --ignore fuel --lag feed=1 --seed 3").json
    assert (summary["method"], summary["seed"], summary["inputs"]) == ("linear", 3, ["heat", "feed[t-1]"])
    assert len(load_run(Path("again.psobp")).recipe.steps.rules) == 1 and STUDY.read_bytes() == before
    write_csv("more.csv", kiln(30, 2))
    assert "add --refresh" in psobp(f"{AGAIN} --append more.csv").err
    for _twice in range(2):
        assert psobp(f"{AGAIN} --append more.csv --refresh --save-study {STUDY}").status == 0
        assert rows_in("again.psobp") == 230


def test_a_lost_column_stops_a_refresh_until_it_is_ignored(psobp, first):
    pd.DataFrame(kiln()).drop(columns="feed").to_csv("kiln.csv", index=False)
    refused = psobp(f"{AGAIN} --refresh")
    assert refused.status == 2 and "uses feed" in refused.err and not Path("again.psobp").exists()
    assert psobp(f"{AGAIN} --refresh --ignore feed").json["inputs"] == ["heat", "fuel"]


def test_compare_takes_a_study_and_keeps_its_plan(psobp, first):
    quick = "--methods bp --epochs 5 --hidden 2 --repeats 1"
    assert psobp(f"compare {STUDY} {quick} --folds 2 --save-study {STUDY} --json").json["scheme"] == "folds"
    assert load_study(STUDY).runs[0].run.comparison.plan.folds == 2
    assert len(psobp(f"compare {STUDY} --json").json["splits"]) == 2


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"train {STUDY} --out kiln.csv --overwrite", "one of the files being read"),
        (f"train {STUDY} --out {STUDY}", "--save-study"),
        (f"train {STUDY} --out n.psobp --save-study kiln.csv", "must end in .psobp-study"),
        ("train kiln.csv --out n.psobp", "--target"),
        ("train kiln.csv --target strength --refresh --out n.psobp", "Only a study"),
    ],
)
def test_refusals(psobp, first, line, words):
    printed = psobp(line)
    assert printed.status == 2 and words in printed.err


def test_an_order_keeps_a_detected_group(psobp):
    write_csv("lots.csv", kiln() | {"lot": [f"L{row // 5}" for row in range(200)]})
    line = "train lots.csv --target strength --method linear --out m.psobp --json"
    assert psobp(f"{line} --order none").json["split"] == "random groups"
    assert psobp(f"{line} --order time").json["split"] == "newest groups"
    assert psobp(f"{line} --order none --ignore lot").json["split"] == "random"
