"""Which rows the importance is measured on, and how much work it may take."""

from dataclasses import replace
from threading import Event

import numpy as np

from psobp_desktop.analysis.importance import Importance, importance_on, least_work, row_work
from psobp_desktop.core.errors import Stopped, UserError
from psobp_desktop.core.language import listing, text
from psobp_desktop.core.names import require_columns
from psobp_desktop.core.table import Kind, Table
from psobp_desktop.evaluation.cross_validation import CrossValidation
from psobp_desktop.evaluation.data_facts import data_facts
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.features.rows.usable import unusable_rows, usable_mask
from psobp_desktop.features.selection.selection import FEWEST_ROWS, Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import derive

# In the units of `row_work`.
_A_MOMENT = 40_000_000
_ON_REQUEST = 1_000_000_000
# In passes over the table, so that it stays a small part of the training.
_PASSES_FOR_EACH_EPOCH = 0.02
_MOST_PASSES = 8


def held_out_importance(
    model: Model, selection: Selection, epochs: int, seed: int, stop: Event
) -> Importance | None:
    """The importance on the test rows, or on the next best part where they are too few.

    After Stop it takes a moment at most, and gives None where that is too little.
    """
    held_out = (
        part
        for part in (Part.TEST, Part.VALIDATION)
        if all(np.count_nonzero(~t.gaps & (selection.parts == part)) > 1 for t in selection.targets)
    )
    part = next(held_out, Part.TRAINING)

    def measure(work: float, stop: Event | None) -> Importance:
        inputs, targets, rows = selection.inputs, selection.targets, selection.rows(part)
        return importance_on(model, inputs, targets, rows, part=part, work=work, seed=seed, stop=stop)

    passes = min(_PASSES_FOR_EACH_EPOCH * epochs * len(model.members), _MOST_PASSES)
    least = _A_MOMENT * max(1, len(model.members) / len(model.target_specs) / 4)  # a committee trains longer
    try:
        return measure(max(least, passes * len(selection.sequence) * row_work(model)), stop)
    except Stopped:
        return measure(_A_MOMENT / 2, None) if least_work(model) <= _A_MOMENT else None


def cross_validated_importance(
    model: Model, selection: Selection, pooled: CrossValidation, seed: int
) -> Importance:
    """The importance on all rows of a small table, each predicted by the fold that never saw it."""
    inputs, targets, rows = selection.inputs, selection.targets, selection.sequence
    folds = [(own, rows[tested]) for own, tested in pooled.models]
    return importance_on(model, inputs, targets, rows, part=Part.TEST, work=_A_MOMENT, seed=seed, folds=folds)


def importance_in(run: EvaluatedModel, table: Table, stop: Event | None = None) -> Importance:
    """The importance on the usable rows of any table."""
    model = run.model
    model.refuse_if_forecast()
    table, derived = derive(model, table)
    targets = require_columns(table, [spec.name for spec in model.target_specs])
    if head := model.class_head:  # a label that the model never learnt tells nothing of its inputs
        coded = head.classes.coded(targets[0])
        targets = [replace(coded, values=np.where(coded.values < 0, np.nan, coded.values))]
    usable = usable_mask(unusable_rows(table, model.derivation, derived, targets))
    scarce = [t.name for t in targets if t.kind is not Kind.NUMBER or (usable & ~t.gaps).sum() < FEWEST_ROWS]
    if scarce:
        raise UserError(
            text(
                "At least {fewest} rows with inputs and a measured value are needed for: {names}.",
                fewest=FEWEST_ROWS,
                names=listing(scarce),
            )
        )
    rows, seed = np.flatnonzero(usable), run.recipe.settings.seed
    return importance_on(
        model, derived.inputs, targets, rows, part=None, work=_ON_REQUEST, seed=seed, stop=stop
    )


def is_training_table(run: EvaluatedModel, table: Table) -> bool:
    """Whether the table gives the very inputs and targets that the model was made from."""
    computed = {formula.name for formula in run.recipe.steps.formulas}
    if not set(run.recipe.roles) - computed <= set(table.names):
        return False
    try:
        return data_facts(table, run.recipe, run.recipe.select(table)).fingerprint == run.data.fingerprint
    except UserError:
        return False
