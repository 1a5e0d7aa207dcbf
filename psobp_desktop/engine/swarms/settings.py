"""The swarms' hyperparameters. `learners.classic.labels` says what each one means."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta


class SwarmSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The settings of all swarms. Each reads its own."""

    population: Annotated[int, Meta(ge=4, le=1000)] = 30
    iterations: Annotated[int, Meta(ge=1, le=100000)] = 100
    position_range: Literal["fixed", "layer"] = "fixed"
    position_limit: Annotated[float, Meta(ge=0.01, le=100)] = 1.0
    boundary: Literal["reflect", "clip"] = "reflect"
    refine_epochs: Annotated[int, Meta(ge=0, le=100)] = 0

    # Particle swarms
    inertia_start: Annotated[float, Meta(ge=0, le=2)] = 0.9
    inertia_end: Annotated[float, Meta(ge=0, le=2)] = 0.4
    moving_factors: bool = True
    c_high: Annotated[float, Meta(ge=0, le=4)] = 2.5
    c_low: Annotated[float, Meta(ge=0, le=4)] = 0.5
    c1: Annotated[float, Meta(ge=0, le=4)] = 1.5
    c2: Annotated[float, Meta(ge=0, le=4)] = 1.5
    speed_limit: Annotated[float, Meta(ge=0.001, le=1)] = 0.2

    # IPSO
    chaotic_start: bool = True
    levy_jumps: bool = True
    fresh_starts: bool = True

    # The genetic algorithm and its hybrids
    hybrid: Literal["embedded", "serial", "parallel"] = "embedded"
    genetic_share: Annotated[float, Meta(ge=0.01, le=0.99)] = 0.3
    crossover_rate: Annotated[float, Meta(ge=0, le=1)] = 0.8
    mutation_rate: Annotated[float, Meta(ge=0, le=1)] = 0.05
    tournament: Annotated[int, Meta(ge=1, le=100)] = 3
    elites: Annotated[int, Meta(ge=1, le=1000)] = 2

    # Differential evolution
    de_f: Annotated[float, Meta(ge=0, le=2)] = 0.5
    de_cr: Annotated[float, Meta(ge=0, le=1)] = 0.9

    # Bird swarm
    bsa_c: Annotated[float, Meta(ge=0, le=4)] = 1.5
    bsa_s: Annotated[float, Meta(ge=0, le=4)] = 1.5
    bsa_a1: Annotated[float, Meta(ge=0, le=2)] = 1.0
    bsa_a2: Annotated[float, Meta(ge=0, le=2)] = 1.0
    bsa_fq: Annotated[int, Meta(ge=1, le=100000)] = 10
    bsa_p_low: Annotated[float, Meta(ge=0, le=1)] = 0.8
    bsa_p_high: Annotated[float, Meta(ge=0, le=1)] = 1.0
    bsa_fl_low: Annotated[float, Meta(ge=0, le=2)] = 0.5
    bsa_fl_high: Annotated[float, Meta(ge=0, le=2)] = 0.9
