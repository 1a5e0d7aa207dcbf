"""Solve (G + mu I) z = b for a Gram matrix G, in pieces short enough for Stop to answer."""

from threading import Event

import numpy as np

from psobp_desktop.engine.threads import blocks
from psobp_desktop.errors import check_stop

PANEL = 128


def solve_damped(gram: np.ndarray, mu: float, right: np.ndarray, stop: Event) -> np.ndarray:
    """Raises LinAlgError if mu is too small to outweigh the rounding in G.

    Of a matrix larger than one panel, only the panels on and below the diagonal are read.
    """
    if len(gram) <= PANEL:
        return np.linalg.solve(_damp(gram.copy(), mu), right)
    panels = list(blocks(len(gram), PANEL))
    lower = _cholesky(gram, mu, panels, stop)
    solution = right.copy()
    for panel in panels:
        known = lower[panel, : panel.start] @ solution[: panel.start]
        solution[panel] = lower[panel, panel] @ (solution[panel] - known)
    for panel in reversed(panels):
        known = solution[panel.stop :] @ lower[panel.stop :, panel]
        solution[panel] = (solution[panel] - known) @ lower[panel, panel]
    return solution


def _cholesky(gram: np.ndarray, mu: float, panels: list[slice], stop: Event) -> np.ndarray:
    """The Cholesky factor, with each diagonal panel inverted.

    One LAPACK call would take over a second for thousands of weights, and cannot be interrupted.
    """
    lower = np.empty(gram.shape)
    for panel in panels:
        check_stop(stop)
        start, width = panel.start, panel.stop - panel.start
        column = gram[start:, panel] - lower[start:, :start] @ lower[panel, :start].T
        lower[panel, panel] = np.linalg.inv(np.linalg.cholesky(_damp(column[:width], mu)))
        lower[panel.stop :, panel] = column[width:] @ lower[panel, panel].T
    return lower


def _damp(square: np.ndarray, mu: float) -> np.ndarray:
    square.flat[:: len(square) + 1] += mu
    return square
