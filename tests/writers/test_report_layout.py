"""What stands on which page, read back with Poppler."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from psobp_desktop.core.language import _, set_language
from psobp_desktop.core.progress import finish
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.running import compare
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.evaluation.verdict import verdict, verdict_line
from psobp_desktop.model.limits import Limit
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.specifications.limits import with_limits
from psobp_desktop.views.charts import Chart
from psobp_desktop.views.comparison.tables import shared_settings_grid
from psobp_desktop.views.document import Grid, Paragraph
from psobp_desktop.views.model_report.further_sections import MODEL_SECTIONS
from psobp_desktop.views.model_report.report import model_report
from psobp_desktop.views.run.tables import metrics_grid, targets_grid
from psobp_desktop.writers.predictions import save_predictions
from psobp_desktop.writers.reports import save_report
from tests.tables import kiln, recipe_for, table_of
from tests.tables import trained as trained_on
from tests.writers.test_paged import poppler, saved, squeezed
from tests.writers.test_prediction_report import resized

pytestmark = pytest.mark.usefixtures("qapp")
both_languages = pytest.mark.parametrize("language", ["en", "zh"])


def pages_of(path):
    return [squeezed(page) for page in poppler("pdftotext", "-raw", path, "-").split("\f")[:-1]]


@both_languages
def test_a_model_report_is_short_and_its_first_page_stands_alone(run, tmp_path, language):
    set_language(language)
    run = structs.replace(run, tolerances={"张力": Tolerance(0.2, False)})
    save_report(run, tmp_path / "r.pdf")
    pages = pages_of(tmp_path / "r.pdf")
    assert len(pages) <= 5
    figures = [cell for row in targets_grid(run).rows for cell in row if cell]
    for wanted in [
        "2024-05-01 08:00",
        "2024-05-08 18:30",
        "speed",
        verdict_line(run),
        _("Approved by"),
        *figures,
    ]:
        assert squeezed(wanted) in pages[0]
    for unwanted in (run.data.fingerprint, _("Seed"), "--set"):
        assert squeezed(unwanted) not in "".join(pages)


def test_long_equations_and_many_inputs_wait_for_their_sections(table, trained, tmp_path):
    speed, rng = table["speed"], np.random.default_rng(1)
    names = (f"Temperature of furnace zone {n}" for n in range(25))
    more = [
        replace(speed, spec=structs.replace(speed.spec, name=name), values=rng.normal(size=len(table)))
        for name in names
    ]
    run = trained(replace(table, columns=[*more, *table.columns]), table.names[-2:], method="bp", hidden=(8,))
    save_report(run, tmp_path / "r.pdf")
    assert len(pages_of(tmp_path / "r.pdf")) <= 5
    assert all(squeezed(own.name) in "".join(pages_of(tmp_path / "r.pdf")) for own in more)
    assert "tanh(" in repr(model_report(run, sections=["weights"]).sections[1].in_print)


def test_all_sections_give_everything(run, table, tmp_path):
    save_report(run, tmp_path / "r.pdf", sections=MODEL_SECTIONS, table=table)
    words = "".join(pages_of(tmp_path / "r.pdf"))
    wanted = [
        run.data.fingerprint,
        "Seed",
        "Pearson's",
        "Median",
        "Positive weight",
        "Threshold",
        "Effect curves",
    ]
    assert all(squeezed(own) in words for own in wanted)
    assert all(squeezed(f"{time:%Y-%m-%d %H:%M}") in words for time in table["time"].values.tolist())


@both_languages
@pytest.mark.parametrize("stretch", [1, 9])  # the larger flags every row, with a long status
def test_a_days_predictions_take_four_pages_at_most(run, table, tmp_path, language, stretch):
    set_language(language)
    day = resized(table, 1440)
    columns = [
        replace(c, values=c.values * stretch) if c.name in ("speed", "@offset") else c for c in day.columns
    ]
    run = with_limits(run, {spec.name: Limit(Range(10, 11)) for spec in run.model.target_specs})
    save_predictions(run, predict(run.model, replace(day, columns=columns)), tmp_path / "p.pdf")
    pages = pages_of(tmp_path / "p.pdf")
    assert len(pages) <= 4 and squeezed(_("Approved by")) in pages[0]


@pytest.mark.parametrize("above", [38, 40, 42, 44])
def test_a_verdict_stays_with_its_table(tmp_path, above):
    filler = Grid([], [["x"]] * above)
    judged = [
        Paragraph("Verdict", Tone.GOOD),
        Paragraph("One."),
        Paragraph("Two."),
        Grid(["RMSE"], [[1], [2]]),
    ]
    [page] = (page for page in pages_of(saved(tmp_path / "r.pdf", filler, *judged)) if "Verdict" in page)
    assert "RMSE" in page


def test_many_targets_add_no_charts(table, trained):
    speed = table["speed"]
    more = [
        replace(speed, spec=structs.replace(speed.spec, name=f"y{n}"), values=np.sin(speed.values / (20 + n)))
        for n in range(8)
    ]
    run = trained(
        replace(table, columns=[*table.columns, *more]), [own.name for own in more], method="linear"
    )
    printed = [
        s.blocks if s.in_print is None else s.in_print for s in model_report(run, sections=()).sections
    ]
    assert sum(isinstance(block, Chart) for blocks in printed for block in blocks) <= 10


def test_a_small_error_is_shown_in_plain_digits_beside_a_wild_one(run):
    scores = run.scores[0]
    parts = structs.replace(
        scores.model,
        test=structs.replace(scores.model.test, rmse=7.25e-5),
        all=structs.replace(scores.model.all, rmse=5000.0),
    )
    run = structs.replace(run, scores=(structs.replace(scores, model=parts), run.scores[1]))
    assert "is 0.0000725 g/m²" in str(verdict(run, 0).headline)
    assert float(str(metrics_grid(run, 0).rows[0][2])) == float(str(targets_grid(run).rows[0][3])) == 7.25e-5


def test_a_handful_of_grades_are_all_listed():
    run = trained_on(kiln() | {"fuel": [f"grade {row % 6}" for row in range(200)]}, ["strength"])
    grids = [
        block for block in model_report(run, sections=()).sections[1].in_print if isinstance(block, Grid)
    ]
    assert [len(grid.rows) for grid in grids if grid.header[:1] == ["fuel"]] == [6]


def test_the_weights_and_their_count_have_different_names():
    assert MODEL_SECTIONS["weights"].zh == "权值与阈值"


def test_a_comparison_says_which_method_uses_each_setting():
    table = table_of(kiln())
    recipe = recipe_for(table, ["strength"], method="bp", epochs=5, iterations=2)
    plan = Comparing(methods=("pso-bp", "bp:hidden=3"), repeats=2)
    grid = shared_settings_grid(finish(compare(table, recipe, plan, cores=1)))
    users = {(setting, value): methods for methods, setting, value in grid.rows}
    assert users["Iterations", "2"] == "PSO-BP" and users["Hidden units", "3"] == "BP (Hidden units 3)"
    assert "All methods" in users.values() and "PLC" not in str(users)
