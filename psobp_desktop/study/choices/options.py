"""Choices given in words, by the command's options or Python's arguments, and the study that they make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.names import find_name, require_columns
from psobp_desktop.core.progress import finish
from psobp_desktop.core.table import Kind, Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.features.encoding import Category, fit_input
from psobp_desktop.features.formulas import needed_for
from psobp_desktop.features.rows.rules import parse_rule
from psobp_desktop.features.sensor.steps import parse_dynamics, parse_span
from psobp_desktop.features.steps import parse_forecast, parse_horizon, parse_lags
from psobp_desktop.features.time_order.durations import parse_duration
from psobp_desktop.learners.settings import Settings, changed, without_effect
from psobp_desktop.reading.assembly.accounts import unmatched_words
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.reading.doubts import require_settled, with_options
from psobp_desktop.study.choices.directions import with_typed_directions
from psobp_desktop.study.choices.rules import role_refusal
from psobp_desktop.study.choices.sources import SourceChoices
from psobp_desktop.study.files.study_file import STUDY_SUFFIX, load_study
from psobp_desktop.study.refresh.refreshing import refreshed, reread
from psobp_desktop.study.runs.training import refit, train
from psobp_desktop.study.specifications.decisions import (
    NO_LIMITS_FOR_CLASSES,
    ONLY_FOR_CLASSES,
    TypedDecision,
    with_decision_of,
)
from psobp_desktop.study.specifications.limits import TypedLimits, parse_limits
from psobp_desktop.study.specifications.tolerances import parse_tolerance
from psobp_desktop.study.study import Study


@dataclass(frozen=True, kw_only=True)
class RecipeChoices:
    """Changes to a recipe. What is empty or None stays as it is."""

    targets: Sequence[str] = ()
    inputs: Sequence[str] = ()
    ignore: Sequence[str] = ()
    known: Sequence[str] = ()
    rises: Sequence[str] = ()  # each "COL" or "COL=TARGET"
    falls: Sequence[str] = ()
    time: str | None = None
    group: str | None = None
    series: str | None = None
    formulas: Sequence[tuple[str, str]] = ()  # names and texts
    keep: Sequence[str] = ()
    lags: Mapping[str, str] = field(default_factory=dict)
    horizon: str | None = None
    forecast: str | None = None
    window: str | None = None
    delay: str | None = None
    soft_sensor: bool | None = None
    lab_delay: str | None = None
    dynamics: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)

    def applied_to(self, study: Study) -> Study:
        study = study.with_settings(self.changed_settings(study.recipe.settings))
        for name, typed in self.formulas:
            try:
                study = study.with_formula(name, typed)
            except UserError as error:
                problem = text("The formula for {name}: {problem}", name=name[:40], problem=error.message)
                raise UserError(problem) from None
        self._refuse_contradictions(study.table)
        study = self._with_steps(study.with_targets(self.targets) if self.targets else study)
        study = self._as_soft_sensor(study.with_known(self.known))
        if self.inputs:
            lagged = [column.name for column in require_columns(study.table, list(self.lags))]
            inputs = named(study.recipe.roles, Role.INPUT)
            study = study.with_inputs(
                [*self.inputs, *self.known, *(name for name in lagged if name in inputs)]
            )
        single = {Role.TIME: [self.time], Role.GROUP: [self.group], Role.SERIES: [self.series]}
        for role, names in ((Role.IGNORE, self.ignore), *single.items()):
            for column in require_columns(study.table, list(filter(None, names))):
                if study.recipe.roles[column.name] is Role.TARGET:
                    raise role_refusal(column.name, role)
                study = study.with_role([column.name], role)
        for name, typed in self.dynamics.items():
            study = study.with_dynamics(name, parse_dynamics(typed))
        return study.with_recipe(with_typed_directions(study.recipe, study.table, self.rises, self.falls))

    def _refuse_contradictions(self, table: Table) -> None:
        if self.group and self.series:
            raise UserError(text("Give a group or a series, but not both: series are split by time."))
        lagged = [name for name, typed in self.lags.items() if parse_lags(typed)]
        used = [*self.inputs, *self.known, *lagged, *filter(None, [self.time, self.group, self.series])]
        ignored = [column.name for column in require_columns(table, self.ignore)]
        if both := [column.name for column in require_columns(table, used) if column.name in ignored]:
            raise UserError(text("{name} cannot be both used and ignored.", name=both[0]))

    def _as_soft_sensor(self, study: Study) -> Study:
        """The study as a soft sensor, if wanted. Whoever gives a lab's delay or dynamics means one."""
        if self.soft_sensor is False:
            if self.lab_delay is not None or self.dynamics:
                raise UserError(text("Only a soft sensor has a lab delay or dynamics."))
            return study.with_soft_sensor(False)
        if self.lab_delay is not None:
            return study.with_lab_delay(parse_span(self.lab_delay))
        return study.with_soft_sensor(True) if self.soft_sensor or self.dynamics else study

    def changed_settings(self, before: Settings) -> Settings:
        settings = changed(before, self.settings)
        if settings.method != "auto" or "method" in self.settings:
            return settings
        # Whoever sets hidden units or a population means the classic method, not one that ignores them.
        classic = structs.replace(settings, method="pso-bp")
        return classic if set(self._idle(settings)) - set(self._idle(classic)) else settings

    def notices(self, recipe: Recipe) -> list[Text]:
        """What was chosen here, but has no effect in the recipe."""
        found = []
        if idle := self._idle(recipe.settings):
            names = listing(idle, most=100)
            found.append(text("These settings do not apply here, and are ignored: {names}.", names=names))
        needed = [formula.name for formula in needed_for(recipe.used_names, recipe.steps.formulas)]
        unused = [name for name, _typed in self.formulas if find_name(name, needed) is None]
        if unused and self.inputs:
            found.append(text("Not used, as --inputs leaves them out: {names}.", names=listing(unused)))
        return found

    def _idle(self, settings: Settings) -> list[str]:
        """The settings given here that have no effect. A study may hold others, from another method."""
        given = {name.replace("-", "_") for name in self.settings}
        return [name for name in without_effect(settings) if name in given]

    def _with_steps(self, study: Study) -> Study:
        steps = study.recipe.steps
        rules = (*steps.rules, *(parse_rule(study.table, rule) for rule in self.keep))
        lagged = zip(require_columns(study.table, list(self.lags)), self.lags.values(), strict=True)
        return study.with_steps(
            rules=tuple(dict.fromkeys(rules)),
            lags=steps.lags | {column.name: parse_lags(typed) for column, typed in lagged},
            horizon=steps.horizon if self.horizon is None else parse_horizon(self.horizon),
            forecast=steps.forecast if self.forecast is None else parse_forecast(self.forecast),
            window=steps.window if self.window is None else parse_duration(self.window),
            delay=steps.delay if self.delay is None else parse_duration(self.delay),
        )


def is_study_path(path: Path) -> bool:
    return path.suffix.lower() == STUDY_SUFFIX


def reading_notices(table: Table) -> list[Text]:
    """What was assumed in reading the table, and each doubt that the window would ask about."""
    said = {notice.en for notice in table.notices}
    return [
        *table.notices,
        *(
            text("{name}: {notice}", name=report.source, notice=words)
            for report in table.joins
            for words in unmatched_words(report)
        ),
        *(
            with_options(question) if question.at_stake else question.cause
            for question in table.questions
            if question.cause.en not in said
        ),
    ]


def chosen_study(
    path: Path, source: SourceChoices, recipe: RecipeChoices, refresh: bool = False
) -> tuple[Study, list[Text]]:
    """The study of a data file or in a study file, with the choices made, and what the user should hear."""
    recipe.changed_settings(Settings())  # a mistyped setting is refused before a long read
    if not is_study_path(path):
        if refresh:
            raise UserError(text("Only a study can be refreshed, and {name} is none.", name=path.name))
        require_some_target(recipe)
        sources, table = source.assembled(path)
        return new_study(table, sources, recipe)
    study, notices = load_study(path), list[Text]()
    if refresh:
        study, recipe, notices = _refreshed(study, source, recipe)
    elif source != SourceChoices():
        raise UserError(text("To read a study's sources in another way, or with more files, add --refresh."))
    if not study.has_table:
        raise UserError(text("The study {name} holds no data.", name=path.name))
    study = _settled(recipe.applied_to(study))
    return study, [*reading_notices(study.as_read), *notices, *recipe.notices(study.recipe)]


def new_study(table: Table, sources: Sources | None, recipe: RecipeChoices) -> tuple[Study, list[Text]]:
    study = _settled(recipe.applied_to(Study.of(table, sources)))
    return study, [*reading_notices(table), *recipe.notices(study.recipe)]


def _settled(study: Study) -> Study:
    """The study, unless a question is open about a column that it uses."""
    require_settled(study.as_read, study.recipe.used)
    return study


def require_some_target(recipe: RecipeChoices) -> None:
    """The window shows its guess at the target, but a script would train on it unseen."""
    if not recipe.targets:
        raise UserError(text("Name the column to predict: --target COL, or target= in Python."))


def _refreshed(
    study: Study, source: SourceChoices, recipe: RecipeChoices
) -> tuple[Study, RecipeChoices, list[Text]]:
    """A script must not train another model than the study's unasked, so a lost column is refused."""
    sources = source.added_to(study.sources) if study.sources else None
    only_more_rows = source.only_appends
    renewed = reread(study, sources) if sources and not only_more_rows else refreshed(study, sources)
    require_columns(renewed.study.table, list(source.kinds))
    chosen_anew = {
        Role.TARGET: recipe.targets,
        Role.INPUT: recipe.inputs,
        Role.TIME: recipe.time,
        Role.GROUP: recipe.group,
        Role.SERIES: recipe.series,
    }
    lost = [
        name
        for name in renewed.missing
        if find_name(name, recipe.ignore) is None and not chosen_anew.get(study.recipe.roles[name])
    ]
    if lost:
        raise UserError(
            text(
                "The study uses {names}, which the sources no longer have, or have with another kind of "
                "value. Correct the sources, or go on without by --ignore.",
                names=listing(lost),
            )
        )
    ignore = [name for name in recipe.ignore if find_name(name, renewed.missing) is None]
    return renewed.study, replace(recipe, ignore=ignore), [renewed.summary, *renewed.misfits]


def with_chosen_limits(study: Study, typed: TypedLimits) -> Study:
    """The study with specification limits for the runs to come."""
    if not typed:
        return study
    if study.recipe.category(study.table):
        raise UserError(NO_LIMITS_FOR_CLASSES)
    roles, rows = study.recipe.roles, np.arange(len(study.table))
    targets = [study.table[name].spec for name in named(roles, Role.TARGET)]
    labels = [
        study.table[name] for name in named(roles, Role.INPUT) if study.table[name].kind is not Kind.NUMBER
    ]
    fitted = (fit_input(column, rows, "z-score", robust=False) for column in labels)
    categories = [item for item in fitted if isinstance(item, Category)]
    return study.with_specifications(limits=parse_limits(typed, targets, categories))


def with_typed_tolerances(study: Study, typed: Mapping[str, str]) -> Study:
    """The study with these targets' tolerances, for the runs to come."""
    if typed and study.recipe.category(study.table):
        raise UserError(NO_LIMITS_FOR_CLASSES)
    tolerances = {}
    for column, entry in zip(require_columns(study.table, list(typed)), typed.values(), strict=True):
        if study.recipe.roles[column.name] is not Role.TARGET:
            raise UserError(text("{name} is no target, so it cannot have a tolerance.", name=column.name))
        tolerances[column.name] = parse_tolerance(column.spec, entry)
    return study.with_specifications(tolerances=tolerances)


def trained_study(study: Study, on_all_rows: bool = False, decision: TypedDecision | None = None) -> Study:
    """The study with a new run. With `on_all_rows`, that run's refitted form follows it as the newest."""
    if decision and not study.recipe.category(study.table):
        raise UserError(ONLY_FOR_CLASSES)
    run = finish(train(study.as_read, study.recipe))
    study = study.with_run(run, table_id=study.table_id)
    if decision:  # in place of the one that the study has handed on
        kept = study.runs[0]
        decided = with_decision_of(decision.applied_to(run), kept.run)
        study = study.with_run_changed(kept.number, run=decided)
    if on_all_rows and not run.data.folds:  # a cross-validated model has learnt from all rows already
        study = study.with_run(finish(refit(study.as_read, study.runs[0].run)), table_id=study.table_id)
    return study
