"""From a table and a recipe to a finished run, yielding progress on the way."""

from collections.abc import Generator
from datetime import datetime
from threading import Event
from time import perf_counter

from psobp_desktop import __version__
from psobp_desktop.dataset.selection import Selection
from psobp_desktop.dataset.split import evenly
from psobp_desktop.engine.records import Ending
from psobp_desktop.engine.threads import warm_up
from psobp_desktop.errors import check_stop
from psobp_desktop.modelling.classic import fit_classic
from psobp_desktop.modelling.evaluation import Judge, data_facts
from psobp_desktop.modelling.fitted import Fitted, Progress
from psobp_desktop.modelling.linear import fit_line
from psobp_desktop.modelling.methods import METHODS
from psobp_desktop.modelling.recipe import Recipe
from psobp_desktop.modelling.run import Run
from psobp_desktop.modelling.settings import Settings
from psobp_desktop.reading import Table

TYPICAL_ROWS = 1000


def fit(selection: Selection, settings: Settings, stop: Event) -> Generator[Progress, None, Fitted]:
    """Once `stop` is set, it ends with the best model so far; before there is one, with `Stopped`."""
    warm_up()
    if not METHODS[settings.method].has_network:
        return Fitted(fit_line(selection, stop))
    return (yield from fit_classic(selection, settings, stop))


def train(table: Table, recipe: Recipe, stop: Event | None = None) -> Generator[Progress, None, Run]:
    stop = stop or Event()
    started = perf_counter()
    warm_up()
    selection = recipe.select(table)
    check_stop(stop)
    # All that does not need the trained network comes first, so that Stop has little left to wait for.
    judge, facts = Judge(selection), data_facts(table, recipe, selection)
    fitted = Fitted(fit_line(selection, stop))
    predicted = fitted.model.predict(selection.inputs, selection.sequence, stop)
    linear_scores = judge.part_scores(predicted)
    if METHODS[recipe.settings.method].has_network:
        fitted = yield from fit(selection, recipe.settings, stop)
        predicted = fitted.model.predict(selection.inputs, selection.sequence)
    model = judge.with_interval(fitted.model, predicted)
    return Run(
        created=datetime.now().astimezone().replace(microsecond=0),
        app_version=__version__,
        model=model,
        recipe=recipe,
        data=facts,
        swarm=fitted.swarm,
        bp=fitted.bp,
        sizes=fitted.sizes,
        notes=fitted.notes,
        stopped=any(stage and stage.ending is Ending.stopped for stage in (fitted.swarm, fitted.bp)),
        scores=judge.target_scores(model, predicted, linear_scores),
        points=judge.points(predicted),
        typical_inputs=model.preparation.codes(selection.inputs, evenly(selection.known_rows, TYPICAL_ROWS)),
        seconds=perf_counter() - started,
    )
