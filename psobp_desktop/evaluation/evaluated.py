"""A model with all that is known of it from its training."""

from datetime import datetime

import msgspec
import numpy as np

from psobp_desktop.core.findings import Finding
from psobp_desktop.core.language import Text, text
from psobp_desktop.engine.records import Ending
from psobp_desktop.evaluation.classes.evidence import ClassEvidence
from psobp_desktop.evaluation.directions import DirectionCheck
from psobp_desktop.evaluation.evidence import (
    BiasCorrection,
    DataFacts,
    Downsizing,
    Leak,
    Points,
    Simpler,
    TargetScores,
    judging_part,
)
from psobp_desktop.evaluation.metrics import Scores
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.features.columns.directions import Direction, in_force
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.methods import METHODS
from psobp_desktop.learners.stages import SizeTrial, Stage
from psobp_desktop.model.model import Model

TYPICAL_ROWS = 1000


class EvaluatedModel(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    """A model with the recipe that made it, the record of its training, and the evidence on it."""

    created: datetime
    app_version: str
    model: Model
    recipe: Recipe
    data: DataFacts
    swarm: Stage | None
    bp: Stage | None
    sizes: tuple[SizeTrial, ...] = ()
    notes: tuple[Finding, ...]
    stopped: bool
    refitted: bool = False  # on all rows; the data, scores and points are then those of the run before
    seconds: float
    scores: tuple[TargetScores, ...]  # of each number target
    classes: ClassEvidence | None = None  # of a classifier, which has no number target
    points: Points
    typical_inputs: np.ndarray  # up to `TYPICAL_ROWS` training rows, as codes
    seen_rows: np.ndarray | None = None  # the `distinctive_hashes` of the rows that it was trained on
    corrections: tuple[BiasCorrection, ...] = ()  # the scores and points are from before them
    direction_checks: tuple[DirectionCheck, ...] = ()  # none if Stop came first
    tolerances: dict[str, Tolerance] = {}  # by target; the user may change them after training
    simpler: Simpler | None = None
    downsized: Downsizing | None = None

    def __post_init__(self) -> None:
        targets, head = len(self.model.heads), self.model.class_head
        if (len(self.classes.class_rows) if self.classes else 0) != (len(head.classes) if head else 0):
            raise ValueError("the results do not fit the classes")
        counts = {len(self.scores), *(len(correction.shifts) for correction in self.corrections)}
        if simpler := self.simpler:
            counts |= {len(simpler.rmse), len(simpler.run_rmse), len(simpler.equations) or targets}
        counts.add(len(self.downsized.full_rmse) if self.downsized else targets)
        if counts != {targets} or self.points.measured.shape[1:] != (targets,):
            raise ValueError("the results do not fit the targets")
        if self.recipe.settings.method not in METHODS or (
            simpler and simpler.changes.get("method") not in METHODS
        ):
            raise ValueError("unknown method")
        if self.typical_inputs.shape[1:] != (len(self.model.inputs),) or not self.typical_inputs.size:
            raise ValueError("the typical rows do not fit the inputs")
        for target, scores in enumerate(self.scores):
            if not (scores.model.of(self.judged_on(target)) and scores.linear.of(self.judged_on(target))):
                raise ValueError("a target has no scores to be judged by")
        stages = ((self.swarm, 3), (self.bp, 2))
        if any(stage and stage.curves.shape[1:] != (width,) for stage, width in stages):
            raise ValueError("the curves do not fit their stage")
        if (bp := self.bp) and bp.ending is not Ending.stopped and not 0 <= bp.best_step < len(bp.curves):
            raise ValueError("the best epoch is not among the epochs")

    @property
    def title(self) -> Text:
        """The method's name and the network's sizes, such as "PSO-BP 8-10-1"."""
        title = self.recipe.settings.learner.title(self.model)
        title = text("{title} (corrected)", title=title) if self.corrections else title
        return text("{title} (refitted)", title=title) if self.refitted else title

    @property
    def asked_recipe(self) -> Recipe:
        """The recipe as the user gave it, before a PLC budget changed its method."""
        return (
            msgspec.structs.replace(self.recipe, settings=self.downsized.asked)
            if self.downsized
            else self.recipe
        )

    @property
    def curve_remarks(self) -> list[Text]:
        """What the training curves say, unless Stop cut them short."""
        settings = self.recipe.settings
        return [] if self.stopped else settings.learner.remarks(settings, self.swarm, self.bp)

    @property
    def epochs(self) -> int:
        return max(0, len(self.bp.curves) - 1) if self.bp else 0

    def open_leaks(self, target: int) -> list[Leak]:
        """The suspicions on a target that stand until the user confirms the inputs as known in advance."""
        name = self.model.target_specs[target].name
        return [leak for leak in self.data.leaks if leak.target == name and leak.is_open(self.recipe.known)]

    def scored_parts(self, target: int) -> list[Part | None]:
        """The parts that have scores, the judging part first. None is all rows, unless all are training."""
        parts = [Part.TEST, Part.VALIDATION, Part.TRAINING, *([] if self.data.folds else [None])]
        return [part for part in parts if self.scores[target].model.of(part)]

    def directions_of(self, target: int) -> tuple[Direction, ...]:
        """The known directions that a target's predictions obey."""
        return in_force(self.recipe.directions, self.model.derivation, [self.model.target_specs[target].name])

    def direction_check(self, target: int) -> DirectionCheck | None:
        name = self.model.target_specs[target].name
        return next((check for check in self.direction_checks if check.target == name), None)

    def judged_on(self, target: int) -> Part:
        return self.classes.judged_on if self.classes else judging_part(self.scores[target].model)

    def judged_scores(self, target: int) -> Scores:
        """A number target's scores on the part that it is judged on."""
        scores = self.scores[target].model.of(self.judged_on(target))
        assert scores  # `__post_init__` has checked it
        return scores
