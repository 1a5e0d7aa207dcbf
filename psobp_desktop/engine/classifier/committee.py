"""A classifier's committee: a logistic fit, a radial-basis network and ReLU networks behind broken lines."""

import math
from dataclasses import dataclass, replace
from threading import Event

import msgspec
import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.classifier.networks import Networks
from psobp_desktop.engine.classifier.normalising import normalising_transform
from psobp_desktop.engine.classifier.radial import fit_radial
from psobp_desktop.engine.classifier.stacking import stacked_factors
from psobp_desktop.engine.committee.fitted_network import FittedNetwork
from psobp_desktop.engine.committee.plan import ROUNDS, Effort
from psobp_desktop.engine.logistic import Logistic
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.radial_basis import RadialBasis
from psobp_desktop.engine.rows import Rows
from psobp_desktop.engine.softmax import fit_sharpness, log_softmax

FOLDS = 5
_JUDGED_ROWS = 800  # folds are fitted until they hold out this many rows, or all
_MOST_CELLS = 60_000  # rows x classes that all but the networks learn from
_STEPS = 1200  # at the standard effort
_RADIAL_SHARE = 0.3  # of the weights
_NETWORKS = 2  # they share the rest, and their errors partly cancel
_RADIAL_SCALE = 5.0  # its outputs run from 0 to 1, and this brings them near those of the others

Function = FittedNetwork | RadialBasis


@dataclass(frozen=True)
class FittedFamily:
    """One opinion: the fit of all rows, and how the fits of its kind did on the folds."""

    function: Function
    held_out: np.ndarray  # (judged rows, classes): its outputs, each by a fit that never saw the row
    learnt: np.ndarray  # likewise, by the fit of all rows
    factor: float  # on its outputs: what calibrates them alone, or their weight in the blend
    transformed: bool  # whether it reads the transform of the features


class ClassCommittee:
    """Fits each family to some folds and to all rows at once. The folds stop and weigh the latter."""

    def __init__(
        self, rows: Rows, folds: np.ndarray, effort: Effort, rng: np.random.Generator, stop: Event
    ) -> None:
        self._stop, self._rounds, classes = stop, 0, rows.y.shape[1]
        self.transform = normalising_transform(rows.x, effort.weights // 3)
        transformed = self.transform.apply(rows.x)
        some = subsample(np.arange(len(rows)), max(4000, round(effort.work * _MOST_CELLS / classes)))
        fitted = np.unique(folds[some])[: math.ceil(effort.work * FOLDS * _JUDGED_ROWS / len(some))]
        trains = folds != np.append(fitted, -1)[:, None]
        self._trains, u, y = trains[:, some], transformed[some], rows.y[some]
        self._held = ~self._trains.all(axis=0)
        self.judged = some[self._held]  # positions among the rows
        self._wanted, self._inputs = rows.y[self.judged], u

        logistic = Logistic(u, y, self._trains, stop)
        logistic.fit(logistic.best_penalty()[0])
        line = FittedNetwork(Network((u.shape[1], classes)), logistic.layer(-1).ravel())
        self.linear = self._family(line, logistic.outputs)
        self._families = {"linear": self.linear}
        # Drawing in a long tail also magnifies the noise among small values, so both scales are tried.
        both = len(self.transform.asinh_features) > 0 and rows.x.shape[1] == u.shape[1]
        room = effort.weights - self.transform.weight_count - line.weight_count
        units = max(2, int(_RADIAL_SHARE * room / (u.shape[1] + classes)) - classes)
        radials = []
        for values in [u, rows.x[some]] if both else [u]:
            basis, outputs = fit_radial(values, y, self._trains, units, rng, stop)
            basis = msgspec.structs.replace(basis, weights=_RADIAL_SCALE * basis.weights)
            radials.append(self._family(basis, _RADIAL_SCALE * outputs, values is u))
        self._families["radial"] = min(radials, key=lambda own: self.log_losses([own])[1])

        steps = round(effort.work * np.clip(len(rows) / 2, _STEPS, 8 * _STEPS))
        room = int((1 - _RADIAL_SHARE) * room / _NETWORKS)
        self._networks = [Networks(transformed, rows.y, trains, room, steps, rng) for _ in range(_NETWORKS)]

    def train_one_round(self) -> None:
        check_stop(self._stop)
        self._rounds += 1
        for number, networks in enumerate(self._networks):
            networks.train_to(self._rounds / ROUNDS)
            fits = networks.fitted()
            outputs = np.array([own.outputs(self._inputs).T for own in fits])
            self._families[f"network {number}"] = self._family(fits[-1], outputs)

    def blended(self) -> list[FittedFamily]:
        """The families that count, each with its factor."""
        families = list(self._families.values())
        factors = stacked_factors(np.array([own.factor * own.held_out for own in families]), self._wanted)
        return [
            replace(own, factor=own.factor * float(factor))
            for own, factor in zip(families, factors, strict=True)
            if factor
        ]

    def log_losses(self, blend: list[FittedFamily]) -> tuple[float, float]:
        """Those of the judged rows: as learnt, and as held out."""
        outputs = np.sum([own.factor * np.array([own.learnt, own.held_out]) for own in blend], axis=0)
        learnt, held_out = -(log_softmax(outputs) * self._wanted).sum(axis=2).mean(axis=1)
        return float(learnt), float(held_out)

    def _family(self, function: Function, outputs: np.ndarray, transformed: bool = True) -> FittedFamily:
        """The family whose fits give these outputs (fits, classes, rows)."""
        held_out = (outputs * ~self._trains[:, None]).sum(axis=0, dtype=float).T[self._held]
        learnt = outputs[-1].T[self._held].astype(float)
        return FittedFamily(function, held_out, learnt, fit_sharpness(held_out, self._wanted), transformed)
