"""The figures that a classifier's verdict rests on."""

import math
from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.statistics import average_ranks
from psobp_desktop.evaluation.classes.evidence import ClassEvidence
from psobp_desktop.evaluation.classes.metrics import ClassScores, class_scores, squared_errors
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.features.splitting.split import Split
from psobp_desktop.model.class_head import ClassHead

_BATCHES = 20


@dataclass(frozen=True)
class ClassStanding:
    """How a classifier stands on the rows that it is evaluated on, beside its baselines."""

    scores: ClassScores
    logistic: ClassScores
    commonest: ClassScores  # of always predicting that class, with the classes' shares as probabilities
    commonest_class: int
    best_constant: int  # the class whose constant prediction costs least on these very rows
    saving: float  # the share of that cost, or with equal costs of those errors, which the model spares
    p_value: float  # of "its classes are no better than always predicting one"
    probability_p_value: float  # of "its probabilities are no better than the classes' shares"


def class_parts(run: EvaluatedModel) -> tuple[ClassHead, ClassEvidence]:
    """The head and the evidence of a run whose target is a category."""
    assert run.model.class_head and run.classes
    return run.model.class_head, run.classes


def class_standing(run: EvaluatedModel) -> ClassStanding:
    head, evidence = class_parts(run)
    judged, count = evidence.judged, len(head.classes)
    actual, probabilities = judged.actual.astype(int), judged.probabilities.astype(float)
    shares = (np.array(evidence.class_rows) + 0.5) / (sum(evidence.class_rows) + count / 2)
    commonest, logistic = int(shares.argmax()), evidence.logistic.astype(float)
    clusters = judged.groups
    if run.data.split in (Split.NEWEST, Split.BLOCKS):  # neighbours err together
        clusters = np.arange(len(actual)) * _BATCHES // len(actual)

    # The baselines may know these rows' own shares: a lucky guess at those is no skill.
    costs = np.array(head.miss_costs)[actual]
    own_costs = costs * (head.decide(probabilities) != actual)
    constant = int(np.bincount(actual, costs).argmax())
    constant_costs = costs * (actual != constant)
    own_shares = np.tile(np.bincount(actual, minlength=count) / len(actual), (len(actual), 1))
    is_closer = squared_errors(actual, probabilities).sum() < squared_errors(actual, own_shares).sum()
    # Ranks let a rare class show its signal, which a few large errors would drown.
    ranks = np.column_stack([average_ranks(own) for own in probabilities.T])
    agreement = ((ranks - ranks.mean(axis=0)) * (head.encode(actual) - own_shares)).sum(axis=1)
    return ClassStanding(
        scores=judged.scores(head),
        logistic=class_scores(actual, logistic, head.decide(logistic)),
        commonest=class_scores(actual, np.tile(shares, (len(actual), 1)), np.full(len(actual), commonest)),
        commonest_class=commonest,
        best_constant=constant,
        saving=float(1 - own_costs.sum() / constant_costs.sum()) if constant_costs.any() else 0.0,
        p_value=max(_p_value(costs * (actual != one) - own_costs, clusters) for one in {constant, commonest}),
        probability_p_value=_p_value(agreement, clusters) if is_closer else 1.0,
    )


def _p_value(gains: np.ndarray, clusters: np.ndarray) -> float:
    """The one-sided p-value of "the rows' gains are no more than 0 on average".

    The variance is McNemar's (1947) or, where the rows of a cluster gain together, that of the clusters.
    """
    from scipy.special import stdtr

    sums = np.bincount(np.unique(clusters, return_inverse=True)[1], gains - gains.mean())
    if gains.sum() <= 0 or len(sums) < 2:
        return 1.0
    variance = max(gains @ gains, sums @ sums * len(sums) / (len(sums) - 1))
    return float(stdtr(len(sums) - 1, -gains.sum() / math.sqrt(variance)))
