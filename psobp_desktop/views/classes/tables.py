"""The tables of a run whose target is a category."""

from typing import Any

import msgspec

from psobp_desktop.core.language import _
from psobp_desktop.evaluation.classes.metrics import ClassScores
from psobp_desktop.evaluation.classes.standing import class_parts, class_standing
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.views.document import Cell, Figure, Grid, figure_cell, percent_cell
from psobp_desktop.views.run.charts import part_label

_PART_KEYS = {Part.TRAINING: "train", Part.VALIDATION: "validation", Part.TEST: "test"}


def class_metrics_grid(run: EvaluatedModel, brief: bool = False) -> Grid:
    """The judging part's scores, the baselines' on the same rows, and unless `brief` the other parts'."""
    (head, evidence), own = class_parts(run), class_standing(run)
    named = [(part_label(evidence.judged_on, run), own.scores)]
    if not run.recipe.settings.learner.is_baseline:
        named.append((_("Logistic fit"), own.logistic))
    named.append((_("Always “{label}”", label=head.labels[own.commonest_class]), own.commonest))
    for part in () if brief else (Part.VALIDATION, Part.TRAINING):
        if (rows := evidence.of(part)) and part is not evidence.judged_on:
            named.append((part_label(part, run), rows.scores(head)))
    two = len(head.classes) == 2
    header = ["", _("Rows"), _("Accuracy %"), _("Balanced accuracy %"), _("Log loss"), *["AUC"] * two]
    return Grid(header, [[name, *_score_cells(scores, two)] for name, scores in named], strong_rows=(0,))


def confusion_grid(run: EvaluatedModel) -> Grid:
    """The confusion matrix of the judging part: a row for each actual class, with recall and precision."""
    head, evidence = class_parts(run)
    return confusion_of(head, evidence.judged.scores(head))


def confusion_of(head: ClassHead, scores: ClassScores) -> Grid:
    rows: list[list[Cell]] = [
        [
            label,
            *scores.confusion[number],
            percent_cell(scores.recall[number]),
            percent_cell(scores.precision[number]),
        ]
        for number, label in enumerate(head.labels)
    ]
    return Grid([_("Actual \\ predicted"), *head.labels, _("Recall %"), _("Precision %")], rows)


def class_figures(run: EvaluatedModel) -> dict[str, Any]:
    """The figures for scripts: the classes, the decision, each part's scores and the baselines'."""
    (head, evidence), own = class_parts(run), class_standing(run)
    parts = {key: evidence.of(part) for part, key in _PART_KEYS.items()}
    two = {"event": head.labels[head.event], "threshold": head.threshold} if len(head.classes) == 2 else {}

    def figures(scores: ClassScores) -> dict[str, Any]:
        return {name: value for name, value in msgspec.structs.asdict(scores).items() if two or name != "auc"}

    return {
        "classes": list(head.labels),
        **two,
        "miss_costs": dict(zip(head.labels, head.miss_costs, strict=True)),
        **{key: figures(rows.scores(head)) if rows else None for key, rows in parts.items()},
        "baselines": {"commonest": figures(own.commonest), "logistic": figures(own.logistic)},
    }


def _score_cells(scores: ClassScores, with_auc: bool) -> list[Cell]:
    auc = figure_cell(scores.auc, 3)
    shares = percent_cell(scores.accuracy), percent_cell(scores.balanced_accuracy)
    return [scores.rows, *shares, Figure(scores.log_loss, 3), *[auc] * with_auc]
