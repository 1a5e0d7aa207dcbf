"""A model's errors on newer rows with measured values."""

from dataclasses import dataclass, replace
from threading import Event

import numpy as np
from msgspec import structs

from psobp_desktop.analysis.health.classes import ClassCheck, judge_classes
from psobp_desktop.analysis.health.corners import Corner, worst_corner
from psobp_desktop.analysis.health.judgement import (
    FEWEST_FOR_GOOD,
    LEAST_GROWTH,
    Health,
    Judgement,
    Reason,
    Reference,
    judge,
)
from psobp_desktop.analysis.health.left_out import RuledOut, overdue_rows, ruled_out
from psobp_desktop.analysis.health.shifts import InputShift, blank_inputs, input_shifts
from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.findings import ColumnName, finding
from psobp_desktop.core.language import Text, joined_sentences, listing, text
from psobp_desktop.core.names import find_column, require_columns
from psobp_desktop.core.numerals import LARGEST_VALUE
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.statistics import variance_inflation
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.core.times import main_time_column
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.evaluation.metrics import Scores, score
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.features.rows.hashes import is_among, portable_hashes
from psobp_desktop.features.rows.usable import Unusable, left_out_notices, unusable_rows, usable_mask
from psobp_desktop.features.splitting.split import Part, time_rank
from psobp_desktop.model.prediction import Prediction, derive, predict

FEWEST_ROWS = 5
_ENOUGH_TEST_ROWS = 100
_CORNER_CELLS = 1_000_000  # rows x inputs that are searched for a corner
_INTERVAL_RMSES = 3.3  # the width of a 90% interval of normal errors


@dataclass(frozen=True)
class Blank:
    """An input that is blank far more often than in training."""

    name: str
    count: int
    among: int


@dataclass(frozen=True)
class TargetCheck:
    """One target's errors on the new rows, and the judgement of them."""

    rows: np.ndarray  # of the table, oldest first
    errors: np.ndarray  # predicted minus measured
    scores: Scores
    coverage: float
    reference: Reference
    judgement: Judgement
    corner: Corner | None = None
    corner_errors: np.ndarray | None = None  # of the rows in it
    blanks: tuple[Blank, ...] = ()  # the most blank first
    ruled_out: RuledOut | None = None

    def because(self, reason: Reason) -> "TargetCheck":
        return replace(self, judgement=replace(self.judgement, reason=reason))


@dataclass(frozen=True)
class Check:
    """A model's health on a table of newer rows."""

    run: EvaluatedModel
    table: Table
    times: np.ndarray | None  # for each row of the table
    targets: list[TargetCheck | None]  # None where too few rows were measured
    shifts: list[InputShift]
    notices: list[Text]
    rows: np.ndarray  # that could be scored, oldest first
    classes: ClassCheck | None = None  # of a classifier, whose one place in `targets` is then None

    @property
    def judged(self) -> list[int]:
        """The targets that had enough measured rows."""
        return [target for target, found in enumerate(self.targets) if found or self.classes]

    @property
    def health(self) -> Health:
        """That of the worst target. Of one with too few measured rows, nothing can be told."""
        if self.classes:
            return self.classes.health
        healths = (target.judgement.health if target else Health.UNSURE for target in self.targets)
        return max(healths, key=list(Health).index)

    def concern(self, target: int) -> int:
        """The gravity of a target's health, to sort by; -1 where it was not judged."""
        found = self.targets[target]
        return list(Health).index(found.judgement.health) if found else -1


@dataclass(frozen=True)
class ScoredRows:
    """A table's predictions beside its measured values, and the rows that cannot be scored."""

    prediction: Prediction
    inputs: list[Column]
    measured: np.ndarray  # (rows, targets)
    unusable: Unusable

    @property
    def usable(self) -> np.ndarray:
        return usable_mask(self.unusable)


def scored_rows(run: EvaluatedModel, table: Table, stop: Event | None = None) -> ScoredRows:
    """What a model makes of a table. `table` should be read with the model's `known_specs`."""
    model = run.model
    names = [spec.name for spec in model.target_specs]
    completed = model.derivation.completed(table, names)
    if not any(find_column(completed, name) for name in names):
        require_columns(table, raw_names(names, model.derivation.formulas))
    overdue = overdue_rows(model, table)
    prediction, (table, derived) = predict(model, table, stop), derive(model, table)
    blank, rows = np.full(len(table), np.nan), np.arange(len(table))
    targets = [
        find_column(table, spec.name) or Column(structs.replace(spec, kind=Kind.NUMBER), blank)
        for spec in model.target_specs
    ]
    targets = [model.class_head.classes.coded(targets[0])] if model.class_head else targets
    if words := [column.name for column in targets if column.kind is not Kind.NUMBER]:
        raise UserError(
            text("The target {name} holds text or dates. A target must be numbers.", name=words[0])
        )
    targets = [
        replace(c, values=np.where(np.abs(c.values) > LARGEST_VALUE, np.nan, c.values)) for c in targets
    ]
    measured = np.column_stack([column.values for column in targets])
    unusable = unusable_rows(table, model.derivation, derived, targets)
    unusable[finding("no_prediction")] = ~(np.abs(prediction.predicted) < LARGEST_VALUE).all(axis=1)
    if prediction.lab and derived.steady is not None:  # a soft sensor is not blamed for where the file begins
        unusable[finding("no_history")] = derived.steady
        unusable[finding("no_lab_result")] = (np.isnan(prediction.lab.ages) & ~np.isnan(measured)).any(axis=1)
    for name, late in overdue.items():
        unusable[finding("overdue", name=ColumnName(name))] = np.pad(late, (0, len(table) - len(late)))
    if run.seen_rows is not None:
        telling = derived.inputs
        if model.refinements:  # a forecast's inputs change with the history that comes with a row
            time_column = model.derivation.time_column
            telling = require_columns(table, [time_column.name] if time_column else [])
        seen = is_among(portable_hashes(telling + targets, rows), run.seen_rows)
        unusable[finding("trained_on")] = seen
    return ScoredRows(prediction, derived.inputs, measured, unusable)


def check_health(run: EvaluatedModel, table: Table, stop: Event | None = None) -> Check:
    scored = scored_rows(run, table, stop)
    longer, time_column = scored.prediction.table, run.model.derivation.time_column
    order = (find_column(longer, time_column.name) if time_column else None) or main_time_column(longer)
    order = order if order and order.kind in (Kind.TIME, Kind.NUMBER) and not order.gaps.all() else None
    rows = np.argsort(time_rank(order, len(longer)), kind="stable")
    rows = rows[scored.usable[rows]]
    # To a soft sensor, the rows between the results are history, and so are not left out.
    history = finding("no_target") if run.model.correctors else None
    left_out = left_out_notices(scored.unusable, len(table))
    notices: list[Text] = [notice for notice in left_out if notice.values["reason"] != history]
    targets, classes = list[TargetCheck | None](), None
    for target, spec in enumerate(run.model.target_specs):
        check_stop(stop)
        own = rows[~np.isnan(scored.measured[rows, target])]
        enough = len(own) >= FEWEST_ROWS
        targets.append(_diagnosis(run, scored, target, own) if enough and not run.classes else None)
        if enough and run.classes:
            rows, classes = own, _class_diagnosis(run, scored, own)
        if not enough:
            words = {"name": spec.name, "count": len(own), "fewest": FEWEST_ROWS}
            notices.append(
                text("Too few new rows with a measured {name}: {count}, where {fewest} are needed.", **words)
            )
    if not (any(targets) or classes):
        raise UserError(joined_sentences(reversed(notices)))
    times = order.values if order and order.kind is Kind.TIME else None
    return Check(run, table, times, targets, input_shifts(run, scored.inputs, rows), notices, rows, classes)


def _class_diagnosis(run: EvaluatedModel, scored: ScoredRows, rows: np.ndarray) -> ClassCheck:
    """A classifier's health. As for a number, it is not blamed for rows on which it lacked an input."""

    def judged(rows: np.ndarray) -> ClassCheck:
        return judge_classes(run, scored.measured[rows, 0], scored.prediction.predicted[rows])

    found, masks = judged(rows), blank_inputs(run, scored.inputs, rows)
    if verdict(run, 0).tone is Tone.POOR:
        return replace(
            found, health=Health.RETRAIN, headline=text("Retrain: this model was poor from the start.")
        )
    if masks and found.health.is_alarm:
        whole = rows[~np.logical_or.reduce(list(masks.values()))]
        if len(whole) < FEWEST_ROWS or not judged(whole).health.is_alarm:
            words = text("Unsure: the errors are large where {names} is blank.", names=listing(masks, most=3))
            return replace(found, health=Health.UNSURE, headline=words)
    if found.health is Health.GOOD and (hidden := ruled_out(run, scored.unusable, 0)):
        return replace(found, health=Health.UNSURE, headline=hidden.headline)
    return found


def _diagnosis(run: EvaluatedModel, scored: ScoredRows, target: int, rows: np.ndarray) -> TargetCheck:
    """One target's health. The model is not blamed for rows on which it lacked an input."""
    found, masks = _target_check(run, scored, target, rows), blank_inputs(run, scored.inputs, rows)
    if masks and found.judgement.health is not Health.GOOD:
        whole = rows[~np.logical_or.reduce(list(masks.values()))]
        without = _target_check(run, scored, target, whole) if len(whole) >= FEWEST_ROWS else None
        if without and without.judgement.health.is_alarm:
            found = without
        elif found.judgement.reason is not Reason.FEW_ROWS and (
            without is None or _errs_more(found, without)
        ):
            found = found.because(Reason.BLANK_INPUT)
    blanks = (Blank(name, int(mask.sum()), len(rows)) for name, mask in masks.items())
    found = replace(found, blanks=tuple(sorted(blanks, key=lambda blank: -blank.count)))
    if found.judgement.health is Health.GOOD and (hidden := ruled_out(run, scored.unusable, target)):
        found = replace(found, ruled_out=hidden).because(Reason.RULED_OUT)
    return found.because(Reason.POOR_MODEL) if verdict(run, target).tone is Tone.POOR else found


def _errs_more(found: TargetCheck, without: TargetCheck) -> bool:
    """Whether the rows that `without` lacks have clearly larger errors than its own."""
    others = found.errors[~np.isin(found.rows, without.rows)]
    return bool(np.abs(others).mean() > LEAST_GROWTH * np.abs(without.errors).mean())


def _target_check(run: EvaluatedModel, scored: ScoredRows, target: int, rows: np.ndarray) -> TargetCheck:
    prediction, measured = scored.prediction, scored.measured[rows, target]
    predicted, low, high = (a[rows, target] for a in (prediction.predicted, prediction.low, prediction.high))
    scores, reference, errors = score(measured, predicted), reference_of(run, target), predicted - measured
    assert scores is not None
    coverage = float(np.mean((low <= measured) & (measured <= high)))
    corrected = any(c.shifts[target] and c.source == prediction.table.source for c in run.corrections)
    judgement = judge(errors, reference, len(run.scores), corrected)
    found = TargetCheck(rows, errors, scores, coverage, reference, judgement)

    # Where the interval is wide, the model never claimed to be as accurate as its RMSE.
    sizes = np.abs(judgement.unexplained) / np.maximum(reference.rmse, (high - low) / _INTERVAL_RMSES)
    sample = subsample(np.arange(len(rows)), max(2000, _CORNER_CELLS // len(scored.inputs)))
    old_sizes = np.abs(reference.errors)
    inflation = variance_inflation(old_sizes - old_sizes.mean(), FEWEST_FOR_GOOD)
    codes = run.model.codes(scored.inputs, rows[sample])
    # A corner of a forecast's inputs would be none that the plant could name.
    corner = (
        None if run.model.refinements else worst_corner(run.model.inputs, codes, sizes[sample], inflation)
    )
    if corner:
        found = replace(found, corner=corner, corner_errors=errors[sample][corner.inside])
        return found.because(Reason.CORNER)
    copies = len(np.unique(predicted + 1j * measured)) < FEWEST_FOR_GOOD  # as of a plant at rest
    return found.because(Reason.FEW_ROWS) if copies and judgement.health is Health.GOOD else found


def reference_of(run: EvaluatedModel, target: int) -> Reference:
    """The reference errors: those of the test rows and, where they are few, of the validation rows too."""
    errors = np.zeros(0)
    for part in (Part.TEST, Part.VALIDATION):
        if len(errors) < _ENOUGH_TEST_ROWS:
            rows, predicted = run.points.of(target, part)
            errors = np.append((predicted - run.points.measured[:, target])[rows], errors)
    stated = run.judged_scores(target)
    errors = errors if len(errors) else np.array([-stated.rmse, stated.rmse])
    # An exact fit is not held to the noise of floating point.
    rmse = max(stated.rmse, 1e-6 * run.model.targets[target].spread)
    return Reference(errors, rmse, run.data.part_rows[Part.TRAINING], stated.rows)
