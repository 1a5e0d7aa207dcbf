"""Which comparisons belong with which runs."""

import msgspec

from psobp_desktop.core.findings import finding
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.study.runs.run import Run

TEST_ROWS_SEEN = finding("test_rows_seen")


def same_data(first: Recipe, second: Recipe) -> bool:
    """For one table: whether both take the same rows and columns from it."""
    same_future = not first.steps.forecast or set(first.known) == set(second.known)
    return same_future and (first.roles, first.steps, first.edits) == (
        second.roles,
        second.steps,
        second.edits,
    )


def same_choices(comparison: Comparison, recipe: Recipe) -> bool:
    """For one table: whether the comparison was made with this recipe, whatever its own method."""
    settings = msgspec.structs.replace(comparison.recipe.settings, method=recipe.settings.method)
    same_directions = set(comparison.recipe.directions) == set(recipe.directions)
    return same_data(comparison.recipe, recipe) and same_directions and settings == recipe.settings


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
    """Whether rows that judge the run took part in the comparison.

    Test rows drawn in the same way are the same rows, or some of them if they are fewer.
    """
    if run.data.folds:  # every row is a test row in its turn
        return True
    drawn_alike = comparison.split is run.data.split and (
        run.data.split.by_time or comparison.recipe.settings.seed == run.recipe.settings.seed
    )
    return run.data.part_rows[Part.TEST] > (comparison.kept_out if drawn_alike else 0)
