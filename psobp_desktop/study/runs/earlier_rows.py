"""The rows that a model learnt from, put together with newer ones to train it again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from psobp_desktop.analysis.health.check import scored_rows
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import finding
from psobp_desktop.core.table import Column, Table, with_held
from psobp_desktop.features.columns.roles import Role, Roles, held_names, named
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.features.rows.hashes import rounded_hashes
from psobp_desktop.reading.assembly.appending import appended
from psobp_desktop.study.refresh.row_matching import GONE, paired_off
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.study import Study


def has_rows_of(study: Study, run: Run) -> bool:
    """Whether the study's table is the one that the run was trained on, or still holds many of its rows."""
    if not study.has_table:
        return False
    made_here = (kept.run for kept in study.runs if kept.table_id == study.table_id)
    if any((own.created, own.recipe) == (run.created, run.recipe) for own in made_here):
        return True
    try:
        seen = scored_rows(run, study.table).unusable.get(finding("trained_on"), np.zeros(0))
    except UserError:  # it lacks the model's columns
        return False
    return run.seen_rows is not None and 4 * seen.sum() > min(len(run.seen_rows), len(study.table))


def with_newer_rows(earlier: Table, edits: ManualEdits, newer: Table, roles: Roles) -> Table:
    """The earlier table with those rows of the newer below it that it does not have yet.

    The earlier rows keep their places, so `edits` still fit. A row that comes again with a result that was
    late, or with a revised one for the same time, takes that result. Both tables have the columns of `roles`.
    """
    earlier, newer = (with_held(table, held_names(roles, ())) for table in (earlier, newer))
    targets = named(roles, Role.TARGET)
    times = named(roles, Role.TIME)
    conditions = [*named(roles, Role.INPUT), *times, *named(roles, Role.GROUP), *named(roles, Role.SERIES)]
    places = np.full(len(earlier), GONE)  # of each earlier row among the newer

    def match(table: Table, names: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """Place those of the masked rows that agree with a free newer row in these columns."""
        old = np.flatnonzero(rows & (places == GONE))
        new = np.setdiff1d(np.arange(len(newer)), places)
        found = paired_off(
            rounded_hashes([table[name] for name in names], old),
            rounded_hashes([newer[name] for name in names], new),
        )
        places[old[found >= 0]] = new[found[found >= 0]]
        return old[found >= 0]

    for table in (earlier, edits.applied_to(earlier)):  # a slip may have been mended at the source since
        match(table, [*conditions, *targets], np.ones(len(earlier), dtype=bool))
    # Without a time, the same conditions with another result are a replicate.
    waiting = np.logical_or.reduce([earlier[name].gaps for name in targets])
    dated = ~earlier[times[0]].gaps if times else False
    revised = match(earlier, conditions, waiting | dated) if conditions else np.zeros(0, dtype=int)

    def with_results(column: Column) -> Column:
        import pandas as pd

        values, results = column.values.copy(), newer[column.name].values[places[revised]]
        values[revised] = np.where(pd.isna(results), values[revised], results)
        return replace(column, values=values)

    earlier = replace(earlier, columns=[with_results(c) if c.name in targets else c for c in earlier.columns])
    fresh = np.setdiff1d(np.arange(len(newer)), places)
    more = replace(newer, columns=[Column(column.spec, column.values[fresh]) for column in newer.columns])
    return appended(earlier, more)
