"""A classifier's threshold, or the cost of a miss. It is saved with the model, and needs no training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.evaluation.classes.metrics import OperatingPoints
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.study.runs.run import Run

ONLY_FOR_CLASSES = text("A threshold or the cost of a miss applies only where the target is a category.")
NO_LIMITS_FOR_CLASSES = text("Limits and tolerances apply to a number, and this target holds classes.")

_LARGEST_COST = 1e6


def with_threshold(run: Run, threshold: float) -> Run:
    """The run of two classes that predicts the rarer one above this probability."""
    head = _head_of_two(run)
    if not 1 / _LARGEST_COST <= threshold <= 1 - 1 / _LARGEST_COST:
        raise UserError(text("The threshold must lie between 0 and 1."))
    return with_class_head(run, head.with_threshold(threshold))


def with_miss_cost(run: Run, cost: float, label: str | None = None) -> Run:
    """The run in which missing a class, by default the rarest, costs as much as `cost` other errors."""
    head = _head(run)
    if not 1 / _LARGEST_COST <= cost <= _LARGEST_COST:
        raise UserError(
            text("The cost of a miss must be above 0, and at most {most:,.0f}.", most=_LARGEST_COST)
        )
    return with_class_head(
        run, head.with_miss_cost(head.event if label is None else head.classes.number(label), cost)
    )


def with_class_head(run: Run, head: ClassHead) -> Run:
    return replace(run, model=replace(run.model, class_head=head))


def with_decision_of(old: Run, new: Run) -> Run:
    """The new run with the old one's threshold or costs of a miss, if both are classifiers."""
    before, head = old.model.class_head, new.model.class_head
    if not (before and head):
        return new
    costs = dict(zip(before.labels, before.miss_costs, strict=True))  # a class may have come or gone since
    return with_class_head(new, replace(head, miss_costs=tuple(costs.get(own, 1.0) for own in head.labels)))


def threshold_choices(run: Run) -> OperatingPoints | None:
    """What each threshold gives on the validation rows. Test rows must not help to choose one.

    None where every row was a test row in its turn, or the validation rows lack a class.
    """
    head, rows = _head_of_two(run), run.classes and run.classes.validation
    if not rows or run.data.folds or len(np.unique(rows.actual)) < 2:
        return None
    return rows.operating_points(head.event)


def threshold_to_catch(run: Run, share: float) -> float:
    """The highest threshold that catches this share of the rarer class, on the validation rows."""
    if not 0 < share <= 1:
        raise UserError(text("The share to catch must be above 0, and at most 100%."))
    if (points := threshold_choices(run)) is None:
        raise UserError(
            text("Too few rows are held out to find a threshold on. Give the cost of a miss instead.")
        )
    found = points.thresholds[np.argmax(points.recall >= share)]
    return float(np.clip(found, 1 / _LARGEST_COST, 1 - 1 / _LARGEST_COST))


@dataclass(frozen=True, kw_only=True)
class TypedDecision:
    """What was typed for --threshold, --catch or --miss-cost. Only one of them may be given."""

    threshold: str | None = None
    catch: str | None = None
    miss_costs: Sequence[str] = ()  # each "COST" or "LABEL=COST"

    def __post_init__(self) -> None:
        if (self.threshold is not None) + (self.catch is not None) + bool(self.miss_costs) > 1:
            raise UserError(
                text("Give only one of the threshold, the share to catch and the cost of a miss.")
            )
        for typed in filter(
            None, [self.threshold, self.catch, *(own.rpartition("=")[2] for own in self.miss_costs)]
        ):
            _number(typed)

    def __bool__(self) -> bool:
        return self.threshold is not None or self.catch is not None or bool(self.miss_costs)

    def applied_to(self, run: Run) -> Run:
        for entry in self.miss_costs:
            label, _sign, cost = entry.rpartition("=")
            run = with_miss_cost(run, _number(cost), label.strip() or None)
        if self.catch is not None:
            return with_threshold(run, threshold_to_catch(run, _number(self.catch)))
        return run if self.threshold is None else with_threshold(run, _number(self.threshold))


def _number(typed: str) -> float:
    entry = typed.strip()
    try:
        number = float(entry[:-1]) / 100 if entry.endswith(("%", "％")) else float(entry)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise UserError(text("“{value}” is not a number.", value=typed))
    return number


def _head(run: Run) -> ClassHead:
    if run.model.class_head is None:
        raise UserError(ONLY_FOR_CLASSES)
    return run.model.class_head


def _head_of_two(run: Run) -> ClassHead:
    if len((head := _head(run)).classes) != 2:
        raise UserError(text("A threshold applies to two classes. With more, give the cost of a miss."))
    return head
