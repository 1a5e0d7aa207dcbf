"""What Auto finds out about a table before it grows a committee."""

from dataclasses import replace
from threading import Event

import numpy as np

from psobp_desktop.core.sampling import subsample
from psobp_desktop.engine.committee.folds import FoldedData
from psobp_desktop.engine.committee.gaussian_process import fit_radial
from psobp_desktop.engine.committee.level_effects import MANY_LEVELS
from psobp_desktop.engine.committee.reduction import reduce_inputs
from psobp_desktop.engine.committee.tuning import TUNING
from psobp_desktop.features.columns.mixtures import find_mixtures
from psobp_desktop.features.encoding import Quantity
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.splitting.batches import find_replicates, with_centre_parted
from psobp_desktop.features.splitting.split import Part, Split
from psobp_desktop.model.features import Features
from psobp_desktop.model.heads import Head

_NEUTRAL = 1.01  # a logarithm is worth this much more error, since its interval fits better
_PILOT_ROWS, _PILOT_WEIGHTS = 1500, 2000


def fold_units(selection: Selection, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """For each known row: the unit that it is held out with, and whether that is its whole group.

    Where batches were found, and not named, later rows may come from new batches or from known ones. So up to
    half of the batches are held out by single settings, and members are stopped and weighed on both kinds.
    Only the errors on whole batches are stated, and set the interval. A design's centre points are held out
    one by one.
    """
    groups = selection.groups[selection.parts[selection.sequence] != Part.TEST]
    if selection.split is Split.RANDOM:
        groups = with_centre_parted(selection.inputs, selection.known_rows, groups)
    batches = np.unique(groups)
    count = min(len(batches) // 2, len(batches) - TUNING.whole_batches)
    if selection.split is not Split.RANDOM_GROUPS or selection.derivation.group or count <= 0:
        return groups, np.ones(len(groups), dtype=bool)
    whole = ~np.isin(groups, np.random.default_rng([seed, 4]).permutation(batches)[:count])
    settings = find_replicates(selection.inputs, selection.known_rows).first
    return np.where(whole, groups, batches[-1] + 1 + settings), whole


def mixture_features(selection: Selection, features: Features) -> tuple[tuple[int, ...], ...]:
    """Each mixture's parts, by their places among a committee's features. Only a small table needs them."""
    if len(selection.known_rows) > TUNING.surface_rows or features.width > TUNING.surface_terms:
        return ()
    values = features.unscaled(features.codes(selection.inputs, selection.known_rows))
    seen = [item.width * (item.width <= MANY_LEVELS) for item in features.encoded]
    numbers = [at for at, item in enumerate(features.encoded) if isinstance(item, Quantity)]
    places = np.cumsum([0, *seen])[numbers].tolist()
    return tuple(
        mixture.renumbered(places).parts for mixture in find_mixtures(values[:, features.starts[numbers]])
    )


def suits_logarithm(
    logs: FoldedData, log_head: Head, plain: FoldedData, plain_head: Head, stop: Event
) -> bool:
    """Whether a pilot, the radial-basis network alone, does as well on a target's logarithm as on itself."""
    return _pilot_error(logs, log_head, stop) <= _NEUTRAL * _pilot_error(plain, plain_head, stop)


def _pilot_error(data: FoldedData, head: Head, stop: Event) -> float:
    """The pilot's out-of-fold RMSE, in the target's own units."""
    rows = np.union1d(subsample(np.arange(len(data.y)), _PILOT_ROWS), [own[0] for own in data.held_out_rows])
    x, y = data.x[rows], data.y[rows]
    x = x @ reduce_inputs(x, y).mix
    data = replace(
        data, x=(x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-9), y=y, folds=data.folds[rows]
    )
    _network, outputs = fit_radial(data, _PILOT_WEIGHTS, np.inf, np.random.default_rng(0), stop)
    wanted = y[data.oof_rows].astype(float)
    bias = head.logarithm.smearing(wanted - outputs) if head.logarithm else 0
    return float(np.sqrt(np.mean((head.decode(outputs + bias) - head.decode(wanted)) ** 2)))
