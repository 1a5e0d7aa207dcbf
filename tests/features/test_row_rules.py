import numpy as np
import pandas as pd
import pytest

from psobp_desktop.codegen.program import program_of
from psobp_desktop.codegen.source import general_notes
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.status import Flag
from psobp_desktop.core.table import ReadOptions
from psobp_desktop.features.rows.rules import parse_rule
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading.frames import read_frame
from psobp_desktop.study.choices.options import RecipeChoices, new_study, trained_study
from psobp_desktop.study.files.model_file import load_run, save_run

GRADES = ["A", "B", "C", "A,1"]


def line(count=200):
    rng = np.random.default_rng(0)
    speed = 50 + rng.uniform(0, 1, count) + 10 * (np.arange(count) // 50)
    minutes = np.arange(count) + 600 * (np.arange(count) >= 120)  # the logger stopped once
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(minutes, unit="min")
    return pd.DataFrame(
        {
            "time": times,
            "grade": rng.choice(GRADES, count),
            "speed": speed,
            "y": speed + rng.normal(size=count),
        }
    )


def study_of(frame, *rules):
    choices = RecipeChoices(targets=["y"], keep=rules, settings={"method": "linear"})
    return new_study(read_frame(frame, ReadOptions()), None, choices)[0]


def left_out(study):
    return np.flatnonzero(study.recipe.select(study.as_read).parts == Part.LEFT_OUT).tolist()


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("grade=A,B", {"A", "B"}),
        ("grade = B， C", {"B", "C"}),
        ("grade=A,1", {"A,1"}),
        ("grade=C,A,1,B", {"A,1", "B", "C"}),
        ("grade!=A,C", {"A,1", "B"}),
    ],
)
def test_a_list_keeps_its_grades_and_a_label_keeps_its_comma(rule, kept):
    frame = line()
    assert left_out(study_of(frame, rule)) == np.flatnonzero(~frame.grade.isin(kept)).tolist()


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("grade=A,Z", "No row has “Z”"),
        ("grade>A,B", "compare only"),
        ("grade steady within 1 for 5 min", "Only a number"),
        ("speed steady within -1 for 5 min", "0 or more"),
        ("speed steady within 1 for ever", "not a length of time"),
    ],
)
def test_a_wrong_rule_is_refused(rule, words):
    with pytest.raises(UserError, match=words):
        parse_rule(read_frame(line(), ReadOptions()), rule)


@pytest.mark.parametrize("span", ["5 min", "5 rows"])
def test_steady_running_drops_the_rows_after_a_step_or_a_break_and_none_before(span):
    dropped = left_out(study_of(line(), f"speed steady within 2 for {span}"))
    assert dropped == [start + row for start in (0, 50, 100, 120, 150) for row in range(5)]


def test_without_a_time_column_steady_running_counts_rows():
    frame = line().drop(columns="time")
    assert left_out(study_of(frame, "speed steady within 2 for 2 rows")) == [50, 51, 100, 101, 150, 151]
    with pytest.raises(UserError, match="give the span in rows"):
        left_out(study_of(frame, "speed steady within 2 for 5 min"))


def test_a_saved_model_flags_the_rows_that_training_left_out(tmp_path):
    study = trained_study(study_of(line(), "grade=A,B", "speed steady within 2 for 5 min"))
    save_run(study.runs[0].run, tmp_path / "line.psobp")
    run = load_run(tmp_path / "line.psobp")
    assert run.recipe.steps == study.recipe.steps
    assert "time" in [spec.name for spec in run.model.known_specs]
    prediction = predict(run.model, study.table)
    said = [str(prediction.status(row)) for row in range(200)]
    assert [row for row, words in enumerate(said) if "steady" in words or "grade =" in words] == left_out(
        study
    )

    program = program_of(run, "line")
    grade = next(entry for entry in program.inputs if entry.item.spec.name == "grade")
    assert (grade.labels, bool(grade.other & Flag.RULE)) == ({"A": 0, "B": 0}, True)
    assert any("cannot check: speed steady within 2 for 5 min." in note for note in general_notes(program))


@pytest.mark.parametrize("rule", ["grade != Coal", "grade != coal", "grade = Gas,Oil"])
def test_a_rule_knows_its_labels_in_any_spelling(rule):
    frame = line().assign(grade=np.resize(["Gas", "Oil", "Coal"], 200))
    study = study_of(frame, rule)
    assert left_out(study) == list(range(2, 200, 3))
    derivation = study.recipe.select(study.as_read).derivation
    new = read_frame(frame[:3].assign(grade=["gas", "OIL", "coal"]), ReadOptions(), derivation.rule_columns)
    assert derivation.broken_rules(new)[0][1].tolist() == [False, False, True]
