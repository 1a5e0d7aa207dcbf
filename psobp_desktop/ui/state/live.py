"""The record of a run in training, from which the live plots are drawn."""

from time import monotonic

import numpy as np

from psobp_desktop.engine.committee.plan import EFFORTS, ROUNDS
from psobp_desktop.engine.records import SwarmStep
from psobp_desktop.modelling.fitted import Glimpse, Preview, Progress
from psobp_desktop.modelling.methods import METHODS
from psobp_desktop.modelling.run import Run
from psobp_desktop.modelling.settings import Settings, in_effect


class LiveRun:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.effective = settings, in_effect(settings)
        self.is_committee = METHODS[settings.method].is_committee
        self.preview: Preview | None = None
        self.swarm: list[tuple[float, ...]] = []
        self.epochs: list[tuple[float, ...]] = []
        self.run: Run | None = None  # once it has ended
        self._weights: np.ndarray | None = None
        self._glimpse: Glimpse | None = None
        self._stage_started = monotonic()

    def record(self, progress: Progress) -> None:
        if isinstance(progress, Glimpse):
            self._glimpse = progress
        elif isinstance(progress, Preview):
            self.preview, self._weights, self.swarm, self.epochs = progress, None, [], []
        else:
            self._weights = progress.weights
            curve = self.swarm if isinstance(progress, SwarmStep) else self.epochs
            if not curve:
                self._stage_started = monotonic()
            curve.append(progress.figures)

    @property
    def glimpse(self) -> Glimpse | None:
        weights = self.run.model.members[0].weights if self.run else self._weights
        return self.preview.glimpse(weights) if self.preview and weights is not None else self._glimpse

    @property
    def stage_progress(self) -> tuple[int, int]:
        """Steps done, and the most that the stage may take."""
        settings = self.settings
        if self.epochs:
            return len(self.epochs) - 1, ROUNDS if self.is_committee else settings.trainer.epochs
        return len(self.swarm), (EFFORTS[settings.effort] if self.is_committee else settings.swarm).iterations

    @property
    def seconds_left(self) -> float | None:
        """At most, in this stage."""
        done, most = self.stage_progress
        return (monotonic() - self._stage_started) / done * (most - done) if done >= 3 else None
