"""From a table and a recipe to a finished run, yielding progress on the way."""

import dataclasses
from collections.abc import Generator, Sequence
from contextlib import suppress
from threading import Event
from time import perf_counter

import numpy as np
from msgspec.structs import replace

from psobp_desktop import __version__
from psobp_desktop.analysis.explaining import cross_validated_importance, held_out_importance
from psobp_desktop.analysis.importance import Importance
from psobp_desktop.core.errors import Stopped, check_stop
from psobp_desktop.core.findings import Finding, finding
from psobp_desktop.core.progress import finish
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.table import Table, value_codes
from psobp_desktop.engine.threads import limit_blas
from psobp_desktop.evaluation.alternatives import find_simpler
from psobp_desktop.evaluation.baselines import last_values
from psobp_desktop.evaluation.choosing import ChoosingFitter
from psobp_desktop.evaluation.classes.evaluator import ClassEvaluator
from psobp_desktop.evaluation.cross_validation import FoldFitter, cross_validate, with_errors_of
from psobp_desktop.evaluation.data_facts import data_facts
from psobp_desktop.evaluation.directions import checked_against_data
from psobp_desktop.evaluation.evaluated import TYPICAL_ROWS
from psobp_desktop.evaluation.evaluator import CrossValidatedEvaluator, Evaluator
from psobp_desktop.evaluation.evidence import Points
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.workers import cores_for
from psobp_desktop.features.columns.constants import find_constants
from psobp_desktop.features.columns.mixtures import input_mixtures
from psobp_desktop.features.encoding import Category
from psobp_desktop.features.rows.hashes import distinctive_hashes
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.dynamics import sensor_notes, with_feeds, with_found_dynamics
from psobp_desktop.learners.fitted import Fitted, OutOfFold, Progress
from psobp_desktop.learners.linear import fit_line
from psobp_desktop.learners.methods import fit
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.domain import fit_domain
from psobp_desktop.model.model import Model
from psobp_desktop.study.runs.forecasting import train_forecast
from psobp_desktop.study.runs.plc_budget import within_budget
from psobp_desktop.study.runs.run import Run, timestamp
from psobp_desktop.study.specifications.decisions import with_decision_of

_HURRIED_WORK = 40_000_000  # rows x weights that can be judged in a moment
_WORTH_PROCESSES = 1.5  # seconds of work in the folds; a process takes about one to start


def train(table: Table, recipe: Recipe, stop: Event | None = None) -> Generator[Progress, None, Run]:
    """A new run, within its PLC budget, and with any simpler model that does as well."""
    started, stop = perf_counter(), stop or Event()
    selection = recipe.select(table)
    run = yield from _train(table, recipe, selection, stop)
    if selection.series:
        return _with_series(run, table)
    run = yield from within_budget(
        run,
        selection,
        lambda own, rivals: finish(_train(table, own, own.select(table), stop, rivals=rivals)),
        stop,
    )
    # With no test rows, the user wants only the model. A soft sensor is more than an equation.
    if recipe.settings.test_share != 0 and not run.downsized and not (selection.log or selection.classes):
        with suppress(Stopped):
            run = replace(run, simpler=find_simpler(run, table, selection, stop))
    return replace(_with_series(run, table), seconds=perf_counter() - started)


def _with_series(run: Run, table: Table) -> Run:
    """The run whose points know their series, so that no line of a chart jumps between them."""
    derivation = run.model.derivation
    by_group = derivation.soft_sensor and derivation.soft_sensor.by_group
    if not (derivation.group and (derivation.by_series or by_group)):
        return run
    codes = value_codes(run.recipe.prepared(table)[derivation.group.name])
    return replace(run, points=replace(run.points, series=codes[run.points.rows]))


def _train(
    table: Table,
    recipe: Recipe,
    selection: Selection,
    stop: Event,
    tested: Run | None = None,
    rivals: Sequence[Settings] = (),
) -> Generator[Progress, None, Run]:
    """A new run. After a `tested` one, it learns from every row, and that run's errors set its interval.

    Where its settings were chosen among `rivals`, each fold of a small table makes that choice again.
    """
    started, settings = perf_counter(), recipe.settings
    limit_blas()
    if tested:
        unseen_rows = selection.rows(Part.VALIDATION, Part.TEST)
        selection = _all_training(selection, selection.parts == Part.TEST)
    if selection.series:
        return (yield from train_forecast(table, recipe, selection, stop, tested))
    check_stop(stop)
    # All that does not need the trained network comes first, so that Stop has little left to wait for.
    facts = data_facts(table, recipe, selection)
    if tested and selection.log:
        selection = with_feeds(selection, tested.model.derivation.feeds)
    else:
        selection = with_found_dynamics(selection, settings.seed, stop)
    line = fit_line(selection, stop)
    domain = fit_domain(line.features, selection, stop)
    constants = find_constants(recipe.edits.applied_to(table), recipe.roles)
    seen_rows = distinctive_hashes(selection.inputs + selection.targets, selection.known_rows)
    last = last_values(table, recipe, selection)

    if tested:
        unseen = _unseen_predictions(tested, selection, unseen_rows, stop)
        fitted = yield from fit(selection, settings, stop, every_row=True)
        fitted = dataclasses.replace(fitted, out_of_fold=fitted.out_of_fold or unseen)
    else:
        fitted = Fitted(line) if settings.learner.is_baseline else (yield from fit(selection, settings, stop))

    by_folds = None
    if selection.folds:
        with suppress(Stopped):  # the model so far is then judged on its validation rows
            by_folds = yield from _cross_validated(selection, settings, rivals, fitted, stop)
            counts = (len(selection.sequence), 0, 0, facts.part_rows[Part.LEFT_OUT])
            facts = replace(facts, part_rows=counts, folds=len(selection.folds))
    stopped = stop.is_set() and not by_folds
    evaluator, notes = (by_folds, ()) if by_folds else _evaluated(selection, fitted, line, stop)
    importance: Importance | None
    if by_folds and by_folds.pooled:
        importance = cross_validated_importance(evaluator.model, selection, by_folds.pooled, settings.seed)
    else:
        epochs = len(fitted.bp.curves) if fitted.bp else 0
        importance = held_out_importance(evaluator.model, selection, epochs, settings.seed, stop)
    checks = tested.direction_checks if tested else checked_against_data(selection, settings, fitted, stop)
    return Run(
        created=timestamp(),
        app_version=__version__,
        model=replace(evaluator.model, domain=domain, constants=constants),
        recipe=recipe,
        data=facts,
        swarm=fitted.swarm,
        bp=fitted.bp,
        sizes=fitted.sizes,
        notes=(*notes, *sensor_notes(selection.derivation), *fitted.notes),
        stopped=stopped,
        scores=evaluator.target_scores(last),
        classes=evaluator.evidence if isinstance(evaluator, ClassEvaluator) else None,
        points=_with_levels(evaluator.points(), evaluator.model, selection),
        importance=importance,
        typical_inputs=_typical_inputs(fitted.model, selection),
        seen_rows=seen_rows,
        direction_checks=checks,
        seconds=perf_counter() - started,
    )


def _all_training(selection: Selection, rows: np.ndarray) -> Selection:
    """The selection in which the masked rows are training rows too."""
    return selection.with_parts(np.where(rows, np.uint8(Part.TRAINING), selection.parts))


def _evaluated(
    selection: Selection, fitted: Fitted, line: Model, stop: Event
) -> tuple[Evaluator | ClassEvaluator, tuple[Finding, ...]]:
    """The evaluator of a fit, with a note if Stop left time for only a sample of the rows."""
    evaluate = ClassEvaluator if selection.classes else Evaluator
    try:
        return evaluate(selection, fitted, line, stop), ()
    except Stopped:
        sample = _sample(selection, fitted)
        return evaluate(sample, fitted, line, None), () if sample is selection else (
            finding("sampled_after_stop"),
        )


def _with_levels(points: Points, model: Model, selection: Selection) -> Points:
    """The points with the codes of their category inputs, so that a model file gives the error by grade."""
    pairs = zip(model.inputs, selection.inputs, strict=True)
    codes = [item.codes(column.values[points.rows]) for item, column in pairs if isinstance(item, Category)]
    return replace(points, levels=np.column_stack(codes).astype(np.float32)) if codes else points


def _cross_validated(
    selection: Selection, settings: Settings, rivals: Sequence[Settings], fitted: Fitted, stop: Event
) -> Generator[Progress, None, CrossValidatedEvaluator | ClassEvaluator]:
    """The evaluator of the model of every row, after the cross-validation of how it is made."""
    check_stop(stop)
    seconds = len(selection.folds) * sum(stage.seconds for stage in (fitted.swarm, fitted.bp) if stage)
    chosen = len(rivals) > 1
    cores = cores_for(selection) if chosen or seconds > _WORTH_PROCESSES else 1
    fitter = ChoosingFitter(selection, settings, rivals) if chosen else FoldFitter(selection, settings)
    pooled = yield from cross_validate(fitter, stop, cores)
    if settings.learner.needs_validation_rows:
        fitted = finish(fit(selection, settings, stop, every_row=True))
    line = fit_line(selection, stop, every_row=True)
    check_stop(stop)
    whole = _all_training(selection, selection.parts != Part.LEFT_OUT)
    if selection.classes:
        return ClassEvaluator(whole, dataclasses.replace(fitted, out_of_fold=None), line, None, pooled)
    return CrossValidatedEvaluator(whole, with_errors_of(pooled.out_of_fold(selection), fitted), line, pooled)


def _typical_inputs(model: Model, selection: Selection) -> np.ndarray:
    rows = subsample(selection.known_rows, TYPICAL_ROWS)
    if selection.log:  # the parts of a mixture no longer add up once each has been through its own dynamics
        as_read = model.codes(selection.log.readings, rows)
        if input_mixtures(model.derivation, model.inputs, as_read):
            return as_read
    return model.codes(selection.inputs, rows)


def _sample(selection: Selection, fitted: Fitted) -> Selection:
    """After Stop, a large table is judged on a sample that has rows of each target in each part."""
    most = int(np.clip(_HURRIED_WORK / fitted.model.weight_count, 4000, 30_000))
    if len(selection.sequence) <= most:
        return selection
    kept = np.zeros(len(selection.parts), dtype=bool)
    out_of_fold = [fitted.out_of_fold.judged] if fitted.out_of_fold else []
    for rows in [*map(selection.rows, Part), *out_of_fold]:
        for target in selection.targets:
            kept[subsample(rows[~np.isnan(target.values[rows])], most // (3 * len(selection.targets)))] = True
    return selection.subset(kept[selection.sequence])


def refit(table: Table, run: Run, stop: Event | None = None) -> Generator[Progress, None, Run]:
    """The model to deploy, which has learnt from every row. It keeps the figures of the run before."""
    if run.data.folds:  # it has learnt from every row already
        return run
    whole = yield from _train(table, run.recipe, run.recipe.select(table), stop or Event(), tested=run)
    if whole.stopped:  # a half-trained model must not carry the whole one's figures
        raise Stopped
    # A correction came from newer rows than these, so it is needed as much as before.
    heads = tuple(head.shifted(shift) for head, shift in zip(whole.model.heads, _shifts(run), strict=True))
    return replace(
        with_choices_of(run, replace(whole, model=replace(whole.model, heads=heads))),
        data=run.data,
        scores=run.scores,
        classes=run.classes,
        points=run.points,
        importance=run.importance,
        comparison=run.comparison,
        corrections=run.corrections,
        downsized=run.downsized,
        refitted=True,
    )


def with_choices_of(old: Run, new: Run) -> Run:
    """The new run with all that the user gave the old one after its training."""
    new = with_decision_of(old, new)
    exported = {spec.name for spec in (*new.model.input_specs, *new.model.target_specs)}
    return replace(
        new,
        model=replace(new.model, adjustable=old.model.adjustable, limits=old.model.limits),
        tolerances=old.tolerances,
        monitoring=old.monitoring,
        report_title=old.report_title,
        export_names={name: stem for name, stem in old.export_names.items() if name in exported},
    )


def _unseen_predictions(run: Run, selection: Selection, rows: np.ndarray, stop: Event) -> OutOfFold:
    """The run's predictions, without its corrections, for rows that it did not learn from."""
    predicted = run.model.predict_rows(selection.inputs, rows, stop).predicted - (_shifts(run) or 0)
    return OutOfFold(rows, predicted, predicted)


def _shifts(run: Run) -> list[float]:
    """The sum of each target's bias corrections."""
    return [sum(made.shifts[target] for made in run.corrections) for target in range(len(run.scores))]
