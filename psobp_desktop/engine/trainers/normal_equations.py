"""The linear system of one Levenberg-Marquardt epoch, built once and solved for any damping."""

from collections.abc import Callable, Iterable, Iterator
from threading import Event
from typing import NamedTuple

import numpy as np

from psobp_desktop.engine.fitness import mean_squared_error
from psobp_desktop.engine.jacobian import Activity, Factors, expand, factors, propagate
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.threads import blocks, chunks, in_order, scratch
from psobp_desktop.engine.trainers.damped import PANEL, solve_damped
from psobp_desktop.errors import check_stop

StepFor = Callable[[float], np.ndarray]

# float32 sums stay accurate over a block; blocks are summed in float64.
_BLOCK_ROWS = 4096
_BLOCKS_PER_CHUNK = 4
# Up to this many weights a block's whole J'J is one quick product, and each thread can afford its own.
_FEW_WEIGHTS = 512
_PANEL_ROWS = 1024


class Point(NamedTuple):
    weights: np.ndarray
    error: float
    activity: Activity | None  # kept for a table of one block, which then needs no second forward pass


def evaluate(network: Network, weights: np.ndarray, rows: Rows, stop: Event) -> Point:
    if len(rows) > _BLOCK_ROWS or len(weights) > _FEW_WEIGHTS:
        return Point(weights, mean_squared_error(network, weights, rows, stop), None)
    check_stop(stop)
    activity = propagate(network, weights.astype(np.float32), rows.x, rows.y)
    errors = (activity.residuals[~np.isnan(rows.y.T)] if rows.has_gaps else activity.residuals).astype(float)
    return Point(weights, float(np.vdot(errors, errors)) / max(rows.measured, 1), activity)


def linearise(network: Network, point: Point, rows: Rows, stop: Event) -> StepFor:
    """A function from mu to the step that solves (J'J + mu I) step = J'e."""
    if rows.measured < len(point.weights):
        return _dual(network, point.weights, rows, stop)
    # The residuals ride along as a last column of J, so the last row of the product is J'e.
    if point.activity is not None:
        gram = _gram(network, [point.activity], stop)
    elif len(point.weights) <= _FEW_WEIGHTS:
        gram = _gram_by_chunks(network, point.weights, rows, stop)
    else:
        gram = _gram_by_panels(network, point.weights, rows, stop)
    return lambda mu: solve_damped(gram[:-1, :-1], mu, gram[-1, :-1], stop)


def _activities(
    network: Network, weights: np.ndarray, rows: Rows, cuts: Iterable[slice]
) -> Iterator[Activity]:
    single = weights.astype(np.float32)
    return (propagate(network, single, rows.x[block], rows.y[block]) for block in cuts)


def _gram(network: Network, activities: Iterable[Activity], stop: Event) -> np.ndarray:
    size = network.weight_count + 1
    gram = np.zeros((size, size))
    for activity in activities:
        for part in factors(network, activity):
            check_stop(stop)
            matrix = expand(part, scratch(size, len(part.residuals)))
            gram += matrix @ matrix.T
    return gram


def _gram_by_chunks(network: Network, weights: np.ndarray, rows: Rows, stop: Event) -> np.ndarray:
    grams = in_order(
        lambda chunk: _gram(network, _activities(network, weights, rows, chunk), stop),
        chunks(len(rows), _BLOCK_ROWS, _BLOCKS_PER_CHUNK),
    )
    return sum(grams, next(grams))


def _gram_by_panels(network: Network, weights: np.ndarray, rows: Rows, stop: Event) -> np.ndarray:
    size = network.weight_count + 1
    gram, memory = np.zeros((size, size)), np.empty((size, _PANEL_ROWS), np.float32)
    for activity in _activities(network, weights, rows, blocks(len(rows), _PANEL_ROWS)):
        for part in factors(network, activity):
            _add_lower(gram, [[expand(part, memory[:, : len(part.residuals)])]], stop)
    return gram


def _dual(network: Network, weights: np.ndarray, rows: Rows, stop: Event) -> StepFor:
    """With fewer residuals than weights, step = J'(JJ' + mu I)^-1 e is the smaller system.

    JJ' is the sum over layers of (inputs'inputs) * (deltas'deltas), so J itself is never formed.
    """
    useful = ~np.isnan(rows.y).all(axis=1)
    whole = _join(factors(network, propagate(network, weights, rows.x[useful], rows.y[useful])))
    pairs = list(zip(whole.inputs, whole.deltas, strict=True))
    gram = np.zeros((rows.measured, rows.measured))
    _add_lower(gram, [[inputs.T, deltas.T] for inputs, deltas in pairs], stop)

    def step_for(mu: float) -> np.ndarray:
        shares = solve_damped(gram, mu, whole.residuals, stop)
        return np.concatenate([(inputs @ (deltas * shares).T).ravel() for inputs, deltas in pairs])

    return step_for


def _join(parts: Iterable[Factors]) -> Factors:
    inputs, deltas, residuals = zip(*parts, strict=True)
    return Factors(
        [np.hstack(layer) for layer in zip(*inputs, strict=True)],
        [np.hstack(layer) for layer in zip(*deltas, strict=True)],
        np.hstack(residuals),
    )


def _add_lower(gram: np.ndarray, terms: list[list[np.ndarray]], stop: Event) -> None:
    """For each term, add the element-wise product of its matrices' M M' to the lower panels of `gram`."""

    def add_panel(panel: slice) -> None:
        for first, *others in terms:
            check_stop(stop)
            product = first[panel] @ first[: panel.stop].T
            for matrix in others:
                product *= matrix[panel] @ matrix[: panel.stop].T
            gram[panel, : panel.stop] += product

    list(in_order(add_panel, blocks(len(gram), PANEL)))
