import numpy as np
import pytest

from psobp_desktop.codegen import save_export
from psobp_desktop.codegen.program import program_of
from psobp_desktop.core.status import Flag
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.choices.options import RecipeChoices, new_study, trained_study
from tests import tables
from tests.codegen import runners
from tests.codegen.test_exports import RUNNERS
from tests.core.test_formula_language import PAIRS

RATIO = '比 */ "r" *) {x}\\'
EVERY_PRIMITIVE = ["a^b", "ROUND(a,2)+INT(b/0.1)", "IF(a*3>0.3,LN(b),MAX(a,b)*SIN(a))", "EXP(a)"]
ROWS = [[a, "p", b, 0.5] for a, b in [*PAIRS, (1.3, 1.7), (np.nan, 1), (1, np.nan), (90, 1e-30), (2, 100)]]


@pytest.fixture(scope="module")
def run():
    a, b, c = np.random.default_rng(1).uniform(0.5, 3, (3, 300))
    table = tables.table_of(
        {"a": a, "grade": ["p", "q"] * 150, "b": b, "c": c - 1, "y": a / b + np.sin(9 * c)}
    )
    formulas = [(RATIO, "a/b"), ("total", "a+b"), ("later", f"[{RATIO}]^2+1")]
    formulas += [(f"f{number}", typed) for number, typed in enumerate(EVERY_PRIMITIVE)]
    choices = RecipeChoices(
        targets=["y"],
        formulas=formulas,
        ignore=["b", "total"],
        keep=["total<5.5", "total>1.2"],
        settings={"method": "bp", "hidden": "2", "epochs": "3"},
    )
    return trained_study(new_study(table, None, choices)[0]).runs[0].run


def assert_agrees(run, answers, tolerance):
    prediction = predict(
        run.model, tables.table_of(dict(zip(["a", "grade", "b", "c"], zip(*ROWS, strict=True), strict=True)))
    )
    expected = np.hstack([prediction.predicted, prediction.low, prediction.high])
    statuses = [runners.flags_in(prediction.status(row).en) for row in range(len(ROWS))]
    np.testing.assert_allclose(
        np.array(answers, dtype=float)[:, :3], expected, rtol=tolerance, atol=tolerance
    )
    assert [answer[3] for answer in answers] == statuses
    assert (
        0 in statuses
        and np.bitwise_or.reduce(statuses) == Flag.GAP + Flag.OUTSIDE + Flag.NOT_A_NUMBER + Flag.RULE
    )


@pytest.mark.parametrize("suffix", RUNNERS)
def test_a_program_computes_the_formulas_as_the_app_does(run, suffix, tmp_path):
    save_export(run, path := tmp_path / f"model{suffix}")
    answers = RUNNERS[suffix](path, program_of(run, "model"), ROWS)
    assert_agrees(run, answers, 1e-3 if suffix in (".st", ".scl") else 1e-9)


def test_the_calculator_computes_the_formulas_and_names_one_that_fails(run, tmp_path, monkeypatch):
    monkeypatch.setattr("psobp_desktop.codegen.calculator._MOST_ROWS", len(ROWS))
    save_export(run, path := tmp_path / "model.xlsx")
    answers = runners.recalculated(path, ROWS)
    assert_agrees(run, [[*row[:3], runners.flags_in(row[3])] for row in answers], 1e-9)
    assert "not a number: f" in answers[3][3]


def test_no_operand_raises_a_floating_point_exception_in_a_plc(run, tmp_path):
    save_export(run, path := tmp_path / "model.st")
    extremes = [0.0, -1e-37, 9e35, -3e38]
    with np.errstate(all="raise", under="ignore"):
        answers = runners.structured_text(
            path, program_of(run, "model"), [[a, "p", b, 0.5] for a in extremes for b in extremes]
        )
    assert all(answer[-1] & Flag.NOT_A_NUMBER for answer in answers)
