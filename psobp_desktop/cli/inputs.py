"""From options to what they describe: a table, a study, limits or a letterhead."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from psobp_desktop.cli.options import SETTING_OPTIONS
from psobp_desktop.cli.printing import notify, notify_saved
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import check_destination, stamp_of
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Table
from psobp_desktop.features.formulas import split_formula
from psobp_desktop.study.choices.options import RecipeChoices, chosen_study, reading_notices
from psobp_desktop.study.choices.sources import FurtherSource, SourceChoices
from psobp_desktop.study.files.preferences import Letterhead, Preferences
from psobp_desktop.study.files.study_file import save_study
from psobp_desktop.study.letterhead import letterhead_of
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.decisions import TypedDecision
from psobp_desktop.study.specifications.limits import FOR_GRADE, TypedLimits
from psobp_desktop.study.study import Study


def table_of(arguments: Namespace, run: Run | None = None, to_predict: bool = False) -> Table:
    _sources, table = _source_choices(arguments).assembled(arguments.file, run, to_predict)
    notify(reading_notices(table))
    return table


def files_read(arguments: Namespace) -> list[Path]:
    return [arguments.file, *(path for path, _entries in [*arguments.append, *arguments.join])]


def pairs(entries: Sequence[str]) -> dict[str, str]:
    if malformed := [entry for entry in entries if "=" not in entry]:
        raise UserError(text("“{entry}” must have the form NAME=VALUE.", entry=malformed[0]))
    return {name.strip(): value for name, _sign, value in (entry.rpartition("=") for entry in entries)}


def range_pairs(entries: Sequence[str]) -> dict[str, str]:
    """Like `pairs`, where the sign of "weight>=60" belongs to the value."""
    return pairs([entry.replace(">=", "=≥").replace("<=", "=≤").replace("==", "=") for entry in entries])


def decision_of(arguments: Namespace) -> TypedDecision:
    return TypedDecision(threshold=arguments.threshold, catch=arguments.catch, miss_costs=arguments.miss_cost)


def study_of(arguments: Namespace) -> Study:
    """The study to work on. Places that its results cannot be saved to are refused first."""
    outs, kept = list(filter(None, [arguments.out, arguments.save_table])), arguments.save_study
    if arguments.save_table:
        from psobp_desktop.writers.prepared_table import check_table_name

        check_table_name(arguments.save_table)
        if arguments.out and arguments.out.resolve() == arguments.save_table.resolve():
            raise UserError(text("Give --out and --save-table different names."))
    for out in outs:
        check_destination(out, files_read(arguments))
    if kept:  # it may be the study that is read
        check_destination(kept)
        arguments.study_stamp = stamp_of(kept)
    source, recipe = _source_choices(arguments), _recipe_choices(arguments)
    study, notices = chosen_study(arguments.file, source, recipe, arguments.refresh)
    for out in outs:
        check_destination(out, study.source_paths)
    notify(notices)
    return study


def keep_study(study: Study, arguments: Namespace) -> None:
    if arguments.save_table:
        from psobp_desktop.writers.prepared_table import save_prepared_table

        save_prepared_table(study, arguments.save_table)
        notify_saved(arguments.save_table)
    if arguments.save_study:
        save_study(study, arguments.save_study, arguments.study_stamp)
        notify_saved(arguments.save_study)


def _source_choices(arguments: Namespace) -> SourceChoices:
    return SourceChoices(
        sheet=arguments.sheet,
        read=pairs(arguments.read),
        kinds=pairs(arguments.kind),
        append=_further(arguments.append),
        join=_further(arguments.join),
        all_sheets=arguments.all_sheets,
    )


def _further(given: Sequence[tuple[Path, list[str]]]) -> tuple[FurtherSource, ...]:
    for _path, entries in given:
        pairs(entries)  # refuses one that has no value
    return tuple(
        FurtherSource(path, [entry.partition("=")[::2] for entry in entries]) for path, entries in given
    )


def _recipe_choices(arguments: Namespace) -> RecipeChoices:
    options = {name: value for name in SETTING_OPTIONS if (value := getattr(arguments, name)) is not None}
    return RecipeChoices(
        targets=arguments.target,
        inputs=arguments.inputs,
        ignore=arguments.ignore,
        known=arguments.known,
        rises=arguments.rises,
        falls=arguments.falls,
        time=arguments.time,
        group=arguments.group,
        series=arguments.series,
        formulas=[split_formula(entry) for entry in arguments.formula],
        keep=arguments.keep,
        lags=pairs(arguments.lag),
        horizon=arguments.horizon,
        forecast=arguments.forecast,
        window=arguments.window,
        delay=arguments.delay,
        soft_sensor=arguments.soft_sensor,
        lab_delay=arguments.lab_delay,
        dynamics=pairs(arguments.dynamics),
        settings=options | pairs(arguments.set),
    )


def typed_limits(entries: Sequence[str]) -> TypedLimits:
    """The entries of --limit by target. An @ before the first = is part of a name, as in Viscosity@40C."""
    typed: dict[str, list[str]] = {}
    for entry in entries:
        graded = FOR_GRADE.fullmatch(entry, entry.find("=") + 1)
        end = graded.end("limits") if graded else len(entry)
        for name, ends in range_pairs([entry[:end]]).items():
            typed.setdefault(name, []).append(ends + entry[end:])
    return typed


def chosen_letterhead(arguments: Namespace, trained: Run) -> Letterhead:
    """The letterhead with the options in it. They hold for this command alone, and are not remembered."""
    given = {name: getattr(arguments, name) for name in Letterhead.__struct_fields__}
    if arguments.logo:
        from psobp_desktop.writers.paged.logo import read_logo  # it loads Qt

        given["logo"] = read_logo(arguments.logo)
    known = letterhead_of(trained, Preferences.load())
    return replace(known, **{name: value for name, value in given.items() if value is not None})
