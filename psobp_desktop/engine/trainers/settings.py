"""The trainers' hyperparameters. `learners.classic.labels` says what each one means."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

TrainerName = Literal["lm", "br", "scg", "gdm"]


class TrainerSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The settings of all gradient trainers. Each reads its own."""

    algorithm: TrainerName = msgspec.field(default="lm", name="trainer")
    start: Literal["random", "nguyen-widrow"] = "random"
    epochs: Annotated[int, Meta(ge=1, le=100000)] = 1000
    early_stopping: bool = True
    patience: Annotated[int, Meta(ge=1, le=100000)] = 20
    mu: Annotated[float, Meta(ge=1e-06, le=1000)] = 0.001
    scg_sigma: Annotated[float, Meta(ge=1e-08, le=0.1)] = 5e-05
    scg_lambda: Annotated[float, Meta(ge=1e-12, le=1000)] = 5e-07
    learning_rate: Annotated[float, Meta(ge=1e-06, le=10)] = 0.01
    momentum: Annotated[float, Meta(ge=0, le=0.999)] = 0.9
