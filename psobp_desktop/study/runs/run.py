"""A finished run: the model, the recipe that made it, and the evidence on it. A model file holds one."""

from datetime import datetime

from msgspec import field

from psobp_desktop.analysis.importance import Importance
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.study.monitoring.setup import Setup


def timestamp() -> datetime:
    """The present moment as a run records it: in whole seconds, with this PC's time zone."""
    return datetime.now().astimezone().replace(microsecond=0)


class Run(EvaluatedModel, frozen=True, kw_only=True, eq=False):
    """An evaluated model with the analyses that are kept beside it. A model file holds one."""

    importance: Importance | None = None  # None where Stop left no time for it
    comparison: Comparison | None = None  # of methods, on the same data
    monitoring: Setup | None = None  # what it watches, once it is set up for that
    report_title: str = ""  # the user's own
    export_names: dict[str, str] = field(default_factory=dict)  # what the user calls columns in programs

    def __post_init__(self) -> None:
        super().__post_init__()
        columns = len(input_groups(self.model.derivation))
        if self.importance and self.importance.rises.shape != (len(self.model.target_specs), columns):
            raise ValueError("the importances do not fit the inputs")

    @property
    def last_changed(self) -> datetime:
        """When its predictions last changed: by training, or by a correction."""
        return self.corrections[-1].made if self.corrections else self.created


def judged_alike(one: Run, other: Run) -> bool:
    """Whether two forms of a run agree in what users may change of the grounds for its verdict."""
    return (
        one.tolerances == other.tolerances
        and one.recipe.known == other.recipe.known
        and one.model.class_head == other.model.class_head
    )
