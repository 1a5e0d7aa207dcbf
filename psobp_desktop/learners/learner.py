"""The contract of a method: how it fits a model, and what the window and the reports say of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass
from threading import Event
from typing import ClassVar

from psobp_desktop.core.language import Text
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.fitted import Fitted, Progress
from psobp_desktop.learners.settings import Settings
from psobp_desktop.learners.stages import Stage
from psobp_desktop.model.model import Model

Fitting = Generator[Progress, None, Fitted]


@dataclass(frozen=True)
class BpStage:
    """The length of a learner's gradient training, and the words for its steps."""

    most_steps: int
    title: Text  # of its chart
    step_name: Text
    progress: Callable[[int], Text]  # from the steps done
    summary: Callable[[int, Text], Text]  # from the steps done and the reason why it ended
    keeps_best_step: bool = False


@dataclass(frozen=True)
class Learner(ABC):
    """A method that a user can choose. Only `fit` has no default."""

    label: Text
    help: Text

    needs_validation_rows: ClassVar[bool] = True  # if not, it gives out-of-fold predictions
    is_baseline: ClassVar[bool] = False  # the fit with which every other is compared
    obeys_directions: ClassVar[bool] = False  # if not, it is refused a selection that has some
    fits_classes: ClassVar[bool] = False  # if not, it is refused a target that is a category
    curves_show_objective: ClassVar[bool] = False  # so that they can share a chart with other methods'

    @abstractmethod
    def fit(self, selection: Selection, settings: Settings, stop: Event) -> Fitting:
        """Fit a model to the selection's known rows, yielding progress.

        Once `stop` is set, it ends with the best model so far; before there is one, with `Stopped`.
        """

    def fit_every_row(self, selection: Selection, settings: Settings, stop: Event) -> Fitting:
        """Like `fit`, but the model learns from the validation rows too, so they can no longer judge it."""
        return self.fit(selection, settings, stop)

    def title(self, model: Model) -> Text:
        """The name of a model that it made."""
        return self.label

    def swarm_iterations(self, settings: Settings) -> int:
        """The most iterations of its swarm, or 0 if it has none."""
        return 0

    def bp_stage(self, settings: Settings) -> BpStage | None:
        return None

    def remarks(self, settings: Settings, swarm: Stage | None, bp: Stage | None) -> list[Text]:
        """What the curves of a finished run say, and what to change."""
        return []
