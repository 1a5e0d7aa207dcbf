"""From a selection of series to the finished run of a forecasting model."""

from collections.abc import Generator, Iterator
from threading import Event
from time import perf_counter

from msgspec.structs import replace

from psobp_desktop import __version__
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding, listed_columns
from psobp_desktop.core.language import text
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.backtest import backtested
from psobp_desktop.evaluation.data_facts import data_facts
from psobp_desktop.evaluation.evaluated import TYPICAL_ROWS
from psobp_desktop.evaluation.evaluator import Evaluator
from psobp_desktop.evaluation.forecaster import fit_forecaster
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.constants import find_constants
from psobp_desktop.features.rows.hashes import distinctive_hashes
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.fitted import Progress
from psobp_desktop.learners.forecasting import with_linear_forecast
from psobp_desktop.model.model import Model
from psobp_desktop.study.runs.run import Run, timestamp


def train_forecast(
    table: Table, recipe: Recipe, selection: Selection, stop: Event, tested: Run | None
) -> Generator[Progress, None, Run]:
    """A new run. After a `tested` one, it makes the same choices."""
    if recipe.settings.plc_kb or recipe.directions:
        raise UserError(
            text("A forecast takes no PLC budget and no directions. Remove them, or the forecast.")
        )
    started, facts = perf_counter(), data_facts(table, recipe, selection)
    seen_rows = distinctive_hashes(
        [*filter(None, [selection.time_column]), *selection.targets], selection.known_rows
    )
    said = len(selection.notices)
    selection = with_linear_forecast(selection, stop, tested.model.derivation.forecast if tested else None)
    made = yield from fit_forecaster(selection, recipe.settings, stop, tested.model if tested else None)
    fitted, evaluator = made.fitted, Evaluator(selection, made.fitted, made.line, None)
    return Run(
        created=timestamp(),
        app_version=__version__,
        model=replace(fitted.model, constants=find_constants(recipe.edits.applied_to(table), recipe.roles)),
        recipe=recipe,
        data=replace(
            facts,
            part_rows=selection.part_rows,
            notices=(*facts.notices, *selection.notices[said:]),
        ),
        swarm=fitted.swarm,
        bp=fitted.bp,
        sizes=fitted.sizes,
        notes=tuple(_notes(fitted.model, refined=fitted.model is not made.line)),
        stopped=stop.is_set(),
        scores=backtested(selection, made, evaluator.target_scores(None)),
        points=evaluator.points(),
        typical_inputs=fitted.model.codes(selection.inputs, subsample(selection.known_rows, TYPICAL_ROWS)),
        seen_rows=seen_rows,
        seconds=perf_counter() - started,
    )


def _notes(model: Model, refined: bool) -> Iterator[Finding]:
    plan = model.derivation.forecast
    assert plan is not None
    for own, refinement in zip(plan.targets, model.refinements, strict=True):
        name = ColumnName(own.target.spec.name)
        if seasons := [season for season in plan.seasons if f"season {season}" not in own.unused]:
            yield finding("forecast_seasons", name=name, seasons=list(seasons))
        if refined and not refinement.trust:
            yield finding("forecast_unrefined", name=name)
    for code, items in (("forecast_reads", plan.used_past), ("forecast_knows", plan.known)):
        if items:
            yield finding(code, names=listed_columns(item.spec.name for item in items))
