"""The open table: its columns and their roles on the left; its rows, charts and preparation in the centre."""

from PySide6.QtWidgets import QFormLayout, QFrame

from psobp_desktop.core.language import Text, _, listing
from psobp_desktop.core.table import JoinRule
from psobp_desktop.features.columns.roles import Role, allowed_roles, named
from psobp_desktop.reading.assembly.keys import NoMatch
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.ui.dataset.class_question import ClassQuestion
from psobp_desktop.ui.dataset.column_list import ColumnList
from psobp_desktop.ui.dataset.column_view import ColumnView, TrendView
from psobp_desktop.ui.dataset.correlation_view import CorrelationView
from psobp_desktop.ui.dataset.formulas_view import FormulasView
from psobp_desktop.ui.dataset.lags_view import LagsView
from psobp_desktop.ui.dataset.reading_form import ReadingForm
from psobp_desktop.ui.dataset.row_tools import RowTools
from psobp_desktop.ui.dataset.rows_view import RowsView
from psobp_desktop.ui.dataset.rules_view import RulesView
from psobp_desktop.ui.dataset.sensor_form import SensorSuggestion
from psobp_desktop.ui.dataset.sources_view import SourcesView
from psobp_desktop.ui.dataset.split_bar import SplitBar
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.theme import TIGHT
from psobp_desktop.ui.widgets.banner import Banner, BannerStack
from psobp_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    chooser,
    column,
    fill,
    fill_sheets,
    page,
    row,
    side_and_centre,
    tip,
    tool,
)
from psobp_desktop.ui.widgets.late_tabs import LateTabs, LateView
from psobp_desktop.ui.workspace import Workspace


class DatasetTab(QFrame):
    column, trend, correlations = LateView(ColumnView), LateView(TrendView), LateView(CorrelationView)
    formulas = LateView(FormulasView)
    rules, lags, sources = LateView(RulesView), LateView(LagsView), LateView(SourcesView)

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__()
        self._data = data = workspace.data
        self._candidates: list[str] = []
        self.file_name, self.sheet, self.columns = (
            ElidedLabel("title"),
            chooser(self._choose_sheet),
            ColumnList(data),
        )
        self.target = chooser(lambda index: data.set_only_target(self._candidates[index]))
        self.reading_button = button(_("How it is read"), self._fold_reading, "table", "link")
        self.undo_button = tool("undo", data.undo, _("Undo"), "Ctrl+Z")
        self.redo_button = tool("redo", data.redo, _("Redo"), "Ctrl+Y")
        self.train_button = button(_("Train"), workspace.train, "play", "primary")
        self.train_button.setMinimumHeight(36)
        self._form = QFormLayout()
        self._form.addRow(_("Sheet"), self.sheet)
        self._form.addRow(_("Target"), self.target)
        open_button = tool("open", jobs.open, _("Open…"))
        self.refresh_button = button(_("Refresh"), jobs.refresh, "refresh", "link")
        sources = row(self.refresh_button, self.reading_button, STRETCH, spacing=TIGHT)
        heading = column(row(self.file_name, open_button, grow=self.file_name, spacing=0), sources, spacing=0)
        footing = row(
            self.undo_button, self.redo_button, self.train_button, grow=self.train_button, spacing=TIGHT
        )
        side = column(heading, self._form, self.columns, footing, grow=self.columns)
        self.problem, self.question, self.split = Banner(), Banner(), SplitBar(data)
        self.renewal, self.suggestion = Banner(closable=True), SensorSuggestion(data)
        self.class_question = ClassQuestion(data)
        self.unjoined = Banner(closable=True)
        self.views = self._views(workspace, jobs)
        gravest_first = (self.problem, self.question, self.unjoined, self.class_question)
        banners = BannerStack(*gravest_first, self.renewal, self.suggestion, gap=TIGHT + 2)
        centre = column(banners, self.views, self.split, grow=self.views, spacing=TIGHT + 2)
        self.setLayout(side_and_centre(side, centre, 340))
        self.setFocusProxy(self.train_button)
        self._follow(workspace)

    def _follow(self, workspace: Workspace) -> None:
        data = workspace.data
        data.opened.connect(self._show_rows)
        data.key_wanted.connect(self._ask_for_key)
        data.table_changed.connect(self.unjoined.hide)
        workspace.rows.table_wanted.connect(self._show_rows)
        workspace.rows.table_wanted.connect(self.rows.show_chosen)
        self.columns.selectionModel().currentRowChanged.connect(self._reveal_column)
        self.rows.cells.refused.connect(self._refuse)
        self.reading.refused.connect(self._refuse)
        for signal, show in (
            (data.table_changed, self._show_table),
            (data.recipe_changed, self._show_roles),
            (data.recipe_changed, self._show_renewal),
            (data.renewed, self._show_renewal),
            (data.sheets_found, self._show_question),
            (data.selection_changed, self._show_selection),
        ):
            signal.connect(show)
            show()

    def _views(self, workspace: Workspace, jobs: Jobs) -> LateTabs:
        self.reading, self.notices, self.rows = ReadingForm(self._data), Banner(), RowsView(workspace)
        self.row_tools = RowTools(workspace, jobs, self.rows)
        self.reading.hide()
        views = LateTabs()
        table = column(self.row_tools, self.rows, grow=self.rows, spacing=TIGHT)
        views.addTab(page(self.reading, self.notices, table, grow=table), _("Table"))
        views.add_late(_("Statistics"), ColumnView, workspace, self.columns)
        views.add_late(_("Trend"), TrendView, workspace, self.columns)
        views.add_late(_("Correlations"), CorrelationView, workspace)
        views.add_late(_("Formulas"), FormulasView, workspace)
        views.add_late(_("Rules"), RulesView, workspace)
        views.add_late(_("Lags, forecast"), LagsView, workspace)
        views.add_late(_("Sources"), SourcesView, workspace, jobs)
        return views

    def _fold_reading(self) -> None:
        self.reading.setVisible(not self.reading.isVisible())
        self._show_rows()

    def _show_rows(self) -> None:
        self.views.setCurrentIndex(0)

    def _refuse(self, problem: Text) -> None:
        self.problem.say("poor", problem)

    def _choose_sheet(self, index: int) -> None:
        assert self._data.table is not None and self._data.sources is not None
        self._data.reread(self._data.sources.on_sheet(self._data.table.sheets[index]))
        self._show_sheet()  # the choice shows once that sheet has been read

    def _reveal_column(self) -> None:
        if (place := self.columns.currentIndex().row()) >= 0:
            self.rows.scrollTo(self.rows.cells.index(max(0, self.rows.rowAt(0)), place))

    def _show_table(self) -> None:
        table = self._data.table
        assert table is not None
        self.file_name.setText(table.source or _("Pasted cells"))
        files = self._data.sources
        for widget in (self.refresh_button, self.reading_button):
            widget.setVisible(files is not None)
        sources = "\n".join(map(str, files.paths[:12] if files else ()))
        self.refresh_button.setToolTip(tip(_("Read these again, and repeat every step:") + "\n" + sources))
        self.reading.setVisible(self.reading.isVisible() and self._data.sources is not None)
        self._candidates = [column.name for column in table.columns if Role.TARGET in allowed_roles(column)]
        fill(self.target, self._candidates, -1)
        self._show_sheet()
        self._show_selection()
        self._show_question()

    def _show_question(self) -> None:
        """The gravest doubt about the sources, or else the offer of a workbook's other sheets."""
        data = self._data
        assert data.table is not None
        self.question.hide()
        question = min(data.table.questions, key=lambda own: not own.at_stake, default=None)
        if data.fitting_sheets and not (question and question.at_stake):
            names = listing(source.options.sheet or "" for source in data.fitting_sheets)
            words = _("Other sheets of this workbook fit these rows: {names}.", names=names)
            self.question.say(
                "note", words, actions=[button(_("Add these sheets"), self._add_sheets, "table")]
            )
        elif question and data.sources:
            self.question.ask(question, lambda options: data.read_with(options, question.place))
        elif question:
            self.question.say("caution", question.cause)

    def _ask_for_key(self, error: NoMatch, sources: Sources) -> None:
        def join_by(index: int) -> None:
            self._data.reread(sources.with_rule(JoinRule(key=(error.columns[index],)), error.place))

        keys = chooser(join_by)
        keys.setPlaceholderText(_("Join by…"))
        keys.setMinimumContentsLength(16)
        fill(keys, error.columns, -1)
        self.unjoined.say("poor", error.message, actions=[keys])

    def _add_sheets(self) -> None:
        self._data.add(*self._data.fitting_sheets)
        self.views.setCurrentIndex(self.views.count() - 1)

    def _show_renewal(self) -> None:
        if (renewal := self._data.renewal) is None:
            self.renewal.hide()
        else:
            lines = "\n".join(map(str, [renewal.summary, *renewal.misfits]))
            self.renewal.say("caution" if renewal.misfits else "note", lines)

    def _show_sheet(self) -> None:
        self._form.setRowVisible(self.sheet, fill_sheets(self.sheet, self._data.table))

    def _show_roles(self) -> None:
        targets = named(self._data.recipe.roles, Role.TARGET)
        self.target.setPlaceholderText(str(listing(targets)) or _("Choose the column to predict"))
        self.target.setCurrentIndex(
            self._candidates.index(targets[0]) if len(targets) == 1 and targets[0] in self._candidates else -1
        )
        self.undo_button.setEnabled(self._data.can_undo)
        self.redo_button.setEnabled(self._data.can_redo)

    def _show_selection(self) -> None:
        data = self._data
        assert data.table is not None
        self.problem.say("poor", data.problem)
        notices = data.selection.notices if data.selection else []
        if not self.class_question.isHidden():  # it says the same
            notices = [notice for notice in notices if notice.code != "taken_as_number"]
        self.notices.note([*data.warnings, *data.table.notices, *notices])
        self.train_button.setEnabled(data.problem is None)
