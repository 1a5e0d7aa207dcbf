"""psobp check"""

from argparse import Namespace
from typing import Any

from msgspec import structs

from psobp_desktop.analysis.health.check import Check, check_health
from psobp_desktop.analysis.health.verdict import health_verdict
from psobp_desktop.cli.inputs import files_read, table_of
from psobp_desktop.cli.printing import notify, notify_saved, print_grid, print_json, print_verdict
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import check_destination
from psobp_desktop.core.language import text
from psobp_desktop.core.progress import finish
from psobp_desktop.evaluation.verdict import model_verdict
from psobp_desktop.study.choices.options import is_study_path
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.files.study_file import load_study
from psobp_desktop.study.monitoring.log import Log, is_log
from psobp_desktop.study.monitoring.tables import logged_table
from psobp_desktop.study.runs.earlier_rows import has_rows_of
from psobp_desktop.study.runs.remedies import Retrained, corrected, retrain, retraining_verdict
from psobp_desktop.views.predictions.health_report import health_findings, health_report, shifts_grid
from psobp_desktop.writers.reports import check_report_name, save_document


def run(arguments: Namespace) -> None:
    if arguments.only_new and not arguments.retrain:
        raise UserError(text("{option} applies only with {other}.", option="--only-new", other="--retrain"))
    saved = list(filter(None, [arguments.correct, arguments.retrain, arguments.out]))
    study = load_study(arguments.model) if is_study_path(arguments.model) else None
    if study and not study.runs:
        raise UserError(text("The study {name} holds no model.", name=arguments.model.name))
    for path in saved:
        check_destination(
            path, [arguments.model, *files_read(arguments), *(study.source_paths if study else ())]
        )
    if arguments.out:
        check_report_name(arguments.out)
    trained = study.runs[0].run if study else load_run(arguments.model)
    if arguments.correct:
        trained.model.refuse_if_classes()
    logged = logged_table(Log(arguments.file), trained.model) if is_log(arguments.file) else None
    check = check_health(trained, table_of(arguments, trained) if logged is None else logged)
    notify(check.notices)
    retrained = None
    if arguments.retrain:
        earlier = study if study and not arguments.only_new and has_rows_of(study, trained) else None
        retrained = finish(retrain(trained, check.table, earlier=earlier))
        save_run(retrained.run, arguments.retrain)
    if arguments.correct:
        save_run(corrected(trained, check), arguments.correct)
    if arguments.out:
        save_document(health_report(check, retrained), arguments.out)
    notify_saved(*saved)
    if arguments.json:
        verdicts = [health_verdict(check, target) for target in check.judged]
        for verdict in verdicts + ([retraining_verdict(retrained)] if retrained else []):
            notify([verdict.headline, *verdict.details])
        print_json(_summary(check, retrained))
        return
    for target in check.judged:
        print_verdict(health_verdict(check, target), trained.model.target_specs[target].name)
        print_grid(health_findings(check, target)[0])
        print()
    print_grid(shifts_grid(check))
    if retrained:
        print_verdict(retraining_verdict(retrained), "")


def _summary(check: Check, retrained: Retrained | None) -> dict[str, Any]:
    names = [spec.name for spec in check.run.model.target_specs]
    summary: dict[str, Any] = {
        "verdict": check.health,
        "model_verdict": model_verdict(check.run).tone,
        "targets": {
            name: {
                "verdict": found.judgement.health,
                "reason": found.judgement.reason.name.lower(),
                "corner": found.corner.conditions if found.corner else [],
                "blank": [blank.name for blank in found.blanks],
                "rows": found.scores.rows,
                "rmse": found.scores.rmse,
                "bias": found.scores.bias,
                "coverage": found.coverage,
                "trained_rmse": found.reference.rmse,
                "present_bias": found.judgement.offset,
            }
            for name, found in zip(names, check.targets, strict=True)
            if found
        },
        "shifted": [shift.spec.name for shift in check.shifts if shift.shifted],
    }
    if found := check.classes:
        now = structs.asdict(found.now) if found.now else {}
        unknown = int((found.actual < 0).sum())
        summary["targets"] = {
            names[0]: {"verdict": found.health, **now, "unknown_labels": unknown, "trained": found.then}
        }
    if retrained:
        summary["retrained"] = dict(zip(names, retrained.contests, strict=True))
        summary["retrained_verdict"] = model_verdict(retrained.run).tone
        summary["earlier_rows"] = retrained.earlier_rows
    return summary
