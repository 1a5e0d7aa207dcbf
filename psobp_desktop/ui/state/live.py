"""The record of a run in training, from which the live plots are drawn."""

from time import monotonic

import numpy as np

from psobp_desktop.engine.records import SwarmStep
from psobp_desktop.modelling.fitted import Preview, Progress
from psobp_desktop.modelling.run import Run
from psobp_desktop.modelling.settings import Settings


class LiveRun:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.preview: Preview | None = None
        self.weights: np.ndarray | None = None
        self.swarm: list[tuple[float, ...]] = []
        self.epochs: list[tuple[float, ...]] = []
        self.run: Run | None = None  # once it has ended
        self._stage_started = monotonic()

    def record(self, progress: Progress) -> None:
        if isinstance(progress, Preview):
            self.preview, self.weights, self.swarm, self.epochs = progress, None, [], []
            return
        self.weights = progress.weights
        curve = self.swarm if isinstance(progress, SwarmStep) else self.epochs
        if not curve:
            self._stage_started = monotonic()
        curve.append(progress.figures)

    @property
    def stage_progress(self) -> tuple[int, int]:
        """Steps done, and the most that the stage may take."""
        if self.epochs:
            return len(self.epochs) - 1, self.settings.trainer.epochs
        return len(self.swarm), self.settings.swarm.iterations

    @property
    def seconds_left(self) -> float | None:
        """At most, in this stage."""
        done, most = self.stage_progress
        return (monotonic() - self._stage_started) / done * (most - done) if done >= 3 else None
