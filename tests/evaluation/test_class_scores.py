import math

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.classes.metrics import OperatingPoints, area_under_roc, class_scores
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.study.specifications.decisions import with_miss_cost
from tests.tables import trained


def test_the_scores_of_five_rows_by_hand():
    actual, chance = np.array([0, 0, 0, 1, 1]), np.array([0.1, 0.4, 0.6, 0.4, 0.8])
    scores = class_scores(actual, np.column_stack([1 - chance, chance]), (chance > 0.5).astype(int))
    assert scores.confusion == ((2, 1), (1, 1))
    assert (scores.accuracy, scores.recall, scores.precision) == (0.6, (2 / 3, 0.5), (2 / 3, 0.5))
    assert scores.balanced_accuracy == pytest.approx(7 / 12)
    assert scores.log_loss == pytest.approx(-math.log(0.9 * 0.6 * 0.4 * 0.4 * 0.8) / 5)
    assert scores.brier == pytest.approx(2 * (0.01 + 0.16 + 0.36 + 0.36 + 0.04) / 5)
    assert scores.auc == pytest.approx(4.5 / 6)  # one pair of the six is tied, and one is the wrong way round
    points = OperatingPoints.of(actual == 1, chance)
    assert points.thresholds == pytest.approx([0.9, 0.7, 0.5, 0.25, 0.05])
    assert (points.caught.tolist(), points.false_alarms.tolist()) == ([0, 1, 1, 2, 2], [0, 0, 1, 2, 3])


def test_the_auc_is_mann_and_whitneys_statistic():
    rng = np.random.default_rng(0)
    event = rng.random(300) < 0.2
    chance = (rng.random(300) + 0.3 * event).round(1)
    expected = mannwhitneyu(chance[event], chance[~event]).statistic / event.sum() / (~event).sum()
    assert area_under_roc(event, chance) == pytest.approx(expected)


def test_a_class_that_is_absent_has_no_recall_and_no_part_in_the_balance():
    scores = class_scores(np.array([0, 0, 2]), np.full((3, 3), 1 / 3), np.array([0, 1, 2]))
    assert (scores.recall, scores.balanced_accuracy, scores.auc) == ((0.5, None, 1.0), 0.75, None)


def parts(rows, strength, offset=0.0, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows))
    return {
        "a": a,
        "b": b,
        "y": np.where(strength * (a + b) + rng.logistic(size=rows) > offset, "fail", "pass"),
    }


@pytest.mark.parametrize("rows", [40, 200])
def test_labels_that_are_chance_are_never_good(rows):
    tones = [verdict(trained(parts(rows, 0, 1, seed), ["y"], method="linear"), 0).tone for seed in range(12)]
    assert Tone.GOOD not in tones and tones.count(Tone.POOR) >= 11


def test_clear_classes_are_good():
    assert verdict(trained(parts(300, 6), ["y"], method="linear"), 0).tone is Tone.GOOD


def test_a_high_accuracy_that_misses_the_failures_is_not_good():
    run = trained(parts(3000, 0.8, 3.3), ["y"], method="linear")
    scores, judged = run.classes.test.scores(run.model.class_head), verdict(run, 0)
    assert scores.accuracy > 0.9 and scores.recall[0] < 0.2
    assert judged.tone is Tone.CAUTION and "set that cost or the threshold" in judged.details[0].en
    costly = with_miss_cost(run, 15)
    assert costly.classes.test.scores(costly.model.class_head).recall[0] > 0.6


def test_an_input_that_the_class_was_read_from_is_named():
    columns = parts(200, 0)
    run = trained(columns | {"y": np.where(np.abs(columns["a"]) > 1, "fail", "pass")}, ["y"], method="linear")
    assert [leak.inputs for leak in run.data.leaks] == [("a",)]
