"""The methods of the literature: one network, started by a swarm or at random, then trained."""

from collections.abc import Generator
from threading import Event

import numpy as np

from psobp_desktop.dataset.preparation import fit_preparation
from psobp_desktop.dataset.selection import Selection
from psobp_desktop.dataset.split import Part, evenly
from psobp_desktop.engine.descent import check_size, descend
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.records import Ending
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.search import search
from psobp_desktop.errors import Stopped
from psobp_desktop.modelling.fitted import Fitted, Preview, Progress, recorded, scaled_rows
from psobp_desktop.modelling.methods import METHODS
from psobp_desktop.modelling.model import Member, Model
from psobp_desktop.modelling.run import Stage
from psobp_desktop.modelling.settings import Settings

PREVIEW_ROWS = 300


def fit_classic(selection: Selection, settings: Settings, stop: Event) -> Generator[Progress, None, Fitted]:
    preparation = fit_preparation(selection.inputs, selection.targets, selection.known_rows)
    network = Network((preparation.width, *settings.hidden, len(preparation.targets)))
    check_size(network)
    training, validation = (
        scaled_rows(preparation, selection, selection.rows(part), stop)
        for part in (Part.TRAINING, Part.VALIDATION)
    )
    shown = evenly(np.arange(len(validation.x)), PREVIEW_ROWS)
    yield Preview(preparation, network, Rows(validation.x[shown], validation.y[shown]))
    weights, swarm, bp = yield from _fit_network(network, training, validation, settings, stop)
    return Fitted(Model(selection.derivation, preparation, (Member(network, weights),)), swarm, bp)


def _fit_network(
    network: Network, training: Rows, validation: Rows, settings: Settings, stop: Event
) -> Generator[Progress, None, tuple[np.ndarray, Stage | None, Stage | None]]:
    rng = np.random.default_rng([settings.seed, 1])
    swarm = None
    fallbacks: tuple[np.ndarray, ...] = ()
    if METHODS[settings.method].searches:
        found, swarm = yield from recorded(
            search(network, training, settings.swarm, settings.trainer.goal, rng, stop),
            width=3,
        )
        weights, fallbacks = found.weights, found.runners_up
        if len(swarm.curves) == 0:
            raise Stopped
        if found.ending is Ending.stopped:
            return weights, swarm, None
    else:
        weights = network.random_weights(rng)
    trained, bp = yield from recorded(
        descend(network, weights, training, validation, settings.trainer, stop, fallbacks),
        width=2,
    )
    if swarm is None and len(bp.curves) == 0:
        raise Stopped
    return trained.weights, swarm, bp
