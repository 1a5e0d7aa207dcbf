"""From a table and a recipe to a finished run, yielding progress on the way."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from datetime import datetime
from threading import Event
from time import perf_counter
from typing import TypeVar

import numpy as np

from psobp_desktop import __version__
from psobp_desktop.dataset.preparation import Preparation, fit_preparation
from psobp_desktop.dataset.selection import Selection
from psobp_desktop.dataset.split import Part
from psobp_desktop.engine.descent import check_size, descend
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.records import Ending, Epoch, Outcome, SwarmStep
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.search import search
from psobp_desktop.engine.threads import warm_up
from psobp_desktop.errors import Stopped, check_stop
from psobp_desktop.modelling.evaluation import Judge, data_facts, evenly
from psobp_desktop.modelling.linear import fit_linear
from psobp_desktop.modelling.methods import METHODS
from psobp_desktop.modelling.model import Member, Model, row_blocks
from psobp_desktop.modelling.run import Recipe, Run, Stage
from psobp_desktop.modelling.settings import Settings
from psobp_desktop.reading import Table

PREVIEW_ROWS = 300
TYPICAL_ROWS = 1000

Step = TypeVar("Step")
Result = TypeVar("Result")
Record = TypeVar("Record", SwarmStep, Epoch)


@dataclass(frozen=True)
class Preview:
    """The first record of a run: a few validation rows on which any later weights can be shown."""

    preparation: Preparation
    network: Network
    rows: Rows

    def measured_and_predicted(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For the first target, in its units."""
        predicted = self.network.forward(weights, self.rows.x.astype(float))
        unscale = self.preparation.unscale_targets
        return unscale(self.rows.y)[:, 0], unscale(predicted)[:, 0]


Progress = Preview | SwarmStep | Epoch


@dataclass(frozen=True)
class _Fitted:
    member: Member
    swarm: Stage | None = None
    bp: Stage | None = None


def train(table: Table, recipe: Recipe, stop: Event | None = None) -> Generator[Progress, None, Run]:
    """Once `stop` is set, the run ends with the best model so far; before there is one, with `Stopped`."""
    stop = stop or Event()
    started = perf_counter()
    warm_up()
    settings = recipe.settings
    selection = recipe.select(table)
    known_rows = selection.rows(Part.TRAINING, Part.VALIDATION)
    check_stop(stop)
    preparation = fit_preparation(selection.inputs, selection.targets, known_rows)
    network = Network((preparation.width, *settings.hidden, len(preparation.targets)))
    has_network = METHODS[settings.method].has_network
    check_size(network if has_network else Network((preparation.width, 1)))
    training = _scaled_rows(preparation, selection, selection.rows(Part.TRAINING), stop)
    no_margins = (0.0,) * len(preparation.targets)

    # All that does not need the trained network comes first, so that Stop has little left to wait for.
    judge, facts = Judge(selection), data_facts(table, selection)
    fitted = _Fitted(fit_linear(training, stop))
    model = Model(preparation, (fitted.member,), no_margins)
    predicted = model.predict(selection.inputs, selection.sequence, stop)
    linear_scores = judge.part_scores(predicted)

    if has_network:
        validation = _scaled_rows(preparation, selection, selection.rows(Part.VALIDATION), stop)
        shown = evenly(np.arange(len(validation.x)), PREVIEW_ROWS)
        yield Preview(preparation, network, Rows(validation.x[shown], validation.y[shown]))
        fitted = yield from _fit_network(network, training, validation, settings, stop)
        model = Model(preparation, (fitted.member,), no_margins)
        predicted = model.predict(selection.inputs, selection.sequence)

    model = judge.with_interval(model, predicted)
    return Run(
        created=datetime.now().astimezone().replace(microsecond=0),
        app_version=__version__,
        model=model,
        recipe=recipe,
        data=facts,
        swarm=fitted.swarm,
        bp=fitted.bp,
        stopped=any(stage and stage.ending is Ending.stopped for stage in (fitted.swarm, fitted.bp)),
        scores=judge.target_scores(model, predicted, linear_scores),
        points=judge.points(predicted),
        typical_inputs=preparation.codes(selection.inputs, evenly(known_rows, TYPICAL_ROWS)),
        seconds=perf_counter() - started,
    )


def finish(steps: Generator[Step, None, Result], on_step: Callable[[Step], object] | None = None) -> Result:
    """Drive a generator of progress to its end, and give its result."""
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            return end.value
        if on_step:
            on_step(step)


def _scaled_rows(preparation: Preparation, selection: Selection, rows: np.ndarray, stop: Event) -> Rows:
    x = np.empty((len(rows), preparation.width), dtype=np.float32)
    for block in row_blocks(len(rows), stop):
        x[block] = preparation.features(preparation.codes(selection.inputs, rows[block]))
    return Rows(x, preparation.scale_targets(selection.measured(rows)).astype(np.float32))


def _fit_network(
    network: Network, training: Rows, validation: Rows, settings: Settings, stop: Event
) -> Generator[Progress, None, _Fitted]:
    rng = np.random.default_rng([settings.seed, 1])
    swarm = None
    fallbacks: tuple[np.ndarray, ...] = ()
    if METHODS[settings.method].searches:
        found, swarm = yield from _recorded(
            search(network, training, settings.swarm, settings.trainer.goal, rng, stop),
            width=3,
        )
        weights, fallbacks = found.weights, found.runners_up
        if len(swarm.curves) == 0:
            raise Stopped
        if found.ending is Ending.stopped:
            return _Fitted(Member(network, weights), swarm)
    else:
        weights = network.random_weights(rng)
    trained, bp = yield from _recorded(
        descend(network, weights, training, validation, settings.trainer, stop, fallbacks),
        width=2,
    )
    if swarm is None and len(bp.curves) == 0:
        raise Stopped
    return _Fitted(Member(network, trained.weights), swarm, bp)


def _recorded(
    steps: Generator[Record, None, Outcome], width: int
) -> Generator[Record, None, tuple[Outcome, Stage]]:
    curves: list[tuple[float, ...]] = []
    started = perf_counter()
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome, Stage(
                curves=np.array(curves).reshape(-1, width),
                best_step=outcome.best_step,
                ending=outcome.ending,
                seconds=perf_counter() - started,
            )
        curves.append(step.figures)
        yield step
