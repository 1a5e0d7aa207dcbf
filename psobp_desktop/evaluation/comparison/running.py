"""From a table and a recipe to a comparison, yielding progress on the way."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from threading import Event

from psobp_desktop.core.errors import Stopped, UserError, check_stop
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.comparison.entrants import check_effect
from psobp_desktop.evaluation.comparison.plan import Comparing, check_plan
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.evaluation.comparison.splits import Splitter
from psobp_desktop.evaluation.comparison.tally import Tally
from psobp_desktop.evaluation.comparison.trial import Trial, TrialRunner
from psobp_desktop.evaluation.data_facts import data_facts
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.workers import cores_for, in_processes

MOST_FITS = 20_000


@dataclass(frozen=True)
class ComparisonProgress:
    """How far a comparison has got."""

    fits_done: int
    fits: int
    comparison: Comparison | None  # the repeats finished so far

    @property
    def words(self) -> Text:
        return text("Fits done: {done:,} of {count:,}", done=self.fits_done, count=self.fits)


def compare(
    table: Table, recipe: Recipe, plan: Comparing, stop: Event | None = None, cores: int | None = None
) -> Generator[ComparisonProgress, None, Comparison]:
    """Fit every method on every split, yielding progress, and return the comparison.

    Once `stop` is set, it ends with the finished repeats; before there is one, with `Stopped`.
    """
    stop = stop or Event()
    check_plan(plan)
    for entrant in plan.methods or ():
        check_effect(entrant, recipe.settings)
    selection = recipe.select(table)
    splitter = Splitter(selection, plan, recipe.settings)
    trials = _trials(recipe, plan, splitter, stop)
    tally = Tally(splitter, recipe, plan, data_facts(table, recipe, selection))
    yield ComparisonProgress(0, len(trials), None)
    results = in_processes(
        TrialRunner(splitter, recipe.settings), trials, cores or cores_for(selection), stop
    )
    try:
        with closing(results):
            for done, result in enumerate(results, 1):
                tally.add(result)
                yield ComparisonProgress(done, len(trials), tally.comparison)
    except Stopped:
        if tally.comparison is None:
            raise
    assert tally.comparison is not None
    return tally.comparison


def _trials(recipe: Recipe, plan: Comparing, splitter: Splitter, stop: Event) -> list[Trial]:
    repeats, methods = plan.repeats, plan.compared(recipe.settings.method, bool(recipe.steps.forecast))
    if (count := repeats * splitter.count * len(methods)) > MOST_FITS:
        raise UserError(
            text(
                "This comparison needs {count:,} fits, where {most:,} is the limit. "
                "Use fewer repeats, splits or methods.",
                count=count,
                most=MOST_FITS,
            )
        )
    splits = list(product(range(repeats), range(splitter.count)))
    for repeat, index in splits:  # a split that cannot be used is refused before any time goes into fits
        check_stop(stop)
        splitter.make(repeat, index)
    return [Trial(*split, method) for split in splits for method in methods]
