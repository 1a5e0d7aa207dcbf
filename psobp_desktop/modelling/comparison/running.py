"""From a table and a recipe to a comparison, yielding progress on the way."""

import os
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from threading import Event

import msgspec

from psobp_desktop.dataset.selection import Selection
from psobp_desktop.dataset.split import Part
from psobp_desktop.errors import Stopped, UserError, check_stop
from psobp_desktop.language import Text, text
from psobp_desktop.modelling.comparison.plan import check_plan
from psobp_desktop.modelling.comparison.record import Comparison
from psobp_desktop.modelling.comparison.splits import Splitter
from psobp_desktop.modelling.comparison.tally import Tally
from psobp_desktop.modelling.comparison.trial import Trial, Trier
from psobp_desktop.modelling.comparison.workers import shared_out
from psobp_desktop.modelling.evaluation import data_facts
from psobp_desktop.modelling.recipe import Recipe
from psobp_desktop.modelling.run import Run
from psobp_desktop.reading import Table

MOST_FITS = 20_000
_MOST_PROCESSES = 16
# Each process holds a copy of the columns. A table too large for two keeps the engine's own threads busy.
_MOST_COPIED_CELLS = 20_000_000

TEST_ROWS_SEEN = text(
    "Test rows of this model took part in the comparison. "
    "If the method was chosen by it, the test figures may be too good."
)


@dataclass(frozen=True)
class Standing:
    fits_done: int
    fits: int
    comparison: Comparison | None  # the repeats finished so far

    @property
    def words(self) -> Text:
        return text("Fits done: {done:,} of {count:,}", done=self.fits_done, count=self.fits)


def compare(
    table: Table, recipe: Recipe, stop: Event | None = None, cores: int | None = None
) -> Generator[Standing, None, Comparison]:
    """Once `stop` is set, it ends with the finished repeats; before there is one, with `Stopped`."""
    stop, plan = stop or Event(), recipe.comparing
    check_plan(plan)
    selection = recipe.select(table)
    splitter = Splitter(selection, plan, recipe.settings)
    trials = _trials(recipe, splitter, stop)
    tally = Tally(splitter, recipe, data_facts(table, recipe, selection))
    yield Standing(0, len(trials), None)
    results = shared_out(Trier(splitter, recipe.settings), trials, cores or _cores_for(selection), stop)
    try:
        with closing(results):
            for done, tried in enumerate(results, 1):
                tally.add(tried)
                yield Standing(done, len(trials), tally.comparison)
    except Stopped:
        if tally.comparison is None:
            raise
    assert tally.comparison is not None
    return tally.comparison


def _trials(recipe: Recipe, splitter: Splitter, stop: Event) -> list[Trial]:
    repeats, methods = recipe.comparing.repeats, recipe.comparing.compared(recipe.settings.method)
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


def _cores_for(selection: Selection) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cells = len(selection.parts) * (len(selection.inputs) + len(selection.targets))
    return max(1, min(cores, _MOST_PROCESSES, _MOST_COPIED_CELLS // cells))


def same_data(first: Recipe, second: Recipe) -> bool:
    """For one table: whether both take the same rows and columns from it."""
    return (first.roles, first.steps, first.handwork) == (second.roles, second.steps, second.handwork)


def with_comparison(run: Run, comparison: Comparison | None) -> Run:
    """The run with the comparison, if that was made on the same data; else the run as it is."""
    if (
        comparison is None
        or comparison.fingerprint != run.data.fingerprint
        or not same_data(comparison.recipe, run.recipe)
    ):
        return run
    seen = _saw_test_rows(comparison, run) and TEST_ROWS_SEEN not in run.notes
    notes = (TEST_ROWS_SEEN, *run.notes) if seen else run.notes
    return msgspec.structs.replace(run, comparison=comparison, notes=notes)


def _saw_test_rows(comparison: Comparison, run: Run) -> bool:
    """Test rows drawn in the same way are the same rows, or some of them if they are fewer."""
    drawn_alike = comparison.split is run.data.split and (
        run.data.split.by_time or comparison.recipe.settings.seed == run.recipe.settings.seed
    )
    return run.data.part_rows[Part.TEST] > (comparison.kept_out if drawn_alike else 0)
