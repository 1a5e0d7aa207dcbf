"""The record of a training's loops, which a run keeps."""

import msgspec
import numpy as np

from psobp_desktop.core.language import text
from psobp_desktop.engine.records import Ending


class Stage(msgspec.Struct, frozen=True, kw_only=True):
    """One loop of the training. Errors are the chosen loss on scaled targets."""

    # Swarm: (iterations, 3) best, mean, diversity. BP: (epochs + 1, 2) training, validation.
    curves: np.ndarray
    best_step: int
    ending: Ending
    seconds: float
    evaluations: int = 0  # of the fitness, by a swarm
    # (steps,) for the charts alone: the validation error of a swarm's best position, or BP's test error.
    watched: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.watched is not None and self.watched.shape != self.curves.shape[:1]:
            raise ValueError("the watched errors do not fit the steps")


class SizeTrial(msgspec.Struct, frozen=True):
    """One network of a search for the hidden size."""

    hidden: tuple[int, ...]
    validation_error: float

    def __str__(self) -> str:
        return "-".join(map(str, self.hidden))


ENDINGS = {
    Ending.limit: text("reached its limit"),
    Ending.goal: text("reached the goal error"),
    Ending.converged: text("converged"),
    Ending.validation: text("validation error stopped falling"),
    Ending.stalled: text("the error could not be lowered further"),
    Ending.stopped: text("stopped by you"),
}
