"""Permutation importance: the rise in squared error when one column is shuffled (Breiman 2001)."""

from collections.abc import Sequence
from threading import Event

import msgspec
import numpy as np

from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.sampling import are_positions, blocks, subsample
from psobp_desktop.core.table import Column
from psobp_desktop.engine.threads import ordered_map
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.model import Model

_FEWEST_ROWS = 32
_MOST_ROWS = 5000
_MOST_SHUFFLES = 20
_PIECE_WORK = 10_000_000  # a few milliseconds, so that Stop is quick
_MANY_COLUMNS = 40
_IDLE_PART = 0.005  # of all the movement in the predictions
_BATCHES = 20


class Importance(msgspec.Struct, frozen=True, kw_only=True):
    """The permutation importance of each column for each target.

    The arrays are (targets, columns), with the columns in the order of `input_groups`.
    """

    rises: np.ndarray  # of the mean squared error, in the target's units squared; of classes, the Brier score
    margins: np.ndarray  # half the width of each share's 90% interval
    varied: np.ndarray  # the positions of the columns that took more than one value on these rows
    rows: int
    shuffles: int
    part: Part | None  # None for the rows of another file

    def __post_init__(self) -> None:
        if self.rises.ndim != 2 or self.rises.shape != self.margins.shape:
            raise ValueError("the importances do not fit their margins")
        if not are_positions(self.varied, self.rises.shape[1]):
            raise ValueError("unknown columns")

    def shares(self, target: int) -> np.ndarray:
        """Each column's share of the importance, (columns,), summing to 1.

        Where no shuffle does harm, no column stands out, and all are equal.
        """
        rises = _beyond_chance(self.rises[target])
        return rises / rises.sum() if rises.any() else np.full(len(rises), 1 / len(rises))

    def ranking(self, target: int) -> list[int]:
        return np.argsort(-self.rises[target], kind="stable").tolist()


def _beyond_chance(rises: np.ndarray) -> np.ndarray:
    """The rises less what chance gives, as the falls in error show it.

    Unless that is taken off, hundreds of idle columns add up.
    """
    falls = np.sort(rises)[max(3, len(rises) // 20) :]  # the few largest may be real
    return np.maximum(rises + falls[:1].min(initial=0), 0)


def row_work(model: Model) -> int:
    """The cost of predicting one row, in units of about one multiplication."""
    return model.weight_count + 4 * model.features.width + 300 * len(model.members)


def least_work(model: Model) -> int:
    return _FEWEST_ROWS * len(input_groups(model.derivation)) * row_work(model)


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
    folds: Sequence[tuple[Model, np.ndarray]] = (),
) -> Importance:
    """The importance on some rows of the derived inputs.

    `work` bounds the rows and shuffles, down to `least_work`. Each target needs a value in `rows`.
    With `folds`, each a model and the table's rows that it never saw, those models predict their own rows.
    """
    columns = [np.array(group) for group in input_groups(model.derivation).values()]
    rng = np.random.default_rng([seed, 5])
    active = np.arange(len(columns))
    if model.transforms and len(columns) > _MANY_COLUMNS:
        active = _active_columns(
            model, model.codes(inputs, subsample(rows, _FEWEST_ROWS)), columns, rng, stop
        )
    passes = max(_FEWEST_ROWS, int(work / len(active) / row_work(model)))
    rows = _sample(rows, targets, min(passes, _MOST_ROWS))
    shuffles = int(np.clip(passes // len(rows), 1, _MOST_SHUFFLES))
    codes, donors = model.codes(inputs, rows), _donors(len(rows), shuffles, rng)
    measured = np.column_stack([target.values[rows] for target in targets])
    measured = model.class_head.encode(measured[:, 0]) if model.class_head else measured
    shuffled = [columns[column] for column in active]
    row_rises = np.empty((len(active), shuffles, len(rows), len(targets)))
    for own, unseen in folds or [(model, rows)]:
        mask, pool = np.isin(rows, unseen), codes if own is model else own.codes(inputs, rows)
        row_rises[:, :, mask] = _row_rises(
            own, pool[mask], measured[mask], shuffled, pool, donors[:, mask], stop
        )
    rises, margins = np.zeros((2, len(targets), len(columns)))
    for target in range(len(targets)):
        rises[target, active], margins[target, active] = _rises_and_margins(row_rises[..., target], donors)
    varies = np.fmax.reduce(codes) > np.fmin.reduce(codes)
    return Importance(
        rises=rises,
        margins=margins,
        varied=np.flatnonzero([varies[own].any() for own in columns]),
        rows=len(rows),
        shuffles=shuffles,
        part=part,
    )


def _active_columns(
    model: Model,
    codes: np.ndarray,
    columns: list[np.ndarray],
    rng: np.random.Generator,
    stop: Event | None,
) -> np.ndarray:
    """The positions of the columns that move the prediction.

    A committee all but ignores most columns of a wide table. Without them, the rest get more rows.
    """
    predicted = model.predict(codes).predicted
    donors = _donors(len(codes), 1, rng)
    moves = _row_rises(model, codes, predicted, columns, codes, donors, stop).mean(axis=(1, 2))
    parts = np.nan_to_num(moves / moves.sum(axis=0)).max(axis=1)
    order = np.argsort(parts, kind="stable")
    idle = np.count_nonzero(np.cumsum(parts[order]) < _IDLE_PART)
    return np.sort(order[min(idle, len(order) - _MANY_COLUMNS // 2) :])


def _sample(rows: np.ndarray, targets: Sequence[Column], most: int) -> np.ndarray:
    """About `most` of the rows, in their order, with a fair part for a target that is seldom measured."""
    places = [np.flatnonzero(~np.isnan(target.values[rows])) for target in targets]
    kept = np.unique(np.concatenate([subsample(own, most) for own in places]))
    if len(kept) > most:
        kept = np.unique(np.concatenate([subsample(own, max(2, most // len(places))) for own in places]))
    return rows[kept]


def _donors(count: int, shuffles: int, rng: np.random.Generator) -> np.ndarray:
    """The row whose values each row takes, (shuffles, rows). They form a cycle: none keeps its own."""
    donors = np.empty((shuffles, count), dtype=int)
    for donor in donors:
        order = rng.permutation(count)
        donor[order] = np.roll(order, 1)
    return donors


def _row_rises(
    model: Model,
    codes: np.ndarray,
    measured: np.ndarray,
    columns: list[np.ndarray],
    pool: np.ndarray,
    donors: np.ndarray,
    stop: Event | None,
) -> np.ndarray:
    """The rise in each row's squared error, (columns, shuffles, rows, targets). `donors` are in `pool`."""
    size = int(np.clip(_PIECE_WORK // row_work(model), _FEWEST_ROWS, 4096))
    unshuffled = [np.zeros(0, dtype=int), *columns]
    pieces = [
        (groups, rows)
        for groups in blocks(len(unshuffled), max(1, size // donors.size))
        for rows in blocks(len(codes), max(1, size // len(donors)))
    ]
    errors = np.empty((len(unshuffled), len(donors), len(codes), len(model.target_specs)))

    @np.errstate(over="ignore", invalid="ignore")
    def predict(piece: tuple[slice, slice]) -> None:
        check_stop(stop)
        groups, rows = piece
        copies = np.tile(codes[rows], (len(unshuffled[groups]), len(donors), 1, 1))
        for copy, own in zip(copies, unshuffled[groups], strict=True):
            copy[..., own] = pool[donors[:, rows, None], own]
        predicted = model.predict(copies.reshape(-1, codes.shape[1])).predicted
        squares = (predicted.reshape(*copies.shape[:3], -1) - measured[rows]) ** 2
        errors[groups, :, rows] = squares.sum(axis=-1, keepdims=True) if model.class_head else squares

    list(ordered_map(predict, pieces))
    return errors[1:] - errors[0]


def _rises_and_margins(row_rises: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """Each mean rise, and half the width of its share's 90% interval, (2, columns).

    `row_rises` is (columns, shuffles, rows), and NaN on rows without a measured value.
    """
    known = np.isfinite(row_rises).all(axis=(0, 1))
    count = np.count_nonzero(known)
    rises = row_rises[..., known].mean(axis=1).sum(axis=1) / max(count, 1)
    credit = _beyond_chance(rises)
    if count < 2 or not credit.any():
        return np.array([rises, np.ones_like(rises)])
    # A row sways the result twice: when it takes another's value, and when it gives its own.
    taken = np.where(known, row_rises - rises[:, None, None], 0)
    given = np.take_along_axis(taken, np.argsort(donors)[None], axis=2)
    influence = (taken + given).mean(axis=1) / known.mean()
    total, total_influence = credit.sum(), influence[credit > 0].sum(axis=0)
    # Shares of a rise that may be chance mean nothing. Of rises picked for being positive, more is asked.
    of_all, of_picked = _half_widths(np.array([influence.sum(axis=0), total_influence]))
    if rises.sum() <= of_all and total <= 2 * of_picked:
        return np.array([rises, np.ones_like(rises)])
    # How far each row pulls each share, to first order (the delta method for a ratio).
    share_influence = (influence - np.outer(credit / total, total_influence)) / total
    return np.array([rises, np.minimum(_half_widths(share_influence), 1)])


def _half_widths(values: np.ndarray) -> np.ndarray:
    """Half the width of the 90% interval of each line's mean, by batch means: neighbouring rows are alike."""
    from scipy.special import stdtrit

    count = min(_BATCHES, len(values.T))
    batches = np.array([batch.mean(axis=1) for batch in np.array_split(values, count, axis=1)])
    return stdtrit(count - 1, 0.95) * batches.std(axis=0, ddof=1) / np.sqrt(count)
