"""The tables of a comparison."""

import math
from collections.abc import Callable
from itertools import combinations, product

import numpy as np

from psobp_desktop.core.language import _, listing
from psobp_desktop.evaluation.comparison.entrants import entrant_label, method_of, settings_of
from psobp_desktop.evaluation.comparison.record import (
    ACCURACY,
    LOG_LOSS,
    MAE,
    MAPE,
    R2,
    RMSE,
    RPE,
    Comparison,
    counted_splits,
)
from psobp_desktop.evaluation.comparison.verdict import lead
from psobp_desktop.learners.methods import METHODS
from psobp_desktop.learners.settings import declared
from psobp_desktop.views.document import Cell, Figure, Grid, error_decimals, figure_cell

_LEAST_P = 0.0001
_UNCOMPARED = ("method", "plc_kb")  # settings that a comparison does not read
_MEASURES = ["MSE", "RMSE", "MAE", "MAPE (%)", "RPE (%)", "R²"]


def summary_grid(comparison: Comparison, target: int) -> Grid:
    """A table of each method's errors, the best first."""
    ranking = comparison.ranking(target)
    places = _places(comparison, target)
    rows: list[list[Cell]] = []
    for result in ranking:
        errors = comparison.figures(result, target)
        kinds = (ACCURACY, LOG_LOSS) if comparison.of_classes else (MAE, R2)
        first, second = (comparison.figures(result, target, kind).mean() for kind in kinds)
        rows.append(
            [
                _name(comparison, result),
                *(
                    figure_cell(value, places)
                    for value in (errors.mean(), spread(errors), errors.max(), first)
                ),
                figure_cell(second, 4),
                Figure(comparison.results[result].seconds, 3),
                *(
                    _outcome(comparison, target, result, comparison.methods.index(baseline))
                    for baseline in ("bp", "linear")
                ),
            ]
        )
    further = [_("Accuracy"), _("Log loss")] if comparison.of_classes else ["MAE", "R²"]
    header = [_("Method"), _("Mean RMSE"), _("SD"), _("Worst"), *further, _("Time (s)")]
    return Grid([*header, _("Against BP"), _("Against linear")], rows, strong_rows=(0,))


def pairs_grid(comparison: Comparison, target: int) -> Grid:
    places = _places(comparison, target)
    rows: list[list[Cell]] = []
    for first, second in combinations(comparison.ranking(target), 2):
        gap = comparison.differences[target, first, second]
        ends = difference_interval(comparison, target, first, second)
        names = _name(comparison, first), _name(comparison, second)
        figures = (figure_cell(value, places) for value in (gap, *ends))
        p_value = _p_cell(comparison.p_values[target, first, second])
        rows.append([*names, *figures, p_value, _outcome(comparison, target, first, second)])
    header = [_("Method"), _("Against"), _("Difference in RMSE"), _("95% low"), _("95% high")]
    return Grid([*header, _("Adjusted p"), _("Outcome")], rows)


def difference_interval(comparison: Comparison, target: int, first: int, second: int) -> tuple[float, float]:
    """The 95% confidence interval for the first method's RMSE less the second's; NaN if there is none."""
    pair = target, first, second
    margin = math.nan if comparison.margins is None else comparison.margins[pair]
    return float(comparison.differences[pair] - margin), float(comparison.differences[pair] + margin)


def measures_grid(comparison: Comparison, target: int) -> Grid:
    """A table of each method's mean of every error measure."""
    places, counted = _places(comparison, target), counted_splits(comparison.plan)
    rows: list[list[Cell]] = [
        [
            _name(comparison, result),
            *_measures(comparison.results[result].of_target(target)[:, counted], places),
        ]
        for result in comparison.ranking(target)
    ]
    return Grid([_("Method"), *_MEASURES], rows, strong_rows=(0,))


def fits_grid(comparison: Comparison, target: int) -> Grid:
    """A table with a row for every fit."""
    places, splits = _places(comparison, target), len(comparison.split_rows)
    rows: list[list[Cell]] = []
    for result in comparison.ranking(target):
        name, figures = _name(comparison, result), comparison.results[result].of_target(target)
        for repeat, split in product(range(comparison.repeats), range(splits)):
            rows.append([name, repeat + 1, split + 1, *_measures(figures[repeat, split], places)])
    return Grid([_("Method"), _("Repeat"), _("Split no."), *_MEASURES], rows)


def windows_grid(comparison: Comparison, target: int) -> Grid:
    """A table of each method's R² and RPE in each window of time, as means over the repeats."""
    ranking = comparison.ranking(target)
    means = [comparison.results[result].of_target(target).mean(axis=0) for result in ranking]
    header = [f"{_name(comparison, result)}: {name}" for result in ranking for name in ("R²", "RPE (%)")]
    rows: list[list[Cell]] = [
        [window, *(cell for own in figures for cell in (figure_cell(own[R2], 4), figure_cell(own[RPE], 2)))]
        for window, figures in enumerate(zip(*means, strict=True), 1)
    ]
    return Grid([_("Window"), *header], rows)


def further_tables(comparison: Comparison) -> dict[str, Callable[[Comparison, int], Grid]]:
    """The tables beside the summary, by their titles."""
    if comparison.of_classes:
        return {_("Every pair"): pairs_grid}
    windowed = comparison.split.by_time and comparison.plan.scheme in ("rolling", "folds")
    return {
        _("Every pair"): pairs_grid,
        _("Every error measure"): measures_grid,
        **({_("R² and RPE by window"): windows_grid} if windowed else {}),
        _("Every fit"): fits_grid,
    }


def _measures(figures: np.ndarray, places: int) -> list[Cell]:
    """The cells under `_MEASURES`: means over the fits of figures (..., figures)."""
    figures = figures.reshape(-1, figures.shape[-1])
    means, mse = figures.mean(axis=0), float(np.square(figures[:, RMSE]).mean())
    decimals = {RMSE: places, MAE: places, MAPE: 2, RPE: 2, R2: 4}
    return [figure_cell(mse), *(figure_cell(means[k], own) for k, own in decimals.items())]


def _p_cell(p_value: float) -> Cell:
    return f"< {_LEAST_P}" if p_value < _LEAST_P else figure_cell(p_value, 4)


def spread(errors: np.ndarray) -> float:
    return float(errors.std(ddof=1)) if len(errors) > 1 else math.nan


def shared_settings_grid(comparison: Comparison) -> Grid:
    """The settings, grouped by the methods that use them. The most widely used come first."""
    shared = comparison.recipe.settings
    entrants = {name: settings_of(name, shared) for name in comparison.methods if method_of(name) in METHODS}
    groups: dict[tuple[str, ...], list[list[Cell]]] = {}
    for item in (item for item in declared().values() if item.name not in _UNCOMPARED):
        values = {name: str(item.shown(own)) for name, own in entrants.items() if item.applies(own)}
        for value in dict.fromkeys(values.values()):
            users = tuple(name for name in values if values[name] == value)
            groups.setdefault(users, []).append([str(item.label), value])
    rows: list[list[Cell]] = []
    for users in sorted(groups, key=len, reverse=True):
        names = listing(map(entrant_label, users), most=len(users))
        title = _("All methods") if len(users) == len(entrants) else str(names)
        rows += [[title, *row] for row in groups[users]]
    return Grid([_("Method"), _("Setting"), _("Value")], rows)


def _name(comparison: Comparison, result: int) -> str:
    return str(entrant_label(comparison.methods[result]))


def _places(comparison: Comparison, target: int) -> int:
    return error_decimals(comparison.figures(comparison.ranking(target)[0], target).mean(), 4)


def _outcome(comparison: Comparison, target: int, first: int, second: int) -> str:
    if first == second:
        return ""
    return {1: _("Better"), 0: _("Not clear"), -1: _("Worse")}[lead(comparison, target, first, second)]
