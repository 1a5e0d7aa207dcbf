"""Permutation importance: how much the squared error rises when one column's values are shuffled."""

from collections.abc import Sequence
from threading import Event

import msgspec
import numpy as np

from psobp_desktop.dataset.derivation import Derivation
from psobp_desktop.dataset.split import Part
from psobp_desktop.engine.threads import blocks, in_order
from psobp_desktop.errors import check_stop
from psobp_desktop.modelling.model import Model
from psobp_desktop.reading import Column
from psobp_desktop.sampling import evenly

FEWEST_ROWS = 32
_MOST_ROWS = 5000
_MOST_SHUFFLES = 20
_PIECE_WORK = 10_000_000  # a few milliseconds, so that Stop is quick
_BATCHES = 20
_NINETY_PERCENT = 1.645


class Importance(msgspec.Struct, frozen=True, kw_only=True):
    """The arrays are (targets, columns), with the columns in the order of `input_groups`."""

    rises: np.ndarray  # of the mean squared error, in the target's units squared
    margins: np.ndarray  # half the width of each share's 90% interval
    varied: np.ndarray  # the positions of the columns that took more than one value on these rows
    rows: int
    shuffles: int
    part: Part | None  # None for the rows of another file

    def __post_init__(self) -> None:
        if self.rises.ndim != 2 or self.rises.shape != self.margins.shape:
            raise ValueError("the importances do not fit their margins")

    def shares(self, target: int) -> np.ndarray:
        """They sum to 1. Where no shuffle does harm, no column stands out, and all are equal."""
        rises = _beyond_chance(self.rises[target])
        return rises / rises.sum() if rises.any() else np.full(len(rises), 1 / len(rises))

    def ranking(self, target: int) -> list[int]:
        return np.argsort(-self.rises[target], kind="stable").tolist()


def _beyond_chance(rises: np.ndarray) -> np.ndarray:
    """Falls in error show what chance gives. Unless that is taken off, hundreds of idle columns add up."""
    falls = np.sort(rises)[max(3, len(rises) // 20) :]  # the few largest may be real
    return np.maximum(rises + falls[:1].min(initial=0), 0)


def input_groups(derivation: Derivation) -> dict[str, list[int]]:
    """Each column of the table, with the inputs that come from it: itself, or all its lags."""
    groups: dict[str, list[int]] = {}
    for position, feed in enumerate(derivation.feeds):
        groups.setdefault(feed.source.name, []).append(position)
    return groups


def row_work(model: Model) -> int:
    """The cost of predicting one row, in units of about one multiplication."""
    return model.weight_count + 4 * model.preparation.width + 300 * len(model.members)


def least_work(model: Model) -> int:
    return FEWEST_ROWS * len(input_groups(model.derivation)) * row_work(model)


@np.errstate(over="ignore", invalid="ignore")
def importance_on(
    model: Model,
    inputs: Sequence[Column],
    targets: Sequence[Column],
    rows: np.ndarray,
    *,
    part: Part | None,
    work: float,
    seed: int,
    stop: Event | None = None,
) -> Importance:
    """`work` bounds the rows and shuffles, down to `least_work`. Each target needs a value in `rows`."""
    passes = int(FEWEST_ROWS * max(1, work / least_work(model)))
    rows = _sample(rows, targets, min(passes, _MOST_ROWS))
    shuffles = int(np.clip(passes // len(rows), 1, _MOST_SHUFFLES))
    features = np.ascontiguousarray(model.preparation.features(model.preparation.codes(inputs, rows)))
    measured = np.column_stack([target.values[rows] for target in targets])
    columns = _feature_groups(model)
    donors = _donors(len(rows), shuffles, np.random.default_rng([seed, 5]))
    harm = _harm(model, features, measured, columns, donors, stop)
    figures = [
        _rises_and_margins(of_target[:, np.isfinite(of_target).all(axis=0)])
        for of_target in np.moveaxis(harm, 2, 0)
    ]
    rises, margins = np.moveaxis(np.array(figures), 1, 0).copy()
    varies = np.ptp(features, axis=0) > 0
    return Importance(
        rises=rises,
        margins=margins,
        varied=np.flatnonzero([varies[own].any() for own in columns]),
        rows=len(rows),
        shuffles=shuffles,
        part=part,
    )


def _sample(rows: np.ndarray, targets: Sequence[Column], most: int) -> np.ndarray:
    """In their order, and with a fair part for a target that is seldom measured."""
    places = [np.flatnonzero(~np.isnan(target.values[rows])) for target in targets]
    kept = np.unique(np.concatenate([evenly(own, most) for own in places]))
    if len(kept) > most:
        kept = np.unique(np.concatenate([evenly(own, max(2, most // len(places))) for own in places]))
    return rows[kept]


def _feature_groups(model: Model) -> list[np.ndarray]:
    edges = np.cumsum([0, *(item.width for item in model.preparation.inputs)])
    groups = input_groups(model.derivation).values()
    return [np.concatenate([np.arange(edges[i], edges[i + 1]) for i in group]) for group in groups]


def _donors(count: int, shuffles: int, rng: np.random.Generator) -> np.ndarray:
    """(shuffles, rows): whose values each row takes. One cycle through all, so none keeps its own."""
    donors = np.empty((shuffles, count), dtype=int)
    for donor in donors:
        order = rng.permutation(count)
        donor[order] = np.roll(order, 1)
    return donors


def _harm(
    model: Model,
    features: np.ndarray,
    measured: np.ndarray,
    columns: list[np.ndarray],
    donors: np.ndarray,
    stop: Event | None,
) -> np.ndarray:
    """(columns, rows, targets): the rise in each row's squared error, averaged over the shuffles."""
    size = int(np.clip(_PIECE_WORK // row_work(model), FEWEST_ROWS, 4096))
    unshuffled = [np.zeros(0, dtype=int), *columns]
    pieces = [
        (groups, rows)
        for groups in blocks(len(unshuffled), max(1, size // donors.size))
        for rows in blocks(len(features), max(1, size // len(donors)))
    ]
    errors = np.empty((len(unshuffled), *measured.shape))

    @np.errstate(over="ignore", invalid="ignore")
    def predict(piece: tuple[slice, slice]) -> None:
        check_stop(stop)
        groups, rows = piece
        copies = np.tile(features[rows], (len(unshuffled[groups]), len(donors), 1, 1))
        for copy, own in zip(copies, unshuffled[groups], strict=True):
            copy[..., own] = features[donors[:, rows, None], own]
        predicted = model.opinions_from(copies.reshape(-1, features.shape[1]))[0]
        errors[piece] = ((predicted.reshape(*copies.shape[:3], -1) - measured[rows]) ** 2).mean(axis=1)

    list(in_order(predict, pieces))
    return errors[1:] - errors[0]


def _rises_and_margins(harm: np.ndarray) -> np.ndarray:
    """From (columns, rows). Neighbouring rows of a log are alike, so the margins rest on batches of them."""
    count = harm.shape[1]
    rises = harm.sum(axis=1) / max(count, 1)
    credit = _beyond_chance(rises)
    helps = credit > 0
    if count < 2 or not helps.any():
        return np.array([rises, np.ones_like(rises)])
    total = credit.sum()
    # How far each row pulls each share, to first order (the delta method for a ratio).
    pulls = (harm - np.outer(credit / total, harm[helps].sum(axis=0))) / total
    batches = np.array([batch.mean(axis=1) for batch in np.array_split(pulls, min(_BATCHES, count), axis=1)])
    # Student's t, by the first term of its expansion about the normal.
    t = _NINETY_PERCENT + (_NINETY_PERCENT**3 + _NINETY_PERCENT) / (4 * (len(batches) - 1))
    return np.array([rises, np.minimum(t * batches.std(axis=0, ddof=1) / np.sqrt(len(batches)), 1)])
