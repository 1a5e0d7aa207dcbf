"""What a model predicts as its inputs move. A row is a vector of codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from psobp_desktop.analysis.importance import Importance, row_work
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, joined_sentences, listing, text
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.evaluated import EvaluatedModel
from psobp_desktop.features.columns.mixtures import Mixture, input_mixtures, with_totals
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.features.encoding import Category, Input, Quantity
from psobp_desktop.model.chances import in_percent
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import derive

CURVE_POINTS = 33
MAP_POINTS = 49
_EFFECT_WORK = 400_000  # for each point of a curve, in the units of `row_work`
_SKEWED = 0.05  # of the range: a median so near an end leaves the usual values no room on an even axis


@dataclass(frozen=True)
class Ruler:
    """Where an input's values lie along its axis: evenly, or if it is skewed, by their order of magnitude."""

    origin: float = 0.0  # the end at which the values crowd
    width: float = 0.0  # the distance from there at which it turns logarithmic; 0 if it never does

    @classmethod
    def of(cls, item: Input) -> "Ruler":
        if isinstance(item, Category):
            return cls()
        origin = min(item.low, item.high, key=lambda end: abs(item.fill - end))
        near, span = abs(item.fill - origin), item.high - item.low
        return cls(origin, max(near / 10, span / 1e6)) if 0 < near < _SKEWED * span else cls()

    def place(self, values: ArrayLike) -> np.ndarray:
        # Unlike a logarithm, asinh has a place for 0 and for any value that is typed beyond the range.
        return np.arcsinh(np.subtract(values, self.origin) / self.width) if self.width else np.asarray(values)

    def value(self, places: ArrayLike) -> np.ndarray:
        return self.origin + self.width * np.sinh(places) if self.width else np.asarray(places)

    def steps(self, low: float, high: float, count: int) -> np.ndarray:
        """Values from `low` to `high` that lie evenly along the axis."""
        steps = self.value(np.linspace(self.place(low), self.place(high), count))
        steps[[0, -1]] = low, high
        return steps

    def span_at(self, value: float, low: float, high: float) -> float:
        """The range that the axis would cover if it were everywhere as fine as at this value."""
        slope = np.hypot(value - self.origin, self.width) if self.width else 1
        return float(slope * (self.place(high) - self.place(low)))


@dataclass(frozen=True)
class Sweep:
    """Predictions along one input, between a lower and an upper line. Those three are (points, targets)."""

    codes: np.ndarray
    predicted: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class PredictionProfile:
    """One row's prediction, and how it changes along each input."""

    predicted: np.ndarray  # (targets,), of the row itself
    low: np.ndarray
    high: np.ndarray
    sweeps: dict[int, Sweep]  # by input, with the 90% interval


@dataclass(frozen=True)
class Surface:
    """Predictions over a grid of two inputs."""

    x: np.ndarray
    y: np.ndarray
    predicted: np.ndarray  # (y, x, targets)
    possible: np.ndarray  # (y, x); False where two parts of a mixture cannot have these values together


@lru_cache(maxsize=1)
def mixtures_of(run: EvaluatedModel) -> list[Mixture]:
    """The inputs that had a constant total in training."""
    return input_mixtures(run.model.derivation, run.model.inputs, run.typical_inputs)


def _ranges(model: Model) -> np.ndarray:
    """The training ranges of the numbers, (2, inputs)."""
    return np.array(
        [(item.low, item.high) if isinstance(item, Quantity) else (0, 0) for item in model.inputs]
    ).T


def _settled(model: Model, rows: np.ndarray) -> np.ndarray:
    """The rows (rows, inputs) at a steady state, where all the paths of a soft sensor's input agree."""
    return rows[:, [position - feed.path for position, feed in enumerate(model.derivation.feeds)]]


def steady_state_notes(model: Model) -> list[Text]:
    """For a soft sensor, what a prediction from held settings means."""
    words = text(
        "This is the steady state of the soft sensor's network, without any correction from lab results."
    )
    return [words] if model.correctors else []


def typical_row(model: Model, mixtures: Sequence[Mixture] = ()) -> np.ndarray:
    """Each number's median and each category's commonest level, with each mixture brought to its total."""
    row = np.array([item.fill for item in model.inputs])
    return _settled(model, with_totals(row[None], mixtures, _ranges(model)) if mixtures else row[None])[0]


def moved(
    model: Model, rows: np.ndarray, values: Mapping[int, np.ndarray | float], mixtures: Sequence[Mixture] = ()
) -> np.ndarray:
    """A copy of `rows` (rows, inputs) with new values for some inputs.

    The other parts of their mixtures give way. Where that is not enough, the new values do so too.
    """
    rows = rows.copy()
    for position, value in values.items():
        rows[:, position] = value
    for mixture in mixtures:
        if values.keys() & set(mixture.parts):
            rows = with_totals(rows, [mixture], _ranges(model), values)
            off = mixture.is_missed(rows)
            rows[off] = with_totals(rows[off], [mixture], _ranges(model))
    return _settled(model, rows)


def row_of(
    model: Model, table: Table, row: int, mixtures: Sequence[Mixture] = ()
) -> tuple[np.ndarray, Text | None]:
    """A table's row as the model reads it, and a word on any value that had to be filled in or changed."""
    derived = derive(model, table)[1]
    if unlike := [s.name for s, c in zip(model.input_specs, derived.inputs, strict=True) if s.kind != c.kind]:
        raise UserError(
            text("This table holds another kind of value than the model in: {names}.", names=listing(unlike))
        )
    if derived.lacks_history[row]:
        raise UserError(text("Row {row} has too little history. Choose a later row.", row=row + 1))
    codes = model.codes(derived.inputs, np.array([row]))[0]
    is_category = [isinstance(item, Category) for item in model.inputs]
    lacking = ~np.isfinite(codes) | (is_category & (codes < 0))
    names = [model.input_specs[position].name for position in np.flatnonzero(lacking)]
    filled = text("Blank or unknown, so set to a typical value: {names}.", names=listing(names))
    notes = [filled] if names else []
    rows = np.where(lacking, typical_row(model), codes)[None]
    rows = with_totals(rows, mixtures, _ranges(model), np.flatnonzero(~lacking).tolist())
    for mixture in mixtures:
        if mixture.is_missed(rows)[0]:
            rows = with_totals(rows, [mixture], _ranges(model))
            parts = listing(model.input_specs[part].name for part in mixture.parts)
            notes.append(
                text("{names} were brought to a total of {total:g}.", names=parts, total=mixture.total)
            )
    return _settled(model, rows)[0], joined_sentences(notes) if notes else None


def mixture_notes(model: Model, mixtures: Sequence[Mixture]) -> list[Text]:
    """For each mixture, a line that says how its parts move."""
    return [
        text(
            "{names} add up to {total:g}: when one moves, the others give way.",
            names=listing(model.input_specs[part].name for part in mixture.parts),
            total=mixture.total,
        )
        for mixture in mixtures
    ]


def ranked_inputs(model: Model, importance: Importance | None) -> list[int]:
    """The positions of the inputs, the most important first, by the largest share in any target."""
    groups = list(input_groups(model.derivation).values())
    if importance:
        shares = np.max([importance.shares(target) for target in range(len(model.target_specs))], axis=0)
        groups = [groups[group] for group in np.argsort(-shares, kind="stable")]
    return [position for group in groups for position in group if not model.derivation.feeds[position].path]


def steps_of(item: Input, points: int, including: float | None = None) -> np.ndarray:
    """A category's levels, or steps over the training range, stretched to reach `including`."""
    if isinstance(item, Category):
        return np.arange(np.clip(len(item.levels), 1, item.width + 1), dtype=float)  # rarer ones are alike
    ends = [item.low, item.high, item.low if including is None else including]
    return Ruler.of(item).steps(min(ends), max(ends), points)


def profile(
    model: Model, row: np.ndarray, inputs: Sequence[int], mixtures: Sequence[Mixture] = ()
) -> PredictionProfile:
    """The row's profile: each of `inputs` is moved alone, and only the parts of its mixture follow."""
    steps = [steps_of(model.inputs[i], CURVE_POINTS, row[i]) for i in inputs]
    steps = [  # so that each curve passes through the row itself
        np.union1d(own, row[i]) if isinstance(model.inputs[i], Quantity) else own
        for i, own in zip(inputs, steps, strict=True)
    ]
    edges = np.cumsum([1, *map(len, steps)])
    places = [slice(edges[k], edges[k + 1]) for k in range(len(steps))]
    codes = np.tile(row, (edges[-1], 1))
    for position, place, values in zip(inputs, places, steps, strict=True):
        codes[place] = moved(model, codes[place], {position: values}, mixtures)
    estimate = model.predict(codes)
    sweeps = {
        position: Sweep(values, estimate.predicted[place], estimate.low[place], estimate.high[place])
        for position, place, values in zip(inputs, places, steps, strict=True)
    }
    return PredictionProfile(estimate.predicted[0], estimate.low[0], estimate.high[0], sweeps)


def surface(model: Model, row: np.ndarray, across: int, up: int, mixtures: Sequence[Mixture] = ()) -> Surface:
    """The predictions as two inputs move, and only the parts of their mixtures follow."""
    x, y = (steps_of(model.inputs[i], MAP_POINTS, row[i]) for i in (across, up))
    grid = {across: np.tile(x, len(y)), up: np.repeat(y, len(x))}
    codes = moved(model, np.tile(row, (len(y) * len(x), 1)), grid, mixtures)
    # Within a step, so that the line on which two parts make up a whole mixture is still seen.
    near = []
    for position, steps in ((across, x), (up, y)):
        place = Ruler.of(model.inputs[position]).place
        off = np.abs(place(codes[:, position]) - place(grid[position]))
        near.append(off <= np.ptp(place(steps)) / len(steps))
    shape = len(y), len(x)
    return Surface(
        x, y, model.predict(codes).predicted.reshape(*shape, -1), np.all(near, axis=0).reshape(shape)
    )


@lru_cache(maxsize=1)
def _effects_of(_run: EvaluatedModel) -> dict[tuple[int, ...], Sweep]:
    """The run's effects so far. Each serves all targets, and a report asks for it once for each."""
    return {}


def effect(run: EvaluatedModel, group: Sequence[int]) -> Sweep:
    """The partial dependence on a column (Friedman 2001): training rows get one value of it, at every lag.

    The lower and upper lines hold the middle 80% of them. A classifier's targets are chances in percent.
    """
    known, key = _effects_of(run), tuple(group)
    if key not in known:
        known[key] = _partial_dependence(run, group)
    return known[key]


def _partial_dependence(run: EvaluatedModel, group: Sequence[int]) -> Sweep:
    model = in_percent(run.model)
    rows = subsample(run.typical_inputs, int(np.clip(_EFFECT_WORK // row_work(model), 30, 300)))
    item = model.inputs[group[0]]
    steps = steps_of(item, CURVE_POINTS)
    mixtures, given = mixtures_of(run), {}
    rows = np.where(np.isnan(rows), typical_row(model), rows)
    for position in group:
        lag, values = model.inputs[position], steps
        if isinstance(item, Category) and isinstance(lag, Category):  # each lag numbers its own levels
            values = lag.codes(np.array(item.levels or [None], dtype=object)[: len(steps)])
        given[position] = np.repeat(values, len(rows))
    codes = moved(model, np.tile(rows, (len(steps), 1)), given, mixtures)
    predicted = model.predict(codes).predicted.reshape(len(steps), len(rows), -1)
    return Sweep(steps, predicted.mean(axis=1), *np.quantile(predicted, [0.1, 0.9], axis=1))
