"""The error of a whole population at once, in float32 tiles that stay in the processor's cache."""

import math
from threading import Event

import numpy as np

from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.threads import blocks, in_order
from psobp_desktop.errors import check_stop

# A tile is a group of candidates by a block of rows. A thread takes a chunk of tiles at a time.
_TILE_VALUES = 100_000
_GROUP_UNITS = 512
_TILES_PER_CHUNK = 16


def mean_squared_errors(network: Network, population: np.ndarray, rows: Rows, stop: Event) -> np.ndarray:
    """The error of each weight vector in population (candidates, weights). Raises Stopped."""
    group_size = max(_GROUP_UNITS // max(network.sizes[1:]), 1)
    sums = [_squared_errors(network, population[g], rows, stop) for g in blocks(len(population), group_size)]
    # fmin turns the NaN of an overflow into infinity, which compares as worst.
    return np.fmin(np.concatenate(sums) / max(rows.measured, 1), np.inf)


def _squared_errors(network: Network, group: np.ndarray, rows: Rows, stop: Event) -> np.ndarray:
    layers = _logistic_form(network, group)
    width = max(len(group) * max(network.sizes[1:]), network.sizes[0])
    tiles = max(math.ceil(len(rows) * width / _TILE_VALUES), 1)
    tile_rows = max(math.ceil(len(rows) / tiles), 1)
    chunk_rows = tile_rows * min(math.ceil(tiles / 2), _TILES_PER_CHUNK)

    # exp overflows in a saturated unit, which rightly gives 0.
    @np.errstate(all="ignore")
    def chunk_sums(chunk: slice) -> np.ndarray:
        sums = np.zeros(len(group))
        inputs = np.ones((network.sizes[0] + 1, tile_rows), np.float32)
        scratch = np.empty(len(group) * network.sizes[1] * tile_rows, np.float32)
        for block in blocks(chunk.stop, tile_rows, chunk.start):
            check_stop(stop)
            tile, targets = inputs[:, : block.stop - block.start], rows.y[block].T
            tile[:-1] = rows.x[block].T
            errors = _outputs(layers, tile, scratch)
            errors -= targets
            if rows.has_gaps:
                np.copyto(errors, 0, where=np.isnan(targets))
            errors = errors.reshape(len(group), -1)
            sums += np.vecdot(errors, errors)
        return sums

    return sum(in_order(chunk_sums, blocks(len(rows), chunk_rows), shared=tiles > 2), np.zeros(len(group)))


def _logistic_form(network: Network, group: np.ndarray) -> list[np.ndarray]:
    """Layers (candidates, fan_out, fan_in + 1) of the same networks with hidden units 1 / (1 + exp(sum)).

    tanh(z) = 2 / (1 + exp(-2z)) - 1, and NumPy's exp takes half the time of its tanh. The constants move
    into the weights on either side.
    """
    layers = [layer.swapaxes(1, 2).copy() for layer in network.layers(group)]
    if network.activation == "tanh":
        for layer in layers[1:]:
            layer[..., -1] -= layer[..., :-1].sum(axis=2)
            layer[..., :-1] *= 2
    for layer in layers[:-1]:
        layer *= -2 if network.activation == "tanh" else -1
    return [layer.astype(np.float32) for layer in layers]


def _outputs(layers: list[np.ndarray], inputs: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """(candidates, outputs, rows), from inputs (inputs + 1, rows) whose last row is ones."""
    first, count = layers[0], inputs.shape[1]
    # All candidates share the inputs, so their first layers stack into one product.
    stacked = first.reshape(-1, len(inputs))
    values = np.matmul(stacked, inputs, out=scratch[: len(stacked) * count].reshape(-1, count))
    values = values.reshape(len(first), -1, count)
    for layer in layers[1:]:
        np.exp(values, out=values)
        values += 1
        np.divide(1, values, out=values)
        values = layer[..., :-1] @ values
        values += layer[..., -1:]
    return values
