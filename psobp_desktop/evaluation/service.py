"""A soft sensor's correctors are tuned, and it is judged, on its log as that would have run in service."""

from threading import Event

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.statistics import far_out
from psobp_desktop.core.table import taken
from psobp_desktop.engine.kalman import GAIN, SLOW_GAIN, Results, tune_bank
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.sensor.dynamics import first_knowing
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.fitted import Fitted, feature_signs
from psobp_desktop.model.corrector import Corrector, regressors_of
from psobp_desktop.model.model import Estimate, Model
from psobp_desktop.model.sensor import START, corrected

_MOST_COMPONENTS = 12
_MOST_TUNED = 800  # results
_ENOUGH_HELD_OUT = 40
_MOST_REPLAYED = 10_000  # known rows; a corrector has long forgotten any before them


def held_out_outputs(
    selection: Selection, fitted: Fitted, stop: Event | None
) -> tuple[np.ndarray, np.ndarray]:
    """The `Model.ensemble` of the selection's rows, and a mask (rows, targets) of the held-out ones.

    Those have the outputs of members that never saw them.
    """
    model, rows = fitted.model, selection.sequence
    ensemble = model.ensemble_on(selection.inputs, rows, stop)
    if fitted.out_of_fold is None:
        return ensemble, np.tile((selection.parts[rows] == Part.VALIDATION)[:, None], len(model.heads))
    predicted = fitted.out_of_fold.on(rows, len(selection.parts))[0]
    outputs = np.column_stack(
        [head.encode(own) - head.bias for head, own in zip(model.heads, predicted.T, strict=True)]
    )
    held = ~np.isnan(outputs)
    ensemble[0][held] = outputs[held]
    return ensemble, held


def with_correctors(selection: Selection, fitted: Fitted, stop: Event | None) -> Model:
    """The calibrated model with a corrector for each target, tuned on the known rows."""
    model, rows, log = fitted.model, selection.sequence, selection.log
    assert log is not None and model.derivation.soft_sensor is not None
    (outputs, *_), held = held_out_outputs(selection, fitted, stop)
    signs = feature_signs(model.features, selection)
    correctors, series = [], log.series_among(rows)
    for target, head in enumerate(model.heads):
        values = head.encode(selection.targets[target].values[rows])
        known = (selection.parts[rows] != Part.TEST) & np.isfinite(values - outputs[:, target])
        known[known] = ~far_out((values - outputs[:, target])[known])
        # Rows that the network was fitted to hide its drift, and serve only where the others are too few.
        unseen = known & held[:, target]
        known = unseen if np.count_nonzero(unseen) >= _ENOUGH_HELD_OUT else known
        places = max((own[known[own]] for own in series), key=len)[-_MOST_TUNED:]
        features = model.features.apply(model.codes(selection.inputs, rows[places]))
        # A correction must not undo a known direction: it is blind to marked inputs, and keeps the gain.
        free = np.ones(model.features.width, dtype=bool) if signs is None else signs[:, target] == 0
        centre, axes = _principal_axes(features * free)
        axes[~free] = 0
        regressors = regressors_of((features - centre) @ axes, outputs[places, target])
        results = Results(log.times[rows[places]], regressors, values[places])
        bank = tune_bank(results, np.random.default_rng(0), stop)
        if not free.all():
            bank.variances[:, [GAIN, SLOW_GAIN]] = 0
        noises, errors = results.typical_squares(bank)
        # A lab that rests at night is not late every morning.
        longer = float(np.quantile(np.diff(results.times, prepend=results.times[0]), 0.9))
        usual_age = model.derivation.soft_sensor.lab_delay + max(2 * results.interval, longer)
        correctors.append(
            Corrector(centre=centre, axes=axes, bank=bank, noises=noises, errors=errors, usual_age=usual_age)
        )
    return replace(model, correctors=tuple(correctors))


def _principal_axes(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features' centre and leading axes, scaled so that the components' variances sum to 1."""
    centre = features.mean(axis=0)
    _scores, sizes, axes = np.linalg.svd(features - centre, full_matrices=False)
    size = np.linalg.norm(sizes[:_MOST_COMPONENTS]) / np.sqrt(len(features))
    return centre, axes[:_MOST_COMPONENTS].T / (size or 1.0)


def replayed(
    model: Model, selection: Selection, ensemble: np.ndarray, stop: Event | None
) -> tuple[Estimate, np.ndarray]:
    """What the model would have said at each of the selection's rows, from the results reported by then.

    Of very many rows, only the newest are replayed, of which a mask is given too.
    """
    rows, log = selection.sequence, selection.log
    assert log is not None
    newest = np.arange(len(rows)) >= np.count_nonzero(selection.parts[rows] != Part.TEST) - _MOST_REPLAYED
    series = {str(at): own[newest[own]] for at, own in enumerate(log.series_among(rows)) if newest[own].any()}
    columns, steady = selection.inputs, model.derivation.sensed(log)[0].steady
    assert steady is not None
    found = corrected(
        model,
        START,
        series,
        log.times[rows],
        columns,
        rows,
        ensemble,
        selection.measured(rows),
        ~steady[rows],
        stop,
    )
    return found.estimate, newest


def last_reported(selection: Selection) -> np.ndarray:
    """For every row of the table, (rows, targets), its series' newest result that the lab had reported."""
    log, sensor, rows = selection.log, selection.derivation.soft_sensor, selection.sequence
    assert log is not None and sensor is not None
    last = np.full((len(log.times), len(selection.targets)), np.nan)
    for places in log.series_among(rows):
        own, times = rows[places], log.times[rows[places]]
        for target, values in enumerate(selection.measured(own).T):
            sampled = ~np.isnan(values)
            due = first_knowing(times, times[sampled], sensor.lab_delay)
            last[own, target] = taken(
                values[sampled], np.searchsorted(due, np.arange(len(own)), side="right") - 1
            )
    return last
