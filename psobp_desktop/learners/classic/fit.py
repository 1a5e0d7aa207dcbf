"""Fitting one network: the swarm's search, then BP, for each hidden size that is tried."""

import dataclasses
import math
from collections.abc import Callable, Generator
from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import Stopped
from psobp_desktop.core.findings import Finding
from psobp_desktop.core.progress import finish
from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.descent import descend
from psobp_desktop.engine.fitness import error_of
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.objective import CrossEntropy
from psobp_desktop.engine.records import Ending, Epoch, Outcome, SwarmStep
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.search import refining_search, search
from psobp_desktop.engine.softmax import fit_sharpness
from psobp_desktop.engine.swarms.population import SwarmFactory
from psobp_desktop.engine.trainers.problem import Problem
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.classic.size_limits import check_room_for_directions, check_size, fitting_trainer
from psobp_desktop.learners.classic.size_search import candidate_sizes, search_sizes
from psobp_desktop.learners.fitted import (
    PREVIEW_ROWS,
    Fitted,
    Preview,
    Progress,
    fit_class_head,
    fit_ends,
    recorded,
    scaled_rows,
)
from psobp_desktop.learners.settings import Settings, in_effect
from psobp_desktop.learners.stages import Stage
from psobp_desktop.model.members import NetworkMember, first_network
from psobp_desktop.model.model import Model

_FEWEST_FURTHER_EPOCHS = 3


def fit_classic(
    selection: Selection,
    settings: Settings,
    stop: Event,
    make_swarm: SwarmFactory | None,
    with_bp: bool,
    every_row: bool = False,
) -> Generator[Progress, None, Fitted]:
    """The network that the validation rows stop and choose. With `every_row`, it then learns them too."""
    settings = in_effect(settings)
    features, heads = fit_ends(selection, settings.scaling)
    class_head = fit_class_head(selection) if selection.classes else None
    if class_head:
        settings = replace(
            settings, objective=CrossEntropy(l2=settings.objective.l2, goal=settings.objective.goal)
        )
    outputs = len(class_head.classes if class_head else heads)
    networks, settings, notes = _planned(settings, features.width, outputs, make_swarm is not None)
    notes = notes if with_bp else ()
    training, validation, test = (
        scaled_rows(features, heads, selection, selection.rows(part), stop)
        for part in (Part.TRAINING, Part.VALIDATION, Part.TEST)
    )
    check_room_for_directions(networks[-1], training.signs)
    shown = subsample(np.arange(len(validation.x)), PREVIEW_ROWS)

    def preview(network: Network) -> list[Preview]:
        return [Preview(head, network, Rows(validation.x[shown], validation.y[shown])) for head in heads[:1]]

    def fit_one(network: Network) -> Generator[Progress, None, Fitted]:
        yield from preview(network)
        problem = Problem(network, training, settings.objective, stop)
        weights, swarm, bp = yield from _fit_network(problem, validation, settings, make_swarm, with_bp, test)
        model = Model(features, (NetworkMember(network, weights),), heads, class_head=class_head)
        if class_head:
            sharpness = fit_sharpness(network.forward(weights, validation.x.astype(float)), validation.y)
            model = replace(model, class_head=replace(class_head, sharpness=sharpness))
        return Fitted(model, swarm, bp, notes, choices=2 if bp else 0)  # the start, and the last epoch

    if len(networks) == 1:
        best = yield from fit_one(networks[0])
    else:
        best = yield from search_sizes(networks, fit_one, validation, settings.objective)
        yield from preview(first_network(best.model.members).network)
    if not every_row:
        return best
    member = first_network(best.model.members)
    rows = scaled_rows(features, heads, selection, selection.known_rows, stop)
    problem = Problem(member.network, rows, settings.objective, stop)
    if best.bp:
        weights = _carried_on(problem, member.weights, settings, best.bp.best_step)
    else:  # a swarm cannot go on from one position
        weights, _swarm, _bp = yield from _fit_network(problem, validation, settings, make_swarm, with_bp)
    return dataclasses.replace(best, model=replace(best.model, members=(replace(member, weights=weights),)))


def _planned(
    settings: Settings, inputs: int, outputs: int, has_swarm: bool
) -> tuple[list[Network], Settings, tuple[Finding, ...]]:
    """The networks to try, the settings with a trainer that can take them, and a note if it is another."""
    sizes = candidate_sizes(settings, inputs, outputs)
    networks = [Network((inputs, *hidden, outputs), settings.activation) for hidden in sizes]
    check_size(networks[-1], settings.swarm.population if has_swarm else 0)
    algorithm, notes = fitting_trainer(networks[-1], settings.trainer.algorithm)
    return networks, replace(settings, trainer=replace(settings.trainer, algorithm=algorithm)), notes


def _carried_on(problem: Problem, weights: np.ndarray, settings: Settings, best_epoch: int) -> np.ndarray:
    """The weights after a short further training on all rows (Goodfellow et al. 2016, section 7.8).

    No rows are left to stop it, so the new rows get their share of the epochs that the others needed.
    """
    epochs = max(_FEWEST_FURTHER_EPOCHS, math.ceil(settings.validation_share * best_epoch))
    network, rows, objective, stop = problem
    trainer = replace(settings.trainer, epochs=epochs)
    return finish(descend(network, weights, rows, None, trainer, stop, (), objective)).weights


def _fit_network(
    problem: Problem,
    validation: Rows,
    settings: Settings,
    make_swarm: SwarmFactory | None,
    with_bp: bool,
    test: Rows | None = None,
) -> Generator[Progress, None, tuple[np.ndarray, Stage | None, Stage | None]]:
    """The weights of one network, and the records of its swarm and its BP. `test` only gives a curve."""
    network, training, objective, stop = problem
    rng = np.random.default_rng([settings.seed, 1])
    swarm = None
    fallbacks: tuple[np.ndarray, ...] = ()
    if make_swarm:
        steps = _search(problem, validation, settings, rng, make_swarm)
        found, swarm = yield from recorded(steps, width=3, watch=_watcher(problem, validation))
        weights, fallbacks = found.weights, found.runners_up
        if len(swarm.curves) == 0:
            raise Stopped
        if found.ending is Ending.stopped or not with_bp:
            return weights, swarm, None
    elif settings.trainer.start == "nguyen-widrow":
        weights = network.nguyen_widrow_weights(rng, training.x)
    else:
        weights = network.random_weights(rng)
    trained, bp = yield from recorded(
        descend(network, weights, training, validation, settings.trainer, stop, fallbacks, objective),
        width=2,
        watch=_watcher(problem, test),
    )
    if swarm is None and len(bp.curves) == 0:
        raise Stopped
    return trained.weights, swarm, bp


def _watcher(problem: Problem, rows: Rows | None) -> Callable[[SwarmStep | Epoch], float] | None:
    """A function that gives a step's error on the rows; None if they have no measured value."""
    if rows is None or not rows.measured:
        return None
    return lambda step: error_of(problem.network, step.weights, rows, Event(), problem.objective.unpenalised)


def _search(
    problem: Problem, validation: Rows, settings: Settings, rng: np.random.Generator, swarm: SwarmFactory
) -> Generator[SwarmStep, None, Outcome]:
    if settings.swarm.refine_epochs:
        return refining_search(problem, validation, settings.swarm, settings.trainer, rng, swarm)
    return search(problem.network, problem.rows, settings.swarm, rng, problem.stop, swarm, problem.objective)
