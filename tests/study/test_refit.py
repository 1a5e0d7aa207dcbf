import numpy as np
import pytest
from msgspec.structs import replace

from psobp_desktop.core.progress import finish
from psobp_desktop.core.ranges import Range
from psobp_desktop.evaluation.evidence import BiasCorrection
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.model.model import Adjustable
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.runs.training import refit
from tests.tables import kiln, table_of, trained


def refitted(columns, **settings):
    return finish(refit(table_of(columns), trained(columns, **settings)))


def test_a_refitted_line_is_least_squares_on_every_row():
    columns = {name: kiln()[name] for name in ("heat", "feed")}
    columns["strength"] = 5 * columns["feed"] + columns["heat"] / 20 + np.arange(200) / 100
    design = np.column_stack([columns["heat"], columns["feed"], np.ones(200)])
    predicted = predict(refitted(columns, method="linear", order="time").model, table_of(columns)).predicted
    assert predicted[:, 0] == pytest.approx(
        design @ np.linalg.lstsq(design, columns["strength"])[0], rel=1e-5
    )


@pytest.mark.parametrize("method", ["bp", "pso-bp", "pso"])
@pytest.mark.parametrize("raised", [range(140, 160), range(180, 200)], ids=["validation", "test"])
def test_a_network_learns_the_rows_that_were_held_out(method, raised):
    columns = kiln()
    columns["strength"][raised] += 30
    model = refitted(columns, method=method, order="time", iterations=40, hidden=2).model
    assert predict(model, table_of(columns)).predicted.mean() == pytest.approx(
        columns["strength"].mean(), abs=1
    )


def test_its_interval_rests_on_unseen_rows():
    held, new = [], kiln(1000, 99)
    for seed in range(5):
        made = predict(refitted(kiln(100, seed), method="bp", hidden=12).model, table_of(new))
        held.append(np.mean((made.low[:, 0] <= new["strength"]) & (new["strength"] <= made.high[:, 0])))
    assert np.mean(held) > 0.87


def test_it_keeps_what_the_user_gave_the_model():
    table, run = table_of(kiln()), trained(kiln(), method="linear")
    adjustable, heads = (Adjustable("heat", Range(850, 950)),), (run.model.heads[0].shifted(2),)
    given = replace(
        run,
        model=replace(run.model, adjustable=adjustable, heads=heads),
        tolerances={"strength": Tolerance(1)},
        export_names={"heat": "TI101", "gone": "FI102"},
        corrections=(BiasCorrection(made=run.created, source="newer.csv", shifts=(2,)),),
    )
    plain, kept = (finish(refit(table, one)) for one in (run, given))
    assert (kept.model.adjustable, kept.export_names) == (adjustable, {"heat": "TI101"})
    assert (kept.tolerances, kept.corrections) == (given.tolerances, given.corrections)
    assert predict(kept.model, table).high == pytest.approx(predict(plain.model, table).high + 2)
