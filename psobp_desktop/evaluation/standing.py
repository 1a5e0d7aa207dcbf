"""The figures that a target's verdict rests on."""

import math
from dataclasses import dataclass

import numpy as np

from psobp_desktop.evaluation.baselines import LINEAR, MEAN
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.metrics import Scores
from psobp_desktop.evaluation.skill import HeldOut, Skill
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.features.splitting.split import Part, Split


@dataclass(frozen=True)
class TargetStanding:
    """How one target stands on the rows that the model is evaluated on."""

    scores: Scores
    baselines: dict[str, float]  # each one's RMSE, by its name
    skill: Skill
    tolerance: Tolerance | None
    hit_rate: float | None  # None without a tolerance
    worst_hit_rate: float | None  # were the errors as large as `skill.worst_rmse`

    @property
    def rmse_range(self) -> tuple[float, float]:
        """The 90% confidence interval of the RMSE."""
        return self.skill.rmse_range(self.scores.rmse)


def standing(run: EvaluatedModel, target: int) -> TargetStanding:
    run.model.refuse_if_classes()
    part, stored = run.judged_on(target), run.scores[target]
    scores, linear = stored.model.of(part), stored.linear.of(part)
    assert scores and linear  # the run checks this when it is made
    held_out, baselines, skill = _held_out(run, target, scores), stored.baselines, stored.skill
    if skill is None or not baselines.keys() >= {MEAN, LINEAR}:  # from a file of format 1
        trained = run.points.measured[run.points.of(target, Part.TRAINING)[0], target]
        mean = float(trained.mean()) if len(trained) else run.model.targets[target].fill
        rmse = math.sqrt(np.mean((held_out.measured - mean) ** 2))
        baselines, skill = {MEAN: rmse, LINEAR: linear.rmse, **baselines}, held_out.skill([mean])
    tolerance = run.tolerances.get(run.model.target_specs[target].name)
    if tolerance is None:
        return TargetStanding(scores, baselines, skill, None, None, None)
    growth = skill.worst_rmse / scores.rmse if scores.rmse else 1.0
    hit_rate, worst = (
        tolerance.hit_rate(held_out.measured, times * held_out.errors) for times in (1, growth)
    )
    return TargetStanding(scores, baselines, skill, tolerance, hit_rate, worst)


def _held_out(run: EvaluatedModel, target: int, scores: Scores) -> HeldOut:
    """The evaluated rows among the run's points; where the sample has none, one with the typical error."""
    rows, predicted = run.points.of(target, run.judged_on(target))
    if not rows.any():
        typical = np.array([run.model.targets[target].fill])
        return HeldOut(typical, typical + scores.rmse)
    return HeldOut(
        run.points.measured[rows, target], predicted[rows], serial=run.data.split is not Split.RANDOM
    )
