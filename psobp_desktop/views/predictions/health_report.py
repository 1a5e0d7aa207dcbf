"""What is shown and saved of a health check, in the current language."""

import numpy as np

from psobp_desktop.analysis.health.check import Check, TargetCheck
from psobp_desktop.analysis.health.classes import ClassCheck
from psobp_desktop.analysis.health.verdict import CONTROL_LIMIT, health_verdict
from psobp_desktop.core.language import _, listing
from psobp_desktop.core.names import in_units, labelled
from psobp_desktop.core.results import Result
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.classes.metrics import ClassScores
from psobp_desktop.evaluation.classes.standing import class_parts
from psobp_desktop.evaluation.privacy import shareable_notices, used_columns
from psobp_desktop.evaluation.verdict import correction_notes
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.study.runs.remedies import Retrained, retraining_verdict
from psobp_desktop.views.charts import BLUE, GREY, ORANGE, VERMILION, Chart, Series, Style
from psobp_desktop.views.classes.charts import chance_chart
from psobp_desktop.views.document import (
    Block,
    Cell,
    Document,
    Figure,
    Grid,
    Heading,
    Section,
    error_decimals,
    paragraphs,
    percent_cell,
)
from psobp_desktop.views.report_parts import identity_grid, verdict_blocks, verdict_paragraph

_MOST_DOTS, _MOST_MARKS = 2000, 200


def health_findings(check: Check, target: int) -> tuple[Grid, Chart]:
    """The figures and the chart of one of the `judged` targets."""
    if classes := check.classes:
        head, (x, x_label) = class_parts(check.run)[0], _axis(check, check.rows)
        chart = chance_chart(head, _("Actual and predicted"), x, x_label, classes.chances, classes.actual)
        return _class_figures_grid(head, classes), chart
    found = check.targets[target]
    assert found is not None
    return figures_grid(check, target, found), control_chart(check, target, found)


def _class_figures_grid(head: ClassHead, found: ClassCheck) -> Grid:
    def cells(scores: ClassScores | None) -> list[Cell]:
        if scores is None:
            return [None] * 4
        caught = scores.recall[head.event] if two else scores.balanced_accuracy
        return [
            scores.rows,
            percent_cell(scores.accuracy, 0),
            percent_cell(caught, 0),
            Figure(scores.log_loss, 3),
        ]

    two = len(head.classes) == 2
    recall = _("“{label}” caught (%)", label=head.labels[head.event]) if two else _("Balanced accuracy %")
    names: list[Cell] = [_("Rows"), _("Accuracy %"), recall, _("Log loss")]
    rows = [list(row) for row in zip(names, cells(found.then), cells(found.now), strict=True)]
    return Grid(["", _("When trained"), _("Now")], rows)


def _axis(check: Check, rows: np.ndarray) -> tuple[np.ndarray, str]:
    x, x_label = rows + 1.0, _("Data row")
    if check.times is not None and not np.isnat(check.times[rows]).any():
        x, x_label = check.times[rows], _("Time")
    elif (np.diff(x) < 0).any():
        x, x_label = np.arange(1.0, len(x) + 1), _("Sample")
    return x, x_label


def control_chart(check: Check, target: int, found: TargetCheck) -> Chart:
    errors, (x, x_label) = found.errors, _axis(check, found.rows)
    count, limit, ends = len(errors), CONTROL_LIMIT * found.reference.rmse, x[[0, -1]]
    window, sums = max(1, min(10, count // 2), count // 25), np.cumsum(np.append(0, errors))
    series = [
        Series("", x, errors, Style.DOTS, BLUE).thinned(_MOST_DOTS),
        Series("", ends, np.zeros(2), Style.LINE, GREY),
        Series("", ends, np.full(2, -limit), Style.DASHED, VERMILION),
        Series(f"±{CONTROL_LIMIT} RMSE", ends, np.full(2, limit), Style.DASHED, VERMILION),
        Series(
            _("Bias (mean of {count})", count=window),
            x[window - 1 :],
            (sums[window:] - sums[:-window]) / window,
            Style.LINE,
            ORANGE,
        ).thinned(_MOST_DOTS),
    ]
    if (beyond := np.abs(errors) > limit).any():
        series.append(Series("", x[beyond], errors[beyond], Style.DOTS, VERMILION).thinned(_MOST_MARKS))
    label = in_units(_("Predicted − measured"), check.run.model.target_specs[target])
    return Chart(_("Control chart"), x_label, label, series, trend=True)


def figures_grid(check: Check, target: int, found: TargetCheck) -> Grid:
    before = check.run.scores[target]
    stated, now = before.model.of(check.run.judged_on(target)), found.scores
    assert stated is not None
    places = error_decimals(found.reference.rmse)
    rows: list[list[Cell]] = [
        [_("Rows"), stated.rows, now.rows],
        ["RMSE", Figure(stated.rmse, places), Figure(now.rmse, places)],
        [_("Bias"), Figure(stated.bias, places), Figure(now.bias, places)],
        [_("In the 90% interval (%)"), percent_cell(before.coverage, 0), percent_cell(found.coverage, 0)],
    ]
    return Grid(["", _("When trained"), _("Now")], rows)


def shifts_grid(check: Check, brief: bool = False) -> Grid:
    rows: list[list[Cell]] = []
    for shift in check.shifts:
        is_number = shift.level is None
        name = labelled(shift.spec) if is_number else f"{shift.spec.name} = {shift.level} (%)"
        means = [Figure(mean) if is_number else percent_cell(mean, 0) for mean in (shift.then, shift.now)]
        more = [] if brief else [Figure(shift.size, 1), percent_cell(shift.outside, 0)]
        rows.append([name, *means, *more])
    header = [_("Mean of input"), _("When trained"), _("Now")]
    header += [] if brief else [_("Shift in standard deviations"), _("Outside the training range (%)")]
    shifted = tuple(row for row, shift in enumerate(check.shifts) if shift.shifted)
    return Grid(header, rows, strong_rows=shifted, tones=dict.fromkeys(shifted, Tone.CAUTION))


def contest_grid(retrained: Retrained) -> Grid:
    rows: list[list[Cell]] = []
    for spec, contest in zip(retrained.run.model.target_specs, retrained.contests, strict=True):
        if contest and contest.accuracies:
            models = zip(
                (_("Old model"), _("New model")), (contest.old, contest.new), contest.accuracies, strict=True
            )
            rows = [[name, own.rows, percent_cell(right), Figure(own.rmse, 3)] for name, own, right in models]
            return Grid([_("Model"), _("Rows"), _("Accuracy %"), _("RMSE of the probabilities")], rows)
        if contest:
            places = error_decimals(min(contest.old.rmse, contest.new.rmse), 4)
            rows += [
                [labelled(spec), name, own.rows, *(Figure(v, places) for v in (own.rmse, own.mae, own.bias))]
                for name, own in ((_("Old model"), contest.old), (_("New model"), contest.new))
            ]
    return Grid([_("Target"), _("Model"), _("Rows"), "RMSE", "MAE", _("Bias")], rows)


def health_report(check: Check, retrained: Retrained | None = None) -> Document:
    run, blocks = check.run, list[Block]()
    for target in check.judged:
        blocks += [
            Heading(labelled(run.model.target_specs[target])),
            *verdict_blocks(health_verdict(check, target)),
        ]
        blocks += health_findings(check, target)
        blocks += paragraphs(correction_notes(run, target))
    if retrained:
        blocks += [Heading(_("Retrained with this data")), *verdict_blocks(retraining_verdict(retrained))]
        blocks += [contest_grid(retrained)] if any(retrained.contests) else []
    blocks += [Heading(_("Inputs")), shifts_grid(check), Heading(_("Model")), verdict_paragraph(run)]
    blocks.append(Grid([], [*identity_grid(run).rows, [_("Checked on"), check.table.source]]))
    if notices := [*shareable_notices(check.table.notices, used_columns(run.recipe)), *check.notices]:
        blocks += [Heading(_("Left out or assumed")), *paragraphs(notices)]
    title = _("Health check: {targets}", targets=listing((s.name for s in run.model.target_specs), most=3))
    return Document(title, [Section(_("Health check"), blocks)], result=Result.HEALTH_CHECK)
