"""The flow chart of the method that made a run, with its own settings."""

from dataclasses import dataclass

from psobp_desktop.core.language import _
from psobp_desktop.engine.network import Network
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.learners.auto.learner import Auto
from psobp_desktop.learners.classic.labels import LOSS_LABELS, TRAINER_LABELS
from psobp_desktop.learners.classic.learner import Classic
from psobp_desktop.learners.classic.size_limits import fitting_trainer
from psobp_desktop.learners.settings import Settings, in_effect
from psobp_desktop.model.members import first_network


@dataclass(frozen=True)
class Lane:
    """A stage's steps, from top to bottom. The last leads on to the next lane."""

    title: str
    steps: list[str]
    back_to: int | None = None  # if set, the last step is a question, and "No" leads back to this step


@dataclass(frozen=True)
class FlowChart:
    """Lanes from left to right."""

    title: str
    lanes: list[Lane]


def flow_chart(run: EvaluatedModel) -> FlowChart:
    settings = in_effect(run.recipe.settings)
    learner = settings.learner
    if isinstance(learner, Classic):
        loss = _("Log loss") if run.classes else str(LOSS_LABELS[settings.objective.loss])
        lanes = [_swarm_lane(settings, loss)] if learner.swarm else []
        lanes += (
            [_bp_lane(settings, first_network(run.model.members).network, after_swarm=bool(learner.swarm))]
            if learner.with_bp
            else []
        )
    elif isinstance(learner, Auto):
        lanes = [lane for lane, stage in zip(_auto_lanes(), (run.swarm, run.bp), strict=True) if stage]
    else:
        lanes = [Lane(str(learner.label), [str(learner.help)])]
    data = [
        _("Read and prepare the rows"),
        _("Hold out rows to judge the model"),
        _("Scale by the other rows"),
    ]
    result = [_("Repeat for each hidden size, and keep the best")] if run.sizes else []
    result += [_("Blend the members by their out-of-fold errors")] if isinstance(learner, Auto) else []
    result += [_("Judge it on the held-out rows"), *([_("Refit on all rows")] if run.refitted else [])]
    ends = Lane(_("Data"), data), Lane(_("Model"), [*result, str(run.title)])
    return FlowChart(_("Flow chart: {method}", method=learner.label), [ends[0], *lanes, ends[1]])


def _swarm_lane(settings: Settings, loss: str) -> Lane:
    swarm = settings.swarm
    particles = _("Update velocities and positions")
    moves = {
        "ipso-bp": _("Update the particles; jump or restart stalled ones")
        if swarm.levy_jumps or swarm.fresh_starts
        else particles,
        "ga-pso-bp": _("Update the particles; cross and mutate"),
        "bsa-bp": _("Forage, keep watch or fly"),
        "ga-bp": _("Select, cross and mutate"),
        "de-bp": _("Mutate, cross and select"),
    }
    if swarm.refine_epochs:
        fitness = _("Fitness: validation {loss} after {count} epochs", loss=loss, count=swarm.refine_epochs)
    else:
        fitness = _("Fitness: training {loss}", loss=loss)
    steps = [
        _("Draw {count} sets of weights and thresholds", count=swarm.population),
        fitness,
        _("Keep the best so far"),
        moves.get(settings.method, particles),
        _("Converged, or {count} iterations?", count=swarm.iterations),
    ]
    return Lane(_("Swarm"), steps, back_to=1)


def _bp_lane(settings: Settings, network: Network, after_swarm: bool) -> Lane:
    trainer = settings.trainer
    algorithm, _notes = fitting_trainer(network, trainer.algorithm)  # a large network changes it
    start = (
        _("Nguyen-Widrow starting weights")
        if trainer.start == "nguyen-widrow"
        else _("Random starting weights")
    )
    steps = [
        _("Start from the swarm's best") if after_swarm else start,
        _("Compute the outputs and errors"),
        _("Update the weights: {trainer}", trainer=TRAINER_LABELS[algorithm]),
        _("No more gain, or {count} epochs?", count=trainer.epochs),
    ]
    return Lane("BP", steps, back_to=1)


def _auto_lanes() -> list[Lane]:
    swarm = [
        _("Draw ways to prepare the inputs"),
        _("Fitness: held-out error of a quick model"),
        _("Update velocities and positions"),
        _("Last iteration?"),
    ]
    bp = [
        _("Start networks for each fold"),
        _("Train every member for a round"),
        _("Keep the best round out of fold"),
        _("Last round?"),
    ]
    return [Lane(_("Swarm"), swarm, back_to=1), Lane("BP", bp, back_to=1)]
