"""psobp optimise"""

from argparse import Namespace
from typing import Any

import numpy as np
from msgspec.structs import replace

from psobp_desktop.analysis.set_points.advice import Advice, advise
from psobp_desktop.analysis.set_points.front import Front, find_front
from psobp_desktop.analysis.set_points.operating_window import OperatingWindow, Zone, map_window
from psobp_desktop.analysis.set_points.problem import (
    SetPointProblem,
    chosen_adjustable,
    make_problem,
    variable_named,
)
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.table import ConditionAxis, SetPointTable, fill_table, parse_axes
from psobp_desktop.analysis.set_points.trials import Trials, suggest
from psobp_desktop.cli.inputs import pairs, range_pairs
from psobp_desktop.cli.printing import notify, notify_saved, print_grid, print_json, print_verdict
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import check_destination
from psobp_desktop.core.language import _, listing, text
from psobp_desktop.core.progress import finish
from psobp_desktop.evaluation.verdict import model_verdict
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.views.set_points.answers import Answer, set_point_verdict
from psobp_desktop.views.set_points.cells import setting_cell
from psobp_desktop.views.set_points.report import set_point_report
from psobp_desktop.views.set_points.tables import answer_grids
from psobp_desktop.writers.reports import check_report_name, save_document
from psobp_desktop.writers.templates import save_trial_workbook


def run(arguments: Namespace) -> None:
    wants_front = arguments.front or arguments.pick is not None
    if sum(map(bool, (arguments.table, wants_front, arguments.map, arguments.suggest is not None))) > 1:
        raise UserError(text("Give only one of --table, --front, --map and --suggest."))
    saved = list(filter(None, [arguments.out, arguments.save]))
    for path in saved:
        check_destination(path, [arguments.model])
    if arguments.out:
        check_report_name(arguments.out)
    trained = load_run(arguments.model)
    trained.model.refuse_if_forecast()
    steady = SteadyModel(trained)
    fixed = pairs(arguments.fix)
    adjustable = chosen_adjustable(steady, arguments.adjust, fixed, range_pairs(arguments.bound))
    present = pairs(arguments.present) | fixed
    problem = make_problem(
        steady,
        range_pairs(arguments.goal),
        present,
        adjustable,
        cost=arguments.cost,
        constraints=arguments.constraint,
        steps=pairs(arguments.step),
    )
    axes = parse_axes(steady, pairs(arguments.table).items()) if arguments.table else []
    given = {*problem.free, *(variable_named(steady, name) for name in present)}
    given |= {axis.place for axis in axes if not axis.is_target}
    if held := [variable.spec.name for place, variable in enumerate(steady.variables) if place not in given]:
        notify([_("Held at typical values, as --fix gives none: {names}.", names=listing(held))])
    answer = _answer(steady, problem, axes, arguments)
    if arguments.out and isinstance(answer, Trials) and arguments.out.suffix.lower() == ".xlsx":
        save_trial_workbook(steady, answer, arguments.out)
    elif arguments.out:
        save_document(set_point_report(steady, answer), arguments.out)
    if arguments.save:
        save_run(replace(trained, model=replace(trained.model, adjustable=tuple(adjustable))), arguments.save)
    notify_saved(*saved)
    verdict = set_point_verdict(steady, answer)
    if arguments.json:
        notify([verdict.headline, *verdict.details])
        print_json({"verdict": model_verdict(trained).tone, **_json(steady, answer)})
        return
    print_verdict(verdict)
    for grid in answer_grids(steady, answer):
        print()
        print_grid(grid)


def _answer(
    steady: SteadyModel, problem: SetPointProblem, axes: list[ConditionAxis], arguments: Namespace
) -> Answer:
    if axes:
        return finish(fill_table(steady, problem, axes))
    if arguments.suggest is not None:
        return suggest(steady, problem, arguments.suggest)
    if arguments.pick is not None:
        return find_front(steady, problem).with_pick(arguments.pick - 1)
    if arguments.front:
        return find_front(steady, problem)
    if arguments.map:
        return map_window(
            steady, advise(steady, problem), [variable_named(steady, name) for name in arguments.map]
        )
    return advise(steady, problem)


def _json(steady: SteadyModel, answer: Answer) -> dict[str, Any]:
    match answer:
        case SetPointTable(cells=cells):
            return {
                "table": [_summary(steady, cell) for cell in cells],
                "reached": all(c.reached for c in cells),
            }
        case Front():
            points = [_summary(steady, point) for point in answer.points]
            return points[answer.picked] | {"picked": answer.picked + 1, "front": points}
        case OperatingWindow():
            zones = [[Zone(zone).name.lower() for zone in line] for line in answer.zones.tolist()]
            mapped = {"x": answer.x.tolist(), "y": answer.y.tolist(), "zones": zones}
            return _summary(steady, answer.advice) | {"map": mapped}
        case Trials(response=own):
            runs = zip(answer.settings, own.predicted, own.low, own.high, strict=True)
            reasons = ("promising" if promising else "least_sure" for promising in answer.promising)
            return {
                "trials": [
                    _run(steady, *run) | {"reason": why} for run, why in zip(runs, reasons, strict=True)
                ]
            }
    return _summary(steady, answer)


def _run(steady: SteadyModel, settings: np.ndarray, *results: np.ndarray) -> dict[str, Any]:
    """Some settings, with their predictions and the ends of the intervals."""
    targets = [spec.name for spec in steady.model.target_specs]
    inputs = {
        variable.spec.name: float(value) if variable.is_number else setting_cell(variable, value)
        for variable, value in zip(steady.variables, settings, strict=True)
    }
    named = zip(("predicted", "low", "high"), results, strict=True)
    return {"inputs": inputs} | {key: dict(zip(targets, own.tolist(), strict=True)) for key, own in named}


def _summary(steady: SteadyModel, advice: Advice) -> dict[str, Any]:
    targets = [spec.name for spec in steady.model.target_specs]
    return _run(steady, advice.settings, advice.predicted, advice.low, advice.high) | {
        "half_widths": dict(zip(targets, ((advice.high - advice.low) / 2).tolist(), strict=True)),
        "reached": advice.reached,
        "finding": advice.reach.name.lower(),
        "margin_kept": advice.usable and advice.safe,
        "chances": {targets[target]: chance for target, chance in advice.chances.items()},
        "chance": advice.chance,
        "cost": advice.cost,
        "present_cost": advice.cost_now,
        "saving": advice.saving,
    }
