"""The linear system of one Levenberg-Marquardt epoch, built once and solved for any damping."""

from collections.abc import Callable
from threading import Event

import numpy as np

from psobp_desktop.engine.jacobian import Factors, expand, factors
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.threads import blocks, in_order
from psobp_desktop.engine.trainers.damped import PANEL, solve_damped
from psobp_desktop.errors import check_stop

StepFor = Callable[[float], np.ndarray]

# float32 sums stay accurate over a block; blocks are summed in float64.
BLOCK_ROWS = 1024
# Up to this many weights a block's whole J'J is one quick product, and each thread can afford its own.
_SMALL = 512
_BLOCKS_PER_CHUNK = 8


def linearise(network: Network, weights: np.ndarray, rows: Rows, stop: Event) -> StepFor:
    """A function from mu to the step that solves (J'J + mu I) step = J'e."""
    if rows.measured < network.weight_count:
        return _dual(network, weights, rows, stop)
    layers = network.layers(weights.astype(np.float32))
    build = _gram_by_chunks if network.weight_count <= _SMALL else _gram_by_panels
    # The residuals ride along as a last column of J, so the last row of the product is J'e.
    gram = build(network, layers, rows, stop)
    return lambda mu: solve_damped(gram[:-1, :-1], mu, gram[-1, :-1], stop)


def _gram_by_chunks(network: Network, layers: list[np.ndarray], rows: Rows, stop: Event) -> np.ndarray:
    size = network.weight_count + 1

    def chunk_gram(chunk: slice) -> np.ndarray:
        gram, scratch = np.zeros((size, size)), np.empty((size, min(BLOCK_ROWS, len(rows))), np.float32)
        for block in blocks(chunk.stop, BLOCK_ROWS, chunk.start):
            for part in factors(network, layers, rows.x[block], rows.y[block]):
                check_stop(stop)
                matrix = expand(part, scratch)
                gram += matrix @ matrix.T
        return gram

    chunk_rows = BLOCK_ROWS * _BLOCKS_PER_CHUNK
    grams = in_order(chunk_gram, blocks(len(rows), chunk_rows), shared=len(rows) > chunk_rows)
    return sum(grams, next(grams))


def _gram_by_panels(network: Network, layers: list[np.ndarray], rows: Rows, stop: Event) -> np.ndarray:
    size = network.weight_count + 1
    gram, scratch = np.zeros((size, size)), np.empty((size, BLOCK_ROWS), np.float32)
    for block in blocks(len(rows), BLOCK_ROWS):
        for part in factors(network, layers, rows.x[block], rows.y[block]):
            _add_lower(gram, [[expand(part, scratch)]], stop)
    return gram


def _dual(network: Network, weights: np.ndarray, rows: Rows, stop: Event) -> StepFor:
    """With fewer residuals than weights, step = J'(JJ' + mu I)^-1 e is the smaller system.

    JJ' is the sum over layers of (inputs'inputs) * (deltas'deltas), so J itself is never formed.
    """
    useful = ~np.isnan(rows.y).all(axis=1)
    whole = _join(factors(network, network.layers(weights), rows.x[useful], rows.y[useful]))
    pairs = list(zip(whole.inputs, whole.deltas, strict=True))
    gram = np.zeros((rows.measured, rows.measured))
    _add_lower(gram, [[inputs.T, deltas.T] for inputs, deltas in pairs], stop)

    def step_for(mu: float) -> np.ndarray:
        shares = solve_damped(gram, mu, whole.residuals, stop)
        return np.concatenate([(inputs @ (deltas * shares).T).ravel() for inputs, deltas in pairs])

    return step_for


def _join(parts: list[Factors]) -> Factors:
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

    list(in_order(add_panel, blocks(len(gram), PANEL), shared=len(gram) > _SMALL))
