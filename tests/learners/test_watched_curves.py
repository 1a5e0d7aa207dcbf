import numpy as np
import pytest

from psobp_desktop.core.progress import finish
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.study.runs.training import train
from tests.tables import kiln, recipe_for, table_of


def trained(columns, **settings):
    table = table_of(columns)
    return finish(train(table, recipe_for(table, ["strength"], **({"method": "pso-bp"} | settings))))


def test_the_test_curve_is_the_test_error_and_steers_nothing():
    columns = kiln()
    run = trained(columns)
    scores, best = run.scores[0].model, run.bp.best_step
    ratio = run.bp.watched[best] / run.bp.curves[best, Part.VALIDATION]
    assert ratio == pytest.approx((scores.test.rmse / scores.validation.rmse) ** 2, rel=1e-3)
    assert run.swarm.watched[-1] == pytest.approx(run.bp.curves[0, Part.VALIDATION], rel=1e-4)

    columns["strength"][run.points.rows[run.points.parts == Part.TEST]] += 50
    other = trained(columns)
    assert np.array_equal(other.model.members[0].weights, run.model.members[0].weights)
    assert other.bp.watched[best] > run.bp.watched[best]


@pytest.mark.parametrize("change", [{"bsa_p_low": "0.1"}, {"bsa_fl_low": "2", "bsa_fl_high": "1"}])
def test_the_birds_obey_p_and_fl(change):
    runs = [trained(kiln(), method="bsa-bp", bsa_fq="2", **own) for own in ({}, change)]
    assert not np.array_equal(runs[0].swarm.curves, runs[1].swarm.curves)
