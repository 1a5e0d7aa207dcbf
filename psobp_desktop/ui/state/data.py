"""The open table, and the recipe that the user is putting together for it."""

from collections.abc import Iterable
from pathlib import Path
from threading import Event

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from psobp_desktop.dataset.roles import Role, Roles, named, suggest_roles, why_unusable
from psobp_desktop.dataset.selection import Selection
from psobp_desktop.language import Text, text
from psobp_desktop.modelling.run import Recipe
from psobp_desktop.modelling.settings import Settings
from psobp_desktop.reading import ReadOptions, Table, read_table
from psobp_desktop.ui.tasks import TaskRunner


class DataState(QObject):
    opened = Signal(object)
    table_changed = Signal()
    recipe_changed = Signal()
    selection_changed = Signal()

    def __init__(self, tasks: TaskRunner) -> None:
        super().__init__(tasks)
        self._tasks = tasks
        self.path: Path | None = None
        self.table: Table | None = None
        self.recipe = Recipe(roles={})
        self.selection: Selection | None = None
        self.problem: Text | None = None  # why there is no selection

    def open(self, path: Path, options: ReadOptions | None = None) -> None:
        def read(stop: Event) -> tuple[Table, Roles]:
            table = read_table(path, options or ReadOptions(), stop=stop)
            return table, suggest_roles(table)

        def show(result: tuple[Table, Roles]) -> None:
            self.path, (self.table, roles) = path, result
            self.selection = self.problem = None
            self.recipe = replace(self.recipe, reading=self.table.options, roles=roles)
            self.table_changed.emit()
            self._set_recipe(self.recipe)
            self.opened.emit(path)

        self._tasks.start("open", text("Opening {name}…", name=path.name), read, show)

    def choose_sheet(self, sheet: str) -> None:
        if self.path:
            self.open(self.path, ReadOptions(sheet=sheet))

    def set_role(self, names: Iterable[str], role: Role) -> None:
        roles = dict(self.recipe.roles)
        for name in names:
            if role is Role.TIME:
                roles |= dict.fromkeys(named(roles, Role.TIME), Role.IGNORE)
            roles[name] = role
        self._set_recipe(replace(self.recipe, roles=roles))

    def set_only_target(self, name: str) -> None:
        assert self.table is not None
        roles = dict(self.recipe.roles)
        for former in named(roles, Role.TARGET):
            roles[former] = Role.IGNORE if why_unusable(self.table[former]) else Role.INPUT
        self._set_recipe(replace(self.recipe, roles=roles | {name: Role.TARGET}))

    def set_settings(self, settings: Settings) -> None:
        if settings != self.recipe.settings:
            self._set_recipe(replace(self.recipe, settings=settings))

    def _set_recipe(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.recipe_changed.emit()
        if (table := self.table) is not None:
            self._tasks.start(
                "select",
                None,
                lambda _stop: recipe.select(table),
                lambda selection: self._selected(selection, None),
                on_problem=lambda problem: self._selected(None, problem),
            )

    def _selected(self, selection: Selection | None, problem: Text | None) -> None:
        self.selection, self.problem = selection, problem
        self.selection_changed.emit()
