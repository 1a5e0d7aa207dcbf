"""Finding the best model that fits the memory that the user can spare in a PLC."""

from collections.abc import Callable, Generator, Sequence
from threading import Event
from typing import NamedTuple

from msgspec.structs import replace

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.language import text
from psobp_desktop.core.numerals import figure
from psobp_desktop.engine.network import Network
from psobp_desktop.evaluation.alternatives import (
    LINE,
    SURFACE,
    CandidateFits,
    Changes,
    one_network,
    settings_with,
)
from psobp_desktop.evaluation.choosing import inner_error
from psobp_desktop.evaluation.evidence import Downsizing
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.standing import standing
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.learners.fitted import Checking
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.footprint import WORD_BYTES, plc_kilobytes
from psobp_desktop.study.runs.run import Run

_HIDDEN = ((2,), (4,), (8,), (16,), (12, 8))
_MOST_WEIGHTS = 1000  # beyond them, one network is slow to train and gains little


class _Rival(NamedTuple):
    settings: Settings
    error: float  # only to rank by
    kilobytes: float


def within_budget(
    full: Run, selection: Selection, trained: Callable[[Recipe, Sequence[Settings]], Run], stop: Event
) -> Generator[Checking, None, Run]:
    """The run, if it fits its budget; else the smaller model that erred least, test rows aside.

    `trained` takes the winner's recipe, and all the settings among which it won.
    """
    settings = full.recipe.settings
    if not settings.plc_kb or (size := plc_kilobytes(full.model)) <= settings.plc_kb:
        return full
    if selection.classes:
        words = text(
            "The classifier takes {size} KB of PLC memory. Choose Quick, a small network or the linear fit.",
            size=figure(size, 2),
        )
        raise UserError(words)
    check_stop(stop)
    tried = yield from _tried(full, selection, stop)
    sizes = [size, *(own.kilobytes for own in tried if own.kilobytes > settings.plc_kb)]
    rivals = [own for own in tried if own.kilobytes <= settings.plc_kb]
    for best in sorted(rivals, key=lambda own: own.error):
        run = trained(replace(full.recipe, settings=best.settings), [own.settings for own in rivals])
        check_stop(stop)
        sizes.append(plc_kilobytes(run.model))
        if sizes[-1] <= settings.plc_kb:
            errors = tuple(standing(full, target).scores.rmse for target in range(len(full.scores)))
            return replace(run, downsized=Downsizing(asked=settings, full_kb=size, full_rmse=errors))
        rivals.remove(best)
    raise UserError(
        text(
            "No model fits in {budget} KB of PLC memory: the smallest takes {size} KB. "
            "Allow more, or use fewer inputs or targets.",
            budget=f"{settings.plc_kb:g}",
            size=figure(min(sizes), 2),
        )
    )


def _tried(full: Run, selection: Selection, stop: Event) -> Generator[Checking, None, list[_Rival]]:
    """The candidates that these rows and inputs allow, simplest first."""
    trials, candidates, rivals = CandidateFits(full, selection), _candidates(full), []
    for done, changes in enumerate(candidates):
        yield Checking(text("Trying smaller models for the PLC…"), done, len(candidates))
        settings = settings_with(full.recipe.settings, changes)
        if full.data.folds:  # just as each fold will choose
            found = inner_error(selection, settings, stop)
        else:
            own = trials.tried(changes, stop)
            found = (float(own.ratios.mean()), own.model) if own else None
        if found:
            error, model = found
            rivals.append(_Rival(settings, error, plc_kilobytes(replace(model, domain=full.model.domain))))
    return rivals


def _candidates(full: Run) -> list[Changes]:
    settings, ends = full.recipe.settings, (full.model.features.width, len(full.scores))
    most = min(settings.plc_kb * 1024 / WORD_BYTES, _MOST_WEIGHTS)
    fitting = [hidden for hidden in _HIDDEN if Network((ends[0], *hidden, ends[1])).weight_count <= most]
    networks = [one_network(",".join(map(str, hidden))) for hidden in fitting]
    # Quick has a third of the weights or so, which may just fit.
    is_near = settings.method == "auto" and settings.effort != "quick"
    is_near = is_near and 4 * settings.plc_kb > plc_kilobytes(full.model)
    return [LINE, SURFACE, *networks, *[{"effort": "quick"}] * is_near]
