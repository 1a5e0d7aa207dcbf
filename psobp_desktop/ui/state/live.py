"""The record of a run in training, from which the live plots are drawn."""

from time import monotonic

import numpy as np

from psobp_desktop.engine.records import SwarmStep
from psobp_desktop.learners.fitted import Checking, Preview, PreviewPoints, Progress
from psobp_desktop.learners.settings import Settings, in_effect
from psobp_desktop.study.runs.run import Run


class LiveRun:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.effective = settings, in_effect(settings)
        self.swarm_iterations = settings.learner.swarm_iterations(settings)
        self.bp_stage = settings.learner.bp_stage(settings)
        self.preview: Preview | None = None
        self.swarm: list[tuple[float, ...]] = []
        self.epochs: list[tuple[float, ...]] = []
        self.checking: Checking | None = None
        self.run: Run | None = None  # once it has ended
        self._weights: np.ndarray | None = None
        self._points_now: PreviewPoints | None = None
        self._stage_started = monotonic()

    def record(self, progress: Progress) -> None:
        if isinstance(progress, Checking):
            self.checking = progress
        elif isinstance(progress, PreviewPoints):
            self._points_now = progress
        elif isinstance(progress, Preview):
            self.preview, self._weights, self.swarm, self.epochs = progress, None, [], []
        else:
            self._weights = progress.weights
            curve = self.swarm if isinstance(progress, SwarmStep) else self.epochs
            if not curve:
                self._stage_started = monotonic()
            curve.append(progress.figures)

    @property
    def shown_run(self) -> Run | None:
        """The finished run, if its model is the one whose training was drawn."""
        return self.run if self.run and not self.run.downsized else None

    @property
    def points_now(self) -> PreviewPoints | None:
        weights = self.shown_run.model.members[0].weights if self.shown_run else self._weights
        return self.preview.points_now(weights) if self.preview and weights is not None else self._points_now

    @property
    def stage_progress(self) -> tuple[int, int]:
        """Steps done, and the most that the stage may take."""
        if self.checking:
            return self.checking.done, self.checking.most
        if self.epochs and self.bp_stage:
            return len(self.epochs) - 1, self.bp_stage.most_steps
        return len(self.swarm), self.swarm_iterations

    @property
    def seconds_left(self) -> float | None:
        """The longest that this stage may still take."""
        done, most = self.stage_progress
        return (monotonic() - self._stage_started) / done * (most - done) if done >= 3 else None
