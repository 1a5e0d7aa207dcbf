"""One target's committee, from the search to the finished members."""

from collections.abc import Generator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain
from operator import methodcaller
from threading import Event
from typing import NamedTuple

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.sampling import blocks
from psobp_desktop.engine.committee.blend import blend
from psobp_desktop.engine.committee.evidence import SHAPES, is_design, shape_probabilities
from psobp_desktop.engine.committee.families import FAMILIES, LINEAR
from psobp_desktop.engine.committee.family import Family, FamilySetup, Function, Share, Trainer
from psobp_desktop.engine.committee.folds import LARGE_TABLE, FoldedData, huber
from psobp_desktop.engine.committee.plan import Effort
from psobp_desktop.engine.committee.reduction import WIDE
from psobp_desktop.engine.committee.ridge import fit_ridge
from psobp_desktop.engine.committee.surrogate import RbfSurrogate
from psobp_desktop.engine.committee.tuning import TUNING
from psobp_desktop.engine.monotone import isolated
from psobp_desktop.engine.records import Outcome, SwarmStep
from psobp_desktop.engine.search import run_swarm
from psobp_desktop.engine.swarms.pso import ParticleSwarm
from psobp_desktop.engine.swarms.settings import SwarmSettings
from psobp_desktop.engine.threads import ordered_map
from psobp_desktop.engine.transforms import InputTransform

_SHOWN_ROWS = 300
_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class FamilyState:
    """One family's members at their best so far."""

    members: Sequence[Function]
    out_of_fold: np.ndarray  # on the data's `oof_rows`
    training_error: float
    lowest_error: float
    transformed: bool
    trainers: Sequence[Trainer] = ()  # shallow copies, as they were then


class _Round(NamedTuple):
    """What one trainer has after a round."""

    family: Family
    members: Sequence[Function]
    held_out: dict[int, np.ndarray]  # by fold
    training_error: float


@dataclass(frozen=True)
class Blend:
    """The members with their shares, and the errors of their weighted sum."""

    members: list[Share]
    out_of_fold: np.ndarray  # on the data's `oof_rows`
    training_error: float
    held_out_error: float


class Committee:
    """A cross-validated ensemble for one target (Krogh and Vedelsby 1995), stacked over families.

    Call `search`, `adopt`, `train_one_round` repeatedly, then `polish`. `blended` gives a model at any time,
    at first a linear one.
    """

    def __init__(
        self,
        data: FoldedData,
        effort: Effort,
        rng: np.random.Generator,
        stop: Event,
        families: Sequence[Family] = FAMILIES,
    ) -> None:
        families = [family for family in families if family.can_obey or data.signs is None]
        self.data, self._effort, self._rng, self._stop, self._families = data, effort, rng, stop, families
        self.surrogate = RbfSurrogate(data, effort.surrogate_rows, rng)
        self.transform: InputTransform | None = None
        self.relevance = np.zeros(0)
        self._transformed_data = data
        self.states = {LINEAR: self._linear(transformed=False)}
        self.plain_linear = self.states[LINEAR].out_of_fold
        self._trainers: dict[Family, Sequence[Trainer]] = {}
        self._idle_rounds: dict[Family, int] = {}
        self._probabilities: dict[str, float] = {}  # of a design's shapes, by their family's name

    def search(self) -> Generator[SwarmStep, None, Outcome]:
        return run_swarm(
            self.swarm(),
            lambda positions: self.surrogate.fitness(positions, self._stop),
            self._effort.iterations,
            goal=0,
        )

    def swarm(self) -> ParticleSwarm:
        effort = self._effort
        settings = SwarmSettings(population=effort.particles, iterations=effort.iterations)
        swarm = ParticleSwarm(np.ones(self.surrogate.space.size), settings, self._rng)
        swarm.positions[0] = 0  # the rule of thumb
        return swarm

    def adopt(self, position: np.ndarray) -> None:
        """Prepare the inputs as the position says, and start the families."""
        space = self.surrogate.space
        self.relevance, transform = space.relevance(position), space.transform_for_networks(position)
        transform, signs = isolated(transform, self.data.signs)
        z = np.empty((len(self.data.y), transform.mix.shape[1]), np.float32)
        for block in blocks(len(z), _BLOCK_ROWS):
            check_stop(self._stop)
            z[block] = transform.asinh(self.data.x[block]) @ transform.mix[:-1] + transform.mix[-1]
        self.transform, self._transformed_data = transform, replace(self.data, x=z, mixtures=(), signs=signs)
        linear = min(
            self.states[LINEAR], self._linear(transformed=True), key=lambda state: state.lowest_error
        )
        self.states[LINEAR] = linear
        noise = min(self.surrogate.error(position), linear.lowest_error) + 1e-9
        used = transform.weight_count + linear.members[0].weight_count
        room = self._effort.less(used).weights
        families = [self._suited(family, transform) for family in self._families]
        for family, rng in zip(families, self._rng.spawn(len(families)), strict=True):
            data = self._seen(family.transformed)
            if trainers := family.start(
                FamilySetup(data, noise, self.surrogate.huber_delta, self._effort, room, rng)
            ):
                self._trainers[family], self._idle_rounds[family] = trainers, 0
                room -= sum(trainer.weight_count for trainer in trainers)
        plain = {LINEAR.name, *(family.name for family in self._trainers if not family.transformed)}
        if plain.issuperset(SHAPES) and is_design(self.data):
            self._probabilities = dict(zip(SHAPES, shape_probabilities(self.data, self._stop), strict=True))

    def train_one_round(self) -> None:
        """Train every member a little further. On Stopped, the blend stays as it was before the round."""
        jobs = [(family, trainer) for family, trainers in self._trainers.items() for trainer in trainers]
        # On a small table, the last trainer is about as much work as all the others.
        batches = [jobs[-1:], jobs[:-1]] if len(self.data.y) <= LARGE_TABLE else [[job] for job in jobs]
        rounds = list(chain.from_iterable(ordered_map(self._advance, batches)))
        for family in list(self._trainers):
            self._update_state(family, [own for own in rounds if own.family is family])

    def polish(self) -> None:
        """Let the members that fit almost exactly learn their own folds too."""
        for family, state in self.states.items():
            if state.lowest_error < TUNING.precise_error and len(self.data.y) <= LARGE_TABLE:
                work = methodcaller("polished", self._seen(state.transformed), self._stop)
                if members := [member for own in ordered_map(work, state.trainers) for member in own or ()]:
                    self.states[family] = replace(state, members=members)

    def blended(self) -> Blend:
        states = self.states
        predictions = np.array([state.out_of_fold for state in states.values()])
        shares = blend(self.data, predictions, list(states), self.surrogate.huber_delta, self._probabilities)
        members = [
            Share(family, member, float(share) / len(state.members), state.transformed)
            for (family, state), share in reversed(list(zip(states.items(), shares, strict=True)))
            for member in state.members
            if share
        ]
        out_of_fold = shares @ predictions
        training_error = float(shares @ [state.training_error for state in states.values()])
        return Blend(members, out_of_fold, training_error, self._error(out_of_fold))

    def _suited(self, family: Family, transform: InputTransform) -> Family:
        """The family, on the plain features if few rows make the swarm's scales a poorer guess than its own.

        It keeps a transform that narrows the table or bends an input. A mixture's parts are lopsided by
        design, and need no bending.
        """
        rows, width = self.data.x.shape
        bent = set(transform.asinh_features.tolist()).difference(*self.data.mixtures)
        is_plain = family.finds_scales and rows <= TUNING.few_rows and width <= WIDE and not bent
        return replace(family, transformed=False) if is_plain else family

    def _seen(self, transformed: bool) -> FoldedData:
        return self._transformed_data if transformed else self.data

    def _error(self, out_of_fold: np.ndarray) -> float:
        return self.data.error(out_of_fold, self.surrogate.huber_delta)

    def _advance(self, batch: list[tuple[Family, Trainer]]) -> list[_Round]:
        rounds = []
        for family, trainer in batch:
            trainer.advance(self._stop)
            data, members = self._seen(family.transformed), trainer.members()
            held_out = dict(zip(trainer.folds, trainer.held_out(data), strict=True))
            rounds.append(
                _Round(family, members, held_out, self._training_error(members[0], data, trainer.folds[0]))
            )
        return rounds

    def _training_error(self, member: Function, data: FoldedData, fold: int) -> float:
        rows = self.data.training_rows(fold, _SHOWN_ROWS)
        residuals = member.outputs(data.x[rows].astype(float))[:, 0] - data.y[rows]
        return float(huber(residuals, self.surrogate.huber_delta).mean())

    def _update_state(self, family: Family, rounds: list[_Round]) -> None:
        """Keep a family's members if they are about its best so far, and stop it once it gains no more."""
        by_fold = {fold: held_out for own in rounds for fold, held_out in own.held_out.items()}
        out_of_fold = np.concatenate([by_fold[fold] for fold in sorted(by_fold)])
        error, trainers = self._error(out_of_fold), self._trainers[family]
        lowest = self.states[family].lowest_error if family in self.states else np.inf
        # Later rows of an ordered table are unlike the earlier, so there the slack would be overfitting.
        if error <= lowest * (
            min(family.slack, 1 + TUNING.least_gain) if self.data.ordered else family.slack
        ):
            self.states[family] = FamilyState(
                [member for own in rounds for member in own.members],
                out_of_fold,
                float(np.mean([own.training_error for own in rounds])),
                min(error, lowest),
                family.transformed,
                list(map(copy, trainers)),
            )
        self._idle_rounds[family] = (
            0 if error < (1 - TUNING.least_gain) * lowest else self._idle_rounds[family] + 1
        )
        if self._idle_rounds[family] >= family.patience or all(trainer.finished for trainer in trainers):
            del self._trainers[family]

    def _linear(self, transformed: bool) -> FamilyState:
        data = self._seen(transformed)
        member, out_of_fold = fit_ridge(data, self.surrogate.huber_delta, self._stop)
        training_error = self._training_error(member, data, -1)
        return FamilyState([member], out_of_fold, training_error, self._error(out_of_fold), transformed)
