"""A Gaussian process with a length for each input, reduced to a radial basis function network.

The kernel's parameters maximise the marginal likelihood (Rasmussen and Williams 2006, section 5.4). The
network is the subset-of-regressors approximation (section 8.3), on centres that lie between the rows.
"""

from dataclasses import dataclass
from functools import partial
from threading import Event

import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.sampling import blocks, subsample
from psobp_desktop.engine.committee.family import FamilySetup, OneShotTrainer, Trainer
from psobp_desktop.engine.committee.folds import LARGE_TABLE, FoldedData
from psobp_desktop.engine.committee.tuning import TUNING
from psobp_desktop.engine.radial_basis import RadialBasis, radial_units

# Logarithms of the variances of the radial part, the linear part and the noise; of the roundness; and of the
# inverse length that all inputs share. One more for each input follows, by which it departs from that.
_SIGNAL, _LINEAR, _NOISE, _ROUNDNESS, _SCALE = range(5)
_PRIOR_MEANS = np.array([0.0, -2, -2, 0, 0])
_PRIOR_SPREADS = np.array([2.0, 2, 3, 1.5, 1.5])
_LEAST_NOISE, _ROUNDNESS_RANGE, _JITTER = 1e-4, (0.1, 5.0), 1e-6
_LARGEST_NORM = 25  # of the units' weights: larger ones cancel, which a PLC's single precision cannot follow
_MOST_SIGNAL = 5.0  # a larger variance asks for such weights
_FEWEST_NEIGHBOURS = 3  # of which a centre is a mean
_BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Kernel:
    """The covariance signal x radial_units(|u - v|²) + linear x (x . x'), where u = x / lengths."""

    signal: float
    linear: float
    noise: float
    roundness: float
    lengths: np.ndarray

    @classmethod
    def of(cls, logs: np.ndarray) -> "Kernel":
        signal, linear, noise, roundness = np.exp(logs[:_SCALE]).tolist()
        inputs = len(logs) - _SCALE - 1
        # A rounder unit is wider, and the lengths make up for it, so that the two are found independently.
        lengths = np.sqrt(inputs / (1 + roundness)) * np.exp(-logs[_SCALE] - logs[_SCALE + 1 :])
        return cls(signal, linear / inputs, noise + _LEAST_NOISE, roundness, lengths)

    def radial(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        return radial_units(_squared_distances(u, v), self.roundness)

    def covariance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """(rows of a, rows of b), without the noise. The 1 is the variance of the mean."""
        return self.signal * self.radial(a / self.lengths, b / self.lengths) + self.linear * a @ b.T + 1


def _squared_distances(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    return np.maximum(np.square(u).sum(axis=1)[:, None] + np.square(v).sum(axis=1) - 2 * u @ v.T, 0)


def evidence_gradient(logs: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of the log marginal likelihood of y (rows,) with respect to the kernel's `logs`."""
    kernel = Kernel.of(logs)
    u, roundness = x / kernel.lengths, kernel.roundness
    roots = np.sqrt(roundness**2 + _squared_distances(u, u))
    radial, linear = kernel.signal * np.exp(roundness - roots), kernel.linear * x @ x.T
    inverse = np.linalg.inv(radial + linear + 1 + kernel.noise * np.eye(len(y)))
    alpha = inverse @ y
    by_covariance = (np.outer(alpha, alpha) - inverse) / 2
    radial *= by_covariance
    pull = radial / roots
    by_input = 2 * ((u * (pull @ u)).sum(axis=0) - pull.sum(axis=1) @ np.square(u))
    by_roundness = roundness * (radial.sum() - roundness * pull.sum() + by_input.sum() / (2 + 2 * roundness))
    by_noise = (kernel.noise - _LEAST_NOISE) * by_covariance.trace()
    shared = radial.sum(), np.vdot(by_covariance, linear), by_noise, by_roundness, by_input.sum()
    return np.concatenate([shared, by_input])


def fit_kernel(x: np.ndarray, y: np.ndarray, rng: np.random.Generator, stop: Event) -> Kernel:
    """The most probable kernel under a log-normal prior, by Adam, on a fresh sample of rows at each step."""
    means = np.append(_PRIOR_MEANS, np.zeros(x.shape[1]))
    spreads = np.append(_PRIOR_SPREADS, np.full(x.shape[1], TUNING.length_spread))
    logs, (moment, square) = means.copy(), np.zeros((2, len(means)))
    for step in range(1, TUNING.kernel_steps + 1):
        check_stop(stop)
        rows = rng.permutation(len(y))[: TUNING.kernel_rows]
        prior_pull = (logs - means) / spreads**2 * len(rows) / len(y)
        gradient = evidence_gradient(logs, x[rows], y[rows]) - prior_pull
        moment += max(TUNING.kernel_forgetting, 1 / step) * (gradient - moment)
        square += max(TUNING.kernel_forgetting**2, 1 / step) * (gradient**2 - square)
        rate = TUNING.kernel_rate * (1 - step / (TUNING.kernel_steps + 1))
        logs += rate * moment / np.sqrt(square + np.finfo(float).tiny)
        logs[_ROUNDNESS] = np.clip(logs[_ROUNDNESS], *np.log(_ROUNDNESS_RANGE))
        logs[_SIGNAL] = min(logs[_SIGNAL], np.log(_MOST_SIGNAL))
    return Kernel.of(logs)


def place_centres(u: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, inputs) points that cover the rows u, each a randomly weighted mean of different neighbours.

    None is a row, so a model gives none away. The neighbourhoods are seeded as in k-means++.
    """
    u = np.unique(subsample(u, TUNING.radial_rows), axis=0)
    size = min(max(_FEWEST_NEIGHBOURS, len(u) // count), len(u))
    centres, gaps = np.empty((count, u.shape[1])), np.full(len(u), np.inf)
    seed, norms = int(rng.integers(len(u))), np.square(u).sum(axis=1)
    for centre in centres:
        distances = norms - 2 * u @ u[seed] + norms[seed]
        shares = rng.uniform(1, 2, size)
        neighbours = np.argpartition(distances, size - 1)[:size]
        shares[distances[neighbours].argmin()] *= TUNING.seed_weight
        centre[:] = shares @ u[neighbours] / shares.sum()
        gaps = np.minimum(gaps, np.maximum(norms - 2 * u @ centre + centre @ centre, 0))
        seed = int(np.searchsorted(np.cumsum(gaps), rng.random() * gaps.sum()).clip(max=len(u) - 1))
    return centres


def start_radial(setup: FamilySetup) -> list[Trainer]:
    data = setup.data
    # Where there is much to learn, other networks make more of the same weights.
    if len(data.y) > (TUNING.few_rows if setup.noise < TUNING.clean_noise else LARGE_TABLE):
        return []
    if len(np.unique(subsample(data.x[data.inlier_mask], TUNING.radial_rows), axis=0)) < _FEWEST_NEIGHBOURS:
        return []
    inputs = data.x.shape[1]
    most = min(int(TUNING.radial_share * setup.room), (TUNING.most_centres + 2) * (inputs + 1))
    most = max(min(most, (TUNING.centres_per_row * len(data.y) + 2) * (inputs + 1)), 4 * (inputs + 1))
    return [OneShotTrainer(data, most, partial(fit_radial, data, most, setup.huber_delta, setup.rng))]


def fit_radial(
    data: FoldedData, most_weights: int, delta: float, rng: np.random.Generator, stop: Event
) -> tuple[RadialBasis, np.ndarray]:
    """The network fitted to all rows, and its predictions for `oof_rows`. `delta` is Huber's."""
    rows = subsample(np.flatnonzero(data.inlier_mask), TUNING.radial_rows)
    x, y = data.x[rows].astype(float), data.y[rows].astype(float)
    kernel = fit_kernel(x, y, rng, stop)
    # An input with a very long length acts along a straight line, if at all, and is not worth its weights.
    reach = x.std(axis=0) / kernel.lengths
    sources = np.flatnonzero(reach >= TUNING.least_reach * reach.max())
    count = min(most_weights // (len(sources) + 1) - 2, TUNING.most_centres, TUNING.centres_per_row * len(y))
    centres = place_centres(x[:, sources] / kernel.lengths[sources], count, rng)
    weights, out_of_fold = _output_weights(data, kernel, sources, centres, delta, stop)
    if len(data.y) <= TUNING.few_rows:
        # One figure leaves out what choosing the kernel costs, and the other what the reduction does.
        both = out_of_fold, _out_of_fold_with_own_kernels(data, rng, stop)
        out_of_fold = max(both, key=lambda own: data.error(own, delta))
    return RadialBasis(sources, kernel.lengths[sources], centres, kernel.roundness, weights), out_of_fold


def _output_weights(
    data: FoldedData, kernel: Kernel, sources: np.ndarray, centres: np.ndarray, delta: float, stop: Event
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior mean of the weights, and the predictions for `oof_rows` of those without each fold."""
    lengths, count = kernel.lengths[sources], len(centres)

    def design(rows: np.ndarray) -> np.ndarray:
        check_stop(stop)
        u = data.x[rows][:, sources] / lengths
        return np.column_stack([kernel.radial(u, centres), u, np.ones(len(u)), data.y[rows]])

    def moments_of(rows: np.ndarray) -> np.ndarray:
        parts = (design(rows[block]) for block in blocks(len(rows), _BLOCK_ROWS))
        return sum((part.T @ part for part in parts), np.zeros((count + len(sources) + 2,) * 2))

    used = subsample(np.flatnonzero(data.inlier_mask), TUNING.radial_rows)
    folds = np.minimum(data.folds[used], data.members)
    moments = [moments_of(used[folds == k]) for k in range(data.members + 1)]
    whole = np.sum(moments, axis=0)
    among = kernel.radial(centres, centres) + _JITTER * np.eye(count)
    precision = np.diag(np.concatenate([np.zeros(count), 1 / (kernel.linear * lengths**2), [1]]))
    precision[:count, :count] = among / kernel.signal
    # What the centres cannot express counts as noise.
    missed = 1 - np.linalg.solve(among, whole[:count, :count]).trace() / len(used)
    noise = kernel.noise + kernel.signal * max(missed, 0)

    ridge = np.diag(_JITTER * noise * (np.arange(len(precision)) < count))

    def solved(gram: np.ndarray, noise: float) -> np.ndarray:
        check_stop(stop)
        return np.linalg.solve(gram[:-1, :-1] + noise * precision + ridge, gram[:-1, -1])

    # Errors that linger in time, or in a batch, are worth fewer rows than the likelihood takes them for.
    noises = noise * np.array(TUNING.noise_multiples if len(data.y) > TUNING.few_rows else [1])
    while np.linalg.norm(solved(whole, noises.min())[:count]) > _LARGEST_NORM:
        ridge *= 4
    paths = np.vstack(
        [
            design(rows)[:, :-1] @ np.column_stack([solved(whole - own, each) for each in noises])
            for own, rows in zip(moments, data.held_out_rows, strict=False)
        ]
    ).T
    best = int(np.argmin([data.error(path, delta) for path in paths]))
    return solved(whole, noises[best]), paths[best]


def _out_of_fold_with_own_kernels(data: FoldedData, rng: np.random.Generator, stop: Event) -> np.ndarray:
    """Predictions for `oof_rows` by a process for each fold. On few rows, a kernel would recall them."""
    predictions = []
    for fold, held_out in enumerate(data.held_out_rows):
        rows = data.training_rows(fold, len(data.y))
        x, y = data.x[rows].astype(float), data.y[rows].astype(float)
        kernel = fit_kernel(x, y, rng, stop)
        alpha = np.linalg.solve(kernel.covariance(x, x) + kernel.noise * np.eye(len(y)), y)
        predictions.append(kernel.covariance(data.x[held_out].astype(float), x) @ alpha)
    return np.concatenate(predictions)
