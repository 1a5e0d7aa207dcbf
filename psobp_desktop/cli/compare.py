"""psobp compare"""

import re
import signal
import sys
from argparse import Namespace
from threading import Event
from typing import Any

from psobp_desktop.cli.inputs import keep_study, study_of
from psobp_desktop.cli.printing import notify, notify_saved, print_grid, print_json, print_verdict
from psobp_desktop.core.errors import Stopped
from psobp_desktop.core.language import _
from psobp_desktop.core.progress import finish
from psobp_desktop.evaluation.comparison.plan import COUNTS
from psobp_desktop.evaluation.comparison.record import CLASS_FIGURES, FIGURES, Comparison
from psobp_desktop.evaluation.comparison.running import ComparisonProgress, compare
from psobp_desktop.evaluation.comparison.verdict import comparison_verdict, how_compared
from psobp_desktop.study.study import Study
from psobp_desktop.views.comparison.tables import difference_interval, measures_grid, spread, summary_grid

_BETWEEN = re.compile(r",(?!\d)")  # entrants; the comma of hidden=8,4 parts none


def run(arguments: Namespace) -> None:
    if arguments.out:
        from psobp_desktop.writers.reports import check_report_name

        check_report_name(arguments.out)
    study = study_of(arguments)
    changes = _plan_changes(arguments)
    study = study.with_plan(**changes)
    notify(study.recipe.select(study.table).notices)
    ignored = ["plc_kb"] if study.recipe.settings.plc_kb else []
    ignored += [
        "--" + name.replace("_", "-")
        for name, count in COUNTS.items()
        if name in changes and count.scheme not in (None, study.plan.scheme)
    ]
    if ignored:
        notify([_("These settings do not apply here, and are ignored: {names}.", names=", ".join(ignored))])
    comparison = _until_interrupted(study)
    keep_study(study.with_comparison(comparison), arguments)
    notify(how_compared(comparison))
    if arguments.json:
        print_json(_summary(comparison))
    else:
        for target, spec in enumerate(comparison.targets):
            print_verdict(comparison_verdict(comparison, target), spec.name)
            print_grid(summary_grid(comparison, target))
            if not comparison.of_classes:
                print()
                print_grid(measures_grid(comparison, target))
    if arguments.out:
        from psobp_desktop.writers.reports import save_comparison_report

        save_comparison_report(comparison, arguments.out)
        notify_saved(arguments.out)


def _plan_changes(arguments: Namespace) -> dict[str, Any]:
    """The fields of the plan that the options set. A count implies the scheme that uses it."""
    counts = {name: count for name in COUNTS if (count := getattr(arguments, name)) is not None}
    given = {
        "methods": tuple(
            name.lower() for entry in arguments.methods for name in _BETWEEN.split(entry) if name
        ),
        "scheme": arguments.scheme or next(filter(None, (COUNTS[name].scheme for name in counts)), None),
        "all_rows": arguments.all_rows,
    }
    return counts | {name: value for name, value in given.items() if value}


def _until_interrupted(study: Study) -> Comparison:
    """The comparison, run until it ends or Ctrl+C stops it. The finished repeats are then kept."""
    stop = Event()
    before = signal.signal(signal.SIGINT, lambda *_signal: stop.set())
    try:
        return finish(compare(study.table, study.recipe, study.plan, stop), _show_progress)
    except Stopped:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, before)


def _show_progress(progress: ComparisonProgress) -> None:
    if sys.stderr and sys.stderr.isatty():
        print(progress.words, end="\r" if progress.fits_done < progress.fits else "\n", file=sys.stderr)


def _summary(comparison: Comparison) -> dict[str, Any]:
    targets = {spec.name: _methods(comparison, target) for target, spec in enumerate(comparison.targets)}
    return {
        "scheme": comparison.plan.scheme,
        "split": comparison.split,
        "repeats": comparison.repeats,
        "rows": comparison.row_count,
        "rows_kept_out": comparison.kept_out,
        "splits": [{"known_rows": known, "test_rows": test} for known, test in comparison.split_rows],
        "methods": targets[comparison.targets[0].name],
        "targets": targets,
    }


def _methods(comparison: Comparison, target: int) -> dict[str, Any]:
    summary, names = {}, CLASS_FIGURES if comparison.of_classes else FIGURES
    for index, result in enumerate(comparison.results):
        errors = comparison.figures(index, target)
        p_values = dict(zip(comparison.methods, comparison.p_values[target, index].tolist(), strict=True))
        del p_values[result.method]
        summary[result.method] = {
            "rmse_mean": float(errors.mean()),
            "rmse_sd": spread(errors),
            "rmse_worst": float(errors.max()),
            **{
                f"{name}_mean": float(comparison.figures(index, target, place).mean())
                for place, name in enumerate(names)
                if place
            },
            "mse_mean": float((errors**2).mean()),
            "seconds": result.seconds,
            "rmse": errors.tolist(),
            "p_values": p_values,
            "intervals": {
                name: difference_interval(comparison, target, index, other)
                for other, name in enumerate(comparison.methods)
                if other != index
            },
        }
    return summary
