"""The one form of model that every method makes and every prediction reads."""

from collections.abc import Iterator, Sequence
from threading import Event

import msgspec
import numpy as np

from psobp_desktop.dataset.derivation import Derivation
from psobp_desktop.dataset.preparation import Preparation
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.threads import blocks
from psobp_desktop.errors import check_stop
from psobp_desktop.reading import Column, ColumnSpec

_BLOCK_ROWS = 8192


class Member(msgspec.Struct, frozen=True):
    """A network with its weights. One without a hidden layer is a linear fit."""

    network: Network
    weights: np.ndarray

    def __post_init__(self) -> None:
        if self.weights.shape != (self.network.weight_count,) or not np.isfinite(self.weights).all():
            raise ValueError("the weights do not fit the network")


class Model(msgspec.Struct, frozen=True):
    derivation: Derivation
    preparation: Preparation
    members: tuple[Member, ...]  # their mean is the prediction
    margins: tuple[float, ...] = ()  # for each target, half the width of the 90% interval

    def __post_init__(self) -> None:
        ends = (self.preparation.width, len(self.preparation.targets))
        shapes = {(member.network.sizes[0], member.network.sizes[-1]) for member in self.members}
        if shapes != {ends} or len(self.derivation.feeds) != len(self.preparation.inputs):
            raise ValueError("the networks do not fit the columns")

    @property
    def input_specs(self) -> list[ColumnSpec]:
        return [item.spec for item in self.preparation.inputs]

    @property
    def target_specs(self) -> list[ColumnSpec]:
        return [item.spec for item in self.preparation.targets]

    @property
    def known_specs(self) -> list[ColumnSpec]:
        """Every column that the model may meet in a file, to read the file by."""
        derivation = self.derivation
        specs = [*derivation.sources, *self.input_specs, *(spec for _rule, spec in derivation.rules)]
        return list({spec.name: spec for spec in [*self.target_specs, *specs]}.values())

    def predict_codes(self, codes: np.ndarray) -> np.ndarray:
        """(rows, targets) in the targets' units, from `Preparation.codes`."""
        with np.errstate(over="ignore", invalid="ignore"):
            features = self.preparation.features(codes)
            scaled = sum(member.network.forward(member.weights, features) for member in self.members)
            return self.preparation.unscale_targets(np.divide(scaled, len(self.members)))

    def predict(self, columns: Sequence[Column], rows: np.ndarray, stop: Event | None = None) -> np.ndarray:
        predicted = np.empty((len(rows), len(self.preparation.targets)))
        for block in row_blocks(len(rows), stop):
            predicted[block] = self.predict_codes(self.preparation.codes(columns, rows[block]))
        return predicted


def row_blocks(count: int, stop: Event | None = None) -> Iterator[slice]:
    """Work in blocks keeps memory flat and Stop quick."""
    for block in blocks(count, _BLOCK_ROWS):
        check_stop(stop)
        yield block
