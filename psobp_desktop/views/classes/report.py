"""What reports say of a model whose target is a category."""

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.evaluation.classes.remarks import decision_words
from psobp_desktop.evaluation.classes.standing import class_parts
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.chances import chance_name
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.decisions import threshold_choices
from psobp_desktop.views.classes.charts import threshold_chart
from psobp_desktop.views.classes.tables import class_metrics_grid, confusion_grid
from psobp_desktop.views.document import (
    EVERY_ROW,
    Block,
    Cell,
    Grid,
    Heading,
    Paragraph,
    Section,
    percent_cell,
)
from psobp_desktop.views.run.charts import part_label

_PAGE_CLASSES = 8  # the columns of a confusion matrix that fit a page


def confusion_title(run: EvaluatedModel) -> str:
    return _("{part}: confusion matrix", part=part_label(class_parts(run)[1].judged_on, run))


def class_accuracy_blocks(run: EvaluatedModel) -> list[Block]:
    """The confusion matrix, in as many pieces as fit a page, and then the scores beside the baselines'."""
    grid, count = confusion_grid(run), len(class_parts(run)[0].classes)
    pieces = []
    for first in range(1, count + 1, _PAGE_CLASSES):
        kept = [0, *range(first, first + _PAGE_CLASSES if first + _PAGE_CLASSES <= count else count + 3)]
        pieces.append(Grid([grid.header[at] for at in kept], [[row[at] for at in kept] for row in grid.rows]))
    return [Heading(confusion_title(run)), *pieces, class_metrics_grid(run)]


def threshold_blocks(run: Run) -> list[Block]:
    """The threshold of two classes, with what others would give on the validation rows."""
    if len((head := class_parts(run)[0]).classes) != 2:
        return []
    points = threshold_choices(run)
    return [Paragraph(str(decision_words(head))), *([threshold_chart(points, head)] if points else [])]


def class_counts_grid(head: ClassHead, predicted: np.ndarray, actual: np.ndarray) -> Grid:
    """How many rows are predicted as each class and, with any lab results, how many of those were right."""
    rows: list[list[Cell]] = [
        [
            label,
            *(int(own.sum()) for own in (predicted == at, actual == at, (actual == at) & (predicted == at))),
        ]
        for at, label in enumerate(head.labels)
    ]
    header = [_("Class"), _("Rows predicted"), _("Actual"), _("Of those, caught")]
    width = 4 if (actual >= 0).any() else 2
    return Grid(header[:width], [row[:width] for row in rows])


def class_terms() -> list[list[Cell]]:
    return [
        [_("Recall %"), _("Of the rows that really are of a class, the share that is predicted as it.")],
        [_("Precision %"), _("Of the rows that are predicted as a class, the share that really is of it.")],
        [
            _("Balanced accuracy %"),
            _("The mean of the classes' recalls, so that a rare class counts in full."),
        ],
        [_("Log loss"), _("The error of the probabilities: 0 is perfect, and a sure miss weighs most.")],
        ["AUC", _("The area under the ROC curve: 1 is perfect, and 0.5 is guessing.")],
        [_("Verdict"), _("A good model must beat always predicting the commonest class, beyond chance.")],
    ]


def chance_columns(
    head: ClassHead, chances: np.ndarray, predicted: np.ndarray
) -> list[tuple[str, list[Cell]]]:
    """The predicted class of each row of `chances` (rows, classes), and the chance that matters most."""
    labels: list[Cell] = [head.labels[number] if number >= 0 else None for number in predicted]
    two = len(head.classes) == 2
    shown = chances[:, head.event] if two else chances[np.arange(len(chances)), predicted]
    name = chance_name(head.labels[head.event]) if two else _("Chance of the predicted class")
    percents = [percent_cell(own) for own in shown.tolist()]
    return [(_("Predicted"), labels), (f"{name} (%)", percents)]


def class_rows_section(run: EvaluatedModel) -> Section:
    """Each part's rows with their actual and predicted classes."""
    head, evidence = class_parts(run)
    rows = list[list[Cell]]()
    header = [_("Data row"), _("Used for"), _("Actual")]
    for part in (Part.TEST, Part.VALIDATION, Part.TRAINING):
        if own := evidence.of(part):
            chances, used = own.probabilities.astype(float), part_label(part, run)
            names, cells = zip(*chance_columns(head, chances, head.decide(chances)), strict=True)
            rows += [
                [row + 1, used, head.labels[actual], *shown]
                for row, actual, *shown in zip(own.rows.tolist(), own.actual.tolist(), *cells, strict=True)
            ]
    header += names
    return Section(_("Actual and predicted"), [Grid(header, rows, most_printed=EVERY_ROW)])
