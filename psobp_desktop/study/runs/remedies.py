"""A corrected or a retrained model. Either is a new run; the old one stays as it is."""

import dataclasses
from collections.abc import Generator
from dataclasses import dataclass
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.analysis.health.check import FEWEST_ROWS, Check, ScoredRows, reference_of, scored_rows
from psobp_desktop.analysis.health.judgement import Reason
from psobp_desktop.core.findings import ColumnName, Finding, finding
from psobp_desktop.core.language import text
from psobp_desktop.core.names import match_names, require_columns
from psobp_desktop.core.numerals import with_unit
from psobp_desktop.core.statistics import is_clearly_larger
from psobp_desktop.core.table import Table, varies
from psobp_desktop.core.verdict import Tone, Verdict, gravest
from psobp_desktop.evaluation.classes.metrics import squared_errors
from psobp_desktop.evaluation.classes.standing import class_parts
from psobp_desktop.evaluation.evidence import BiasCorrection
from psobp_desktop.evaluation.metrics import Scores, score
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.verdict import model_verdict
from psobp_desktop.features.columns.roles import Role, raw_roles
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.features.splitting.split import USUAL_TEST_SHARE, Part
from psobp_desktop.learners.fitted import Progress
from psobp_desktop.study.refresh.transfer import same_kind, transferred
from psobp_desktop.study.runs.earlier_rows import with_newer_rows
from psobp_desktop.study.runs.run import Run, timestamp
from psobp_desktop.study.runs.training import train, with_choices_of
from psobp_desktop.study.study import Study


def corrected(run: Run, check: Check) -> Run:
    """The run without the present offset of each target that raised an alarm, or of all if none did.

    An offset that comes from a blank input is left, since it goes when the input is back.
    """
    run.model.refuse_if_classes()
    shifts = tuple(
        -found.judgement.offset
        if found
        and found.judgement.reason is not Reason.BLANK_INPUT
        and found.judgement.health.is_alarm == check.health.is_alarm
        else 0.0
        for found in check.targets
    )
    heads = tuple(head.shifted(shift) for head, shift in zip(run.model.heads, shifts, strict=True))
    correction = BiasCorrection(made=timestamp(), source=check.table.source, shifts=shifts)
    return replace(run, model=replace(run.model, heads=heads), corrections=(*run.corrections, correction))


@dataclass(frozen=True)
class Contest:
    """The old and the new model of one target, on the rows that neither was trained on."""

    old: Scores
    new: Scores
    first_rmse: float  # of the old model when it was trained
    is_clear: bool  # whether the new model leads by more than chance
    # Of classifiers: the old and the new. Their errors are each row's distance from a sure, right answer.
    accuracies: tuple[float, float] | None = None


@dataclass(frozen=True)
class Retrained:
    """A retrained model, its table, and how it fared against the old one."""

    run: Run
    table: Table
    contests: list[Contest | None]  # by target; None where too few rows are new to both
    remarks: list[Finding]
    earlier_rows: int  # the first so many of the table are the study's


def retrain(
    old: Run, table: Table, stop: Event | None = None, earlier: Study | None = None
) -> Generator[Progress, None, Retrained]:
    """A new model by the old one's recipe, compared with the old one.

    `table` should be read with the model's `known_specs`. The rows of `earlier`, a study that `has_rows_of`
    the old model, are learnt from too.
    """
    table, recipe = _set_up_again(old.recipe, table)
    if earlier:
        table, recipe = _with_earlier_rows(earlier, table, recipe)
    constants = {constant.spec.name for constant in old.model.constants}
    changed = [column.name for column in table.columns if column.name in constants and varies(column)]
    recipe = replace(recipe, roles=recipe.roles | dict.fromkeys(changed, Role.INPUT))  # now it can be learnt
    new = yield from train(table, recipe, stop)
    before, after = (scored_rows(run, recipe.edits.applied_to(table)) for run in (old, new))
    earlier_rows = len(earlier.as_read) if earlier else 0
    rows = recipe.select(table).rows(Part.TEST)
    rows = rows[before.usable[rows] & after.usable[rows]]
    # The question is which model fits the plant as it is now.
    rows = rows[rows >= earlier_rows] if len(table) > earlier_rows else rows
    if old.classes:
        contests = [_class_contest(old, before, after, rows)]
    else:
        sequential = new.data.split.sequential
        contests = [
            _contest(old, target, before, after, rows, sequential) for target in range(len(old.scores))
        ]
    remarks = [_remark(new, target, contest) for target, contest in enumerate(contests)]
    new = replace(with_choices_of(old, new), notes=(*new.notes, *remarks))
    return Retrained(new, table, contests, remarks, earlier_rows)


def _contest(
    old: Run, target: int, before: ScoredRows, after: ScoredRows, rows: np.ndarray, sequential: bool
) -> Contest | None:
    rows = rows[~np.isnan(after.measured[rows, target])]
    measured = after.measured[rows, target]
    by_old, by_new = (side.prediction.predicted[rows, target] for side in (before, after))
    then, now = score(measured, by_old), score(measured, by_new)
    if not (then and now and len(rows) >= FEWEST_ROWS):
        return None
    is_clear = is_clearly_larger(by_old - measured, by_new - measured, sequential)
    return Contest(then, now, reference_of(old, target).rmse, is_clear)


def _class_contest(old: Run, before: ScoredRows, after: ScoredRows, rows: np.ndarray) -> Contest | None:
    """The contest of two classifiers. A class that one of them never learnt counts against it."""
    if len(rows) < FEWEST_ROWS:
        return None
    errors, accuracies = [], []
    for side in (before, after):
        actual, chances = side.measured[rows, 0].astype(int), side.prediction.predicted[rows]
        errors.append(np.sqrt(squared_errors(actual, chances) + (actual < 0)))
        accuracies.append(float(np.mean(np.asarray(side.prediction.classes)[rows] == actual)))
    then, now = (score(np.zeros(len(rows)), own) for own in errors)
    assert then and now
    head, evidence = class_parts(old)
    is_clear = is_clearly_larger(errors[0], errors[1], sequential=False)
    return Contest(
        then, now, evidence.judged.scores(head).brier ** 0.5, is_clear, (accuracies[0], accuracies[1])
    )


def _set_up_again(recipe: Recipe, table: Table) -> tuple[Table, Recipe]:
    """The table under the old column names, which the new model keeps, and the recipe for it."""
    needed = [name for name, role in recipe.roles.items() if role in (Role.INPUT, Role.TARGET)]
    require_columns(
        table, raw_names(needed + [rule.column for rule in recipe.steps.rules], recipe.steps.formulas)
    )
    names = dict(zip(match_names(list(recipe.roles), table.names), recipe.roles, strict=True))
    columns = [
        dataclasses.replace(column, spec=replace(column.spec, name=names.get(place, column.name)))
        for place, column in enumerate(table.columns)
    ]
    table = dataclasses.replace(table, columns=columns)
    # Old and new can only be compared on test rows.
    settings = replace(recipe.settings, test_share=recipe.settings.test_share or USUAL_TEST_SHARE)
    return table, replace(transferred(recipe, (), table).recipe, settings=settings)


def _with_earlier_rows(study: Study, newer: Table, recipe: Recipe) -> tuple[Table, Recipe]:
    """The study's rows and the newer ones, in the columns that both have, and the recipe for them."""
    earlier = _set_up_again(recipe, study.as_read)[0]
    kinds = {column.name: column.kind for column in newer.columns}
    shared = [c for c in earlier.columns if c.name in kinds and same_kind(c.kind, kinds[c.name])]
    earlier = dataclasses.replace(earlier, columns=shared)
    recipe, edits = _set_up_again(recipe, earlier)[1], study.recipe.edits
    edits = replace(edits, corrections=tuple(c for c in edits.corrections if c.column in earlier.names))
    newer = dataclasses.replace(newer, columns=[newer[name] for name in earlier.names])
    roles = raw_roles(recipe.roles, recipe.steps.formulas)
    table, recipe = with_newer_rows(earlier, edits, newer, roles), replace(recipe, edits=edits)
    selection = recipe.select(table)
    fresh = int(np.count_nonzero(selection.sequence >= len(earlier)))
    if selection.split.by_time and fresh:
        # The newest rows are the test rows, and must not be all that there is to learn.
        share = max(fresh / 3, 2 * FEWEST_ROWS) / len(selection.sequence)
        share = float(f"{share:.3g}")  # as it shows in the run's name and settings
        settings = replace(
            recipe.settings, test_share=min(recipe.settings.test_share or USUAL_TEST_SHARE, share)
        )
        recipe = replace(recipe, settings=settings)
    return table, recipe


def _remark(run: Run, target: int, contest: Contest | None) -> Finding:
    spec = run.model.target_specs[target]
    if contest is None:
        return finding("retrained_not_compared", name=ColumnName(spec.name))
    return finding(
        "retrained_compared",
        name=ColumnName(spec.name),
        rows=contest.new.rows,
        new=with_unit(contest.new.rmse, spec.unit),
        old=with_unit(contest.old.rmse, spec.unit),
    )


_CLEAR_GAIN = 0.05
_STILL_WORSE = 2  # times the RMSE that the old model began with


def retraining_verdict(retrained: Retrained) -> Verdict:
    """Whether the new model is better than the old. It is no greener than the new model's own verdict."""
    ratios = [c.new.rmse / max(c.old.rmse, 1e-300) for c in retrained.contests if c]
    if not ratios:
        tone, headline = Tone.CAUTION, text("The new model could not be compared with the old one.")
    elif min(ratios) >= 1 - _CLEAR_GAIN:
        tone, headline = Tone.CAUTION, text("The new model is not clearly better. Keep the old one.")
    elif max(ratios) > 1 + _CLEAR_GAIN:
        tone, headline = Tone.CAUTION, text("The new model is better on some targets, and worse on others.")
    elif any(c.new.rmse > _STILL_WORSE * c.first_rmse for c in retrained.contests if c):
        tone = Tone.CAUTION
        headline = text("The new model is better, but far less accurate than the old one once was.")
    elif not any(c.is_clear for c in retrained.contests if c):
        tone = Tone.CAUTION
        headline = text("The new model has less error on these rows, but that may be chance.")
    else:
        tone, headline = Tone.GOOD, text("The new model has less error than the old one.")
    own, rows = model_verdict(retrained.run), retrained.earlier_rows
    if own.tone is Tone.POOR:
        headline = text("The new model is poor. Do not rely on it.")
    basis = text(
        "Earlier rows kept: {earlier:,}. Rows added: {new:,}.", earlier=rows, new=len(retrained.table) - rows
    )
    basis = basis if rows else text("It learnt only from the rows of the checked file or log.")
    return Verdict(gravest(tone, own.tone), headline, [own.headline, *own.details, basis, *retrained.remarks])
