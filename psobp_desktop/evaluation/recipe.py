"""All the choices that turn a file into a model."""

import dataclasses

import msgspec

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import finding
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column, JoinPlan, ReadOptions, Table
from psobp_desktop.features.columns.classes import class_target
from psobp_desktop.features.columns.directions import Direction, in_force
from psobp_desktop.features.columns.roles import Role, Roles, held_names, named
from psobp_desktop.features.formulas import raw_names
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.features.selection.selecting import prepared_table, select
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.features.steps import Steps
from psobp_desktop.learners.settings import Settings


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    """How a table is read and prepared, the role of each column, and the settings of the fit."""

    reading: ReadOptions = msgspec.field(default_factory=ReadOptions)
    joins: tuple[JoinPlan, ...] = ()
    edits: ManualEdits = msgspec.field(default_factory=ManualEdits)
    steps: Steps = msgspec.field(default_factory=Steps)
    roles: Roles
    known: tuple[str, ...] = ()  # inputs that the user says are known in advance of the target
    directions: tuple[Direction, ...] = ()  # they wait while a column is no input, or the target no target
    settings: Settings = msgspec.field(default_factory=Settings)

    def prepared(self, table: Table) -> Table:
        """The table as read, with its joined inputs held, its cells corrected, and its formula columns."""
        return prepared_table(table, self.roles, self.steps, self.edits)

    @property
    def held(self) -> set[str]:
        return held_names(self.roles, self.steps.rules, self.steps.formulas)

    @property
    def used_names(self) -> list[str]:
        """The columns that a role or a rule names, formula columns included."""
        names = [name for name, role in self.roles.items() if role is not Role.IGNORE]
        return [*names, *(rule.column for rule in self.steps.rules)]

    @property
    def used(self) -> list[str]:
        """The columns as read that a role or a rule needs, also by way of a formula."""
        return raw_names(self.used_names, self.steps.formulas)

    def category(self, table: Table) -> Column | None:
        """The target that is taken as classes, if any, in the prepared table."""
        numbers_only = bool(self.steps.soft_sensor or self.steps.forecast)
        return class_target(table, named(self.roles, Role.TARGET), numbers_only)

    def select(self, table: Table) -> Selection:
        settings = self.settings
        selection = select(
            table,
            self.roles,
            self.steps,
            self.edits,
            order=settings.order,
            find_batches=settings.find_batches,
            test_share=settings.test_share,
            validation_share=settings.validation_share if settings.learner.needs_validation_rows else 0,
            seed=settings.seed,
            known=self.known,
        )
        targets = (column.name for column in selection.targets)
        directions = in_force(self.directions, selection.derivation, targets)
        if directions and selection.classes:
            raise UserError(text("Known directions apply to a number, and not to classes. Take them away."))
        overruled = settings.order in ("none", "blocks") and selection.split.by_time
        notices = [*selection.notices, *([finding("order_overruled")] if overruled else [])]
        return dataclasses.replace(selection, directions=directions, notices=notices)

    def for_finding_delays(self) -> "Recipe":
        """Lags bring a split by time, so delays are sought on that split's training rows."""
        replace = msgspec.structs.replace
        return replace(
            self,
            steps=replace(self.steps, lags={}, horizon=0, forecast=0),
            settings=replace(self.settings, order="time"),
        )
