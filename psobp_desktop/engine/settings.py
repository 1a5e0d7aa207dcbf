"""Each setting's one declaration, which drives the form, the command line, validation and the report."""

from typing import Annotated, Any

import msgspec

from psobp_desktop.language import Text, text


def setting(label: Text, help: Text, **limits: Any) -> msgspec.Meta:
    """Describe a field: its label, a line of help, and msgspec's limits such as `ge` and `le`."""
    return msgspec.Meta(**limits, extra={"label": label, "help": help})


class SwarmSettings(msgspec.Struct, frozen=True, kw_only=True):
    population: Annotated[
        int, setting(text("Population"), text("The number of particles. 30 to 50 is usual."), ge=2, le=1000)
    ] = 30
    iterations: Annotated[
        int,
        setting(text("Iterations"), text("The most iterations that the swarm may take."), ge=1, le=100000),
    ] = 100
    inertia_start: Annotated[
        float,
        setting(
            text("Inertia at start"),
            text("The inertia weight w at first. Higher explores more widely."),
            ge=0,
            le=2,
        ),
    ] = 0.9
    inertia_end: Annotated[
        float,
        setting(
            text("Inertia at end"), text("The inertia weight w falls linearly to this value."), ge=0, le=2
        ),
    ] = 0.4
    c1: Annotated[
        float,
        setting(
            text("Learning factor c1"), text("The pull towards a particle's own best position."), ge=0, le=4
        ),
    ] = 1.5
    c2: Annotated[
        float,
        setting(text("Learning factor c2"), text("The pull towards the swarm's best position."), ge=0, le=4),
    ] = 1.5
    position_limit: Annotated[
        float,
        setting(
            text("Position limit"),
            text("The swarm searches weights between minus and plus this value."),
            ge=0.01,
            le=100,
        ),
    ] = 1.0
    speed_limit: Annotated[
        float,
        setting(
            text("Speed limit"),
            text("A particle's largest move, as a share of the position range."),
            ge=0.001,
            le=1,
        ),
    ] = 0.2


class TrainerSettings(msgspec.Struct, frozen=True, kw_only=True):
    epochs: Annotated[
        int, setting(text("Epochs"), text("The most epochs that BP training may take."), ge=1, le=100000)
    ] = 1000
    goal: Annotated[
        float,
        setting(
            text("Goal error"),
            text("Stop at this mean squared error on the scaled training targets."),
            ge=0,
            le=1,
        ),
    ] = 0.0
    patience: Annotated[
        int,
        setting(
            text("Validation checks"),
            text("Stop after this many epochs without a better validation error."),
            ge=1,
            le=100000,
        ),
    ] = 20
    mu: Annotated[
        float,
        setting(
            text("Initial damping mu"),
            text("Levenberg-Marquardt's first damping. Higher takes smaller steps."),
            ge=1e-06,
            le=1000,
        ),
    ] = 0.001
