"""The error of a whole population at once, in float32 tiles that stay in the processor's cache."""

from collections.abc import Iterable
from functools import partial
from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.sampling import blocks
from psobp_desktop.engine.activations import ACTIVATIONS, tanh_is_fast
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.objective import SQUARED, CrossEntropy, Objective
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.threads import CACHE_LINE, chunks, ordered_map, scratch

# A tile is a group of candidates by a block of rows. A thread takes a chunk of tiles at a time.
_TILE_VALUES = 200_000
_GROUP_UNITS = 512
_TILES_PER_CHUNK = 16
# A lone small network still takes few enough rows a tile for float32 to sum them well.
_NARROWEST = 32


def errors_of(
    network: Network, population: np.ndarray, rows: Rows, stop: Event, objective: Objective = SQUARED
) -> np.ndarray:
    """The error of each weight vector in population (candidates, weights). Raises Stopped."""
    group_size = max(_GROUP_UNITS // max(network.sizes[1:]), 1)
    groups = (population[group] for group in blocks(len(population), group_size))
    sums = np.concatenate([_summed_losses(network, group, rows, stop, objective) for group in groups])
    # fmin turns the NaN of an overflow into infinity, which compares as worst.
    return np.fmin(sums / max(rows.measured, 1) + objective.penalty(network, population), np.inf)


def error_of(
    network: Network, weights: np.ndarray, rows: Rows, stop: Event, objective: Objective = SQUARED
) -> float:
    return float(errors_of(network, weights[None], rows, stop, objective)[0])


def _summed_losses(
    network: Network, group: np.ndarray, rows: Rows, stop: Event, objective: Objective
) -> np.ndarray:
    width = max(len(group) * max(network.sizes[1:]), 2 * network.sizes[0], _NARROWEST)
    # With whole cache lines of rows, every unit's values in a tile start on a line.
    pieces = chunks(len(rows), max(_TILE_VALUES // width, 1), _TILES_PER_CHUNK, CACHE_LINE)
    work = partial(_chunk_sums, network, _transposed_layers(network, group), rows, stop, objective)
    return sum(ordered_map(work, pieces), np.zeros(len(group)))


@np.errstate(all="ignore")  # exp overflows in a saturated unit, which rightly gives 0
def _chunk_sums(
    network: Network,
    layers: list[np.ndarray],
    rows: Rows,
    stop: Event,
    objective: Objective,
    chunk: Iterable[slice],
) -> np.ndarray:
    sums = np.zeros(len(layers[0]))
    for block in chunk:
        check_stop(stop)
        errors, targets = _outputs(network, layers, rows.x[block]), rows.y[block].T
        if isinstance(objective, CrossEntropy):
            sums += objective.summed(errors, targets)
            continue
        errors -= targets
        if rows.has_gaps:
            np.copyto(errors, 0, where=np.isnan(targets))
        sums += objective.total_loss(errors.reshape(len(sums), -1))
    return sums


@np.errstate(over="ignore", invalid="ignore")
def _transposed_layers(network: Network, group: np.ndarray) -> list[np.ndarray]:
    """The layers (candidates, fan_out, fan_in + 1), with any sigmoid rewritten as `_squash`.

    The constants move into the weights on either side.
    """
    layers = [layer.swapaxes(1, 2).astype(np.float32, order="C") for layer in network.layers(group)]
    if sigmoid := ACTIVATIONS[network.activation].sigmoid:
        low, span, steepness = sigmoid
        offset, factor, stretch = (
            (low + span / 2, span / 2, steepness / 2) if tanh_is_fast() else (low, span, -steepness)
        )
        if (offset, factor, stretch) != (0, 1, 1):
            for layer in layers[1:]:
                layer[..., -1] += offset * layer[..., :-1].sum(axis=2)
                layer[..., :-1] *= factor
            for layer in layers[:-1]:
                layer *= stretch
    return layers


def _squash(values: np.ndarray) -> None:
    """Apply the sigmoid that this processor computes fastest, in place: tanh(z), or 1 / (1 + exp(z))."""
    if tanh_is_fast():
        np.tanh(values, out=values)
    else:
        np.exp(values, out=values)
        values += 1
        np.divide(1, values, out=values)


def _outputs(network: Network, layers: list[np.ndarray], x: np.ndarray) -> np.ndarray:
    """The outputs (candidates, outputs, rows), valid until this thread's next tile."""
    # All candidates share the inputs, so their first layers stack into one product.
    candidates, units, fan_in = layers[0].shape
    buffer = scratch(fan_in + candidates * units, len(x))
    inputs = buffer[:fan_in]
    inputs[:-1] = x.T
    inputs[-1] = 1
    values = np.matmul(layers[0].reshape(-1, fan_in), inputs, out=buffer[fan_in:])
    values = values.reshape(candidates, units, -1)
    for layer in layers[1:]:
        if ACTIVATIONS[network.activation].sigmoid:
            _squash(values)
        else:
            network.activate(values)
        values = layer[..., :-1] @ values
        values += layer[..., -1:]
    return values
