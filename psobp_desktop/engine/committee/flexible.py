"""ReLU networks behind piecewise-linear embeddings, for steps and kinks, trained side by side by SOAP.

The embeddings are those of Gorishniy, Rubachev and Babenko (2022). Weight decay is decoupled, as in AdamW.
"""

from dataclasses import dataclass
from itertools import pairwise
from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.committee.family import FamilySetup, Trainer
from psobp_desktop.engine.committee.fitted_network import FittedNetwork
from psobp_desktop.engine.committee.folds import LARGE_TABLE, FoldedData, huber_delta
from psobp_desktop.engine.committee.plan import ROUNDS
from psobp_desktop.engine.committee.tuning import TUNING
from psobp_desktop.engine.monotone import Bounds, weight_bounds
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.soap import Soap
from psobp_desktop.engine.transforms import PiecewiseLinear

_STEPS_BETWEEN_DELTAS = 25
_STEPS_BETWEEN_AVERAGES = 4
_AVERAGED_PART = 8  # the mean reaches back over about this part of the steps so far
_WARM_UP_STEPS = 30
_NOISE_PATTERNS = 64
_KNOT_ROWS, _CENTRING_ROWS = 20_000, 2000
_BESIDE_PIECES = 3  # a line has this many more weights than pieces


@dataclass(frozen=True)
class FlexiblePlan:
    """The architecture and the hyperparameters of the flexible networks."""

    network: Network  # it has `embedding_size` inputs for each feature
    embedding_size: int
    pieces: int
    steps: int
    batch: int
    jitter: float  # noise added to the network's inputs in training


def flexible_plan(data: FoldedData, noise: float, work: float, room: int) -> FlexiblePlan:
    """The plan for a table, with `room` weights for each member."""
    rows, inputs = data.x.shape
    large = (rows > LARGE_TABLE and not data.ordered) or rows > TUNING.large_ordered_rows
    each = 1 + (inputs <= TUNING.two_line_inputs) + (large and inputs <= TUNING.three_line_inputs)
    most_pieces = np.clip(rows // TUNING.rows_per_piece, *TUNING.pieces) if large else TUNING.pieces[0]
    pieces = int(np.clip(TUNING.line_share * room / (inputs * each) - _BESIDE_PIECES, 2, most_pieces))
    room -= inputs * each * (pieces + _BESIDE_PIECES)
    networks = [Network((inputs * each, units, units, 1), "relu") for units in range(4, 128)]
    network = [networks[0], *(network for network in networks if network.weight_count <= room)][-1]
    if large:
        steps = TUNING.large_steps * rows**TUNING.large_steps_growth
        batch, jitter = TUNING.large_batch, 0.0
    else:
        steps = np.interp(np.log(noise), np.log(TUNING.noise_levels), TUNING.steps_at_noise_levels)
        steps, batch = min(steps, TUNING.steps_per_row * rows), min(TUNING.batch, rows)
        # Noise is what small tables overfit, and regularisation costs a clean one its precision.
        jitter = TUNING.caution * noise
    steps = ROUNDS * max(1, round(steps * work / ROUNDS))
    return FlexiblePlan(network, each, pieces, steps, batch, jitter)


def start_flexible(setup: FamilySetup) -> list[Trainer]:
    data = setup.data
    room = min(setup.room, TUNING.flexible_weights_per_row * len(data.y))
    plan = flexible_plan(data, setup.noise, setup.effort.work, room // data.members)
    basis, folds = PiecewiseBasis(data.x, plan.pieces), list(range(data.members))
    groups = [folds] if len(data.y) <= LARGE_TABLE else [folds[::2], folds[1::2]]
    rngs = setup.rng.spawn(len(groups))
    return [FlexibleTrainer(data, own, plan, basis, rng) for own, rng in zip(groups, rngs, strict=True)]


class PiecewiseBasis:
    """The embeddings' basis: the value itself, and a ramp from 0 to 1 between each two quantiles."""

    def __init__(self, x: np.ndarray, pieces: int) -> None:
        x = x[subsample(np.arange(len(x)), _KNOT_ROWS)]
        self.knots = np.quantile(x, np.linspace(0, 1, pieces + 1), axis=0, method="nearest").T
        widths = np.diff(self.knots)[..., None]
        self._slopes = np.where(widths > 0, 1 / np.maximum(widths, 1e-6), 0).astype(np.float32)
        self._starts = self.knots[:, :-1, None].astype(np.float32)
        self._means = np.zeros((x.shape[1], pieces + 1, 1), np.float32)
        self._means = self.at(x[:: max(1, len(x) // _CENTRING_ROWS)].T).mean(axis=2, keepdims=True)

    def at(self, columns: np.ndarray) -> np.ndarray:
        """The centred basis (inputs, pieces + 1, rows) at columns (inputs, rows)."""
        basis = np.empty((*self._means.shape[:2], columns.shape[1]), np.float32)
        basis[:, 0] = columns
        ramps = np.subtract(basis[:, :1], self._starts, out=basis[:, 1:])
        ramps *= self._slopes
        np.clip(ramps, 0, 1, out=ramps)
        basis -= self._means
        return basis

    def embedding(self, coefficients: np.ndarray) -> PiecewiseLinear:
        """The functions with coefficients (inputs, embedding size, pieces + 1).

        Each runs on for half its span beyond the outer quantiles, and then levels off.
        """
        reach = np.ptp(self.knots, axis=1, keepdims=True) / 2
        knots = np.hstack([self.knots[:, :1] - reach, self.knots, self.knots[:, -1:] + reach])
        values, each = coefficients.astype(float) @ self.at(knots), coefficients.shape[1]
        sources = np.repeat(np.arange(len(knots)), each)
        return PiecewiseLinear(sources, knots[sources].astype(float), values.reshape(len(sources), -1))


class FlexibleTrainer(Trainer):
    """Trains a member for each of `folds`. They share each batch, and each masks its own fold's rows."""

    def __init__(
        self,
        data: FoldedData,
        folds: list[int],
        plan: FlexiblePlan,
        basis: PiecewiseBasis,
        rng: np.random.Generator,
    ) -> None:
        self.folds, self._folded_data, self._plan, self._basis, self._rng = folds, data, plan, basis, rng
        members, inputs, sizes = len(folds), data.x.shape[1], plan.network.sizes
        self._shapes = [(inputs, members * plan.embedding_size, plan.pieces + 1)]
        self._shapes += [(members, fan_out, fan_in + 1) for fan_in, fan_out in pairwise(sizes)]
        count = sum(int(np.prod(shape)) for shape in self._shapes)
        self._weights, self._gradient, self._decay = np.zeros((3, count), np.float32)
        self._soap = Soap(count, lambda flat: self._split(flat)[1:-1])
        self._layers, self._gradients = self._split(self._weights), self._split(self._gradient)
        self._activity = [np.ones((members, fan_in + 1, plan.batch), np.float32) for fan_in in sizes[:-1]]
        self._own_folds = np.array(folds)[:, None]
        self._jitters = plan.jitter * rng.standard_normal((_NOISE_PATTERNS, sizes[0], plan.batch), np.float32)
        self._queue, self._step, self._huber_delta = np.zeros(0, dtype=int), 0, np.inf
        self._start(inputs, members)
        self._bounds = self._bounds_for(data.signs)
        if self._bounds:
            self._weights[:] = self._bounds.reflected(self._weights)
        self._average = self._weights.copy()
        self.weight_count = sum(member.weight_count for member in self.members())

    def _split(self, flat: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([np.prod(shape) for shape in self._shapes])
        return [
            part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), self._shapes, strict=True)
        ]

    def _bounds_for(self, signs: np.ndarray | None) -> Bounds | None:
        """The bounds under which a marked input's embeddings rise, and the network follows them as marked."""
        network, each = self._plan.network, self._plan.embedding_size
        if signs is None or not (dense := weight_bounds(network, np.repeat(signs, each)[:, None])):
            return None
        bounds = Bounds(*(np.full_like(self._weights, end) for end in (-np.inf, np.inf)))
        self._split(bounds.low)[0][signs != 0] = 0
        for whole, own in zip(bounds, dense, strict=True):
            for layers, layer in zip(self._split(whole)[1:], network.layers(own), strict=True):
                layers[:] = layer.T
        return bounds

    def _start(self, inputs: int, members: int) -> None:
        """Start each input's first function nearly straight. Straight parts and thresholds do not decay."""
        lines, *dense = self._layers
        lines[:] = self._rng.normal(0, TUNING.line_spread, lines.shape)
        lines.reshape(inputs, members, self._plan.embedding_size, -1)[:, :, 0, 0] = 1
        for layer in dense:
            layer[:] = self._rng.normal(0, layer.shape[2] ** -0.5, layer.shape)
        self._decay[:] = TUNING.decay + self._plan.jitter
        line_decay, *dense_decays = self._split(self._decay)
        line_decay[..., 0] = 0
        for decay in dense_decays:
            decay[..., -1] = 0

    def members(self) -> list[FittedNetwork]:
        """The networks, with a moving average of recent weights (Polyak), which is steadier than the last."""
        lines, *dense = self._split(self._average)
        lines = lines.reshape(len(lines), len(self.folds), self._plan.embedding_size, -1)
        return [
            FittedNetwork(
                self._plan.network,
                np.concatenate([layer[member].T.ravel() for layer in dense], dtype=float),
                lines=self._basis.embedding(lines[:, member]),
            )
            for member in range(len(self.folds))
        ]

    def advance(self, stop: Event) -> None:
        for _ in range(self._plan.steps // ROUNDS):
            check_stop(stop)
            self._step += 1
            self.back_propagate(self._next_batch())
            self._descend()

    def _next_batch(self) -> np.ndarray:
        while len(self._queue) < self._plan.batch:
            self._queue = np.append(self._queue, self._rng.permutation(self._folded_data.epoch_rows))
        rows, self._queue = self._queue[: self._plan.batch], self._queue[self._plan.batch :]
        return rows

    def back_propagate(self, rows: np.ndarray) -> list[np.ndarray]:
        """The gradient of half the summed squared error, layer by layer."""
        data, (lines, *dense), activity = self._folded_data, self._layers, self._activity
        inputs, members, each, batch = len(lines), len(self.folds), self._plan.embedding_size, len(rows)
        basis = self._basis.at(data.x[rows].T)
        drawn = (lines @ basis).reshape(inputs, members, each, batch).swapaxes(0, 1)
        activity[0][:, :-1].reshape(drawn.shape)[:] = drawn
        pattern = self._step % _NOISE_PATTERNS
        if self._plan.jitter:
            activity[0][:, :-1] += self._jitters[pattern]
        for depth, layer in enumerate(dense[:-1]):
            sums = np.matmul(layer, activity[depth], out=activity[depth + 1][:, :-1])
            self._plan.network.activate(sums)
        errors = (dense[-1] @ activity[-1])[:, 0] - data.y[rows]
        errors *= data.folds[rows] != self._own_folds
        if self._step % _STEPS_BETWEEN_DELTAS == 1:
            self._huber_delta = max(max(map(huber_delta, errors)), TUNING.least_delta)
        deltas = np.clip(errors, -self._huber_delta, self._huber_delta)[:, None]
        for depth in reversed(range(len(dense))):
            np.matmul(deltas, activity[depth].swapaxes(1, 2), out=self._gradients[depth + 1])
            back = dense[depth][..., :-1].swapaxes(1, 2)
            deltas = back * deltas if deltas.shape[1] == 1 else back @ deltas
            if depth:
                deltas *= self._plan.network.slope(activity[depth][:, :-1])
        by_line = deltas.reshape(members, inputs, each, batch).swapaxes(0, 1).reshape(inputs, -1, batch)
        np.matmul(by_line, basis.swapaxes(1, 2), out=self._gradients[0])
        return self._gradients

    def _descend(self) -> None:
        """One step, with a brief warm-up of the learning rate and then a linear decay to 0."""
        step = self._step
        rate = TUNING.rate * min(step / _WARM_UP_STEPS, 1) * max(0, 1 - step / (self._plan.steps + 1))
        self._weights -= rate * (self._soap.direction(self._gradient) + self._decay * self._weights)
        if self._bounds:
            self._weights[:] = self._bounds.clipped(self._weights)
        if step % _STEPS_BETWEEN_AVERAGES == 0:
            self._average += min(1, _STEPS_BETWEEN_AVERAGES * _AVERAGED_PART / step) * (
                self._weights - self._average
            )
