"""The first part of a model: from a table's raw columns to the numbers that its members read."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from psobp_desktop.core.language import Text, text
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.features.derivation import Derivation
from psobp_desktop.features.encoding import Category, Input, Quantity
from psobp_desktop.model.formula_inputs import lower_with_formulas
from psobp_desktop.model.ops import OpList


class Features(msgspec.Struct, frozen=True, dict=True):
    """The derivation and the encodings that turn a table's columns into scaled features.

    The derivation gives a column for each input, and formulas are computed from those. The direct inputs
    and the formulas' results are then encoded, each as one feature or several.
    """

    derivation: Derivation
    inputs: tuple[Input, ...]
    computed: tuple[Quantity, ...] = ()

    def __post_init__(self) -> None:
        kinds_fit = all(isinstance(item, Quantity) == (item.spec.kind is Kind.NUMBER) for item in self.inputs)
        if not kinds_fit or len(self.derivation.feeds) != len(self.inputs):
            raise ValueError("the inputs do not fit their columns")
        if len(self.derivation.computations) != len(self.computed):
            raise ValueError("the formulas do not fit their columns")

    @cached_property
    def encoded(self) -> tuple[Input, ...]:
        """What the members read."""
        return (*(self.inputs[place] for place in self.derivation.direct_places), *self.computed)

    @cached_property
    def starts(self) -> np.ndarray:
        """Where the features of each encoded column begin, and then their number."""
        return np.cumsum([0, *(item.width for item in self.encoded)])

    @property
    def width(self) -> int:
        return int(self.starts[-1])

    @property
    def names(self) -> list[str]:
        return [name for item in self.encoded for name in item.feature_names]

    def codes(self, columns: Sequence[Column], rows: np.ndarray | slice) -> np.ndarray:
        """(rows, inputs): numbers as they are, categories as level numbers, gaps as NaN."""
        pairs = zip(self.inputs, columns, strict=True)
        return np.array([item.codes(column.values[rows]) for item, column in pairs]).T

    def apply(self, codes: np.ndarray) -> np.ndarray:
        """(rows, width): the scaled features."""
        _fills, centres, spreads = self._scales
        return (self.unscaled(codes) - centres) / spreads

    def unscaled(self, codes: np.ndarray) -> np.ndarray:
        """(rows, width): numbers with their gaps filled, and categories one-hot."""
        direct = self.derivation.direct_places
        if self.computed or len(direct) < len(self.inputs):
            codes = np.column_stack([codes[:, direct], *self._results(codes)])
        features = np.where(np.isnan(codes), self._scales[0], codes)
        if self.width > len(self.encoded):
            features = np.repeat(features, np.diff(self.starts), axis=1)
        for position, item in self._categories:
            features[:, self.starts[position] : self.starts[position + 1]] = item.one_hot(codes[:, position])
        return features

    def doubts(self, codes: np.ndarray) -> np.ndarray:
        """(rows, inputs): the gaps, and the operands of any formula that gave no number."""
        gaps = np.isnan(codes)
        doubts = gaps.copy()
        for computation, result in zip(self.derivation.computations, self._results(codes), strict=True):
            places = list(computation.places.values())
            doubts[:, places] |= (np.isnan(result) & ~gaps[:, places].any(axis=1))[:, None]
        return doubts

    def formula_novelty(self, codes: np.ndarray) -> np.ndarray:
        """(rows,): above 1 where a formula gives no number or leaves its training range, and else 0."""
        scores = np.zeros(len(codes))
        for item, result in zip(self.computed, self._results(codes), strict=True):
            low, high = item.accepted
            excess = np.maximum(low - result, result - high) / (high - low or 1)
            scores = np.fmax(scores, np.where(excess > 0, 1 + excess, 0))
        failed = (self.doubts(codes) & ~np.isnan(codes)).any(axis=1)
        return np.maximum(scores, 2.0 * failed)

    def lower(self) -> OpList:
        """An op list that holds the scaled features. Each export reads and checks its own inputs."""
        if self.derivation.formulas:
            return lower_with_formulas(self.derivation, self.inputs, self.computed)
        return OpList(self.width, len(self.inputs))

    def describe(self) -> list[Text]:
        rules = [text("Scaled input = (value − centre) / spread.")]
        if any(isinstance(item, Quantity) and not item.spread for item in self.encoded):
            rules.append(text("An input with a spread of 0 counts as 0."))
        if self._categories:
            rules.append(text("A category's input is 1 where the row has that category, and else 0."))
        return rules

    def _results(self, codes: np.ndarray) -> list[np.ndarray]:
        pairs = zip(self.computed, self.derivation.computations, strict=True)
        return [np.clip(computation.values(codes.T), *item.reach) for item, computation in pairs]

    @cached_property
    def _categories(self) -> list[tuple[int, Category]]:
        return [(position, item) for position, item in enumerate(self.encoded) if isinstance(item, Category)]

    @cached_property
    def _scales(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each input's fill, and each feature's centre and spread."""
        scales = [
            (item.centre, item.spread or np.inf) if isinstance(item, Quantity) else (0.0, 1.0)
            for item in self.encoded
        ]
        centres, spreads = np.repeat(scales, np.diff(self.starts), axis=0).T
        return np.array([item.fill for item in self.encoded]), centres, spreads
