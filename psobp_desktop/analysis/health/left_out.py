"""Rows that a health check must not judge by, and rows whose absence must not flatter the model."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.findings import Finding, finding
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.names import find_column
from psobp_desktop.core.table import Table, with_held
from psobp_desktop.core.times import main_time_column, moments
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.features.rows.usable import Unusable, usable_mask
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.model import Model

_LONG_STEP = 0.9  # a quantile of the steps between a source's values
_FEW = 2
_ALPHA = 0.05


def overdue_rows(model: Model, table: Table) -> dict[str, np.ndarray]:
    """For each input joined by time, a mask of the rows that hold its last value past its usual step.

    Its file ends early, and the errors there are no fault of the model.
    """
    clock, found = main_time_column(table), {}
    for spec in model.derivation.sources:
        column = find_column(table, spec.name)
        if not (clock and column) or column.held is None or spec in model.target_specs:
            continue
        times = moments(clock)
        own = np.unique(times[~column.gaps & ~np.isnan(times)])
        if len(own) > 1 and table.joins[column.joined - 1].plan.rule.age:
            is_held = ~with_held(table, [column.name])[column.name].gaps
            found[spec.name] = is_held & (times >= own[-1] + np.quantile(np.diff(own), _LONG_STEP))
    return found


@dataclass(frozen=True)
class RuledOut:
    """The measured values that a rule on their target leaves out."""

    rule: Finding
    count: int

    @property
    def headline(self) -> Text:
        return text(
            "Unsure: {count} measured values fail {rule}, far more than in training.",
            count=self.count,
            rule=self.rule,
        )


def ruled_out(run: EvaluatedModel, unusable: Unusable, target: int) -> RuledOut | None:
    """What a rule on the target leaves out, if that is over twice its share in training, beyond chance.

    Such a rule drops the very rows on which the plant has left the model behind.
    """
    from scipy.special import pdtrc

    formulas = run.model.derivation.formulas
    measured = set(raw_names([run.model.target_specs[target].name], formulas)) - set(
        input_groups(run.model.derivation)
    )
    kept = sum(
        count for part, count in zip(Part, run.data.part_rows, strict=True) if part is not Part.LEFT_OUT
    )
    before = {
        own.values["reason"]: own.values["count"] for own in run.data.notices if own.code == "rows_left_out"
    }
    for rule in run.model.derivation.rules:
        reason = finding("rule_broken", rule=rule.words)
        if reason not in unusable or measured.isdisjoint(raw_names([rule.column], formulas)):
            continue
        others = usable_mask({own: rows for own, rows in unusable.items() if own != reason})
        count, dropped = int(np.count_nonzero(others & unusable[reason])), before.get(reason, 0) + 1
        expected = others.sum() * dropped / (kept + dropped)
        if count > _FEW and pdtrc(count - 1, 2 * expected) < _ALPHA:
            return RuledOut(rule.words, count)
    return None
