"""What the user may change in a finished run, and how far each change spreads in its study."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from psobp_desktop.evaluation.leakage import confirmed
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.model.limits import Limits
from psobp_desktop.model.model import Adjustable
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications import limits, tolerances
from psobp_desktop.study.study import KeptRun, Study


def with_adjustable(study: Study, kept: KeptRun, adjustable: tuple[Adjustable, ...]) -> Study:
    """The study in which a run's model holds the inputs that set points may move, and their limits."""
    if set(adjustable) == set(kept.run.model.adjustable):
        return study
    return study.with_run_edited(
        kept, replace(kept.run, model=replace(kept.run.model, adjustable=adjustable))
    )


def with_tolerance(study: Study, kept: KeptRun, target: str, tolerance: Tolerance | None) -> Study:
    """The study with a target's tolerance set or taken away in a run."""
    study = study.with_specifications(tolerances={target: tolerance}) if kept.table_id else study
    return _spread(study, kept, lambda run: tolerances.with_tolerances(run, {target: tolerance}))


def with_limits(study: Study, kept: KeptRun, changed: Limits) -> Study:
    """The study with some targets' specification limits changed in a run."""
    study = study.with_specifications(limits=changed) if kept.table_id else study
    return _spread(study, kept, lambda run: limits.with_limits(run, changed))


def _spread(study: Study, chosen: KeptRun, change: Callable[[Run], Run]) -> Study:
    """The study with a change to one run or, if that was trained here, to all: they serve the same need."""
    for kept in [kept for kept in study.runs if kept.table_id] if chosen.table_id else [chosen]:
        study = study.with_run_edited(kept, change(kept.run))
    return study


def with_confirmed(study: Study, kept: KeptRun, names: Sequence[str]) -> Study:
    """The study with a run's suspected inputs confirmed as known in advance, for it and for runs to come."""
    study = study.with_known([name for name in names if study.recipe.roles.get(name) is Role.INPUT])
    return study.with_run_edited(kept, confirmed(kept.run, names))


def with_report_title(study: Study, kept: KeptRun, title: str) -> Study:
    """The study with a title for a run's reports. If it was trained here, the runs to come get it too."""
    if kept.run.report_title == title.strip():
        return study
    study = study.with_title(title) if kept.table_id else study
    return study.with_run_edited(kept, replace(kept.run, report_title=title.strip()))
