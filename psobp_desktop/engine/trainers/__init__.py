"""Gradient trainers. Each is one module with a function that follows `Trainer`."""

from collections.abc import Callable, Iterator
from threading import Event

import numpy as np

from psobp_desktop.engine.network import Network
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.settings import TrainerSettings

# Yields (weights, training error) for the start and after each epoch, ends when no step lowers the
# error, and raises Stopped once the event is set.
Trainer = Callable[[Network, np.ndarray, Rows, TrainerSettings, Event], Iterator[tuple[np.ndarray, float]]]
