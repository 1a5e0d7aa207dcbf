"""Auto as a method, and the label of its one setting."""

from threading import Event

from psobp_desktop.core.language import text
from psobp_desktop.engine.committee.plan import EFFORTS, ROUNDS
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.auto.classes import fit_classifier
from psobp_desktop.learners.auto.fit import fit_auto
from psobp_desktop.learners.labels import Label
from psobp_desktop.learners.learner import BpStage, Fitting, Learner
from psobp_desktop.learners.settings import Settings


class Auto(Learner):
    needs_validation_rows = False
    obeys_directions = True
    fits_classes = True

    def fit(self, selection: Selection, settings: Settings, stop: Event) -> Fitting:
        return (fit_classifier if selection.classes else fit_auto)(selection, settings, stop)

    def swarm_iterations(self, settings: Settings) -> int:
        return EFFORTS[settings.effort].iterations

    def bp_stage(self, settings: Settings) -> BpStage:
        """Rounds, in each of which every member trains. Round 0 is the linear part alone."""
        return BpStage(
            ROUNDS,
            text("BP error of the committee"),
            text("Round"),
            lambda done: text("BP: round {done} of {most}", done=done, most=ROUNDS),
            lambda count, ending: text("{count} rounds; {ending}", count=count, ending=ending),
        )


AUTO = Auto(
    text("Auto"),
    text("BP trains a committee of networks. For a number, a particle swarm first prepares the inputs."),
)

AUTO_LABELS = {
    "effort": Label(
        text("Effort"),
        text("How much work Auto does. More takes longer, and is usually a little more accurate."),
        when={"method": ["auto"]},
        choices={"quick": text("Quick"), "standard": text("Standard"), "thorough": text("Thorough")},
    ),
}
