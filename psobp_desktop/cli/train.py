"""psobp train"""

from argparse import Namespace
from typing import Any

from psobp_desktop.cli.inputs import decision_of, keep_study, pairs, study_of, typed_limits
from psobp_desktop.cli.printing import notify, notify_saved, print_grid, print_json, print_verdict
from psobp_desktop.core.language import _
from psobp_desktop.evaluation.directions import directions_summary
from psobp_desktop.evaluation.evidence import Simpler
from psobp_desktop.evaluation.standing import standing
from psobp_desktop.evaluation.verdict import model_verdict, verdict
from psobp_desktop.model.equation import equation
from psobp_desktop.model.footprint import plc_kilobytes
from psobp_desktop.study.choices.options import trained_study, with_chosen_limits, with_typed_tolerances
from psobp_desktop.study.files.model_file import save_run
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.limit_words import limit_lines
from psobp_desktop.views.classes.tables import class_figures, class_metrics_grid, confusion_grid
from psobp_desktop.views.run.dynamics import sensor_facts
from psobp_desktop.views.run.forecast import step_figures, steps_grid
from psobp_desktop.views.run.simplicity import equation_note, equations, simpler_options, size_remarks
from psobp_desktop.views.run.tables import metrics_grid, metrics_notes, targets_grid, training_remarks


def run(arguments: Namespace) -> None:
    decision = decision_of(arguments)
    study = with_typed_tolerances(study_of(arguments), pairs(arguments.tolerance))
    if arguments.title is not None:
        study = study.with_title(arguments.title)
    study = trained_study(with_chosen_limits(study, typed_limits(arguments.limit)), arguments.refit, decision)
    trained = study.runs[0].run
    save_run(trained, arguments.out)
    said = {notice.code for notice in study.as_read.notices}
    notify(notice for notice in trained.data.notices if notice.code not in said)
    notify([*training_remarks(trained), *limit_lines(trained.model)])
    notify_saved(arguments.out)
    keep_study(study, arguments)
    if arguments.json:
        print_json(_summary(trained))
        return
    if trained.classes:
        print_verdict(verdict(trained, 0), f"{trained.model.target_specs[0].name} ({trained.title})")
        for grid in (class_metrics_grid(trained), confusion_grid(trained)):
            print()
            print_grid(grid)
        return
    print_grid(targets_grid(trained))
    for target, spec in enumerate(trained.model.target_specs):
        print()
        print_verdict(verdict(trained, target), f"{spec.name} ({trained.title})")
        print_grid(metrics_grid(trained, target))
        print(*metrics_notes(trained, target), *size_remarks(trained, target), sep="\n")
        if by_step := trained.scores[target].by_step:
            print_grid(steps_grid(by_step))
        for heading, lines in equations(trained, target).items():
            print(heading, lines, equation_note(trained), sep="\n")
    if trained.simpler:
        print(_("To train the simpler model, add: {options}", options=simpler_options(trained.simpler)))


def _summary(trained: Run) -> dict[str, Any]:
    swarm, bp, model = trained.swarm, trained.bp, trained.model
    return {
        "verdict": model_verdict(trained).tone,
        "method": trained.recipe.settings.method,
        "seed": trained.recipe.settings.seed,
        "seconds": trained.seconds,
        "weights": model.weight_count,
        "plc_kb": None if model.refinements else plc_kilobytes(model),
        "refitted": trained.refitted,
        "split": trained.data.split,
        "folds": trained.data.folds,
        "inputs": [item.spec.name for item in model.given_inputs],
        **({"soft_sensor": sensor_facts(model.derivation)} if model.correctors else {}),
        "swarm": {
            "iterations": len(swarm.curves) if swarm else 0,
            "seconds": swarm.seconds if swarm else 0.0,
        },
        "bp": {"epochs": trained.epochs, "seconds": bp.seconds if bp else 0.0},
        "targets": {
            spec.name: _target_summary(trained, target) for target, spec in enumerate(model.target_specs)
        },
    }


def _target_summary(trained: Run, target: int) -> dict[str, Any]:
    if trained.classes:
        return {"verdict": verdict(trained, target).tone, **class_figures(trained)}
    scores, own, full = trained.scores[target], standing(trained, target), trained.downsized
    return {
        "verdict": verdict(trained, target).tone,
        "baselines": own.baselines,
        **({"tolerance": str(own.tolerance), "hit_rate": own.hit_rate} if own.tolerance else {}),
        "train": scores.model.training,
        "validation": scores.model.validation,
        "test": scores.model.test,
        "rmse_range": own.rmse_range,
        "linear_test": scores.linear.test,
        "coverage": scores.coverage,
        **({"by_step": step_figures(scores.by_step)} if scores.by_step else {}),
        **directions_summary(trained.directions_of(target), trained.direction_check(target)),
        "equation": "\n".join(equation(trained.model, target)) or None,
        "simpler": _simpler_summary(trained.simpler, target) if trained.simpler else None,
        "full_model": full and {"plc_kb": full.full_kb, "rmse": full.full_rmse[target]},
    }


def _simpler_summary(simpler: Simpler, target: int) -> dict[str, Any]:
    return {
        "settings": simpler.changes,
        "rmse": simpler.rmse[target],
        "model_rmse": simpler.run_rmse[target],
        "equation": simpler.equations[target] if simpler.equations else None,
    }
