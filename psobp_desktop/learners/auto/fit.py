"""Fitting a committee for each target. They grow in step, so that Stop leaves a model for all of them."""

import dataclasses
from collections.abc import Generator, Sequence
from itertools import pairwise
from threading import Event

import numpy as np

from psobp_desktop.core.errors import Stopped, UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.progress import Result
from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.committee.families import FAMILIES
from psobp_desktop.engine.committee.folds import FoldedData, make_folds
from psobp_desktop.engine.committee.growing import Committee
from psobp_desktop.engine.committee.level_effects import MANY_LEVELS, LevelEffects, encode_levels
from psobp_desktop.engine.committee.plan import EFFORTS, ROUNDS
from psobp_desktop.engine.committee.ridge import fit_ridge
from psobp_desktop.engine.records import Ending, Epoch, Outcome, SwarmStep
from psobp_desktop.engine.rows import Rows
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.auto.account import account_of
from psobp_desktop.learners.auto.assembling import assembled
from psobp_desktop.learners.auto.tables import fold_units, mixture_features, suits_logarithm
from psobp_desktop.learners.fitted import (
    PREVIEW_ROWS,
    Fitted,
    OutOfFold,
    PreviewPoints,
    Progress,
    fit_ends,
    recorded,
    scaled_rows,
)
from psobp_desktop.learners.linear import check_width
from psobp_desktop.learners.settings import Settings
from psobp_desktop.learners.target_scale import fit_head
from psobp_desktop.model.features import Features
from psobp_desktop.model.heads import Head, NumberHead

_NO_WEIGHTS = np.zeros(0)
_CHOICES = len(FAMILIES)  # the shares; the linear fit has the rest


def fit_auto(selection: Selection, settings: Settings, stop: Event) -> Generator[Progress, None, Fitted]:
    known, effort = selection.known_rows, EFFORTS[settings.effort]
    features, heads = fit_ends(selection, robust=True)
    check_width(features)
    # A target with a logarithm is tried on its plain scale too.
    doubled = [target for target, head in enumerate(heads) if head.logarithm]
    heads += tuple(NumberHead(heads[target].target) for target in doubled)
    columns = [*selection.targets, *(selection.targets[target] for target in doubled)]
    rows = scaled_rows(features, heads, dataclasses.replace(selection, targets=columns), known, stop)
    groups, stated = fold_units(selection, settings.seed)
    wide = [slice(*ends) for ends in pairwise(features.starts.tolist()) if ends[1] - ends[0] > MANY_LEVELS]
    tables = 2 * sum(levels.stop - levels.start for levels in wide)  # in the transform and the linear member
    effort = effort.less(tables)
    mixtures = mixture_features(selection, features)

    def prepared(target: int) -> tuple[FoldedData, LevelEffects]:
        rng = np.random.default_rng([settings.seed, 2])  # a target gets the same committee beside any others
        data = _folded_data(rows, target, groups, selection.split.sequential, effort.members, rng)
        if data.members < 2:
            name = heads[target].target.spec.name
            raise UserError(text("{name} has too few different rows or groups to learn from.", name=name))
        return encode_levels(dataclasses.replace(data, mixtures=mixtures), wide, stop)

    options, count = list(map(prepared, range(len(heads)))), len(selection.targets)
    kept = list(range(count))
    for plain, target in enumerate(doubled, count):
        if not suits_logarithm(options[target][0], heads[target], options[plain][0], heads[plain], stop):
            kept[target] = plain
    heads, encodings = tuple(heads[at] for at in kept), [options[at][1] for at in kept]
    committees = [
        Committee(options[at][0], effort, np.random.default_rng([settings.seed, 3]), stop) for at in kept
    ]

    found, swarm = yield from recorded(_search(committees), width=3)
    bp = None
    if found.ending is not Ending.stopped:
        rounds = recorded(_train(committees, [found.weights, *found.runners_up]), width=2)
        _outcome, bp = yield from _with_preview_points(rounds, committees[0], heads[0])

    model = assembled(features, heads, committees, encodings)
    notes = account_of(model, committees, _encoded_names(features))
    out_of_fold = _out_of_fold(committees, rows, stated, selection, features, heads)
    return Fitted(model, swarm, bp, notes, out_of_fold=out_of_fold, choices=_CHOICES)


def _folded_data(
    rows: Rows, target: int, groups: np.ndarray, ordered: bool, members: int, rng: np.random.Generator
) -> FoldedData:
    gaps = np.isnan(rows.y[:, target])
    measured = np.flatnonzero(~gaps) if gaps.any() else slice(None)
    x, y = rows.x[measured], rows.y[measured, target].copy()
    data = make_folds(x, y, groups[measured], ordered, members, rng)
    return dataclasses.replace(data, signs=rows.signs_of(target))


def _search(committees: Sequence[Committee]) -> Generator[SwarmStep, None, Outcome]:
    """Run the targets' swarms in step, yielding their mean figures.

    The outcome's `weights` and `runners_up` are the targets' best positions, in order.
    """
    searches = dict(enumerate(committee.search() for committee in committees))
    latest: dict[int, SwarmStep] = {}
    outcomes: dict[int, Outcome] = {}
    while searches:
        for target, search in list(searches.items()):
            try:
                latest[target] = next(search)
            except StopIteration as end:
                outcomes[target] = end.value
                del searches[target]
        if searches:
            best, mean, diversity = np.mean([step.figures for step in latest.values()], axis=0)
            yield SwarmStep(
                max(step.iteration for step in latest.values()), best, mean, diversity, _NO_WEIGHTS
            )
    first, *others = (outcomes[target] for target in sorted(outcomes))
    stopped = any(outcome.ending is Ending.stopped for outcome in outcomes.values())
    evaluations = sum(outcome.evaluations for outcome in outcomes.values())
    positions = tuple(outcome.weights for outcome in others)
    return Outcome(
        first.weights, Ending.stopped if stopped else first.ending, first.best_step, positions, evaluations
    )


def _train(
    committees: Sequence[Committee], positions: Sequence[np.ndarray]
) -> Generator[Epoch, None, Outcome]:
    """Train the committees in rounds, yielding their mean errors. Round 0 is the linear part alone."""
    done = 0
    try:
        for committee, position in zip(committees, positions, strict=True):
            committee.adopt(position)
        for number in range(ROUNDS + 1):
            for committee in committees if number else ():
                committee.train_one_round()
            blends, done = [committee.blended() for committee in committees], number
            training, held_out = np.mean([(b.training_error, b.held_out_error) for b in blends], axis=0)
            yield Epoch(number, training, held_out, _NO_WEIGHTS)
        for committee in committees:
            committee.polish()
    except Stopped:
        return Outcome(_NO_WEIGHTS, Ending.stopped, done)
    return Outcome(_NO_WEIGHTS, Ending.limit, done)


def _with_preview_points(
    rounds: Generator[Epoch, None, Result], committee: Committee, head: Head
) -> Generator[Progress, None, Result]:
    data = committee.data
    shown = subsample(np.arange(len(data.oof_rows)), PREVIEW_ROWS)
    while True:
        try:
            yield next(rounds)
        except StopIteration as end:
            return end.value
        scaled = data.y[data.oof_rows[shown]], committee.blended().out_of_fold[shown]
        yield PreviewPoints.of(head, *scaled)


def _encoded_names(features: Features) -> list[str]:
    """The names of the features as the committees see them."""
    plain = [name for item in features.encoded if item.width <= MANY_LEVELS for name in item.feature_names]
    return plain + [item.spec.name for item in features.encoded if item.width > MANY_LEVELS]


def _out_of_fold(
    committees: Sequence[Committee],
    rows: Rows,
    stated: np.ndarray,
    selection: Selection,
    features: Features,
    heads: tuple[Head, ...],
) -> OutOfFold:
    blended, linear = np.full((2, len(rows.y), len(heads)), np.nan)
    for target, committee in enumerate(committees):
        judged = np.flatnonzero(~np.isnan(rows.y[:, target]))[committee.data.oof_rows]
        blended[judged, target] = heads[target].decode(committee.blended().out_of_fold.astype(float))
        linear[judged, target] = _line_out_of_fold(committee, selection, features, target, heads[target])
    blended[~stated] = linear[~stated] = np.nan
    return OutOfFold(selection.known_rows, blended, linear)


def _line_out_of_fold(
    committee: Committee, selection: Selection, features: Features, target: int, head: Head
) -> np.ndarray:
    """The baseline's out-of-fold predictions, on the scale that suits a line: the committee's may not."""
    column = selection.targets[target]
    own = fit_head(selection, features, column, "z-score", robust=True, curved=False)
    outputs = committee.plain_linear
    if own.logarithm != head.logarithm:
        measured = column.values[selection.known_rows]
        data = dataclasses.replace(
            committee.data, y=own.encode(measured[~np.isnan(measured)]).astype(np.float32)
        )
        _line, outputs = fit_ridge(data, np.inf, Event())
    return own.predict(outputs.astype(float))
