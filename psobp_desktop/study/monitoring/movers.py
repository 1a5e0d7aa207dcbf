"""Which inputs have moved a prediction between two logged rows."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.model.chances import in_percent
from psobp_desktop.model.model import Model
from psobp_desktop.model.prediction import derive
from psobp_desktop.study.monitoring.entries import Entry
from psobp_desktop.study.monitoring.log import LogSeries
from psobp_desktop.study.monitoring.predicting import window_of


@dataclass(frozen=True)
class Mover:
    """An input, and by how much its change has moved a target."""

    spec: ColumnSpec
    before: float | str | None
    now: float | str | None
    effect: float


def movers_between(series: LogSeries, model: Model, before: Entry, newest: Entry) -> dict[int, list[Mover]]:
    """For each target or class, each input's effect: the mean of moving it first and of moving it last."""
    try:
        window = window_of(series, model, [before, newest])
        derived = derive(model, window.table)[1]
    except UserError:  # rows of an earlier model, which had other columns
        return {}
    if model.derivation.by_series and model.derivation.horizon:  # the two rows may be of different series
        return {}
    rows = window.rows + (model.derivation.horizon if len(derived.lacks_history) > len(window.table) else 0)
    if derived.lacks_history[rows].any():
        return {}
    ends, groups = model.codes(derived.inputs, rows), input_groups(model.derivation)
    codes = np.tile(ends, (len(groups) + 1, 1, 1))
    for place, positions in enumerate(groups.values(), 1):
        codes[place][:, positions] = ends[::-1, positions]
    predicted = (
        in_percent(model).predict(codes.reshape(-1, ends.shape[1])).predicted.reshape(len(codes), 2, -1)
    )
    changes = predicted[1:] - predicted[0]
    effects, specs = (changes[:, 0] - changes[:, 1]) / 2, {s.name: s for s in model.known_specs}
    return {
        target: sorted(
            (
                Mover(specs[name], before.cells.get(name), newest.cells.get(name), float(effect))
                for name, effect in zip(groups, effects[:, target], strict=True)
                if abs(effect) > 0
            ),
            key=lambda mover: -abs(mover.effect),
        )
        for target in range(model.output_count)
    }
