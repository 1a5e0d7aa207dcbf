"""Auto for a target that is a category."""

from collections.abc import Generator
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import Stopped, UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding, listed
from psobp_desktop.core.language import text
from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.classifier.committee import FOLDS, ClassCommittee, FittedFamily
from psobp_desktop.engine.committee.plan import EFFORTS, ROUNDS
from psobp_desktop.engine.radial_basis import RadialBasis
from psobp_desktop.engine.records import Ending, Epoch, Outcome
from psobp_desktop.engine.softmax import softmax
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.auto.assembling import member_of
from psobp_desktop.learners.fitted import (
    Fitted,
    OutOfFold,
    Progress,
    fit_class_head,
    fit_ends,
    recorded,
    scaled_rows,
)
from psobp_desktop.learners.linear import check_width
from psobp_desktop.learners.logistic import inner_folds
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.model import Model

_MOST_CELLS = 20_000_000  # rows x features
_NO_WEIGHTS = np.empty(0)


def fit_classifier(
    selection: Selection, settings: Settings, stop: Event
) -> Generator[Progress, None, Fitted]:
    features, head = fit_ends(selection, robust=True)[0], fit_class_head(selection)
    check_width(features)
    known, name = subsample(selection.known_rows, _MOST_CELLS // features.width), head.classes.spec.name
    folds = inner_folds(selection, known, FOLDS)
    if not folds.any():
        raise UserError(text("{name} has too few different rows or groups to learn from.", name=name))
    rows, rng = scaled_rows(features, (), selection, known, stop), np.random.default_rng([settings.seed, 3])
    committee = ClassCommittee(rows, folds, EFFORTS[settings.effort], rng, stop)
    _outcome, bp = yield from recorded(_train(committee), width=2)

    blend = sorted(committee.blended(), key=lambda family: -family.factor)
    total = sum(family.factor for family in blend)
    members = tuple(
        replace(member_of(own.function), share=own.factor / total, transform=0 if own.transformed else None)
        for own in blend
    )
    transforms = (committee.transform,) * any(member.transform is not None for member in members)
    model = Model(features, members, (), transforms, class_head=replace(head, sharpness=total))
    parts = listed(_words(family, family.factor / total) for family in blend)
    held_out = softmax(np.sum([family.factor * family.held_out for family in blend], axis=0))
    return Fitted(
        model,
        bp=bp,
        notes=(finding("auto_blend", name=ColumnName(name), parts=parts),),
        out_of_fold=OutOfFold(known[committee.judged], held_out, softmax(committee.linear.held_out)),
    )


def _train(committee: ClassCommittee) -> Generator[Epoch, None, Outcome]:
    """Train in rounds, yielding the blend's log loss. Round 0 is without the ReLU networks."""
    for number in range(ROUNDS + 1):
        try:
            if number:
                committee.train_one_round()
        except Stopped:
            return Outcome(_NO_WEIGHTS, Ending.stopped, number - 1)
        yield Epoch(number, *committee.log_losses(committee.blended()), _NO_WEIGHTS)
    return Outcome(_NO_WEIGHTS, Ending.limit, ROUNDS)


def _words(family: FittedFamily, share: float) -> Finding:
    function = family.function
    if isinstance(function, RadialBasis):
        return finding("radial_member", count=len(function.centres), share=share)
    if len(sizes := function.network.sizes) == 2:
        return finding("linear_member", share=share)
    return finding("flexible_member", sizes="-".join(map(str, sizes)), share=share)
