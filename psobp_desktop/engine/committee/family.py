"""The contract of a family of members. `families.FAMILIES` lists them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Protocol

import numpy as np

from psobp_desktop.engine.committee.folds import FoldedData
from psobp_desktop.engine.committee.plan import Effort
from psobp_desktop.engine.committee.tuning import TUNING


class Function(Protocol):
    """A fitted function of one target."""

    @property
    def weight_count(self) -> int: ...

    def outputs(self, x: np.ndarray) -> np.ndarray:
        """(rows, 1), for x (rows, inputs)."""


@dataclass(frozen=True)
class FamilySetup:
    """What a family is given."""

    data: FoldedData  # with the prepared inputs, or the features themselves: see `Family.transformed`
    noise: float  # the share of the target's variance that the swarm's surrogate left
    huber_delta: float
    effort: Effort
    room: int  # the weights that earlier families have left
    rng: np.random.Generator


class Trainer:
    """Trains some of a family's members, in rounds. Trainers run side by side, and share nothing."""

    folds: list[int]  # whose held-out rows it predicts
    weight_count: int  # the most that its members will have together
    finished = False  # whether another round would change nothing

    def advance(self, stop: Event) -> None:
        """Train for one round."""
        raise NotImplementedError

    def members(self) -> Sequence[Function]:
        raise NotImplementedError

    def held_out(self, data: FoldedData) -> list[np.ndarray]:
        """For each of `folds`, predictions of its held-out rows that owe nothing to them.

        As it stands, this suits a member for each fold.
        """
        pairs = zip(self.folds, self.members(), strict=True)
        return [member.outputs(data.x[data.held_out_rows[k]].astype(float))[:, 0] for k, member in pairs]

    def polished(self, data: FoldedData, stop: Event) -> Sequence[Function] | None:
        """Its members after learning their own folds too, if they can. It is asked of a shallow copy."""
        return None


class OneShotTrainer(Trainer):
    """Fits one member to all rows in the first round, and cross-validates the way it does so."""

    def __init__(
        self, data: FoldedData, weight_count: int, fit: Callable[[Event], tuple[Function, np.ndarray]]
    ) -> None:
        """`fit` gives the member, and predictions for the data's `oof_rows`."""
        self.folds, self.weight_count, self._fit = list(range(data.members)), weight_count, fit

    def advance(self, stop: Event) -> None:
        self._member, self._out_of_fold = self._fit(stop)
        self.finished = True

    def members(self) -> list[Function]:
        return [self._member]

    def held_out(self, data: FoldedData) -> list[np.ndarray]:
        return np.split(self._out_of_fold, np.cumsum([len(rows) for rows in data.held_out_rows])[:-1])


@dataclass(frozen=True)
class Family:
    """A kind of member: how its training starts and stops, and how it is weighed in the blend."""

    name: str
    start: Callable[[FamilySetup], Sequence[Trainer]]  # gives none for a table that it does not suit
    transformed: bool = True  # whether it reads the inputs that the swarm prepared
    finds_scales: bool = False  # whether it weighs its inputs itself, and so may do without the swarm
    can_obey: bool = False  # whether its members follow `FoldedData.signs`; if not, it then takes no part
    discount: float = 1.0  # the part of a lone member's error that their mean keeps, but for noise
    slack: float = 1 + TUNING.least_gain  # a round within this multiple of the lowest error is kept
    patience: float = np.inf  # the rounds without a gain after which it stops


@dataclass(frozen=True)
class Share:
    """A member of the finished committee."""

    family: Family
    function: Function
    share: float
    transformed: bool
