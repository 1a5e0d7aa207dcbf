"""The error of a whole population at once."""

from threading import Event

import numpy as np

from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.threads import blocks
from psobp_desktop.errors import check_stop


def mean_squared_errors(network: Network, population: np.ndarray, rows: Rows, stop: Event) -> np.ndarray:
    total = np.zeros(len(population))
    *hidden, last = (layer.swapaxes(1, 2) for layer in network.layers(population.astype(np.float32)))
    for block in blocks(len(rows), 1024):
        check_stop(stop)
        values = rows.x[block].T
        for layer in hidden:
            values = network.activate(layer[..., :-1] @ values + layer[..., -1:])
        errors = np.nan_to_num(last[..., :-1] @ values + last[..., -1:] - rows.y[block].T)
        total += (errors * errors).sum((1, 2))
    return total / max(rows.measured, 1)
