"""What the data says of the known directions: a model that obeys them, beside one that was left free."""

import dataclasses
from collections.abc import Sequence
from threading import Event
from typing import Any

import msgspec
import numpy as np

from psobp_desktop.core.errors import Stopped, check_stop
from psobp_desktop.core.language import Text, joined_sentences, listing, text
from psobp_desktop.core.numerals import with_unit
from psobp_desktop.core.progress import finish
from psobp_desktop.core.sampling import subsample
from psobp_desktop.core.statistics import autocorrelation_time, is_clearly_larger
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.core.verdict import Tone
from psobp_desktop.features.columns.directions import Direction
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.fitted import Fitted
from psobp_desktop.learners.methods import fit
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.model import Model

_MOST_ROWS = 1000
_STANDARD_ERRORS = 2
_NOTICEABLE = 1.1  # times the free model's RMSE
_FLAT = 0.1  # of the typical error: an effect that nobody would notice


class Effect(msgspec.Struct, frozen=True):
    """The mean change of a prediction as a marked column rises by one standard deviation, at every lag."""

    column: str
    sign: int
    obeying: float
    free: float
    margin: float  # a change within this may be chance

    @property
    def disagrees(self) -> bool:
        return self.sign * self.free < -self.margin


class DirectionCheck(msgspec.Struct, frozen=True):
    """One target's directions, with both models' errors on the same held-out rows. None is a test row."""

    target: str
    effects: tuple[Effect, ...]
    rows: int
    rmse: float
    free_rmse: float
    is_costly: bool  # whether the rise in error is beyond chance


def check_directions(
    selection: Selection, obeying: Fitted, free: Fitted, stop: Event | None
) -> tuple[DirectionCheck, ...]:
    """A check for each target that has directions."""
    known, checks = selection.known_rows, []
    held_out = np.array([fit.held_out(selection, known, stop) for fit in (obeying, free)])
    errors = held_out - selection.measured(known)
    # Both were scaled on the same rows, and so read the same features.
    features = obeying.model.features
    x = features.apply(features.codes(selection.inputs, subsample(known, _MOST_ROWS)))
    sources = np.repeat(
        [feed.source.name for feed in features.derivation.encoded_feeds], np.diff(features.starts)
    )
    for target, column in enumerate(selection.targets):
        directions = [own for own in selection.directions if own.target == column.name]
        both = errors[:, ~np.isnan(errors[..., target]).any(axis=0), target]
        if not directions or not both.size:
            continue
        rmse, free_rmse = np.sqrt(np.mean(both**2, axis=1)).tolist()
        repeats = autocorrelation_time(both[1]) if selection.split.sequential else 1
        independent_rows = np.count_nonzero(~np.isnan(column.values[known])) / repeats
        steps = np.array([x.std(axis=0) * (sources == own.column) for own in directions])
        margins = _STANDARD_ERRORS * free_rmse * np.sqrt(_variance_inflation(x, steps) / independent_rows)
        effects = []
        for own, step, margin in zip(directions, steps, margins.tolist(), strict=True):
            check_stop(stop)
            held, left = (_mean_change(fit.model, x, step, target) for fit in (obeying, free))
            effects.append(Effect(own.column, own.sign, held, left, margin))
        is_costly = is_clearly_larger(both[0], both[1], selection.split.sequential)
        checks.append(DirectionCheck(column.name, tuple(effects), len(both.T), rmse, free_rmse, is_costly))
    return tuple(checks)


def _variance_inflation(x: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """For each of (steps, features), the factor on the variance of a line's change from collinearity."""
    spreads = np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    z, moves = (x - x.mean(axis=0)) / spreads, steps / spreads
    correlations = (z.T @ z + np.eye(len(spreads))) / len(z)  # one row's worth of ridge keeps it finite
    return np.vecdot(moves, np.linalg.solve(correlations, moves.T).T)


def _mean_change(model: Model, x: np.ndarray, step: np.ndarray, target: int) -> float:
    """The mean change of the prediction for a `step` (features,), measured within the range of the rows."""
    if not step.any():
        return 0.0
    lower, higher = (np.clip(x + side * step / 2, x.min(axis=0), x.max(axis=0)) for side in (-1, 1))
    before, after = (
        model.heads[target].predict(model.mean_and_std(at)[0][:, target]) for at in (lower, higher)
    )
    return float(np.nansum(after - before) * step.sum() / (higher - lower).sum())


def direction_remarks(
    directions: Sequence[Direction], check: DirectionCheck | None, spec: ColumnSpec
) -> list[tuple[Tone, Text]]:
    """What a target's verdict says of its directions."""
    if not directions:
        return []
    rising, falling = ([own.column for own in directions if own.sign == sign] for sign in (1, -1))
    said = [
        *([text("The prediction never falls with more {names}.", names=listing(rising))] if rising else []),
        *([text("The prediction never rises with more {names}.", names=listing(falling))] if falling else []),
    ]
    if check is None:
        return [(Tone.GOOD, joined_sentences([*said, text("The data was not checked against that.")]))]
    remarks = [(Tone.GOOD, joined_sentences([*said, _cost(check, spec)]))]
    if against := [effect.column for effect in check.effects if effect.disagrees]:
        words = text(
            "The data disagrees on {names}: left free, the model goes the other way. Check the direction; "
            "a controller or an operator who reacts to the result also causes this.",
            names=listing(against),
        )
        remarks.insert(0, (Tone.CAUTION, words))
    if flat := [effect.column for effect in check.effects if abs(effect.obeying) < _FLAT * check.rmse]:
        words = text(
            "The prediction barely moves with {names}: these rows do not show how strong the effect is.",
            names=listing(flat),
        )
        remarks.append((Tone.GOOD, words))
    return remarks


def _cost(check: DirectionCheck, spec: ColumnSpec) -> Text:
    values = {
        "rows": check.rows,
        "error": with_unit(check.rmse, spec.unit),
        "free": with_unit(check.free_rmse, spec.unit),
    }
    if check.is_costly:
        return text(
            "Obeying has a cost: the RMSE on {rows} validation rows is {error}, against {free} left free.",
            **values,
        )
    if check.rmse > _NOTICEABLE * check.free_rmse:  # but the rows are too few to be sure
        return text(
            "Obeying may have a cost: the RMSE on {rows} validation rows is {error}, against {free} left "
            "free.",
            **values,
        )
    return text(
        "Obeying has no clear cost: the RMSE on {rows} validation rows is {error}, against {free} left free.",
        **values,
    )


def directions_summary(directions: Sequence[Direction], check: DirectionCheck | None) -> dict[str, Any]:
    """A target's entries for JSON. There are none without directions."""
    inputs: dict[str, dict[str, Any]] = {
        own.column: {"direction": "rises" if own.sign > 0 else "falls"} for own in directions
    }
    if check is None:
        return {"directions": {"inputs": inputs}} if inputs else {}
    for effect in check.effects:
        figures = {"effect": effect.obeying, "free_effect": effect.free, "data_disagrees": effect.disagrees}
        inputs[effect.column] |= figures
    cost = {"rows": check.rows, "rmse": check.rmse, "free_rmse": check.free_rmse, "costly": check.is_costly}
    return {"directions": {"inputs": inputs, **cost}}


def checked_against_data(
    selection: Selection, settings: Settings, obeying: Fitted, stop: Event
) -> tuple[DirectionCheck, ...]:
    """The checks, from a second fit that is left free. There are none without directions, or after Stop."""
    if not selection.directions or stop.is_set():
        return ()
    try:
        free = finish(fit(dataclasses.replace(selection, directions=()), settings, stop))
        check_stop(stop)  # a fit cut short is no measure
        return check_directions(selection, obeying, free, stop)
    except Stopped:
        return ()
