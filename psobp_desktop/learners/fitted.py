"""What fitting any method yields on the way, and what it ends with."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from threading import Event
from time import perf_counter
from typing import TypeVar

import numpy as np

from psobp_desktop.core.findings import Finding
from psobp_desktop.core.language import Text
from psobp_desktop.core.table import Column, ColumnSpec
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.records import Epoch, Outcome, SwarmStep
from psobp_desktop.engine.rows import Rows
from psobp_desktop.features.encoding import Category, Input, Quantity, Scaling, fit_input, with_support
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.stages import SizeTrial, Stage
from psobp_desktop.learners.target_scale import fit_head
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.features import Features
from psobp_desktop.model.heads import Head
from psobp_desktop.model.model import Model, row_blocks

PREVIEW_ROWS = 300

Record = TypeVar("Record", SwarmStep, Epoch)


@dataclass(frozen=True)
class Preview:
    """A few validation rows on which a network's later weights can be shown. It is yielded first."""

    head: Head  # of the first target
    network: Network
    rows: Rows

    def points_now(self, weights: np.ndarray) -> "PreviewPoints":
        predicted = self.network.forward(weights, self.rows.x.astype(float))
        return PreviewPoints.of(self.head, self.rows.y[:, 0], predicted[:, 0])


@dataclass(frozen=True)
class PreviewPoints:
    """A few held-out predictions of the first target, as they stand."""

    spec: ColumnSpec
    measured: np.ndarray
    predicted: np.ndarray

    @classmethod
    def of(cls, head: Head, measured: np.ndarray, predicted: np.ndarray) -> "PreviewPoints":
        """The points of scaled values."""
        return cls(
            head.target.spec, head.decode(measured.astype(float)), head.decode(predicted.astype(float))
        )


@dataclass(frozen=True)
class Checking:
    """A step in the work that follows the fit, such as a fold of the cross-validation."""

    words: Text
    done: int
    most: int


Progress = Preview | PreviewPoints | SwarmStep | Epoch | Checking


@dataclass(frozen=True)
class OutOfFold:
    """Each training row as predicted by members that never trained on it; NaN where there are none."""

    rows: np.ndarray
    model: np.ndarray  # (rows, outputs)
    linear: np.ndarray

    @property
    def judged(self) -> np.ndarray:
        """The rows that have a prediction."""
        return self.rows[~np.isnan(self.model).all(axis=1)]

    def on(self, rows: np.ndarray, table_rows: int) -> np.ndarray:
        """The model's and the linear fit's predictions (2, rows, targets)."""
        both = np.full((2, table_rows, self.model.shape[1]), np.nan)
        both[:, self.rows] = self.model, self.linear
        return both[:, rows]


@dataclass(frozen=True)
class Fitted:
    """A fitted model, with the record of how it was fitted."""

    model: Model  # its intervals are set later, from held-out rows
    swarm: Stage | None = None
    bp: Stage | None = None
    notes: tuple[Finding, ...] = ()  # what the method chose or had to change
    sizes: tuple[SizeTrial, ...] = ()
    out_of_fold: OutOfFold | None = None
    choices: float = 0  # how many parameters, in effect, were tuned on the held-out rows

    def held_out(self, selection: Selection, rows: np.ndarray, stop: Event | None = None) -> np.ndarray:
        """The out-of-fold or else the validation rows' predictions, (rows, targets); NaN on other rows."""
        if self.out_of_fold:
            return self.out_of_fold.on(rows, len(selection.parts))[0]
        predicted = np.full((len(rows), len(selection.targets)), np.nan)
        validation = selection.parts[rows] == Part.VALIDATION
        predicted[validation] = self.model.predict_rows(selection.inputs, rows[validation], stop).predicted
        return predicted


def fit_ends(
    selection: Selection, scaling: Scaling = "z-score", robust: bool = False, curved: bool = True
) -> tuple[Features, tuple[Head, ...]]:
    """The features and the heads, between which a learner fits its members. Test rows take no part.

    `curved` says whether those members can be other than linear.
    """
    rows = selection.known_rows
    known, trained = (
        [own[~np.isnan(target.values[own])] for target in selection.targets]
        for own in (rows, selection.rows(Part.TRAINING))
    )

    def fitted_input(column: Column) -> Input:
        item = fit_input(column, rows, scaling, robust)
        # A curve reaches the validation rows beside it, but a level's weight is learnt from its own rows.
        return with_support(item, column, trained if isinstance(item, Category) else known)

    results = map(fitted_input, selection.derivation.computed_columns(selection.inputs))
    computed = tuple(item for item in results if isinstance(item, Quantity))
    features = Features(selection.derivation, tuple(map(fitted_input, selection.inputs)), computed)
    if selection.classes:  # see `fit_class_head`
        return features, ()
    heads = (fit_head(selection, features, column, scaling, robust, curved) for column in selection.targets)
    return features, tuple(heads)


def scaled_rows(
    features: Features, heads: tuple[Head, ...], selection: Selection, rows: np.ndarray, stop: Event
) -> Rows:
    """Some rows of a selection as the engine fits them."""
    x = np.empty((len(rows), features.width), dtype=np.float32)
    for block in row_blocks(len(rows), stop):
        x[block] = features.apply(features.codes(selection.inputs, rows[block]))
    if selection.classes:
        return Rows(x, selection.measured(rows).astype(np.float32))
    y = [head.encode(column.values[rows]) for head, column in zip(heads, selection.targets, strict=True)]
    return Rows(x, np.column_stack(y).astype(np.float32), feature_signs(features, selection))


def fit_class_head(selection: Selection) -> ClassHead:
    """The head of a target that is a category, as yet uncalibrated. Every error costs the same."""
    assert selection.classes
    counts = selection.measured(selection.known_rows).sum(axis=0)
    rarest = len(counts) - 1 - int(counts[::-1].argmin())  # of equals the last, such as 1 beside 0
    return ClassHead(classes=selection.classes, event=rarest, miss_costs=(1.0,) * len(counts))


def feature_signs(features: Features, selection: Selection) -> np.ndarray | None:
    """The known directions (features, targets) as 1 or -1, and else 0. None if there are none."""
    if not selection.directions:
        return None
    marks = {(own.column, own.target): own.sign for own in selection.directions}
    signs = [
        [marks.get((feed.source.name, target.name), 0) for target in selection.targets]
        for feed in features.derivation.encoded_feeds
    ]
    return np.repeat(signs, np.diff(features.starts), axis=0)


def recorded(
    steps: Generator[Record, None, Outcome], width: int, watch: Callable[[Record], float] | None = None
) -> Generator[Record, None, tuple[Outcome, Stage]]:
    """Pass the steps on, and end with their outcome and their curves (steps, width).

    `watch` gives a further error for each step. It is only recorded: the loop never sees it.
    """
    watched: list[float] = []
    curves: list[tuple[float, ...]] = []
    started = perf_counter()
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome, Stage(
                curves=np.array(curves).reshape(-1, width),
                best_step=outcome.best_step,
                ending=outcome.ending,
                seconds=perf_counter() - started,
                evaluations=outcome.evaluations,
                watched=np.array(watched) if watch else None,
            )
        curves.append(step.figures)
        if watch:
            watched.append(watch(step))
        yield step
