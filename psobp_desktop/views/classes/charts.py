"""The charts of a run whose target is a category, in the current language."""

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.classes.metrics import OperatingPoints
from psobp_desktop.evaluation.classes.standing import class_parts
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.model.chances import chance_name
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.views.charts import BLUE, GREY, ORANGE, PALETTE, VERMILION, Chart, Series, Style
from psobp_desktop.views.colours import TONE_INKS
from psobp_desktop.views.run.charts import part_label

_MOST_POINTS, _MOST_RINGS = 1000, 60
_MARKED = "#" + TONE_INKS[Tone.POOR]


def curve_charts(run: EvaluatedModel) -> list[Chart]:
    """The ROC and precision-recall curves of the judging part, each class against all others.

    Of two classes the rarer is drawn, with the present threshold; of many, those that are missed most.
    """
    head, evidence = class_parts(run)
    scores, two = evidence.judged.scores(head), len(head.classes) == 2
    present = [number for number, count in enumerate(scores.class_rows) if 0 < count < scores.rows]
    weakest = sorted(present, key=lambda number: scores.recall[number] or 0)[: len(PALETTE)]
    drawn = [number for number in present if number == head.event] if two else sorted(weakest)
    roc, precision = list[Series](), list[Series]()
    for number, colour in zip(drawn, PALETTE, strict=False):
        points, label = evidence.judged.operating_points(number), head.labels[number]
        roc.append(_percents(label, points.false_alarm_rate, points.recall, Style.LINE, colour))
        precision.append(_percents(label, points.recall[1:], points.precision[1:], Style.LINE, colour))
    ends = np.array([0.0, 1.0])
    roc.append(_percents(_("Guessing"), ends, ends, Style.DASHED, GREY))
    if two and drawn:
        count, caught = scores.class_rows[head.event], scores.caught(head.event)
        alarms, name = scores.false_alarms(head.event), _("Threshold")
        recall = np.array([caught / count])
        precision.append(_percents(_("Guessing"), ends, np.full(2, count / scores.rows), Style.DASHED, GREY))
        roc.append(_percents(name, np.array([alarms / (scores.rows - count)]), recall, Style.MARK, VERMILION))
        if caught + alarms:
            share = np.array([caught / (caught + alarms)])
            precision.append(_percents(name, recall, share, Style.MARK, VERMILION))
    part = part_label(evidence.judged_on, run)
    area = "" if scores.auc is None else f"  AUC = {scores.auc:.3f}"
    if len(present) > len(PALETTE):
        part = _("{part}, the {count} classes missed most", part=part, count=len(drawn))
    return [
        Chart(_("{part}: ROC curve", part=part) + area, _("False alarm rate %"), _("Recall %"), roc),
        Chart(_("{part}: precision and recall", part=part), _("Recall %"), _("Precision %"), precision),
    ]


def threshold_chart(points: OperatingPoints, head: ClassHead) -> Chart:
    """What each threshold catches and how often it raises a false alarm, with the present one."""
    thresholds = points.thresholds[::-1]
    series = [
        Series(name, thresholds, 100 * shares[::-1], Style.LINE, colour).thinned(_MOST_POINTS)
        for name, shares, colour in (
            (_("Recall %"), points.recall, BLUE),
            (_("False alarm rate %"), points.false_alarm_rate, ORANGE),
        )
    ]
    now = Series(_("Threshold"), np.full(2, head.threshold), np.array([0.0, 100.0]), Style.DASHED, VERMILION)
    return Chart(_("Validation rows"), _("Threshold"), "%", [*series, now])


def chance_chart(
    head: ClassHead, title: str, x: np.ndarray, x_label: str, chances: np.ndarray, actual: np.ndarray
) -> Chart:
    """The chances (rows, classes) over rows or time: the rarer class's of two, or else the predicted one's.

    `actual` holds class numbers, or NaN where there is no result. Known events, or misses, are marked.
    """
    known, predicted = ~np.isnan(actual), head.decide(chances)
    if len(head.classes) == 2:
        label, y = head.labels[head.event], 100 * chances[:, head.event]
        ends = x[[0, -1]] if len(x) else x
        series = [
            Series(_("Predicted"), x, y, Style.DOTS, BLUE),
            Series(_("Threshold"), ends, np.full(len(ends), 100 * head.threshold), Style.DASHED, GREY),
        ]
        marked, name, y_label = actual == head.event, _("Really “{label}”", label=label), chance_name(label)
    else:
        y = 100 * chances[np.arange(len(x)), predicted]
        commonest = np.argsort(
            -np.bincount(predicted[predicted >= 0], minlength=len(head.classes)), kind="stable"
        )
        series = [
            Series(head.labels[number], x[own], y[own], Style.DOTS, colour)
            for number, colour in zip(sorted(commonest[: len(PALETTE)]), PALETTE, strict=False)
            if (own := predicted == number).any()
        ]
        if (rest := np.isin(predicted, commonest[len(PALETTE) :])).any():
            series.append(Series(_("All others"), x[rest], y[rest], Style.DOTS, GREY))
        marked, name, y_label = known & (actual != predicted), _("Wrong"), _("Chance of the predicted class")
    if marked.any():
        series.append(
            Series(
                name, x[marked], y[marked], Style.MARK if marked.sum() <= _MOST_RINGS else Style.DOTS, _MARKED
            )
        )
    return Chart(title, x_label, f"{y_label} (%)", [own.thinned(_MOST_POINTS) for own in series], trend=True)


def _percents(name: str, x: np.ndarray, y: np.ndarray, style: Style, colour: str) -> Series:
    return Series(name, 100 * x, 100 * y, style, colour).thinned(_MOST_POINTS)
