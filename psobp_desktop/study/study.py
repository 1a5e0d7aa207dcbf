"""The study: all of a user's work on one table. The window, the command and Python all drive this."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from threading import Event
from typing import Any

import msgspec
from msgspec import structs

from psobp_desktop.core.language import Text
from psobp_desktop.core.table import Table
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.tolerance import Tolerance
from psobp_desktop.features.columns.roles import Role, suggest_roles
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.features.sensor.steps import GivenDynamics, SensorSteps, Span
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.learners.settings import Settings
from psobp_desktop.model.limits import Limits
from psobp_desktop.reading.assembly.assembling import read_sources
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.study.choices import directions, formula_columns, rules
from psobp_desktop.study.choices.hard_rows import with_hard_rows
from psobp_desktop.study.runs import comparisons
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.runs.run_names import telling_names
from psobp_desktop.study.runs.sharing import sharing_with
from psobp_desktop.study.specifications.decisions import with_decision_of
from psobp_desktop.study.specifications.limits import with_limits
from psobp_desktop.study.specifications.tolerances import with_tolerances

COST, CONSTRAINTS = "cost formula", "constraint formulas"


class Specifications(msgspec.Struct, frozen=True, kw_only=True):
    """What the product should be, and where the plant stands. All but the formulas are by a column's name."""

    goals: dict[str, str] = {}  # for set points, as typed
    present: dict[str, str] = {}  # the inputs' present values, as typed
    steps: dict[str, str] = {}  # of inputs, as typed in place of those in the data
    formulas: dict[str, str] = {}  # `COST` and `CONSTRAINTS`, as typed
    axes: tuple[tuple[str, str], ...] = ()  # of the table of conditions: a column, and its values as typed
    future: dict[str, dict[str, str]] = {}  # of a forecast's known inputs, as typed, by `future_rows`
    limits: Limits = {}
    tolerances: dict[str, Tolerance] = {}


@dataclass(frozen=True, eq=False, kw_only=True)
class KeptRun:
    """A run in a study's list."""

    number: int  # stays the same while the run is renamed or changed, and is never given again
    run: Run
    name: str = ""  # the user's own; without one, `Study.run_names` makes one
    note: str = ""
    table_id: str = ""  # of the table that it was trained on, if that was the study's
    predecessor: int | None = None  # the run that it corrects or replaces
    path: Path | None = None  # the model file that it was last saved to or opened from
    edited: bool = False  # since then

    @property
    def in_model_file(self) -> bool:
        """Whether a model file holds the run as it is now."""
        return self.path is not None and not self.edited


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """Sources, the table read from them, a recipe, specifications, and the runs made so far.

    It is immutable. Each `with_…` gives a changed study, or this very one if nothing changes, so `is` tells
    whether there is something to undo or to save. `Study()` has no table yet. `study.refresh` reads the
    sources again, and `study.runs.run_edits` changes a finished run.
    """

    sources: Sources | None = None  # None for pasted cells or a DataFrame
    as_read: Table = field(default_factory=lambda: Table([]))
    table: Table = field(default_factory=lambda: Table([]))  # see `Recipe.prepared`
    table_id: str = ""  # new whenever `as_read` holds other values
    recipe: Recipe = field(default_factory=lambda: Recipe(roles={}))
    plan: Comparing = field(default_factory=Comparing)  # of the next comparison
    specifications: Specifications = field(default_factory=Specifications)
    title: str = ""  # of the reports of the runs to come
    grade_column: str = ""  # by which Results and the report tell the errors apart
    runs: tuple[KeptRun, ...] = ()  # the newest first
    comparisons: tuple[Comparison, ...] = ()  # the newest last
    last_number: int = 0
    chosen_number: int = 0  # of the run that was in view when the study was saved

    @classmethod
    def read(cls, sources: Sources, settings: Settings | None = None, stop: Event | None = None) -> "Study":
        """A new study of these files, with suggested roles."""
        return cls.of(read_sources(sources, stop=stop), sources, settings)

    @classmethod
    def of(cls, table: Table, sources: Sources | None = None, settings: Settings | None = None) -> "Study":
        """A new study of a table, with suggested roles. `settings` may be those of the last study."""
        # How test rows are drawn was chosen for the last table, and could leak in this one.
        settings = structs.replace(settings or Settings(), order="auto", find_batches=True)
        recipe = Recipe(reading=table.options, roles=suggest_roles(table), settings=settings)
        return cls().with_table(table, sources, rules.without_copies(recipe, table))

    @property
    def has_table(self) -> bool:
        return bool(self.as_read.columns)

    @property
    def source_paths(self) -> list[Path]:
        return self.sources.paths if self.sources else []

    # The table and its recipe

    def with_table(self, table: Table, sources: Sources | None, recipe: Recipe) -> "Study":
        """With another table, and a recipe that fits it. The runs stay."""
        return replace(
            self,
            sources=sources.with_paths(Path.absolute) if sources else None,  # the working folder may change
            as_read=table,
            table=recipe.prepared(table),
            table_id=secrets.token_hex(8),
            recipe=structs.replace(recipe, joins=tuple(report.plan for report in table.joins)),
        )

    def with_preparation_of(self, other: "Study") -> "Study":
        """With the other's sources, table and recipe, but its own settings and runs. This is undo."""
        recipe = structs.replace(other.recipe, settings=self.recipe.settings)
        if other.as_read is self.as_read and other.sources == self.sources:
            return self.with_recipe(recipe)
        kept: dict[str, Any] = {n: getattr(other, n) for n in ("sources", "as_read", "table", "table_id")}
        return replace(self, recipe=recipe, **kept)

    def with_recipe(self, recipe: Recipe) -> "Study":
        # The order of the roles counts: the first target leads every summary.
        if recipe == self.recipe and list(recipe.roles) == list(self.recipe.roles):
            return self
        if recipe.joins != self.recipe.joins:  # they describe the table, whatever recipe it is given
            recipe = structs.replace(recipe, joins=self.recipe.joins)
        joined = {column.name for column in self.as_read.columns if column.joined}
        same_held = joined & recipe.held == joined & self.recipe.held
        same_cells = same_held and recipe.edits.corrections == self.recipe.edits.corrections
        same_cells &= recipe.steps.formulas == self.recipe.steps.formulas
        table = self.table if same_cells else recipe.prepared(self.as_read)
        return replace(self, recipe=recipe, table=table)

    def with_role(self, names: Iterable[str], role: Role) -> "Study":
        return self.with_recipe(rules.with_role(self.recipe, self.table, list(names), role))

    def with_targets(self, names: Sequence[str]) -> "Study":
        """With just these targets. A former one that a run has predicted becomes no input."""
        results = {spec.name for kept in self.runs for spec in kept.run.model.target_specs}
        return self.with_recipe(rules.with_targets(self.recipe, self.table, names, results))

    def with_inputs(self, names: Sequence[str]) -> "Study":
        """With just these inputs."""
        return self.with_recipe(rules.with_inputs(self.recipe, self.table, names))

    def with_known(self, names: Sequence[str]) -> "Study":
        """With these inputs confirmed as known in advance of the targets, for the runs to come."""
        return self.with_recipe(rules.with_known(self.recipe, self.table, names))

    def with_direction(self, names: Sequence[str], target: str, sign: int) -> "Study":
        """With these inputs marked as raising (1) or lowering (-1) a target, or as free (0)."""
        return self.with_recipe(directions.with_direction(self.recipe, self.table, names, target, sign))

    def with_steps(self, **changes: Any) -> "Study":
        """With changed fields of `Steps`: rules, lags, horizon, window or delay."""
        steps = structs.replace(self.recipe.steps, **changes)
        return self.with_recipe(rules.with_steps(self.recipe, self.table, steps))

    def with_formula(self, name: str, typed: str) -> "Study":
        """With a new formula column, or with another formula for that one."""
        return self.with_recipe(formula_columns.with_formula(self.recipe, self.table, name, typed))

    def without_formula(self, name: str) -> "Study":
        return self.with_recipe(formula_columns.without_formula(self.recipe, self.as_read, name))

    def with_lags(self, lags: Mapping[str, tuple[int, ...]]) -> "Study":
        """With these columns' lags changed. An empty tuple takes a column's lags away."""
        return self.with_steps(lags=self.recipe.steps.lags | dict(lags))

    def with_soft_sensor(self, wanted: bool) -> "Study":
        """Training soft sensors, or static models."""
        return self.with_steps(
            soft_sensor=(self.recipe.steps.soft_sensor or SensorSteps()) if wanted else None
        )

    def with_lab_delay(self, delay: Span) -> "Study":
        """Training soft sensors whose lab reports each result this long after its sample."""
        sensor = self.recipe.steps.soft_sensor or SensorSteps()
        return self.with_steps(soft_sensor=structs.replace(sensor, lab_delay=delay))

    def with_dynamics(self, name: str, given: GivenDynamics | None) -> "Study":
        """Training soft sensors with this dead time and lag for an input. With None, training finds them."""
        return self.with_recipe(rules.with_dynamics(self.recipe, self.table, name, given))

    def with_horizon(self, horizon: int, from_latest: bool = False) -> "Study":
        """Forecasting `horizon` rows ahead. Alone, that gives no target a lag, as with `--horizon`.

        `from_latest` is a choice of its own, the same as `--lag TARGET=0`: see `with_latest_value`.
        """
        study = self.with_steps(horizon=horizon)
        return study.with_latest_value(True) if from_latest and horizon else study

    def with_latest_value(self, used: bool) -> "Study":
        """With or without lag 0 for each target that is nearly always measured, to start a forecast from."""
        return self.with_recipe(rules.with_latest_value(self.recipe, self.table, used))

    @property
    def uses_latest_value(self) -> bool:
        return rules.uses_latest_value(self.recipe)

    def with_edits(self, edits: ManualEdits) -> "Study":
        """With other hand edits. Those that drop test rows for their errors are noted for later runs."""
        runs = (kept.run for kept in self.runs if kept.table_id == self.table_id)
        edits = with_hard_rows(edits, self.recipe.edits, runs, len(self.table))
        return self.with_recipe(structs.replace(self.recipe, edits=edits))

    def with_settings(self, settings: Settings) -> "Study":
        return self.with_recipe(structs.replace(self.recipe, settings=settings))

    # What is kept beside the recipe

    def with_plan(self, **changes: Any) -> "Study":
        """With changed fields of `Comparing`."""
        return self._with(plan=structs.replace(self.plan, **changes))

    def with_specifications(self, **changes: Mapping[str, Any]) -> "Study":
        """With changed entries of fields of `Specifications`. A blank or None takes an entry away."""
        merged = {
            kind: {
                name: value for name, value in {**getattr(self.specifications, kind), **new}.items() if value
            }
            for kind, new in changes.items()
        }
        return self._with(specifications=structs.replace(self.specifications, **merged))

    def with_axes(self, axes: Sequence[tuple[str, str]]) -> "Study":
        """With the columns and values that a table of conditions runs over."""
        return self._with(specifications=structs.replace(self.specifications, axes=tuple(axes)))

    def with_grade_column(self, name: str) -> "Study":
        return self._with(grade_column=name)

    def with_title(self, title: str) -> "Study":
        return self._with(title=title.strip())

    def _with(self, **changes: Any) -> "Study":
        same = all(getattr(self, name) == value for name, value in changes.items())
        return self if same else replace(self, **changes)

    # Runs

    def with_run(
        self, run: Run, *, table_id: str = "", predecessor: int | None = None, path: Path | None = None
    ) -> "Study":
        """With a new run as `runs[0]`. `table_id` is the study's as it was when the training began."""
        run = sharing_with(run, self.runs[0].run) if self.runs else run
        if table_id:  # any other run came with tolerances and limits of its own
            run = with_limits(run, self.specifications.limits)
            run = run if run.refitted else self._with_last_choices(run)
            if self.title and not run.report_title:
                run = structs.replace(run, report_title=self.title)
            run = with_tolerances(run, self.specifications.tolerances)
        kept = KeptRun(
            number=self.last_number + 1,
            run=reduce(comparisons.with_comparison, self.comparisons, run),
            table_id=table_id,
            predecessor=predecessor,
            path=path,
        )
        return replace(self, runs=(kept, *self.runs), last_number=kept.number)

    def _with_last_choices(self, run: Run) -> Run:
        """The run with the decisions and adjustable inputs of the last one trained here for its targets."""
        alike = (
            k.run for k in self.runs if k.table_id and k.run.model.target_specs == run.model.target_specs
        )
        if (last := next(alike, None)) is None:
            return run
        inputs = {spec.name for spec in run.model.derivation.sources}
        adjustable = tuple(own for own in last.model.adjustable if own.name in inputs)
        return with_decision_of(
            last, structs.replace(run, model=structs.replace(run.model, adjustable=adjustable))
        )

    def with_run_changed(self, number: int, **changes: Any) -> "Study":
        """With changed fields of a `KeptRun`: its name, note, run or path."""
        kept = self.kept_run(number)
        if kept is None or all(getattr(kept, name) == value for name, value in changes.items()):
            return self
        return replace(self, runs=tuple(replace(k, **changes) if k is kept else k for k in self.runs))

    def with_run_edited(self, kept: KeptRun, run: Run) -> "Study":
        """With a changed run in a kept one's place, which its model file then no longer holds."""
        return self if run is kept.run else self.with_run_changed(kept.number, run=run, edited=True)

    def with_run_saved(self, number: int, path: Path) -> "Study":
        """With a run marked as saved in a model file, which then no longer holds any other run."""
        study = self
        for other in self.runs:
            if other.path == path and other.number != number:
                study = study.with_run_changed(other.number, path=None)
        return study.with_run_changed(number, path=path, edited=False)

    def without_run(self, number: int) -> "Study":
        return self._with(runs=tuple(kept for kept in self.runs if kept.number != number))

    def with_comparison(self, comparison: Comparison) -> "Study":
        """With a finished comparison, which goes with every run on the same data, earlier or later."""
        runs = tuple(replace(k, run=comparisons.with_comparison(k.run, comparison)) for k in self.runs)
        return replace(self, runs=runs, comparisons=(*self.comparisons, comparison))

    def kept_run(self, number: int | None) -> KeptRun | None:
        return next((kept for kept in self.runs if kept.number == number), None)

    def earlier_paths(self, kept: KeptRun) -> list[Path]:
        """The model files of a run's predecessors, the latest first. Saving it must not overwrite them."""
        before = self.kept_run(kept.predecessor)
        return [*filter(None, [before.path]), *self.earlier_paths(before)] if before else []

    @cached_property
    def run_names(self) -> dict[int, Text]:
        """Each run's name by its number: the user's own, or else one that says how it differs."""
        oldest_first = self.runs[::-1]
        made = telling_names([kept.run for kept in oldest_first])
        return {
            kept.number: Text(kept.name, kept.name) if kept.name else name
            for kept, name in zip(oldest_first, made, strict=True)
        }

    def table_to_refit(self, kept: KeptRun) -> Table | None:
        """The table to give `training.refit`; None if the run has no test rows or was made on another."""
        has_test_rows = kept.run.data.part_rows[Part.TEST] and not kept.run.refitted
        return self.as_read if has_test_rows and self.has_table and kept.table_id == self.table_id else None
