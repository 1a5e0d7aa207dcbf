"""The list of files, folders and sheets that make the table."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu

from psobp_desktop.core.language import Text, _
from psobp_desktop.core.numerals import plain
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.time_order.durations import parse_duration
from psobp_desktop.reading.assembly.sheets import unused_sheets
from psobp_desktop.ui.dataset.shown_view import ShownView
from psobp_desktop.ui.dataset.source_card import SourceCard
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.theme import TIGHT
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    empty,
    holding,
    label,
    literal,
    page,
    row,
    scrolling,
    tip,
)
from psobp_desktop.ui.workspace import Workspace

_MOST_PARTS = 40  # that get a card each


class SourcesView(ShownView):
    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__(workspace)
        self.append_button = button(_("Append files…"), jobs.append_files, "open")
        self.folder_button = button(_("Append a folder…"), jobs.append_folder)
        for widget in (self.append_button, self.folder_button):
            widget.setToolTip(tip(_("More rows of the same columns, such as next month's export.")))
        self.join_button = button(_("Join a file…"), jobs.join_file, "open")
        self.join_button.setToolTip(tip(_("More columns, such as lab results, matched by time or by a key.")))
        self.sheet_button, self.sheet_menu = button(_("Add a sheet"), lambda: None), QMenu(self)
        self.sheet_button.setMenu(self.sheet_menu)
        self.durations, self.problem = {"window": QLineEdit(), "delay": QLineEdit()}, Banner()
        for name, line in self.durations.items():
            line.setMaximumWidth(90)
            line.editingFinished.connect(partial(self._set_duration, name))
        self.cards: list[SourceCard] = []
        self._listed: object = None  # the table that the cards describe
        self._list = column(spacing=TIGHT)
        cards = scrolling(holding(column(self._list, STRETCH)))
        averaging = row(
            label(_("Average the inputs over")),
            self.durations["window"],
            label(_("Delay before the sample")),
            self.durations["delay"],
            STRETCH,
        )
        self.averaging = holding(averaging)
        tools = row(self.append_button, self.folder_button, self.join_button, self.sheet_button, STRETCH)
        self.setLayout(column(page(tools, self.problem, cards, self.averaging, grow=cards)))
        self._data.table_changed.connect(self.outdate)
        self._data.recipe_changed.connect(self.outdate)
        workspace.problem.connect(self._undo_choices)

    def redraw(self) -> None:
        sources, table = self._data.sources, self._data.table
        for widget in (self.append_button, self.folder_button, self.join_button):
            widget.setEnabled(sources is not None)
        for name, line in self.durations.items():
            line.setText(f"{plain(getattr(self._data.recipe.steps, name) / 60)} min")
        recipe = self._data.recipe
        self.averaging.setVisible(recipe.steps.averages or Role.TIME in recipe.roles.values())
        sheets = unused_sheets(sources, table) if sources and table is not None else []
        self.sheet_button.setVisible(bool(sheets))
        self.sheet_menu.clear()
        for sheet in sheets:
            self.sheet_menu.addAction(literal(sheet), partial(self._data.add_sheet, sheet))
        if self._listed is not sources:
            self._list_sources()

    def _list_sources(self) -> None:
        self._listed = sources = self._data.sources
        self.problem.hide()
        empty(self._list)
        parts, count = (len(sources.parts), len(sources.all)) if sources else (0, 0)
        places = [*range(min(parts, _MOST_PARTS)), *range(parts, count)]
        self.cards = [SourceCard(self._data, place) for place in places]
        for card in self.cards:
            card.refused.connect(self._refuse)
            self._list.addWidget(card)
        if parts > _MOST_PARTS:
            more = label(_("Further files: {count:,}.", count=parts - _MOST_PARTS), "muted")
            self._list.insertWidget(_MOST_PARTS, more)

    def _undo_choices(self) -> None:
        """Show the sources as they are, after a choice that could not be read."""
        self._listed = None
        self.outdate()

    def _refuse(self, problem: Text) -> None:
        self.problem.say("poor", problem)

    def _set_duration(self, name: str) -> None:
        with self.problem.showing_refusal():
            self._data.set_steps(**{name: parse_duration(self.durations[name].text())})
