"""The lags that a recipe takes from its inputs' delays."""

from collections.abc import Mapping
from threading import Event

from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.time_order.delays import find_delays


def clear_delays(recipe: Recipe, table: Table, stop: Event | None = None) -> dict[str, int]:
    """The delay, in rows, of each input that clearly has one."""
    selection = recipe.for_finding_delays().select(table)
    delays = find_delays(table, selection, recipe.edits.excluded_rows(len(table)), stop)
    return {name: delay for name, delay in delays.items() if delay}


def lags_for(delays: Mapping[str, int], horizon: int) -> dict[str, tuple[int, ...]]:
    """Each input's lag. The horizon already takes it that many rows back."""
    return {name: (max(0, delay - horizon),) for name, delay in delays.items()}
