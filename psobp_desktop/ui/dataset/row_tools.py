"""The line above the table: which rows it shows, and what to do about outliers."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFrame

from psobp_desktop.core.language import _, listing
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.ui.dataset.rows_view import RowsView
from psobp_desktop.ui.dataset.rule_editor import RuleEditor
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.theme import TIGHT
from psobp_desktop.ui.widgets.basics import ElidedLabel, button, chooser, column, fill, row, tip, tool
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.data.shown_rows import Subset


class RowTools(QFrame):
    def __init__(self, workspace: Workspace, jobs: Jobs, view: RowsView) -> None:
        super().__init__()
        self._data, self._rows, self._view = workspace.data, workspace.rows, view
        self.subset = chooser(lambda index: view.show_rows(replace(view.query, subset=list(Subset)[index])))
        self.subset.setSizeAdjustPolicy(self.subset.SizeAdjustPolicy.AdjustToContents)
        self.subset.setAccessibleName(_("Rows"))
        fill(self.subset, (str(subset.value) for subset in Subset), 0)
        self.filter_button = button(_("Filter"), self._fold, "down", "link")
        self.clear_button = button(_("Show all"), self._clear, "close", "link")
        self.count = ElidedLabel("muted")
        self.outliers_button = button("", self._rows.blank_outliers, "", "link")
        self.export_button = tool("export", jobs.save_prepared_table, _("Export the prepared table…"))
        self.editor = RuleEditor(_("Show rows where"), _("Apply"))
        self.editor.hide()
        self.editor.made.connect(self._add_filter)
        self.editor.refused.connect(self._refuse)
        tools = (self.subset, self.filter_button, self.clear_button, self.count, self.outliers_button)
        line = row(*tools, self.export_button, grow=self.count, spacing=TIGHT)
        self.setLayout(column(line, self.editor, spacing=TIGHT))
        for signal, show in (
            (view.rows_shown, self._show_query),
            (self._rows.outliers_changed, self._show_outliers),
            (self._data.table_changed, self.editor.hide),
        ):
            signal.connect(show)
            show()

    def _fold(self) -> None:
        if self.editor.isHidden() and self._data.table:
            with QSignalBlocker(self.editor):
                self.editor.show_table(self._data.table)
        self.editor.setVisible(self.editor.isHidden())

    def _refuse(self, problem: object) -> None:
        if problem:
            self._view.cells.refused.emit(problem)

    def _add_filter(self, rule: Rule) -> None:
        query = self._view.query
        others = (old for old in query.filters if (old.column, old.sign) != (rule.column, rule.sign))
        self._view.show_rows(replace(query, filters=(*others, rule)))
        self.editor.hide()

    def _clear(self) -> None:
        self._view.show_rows(replace(self._view.query, subset=Subset.ALL, filters=()))

    def _show_query(self) -> None:
        query = self._view.query
        narrowed = query.subset is not Subset.ALL or bool(query.filters)
        words = _(
            "{shown:,} of {count:,} rows", shown=self._view.cells.row_count, count=len(self._data.table or ())
        )
        self.count.setText(" · ".join([words, *map(str, query.filters)]) if narrowed else "")
        self.subset.setCurrentIndex(list(Subset).index(query.subset))
        self.clear_button.setVisible(narrowed)

    def _show_outliers(self) -> None:
        counts = {name: len(rows) for name, rows in self._rows.outliers.items()}
        # The notice on outliers never looks at test rows, so those are counted apart.
        selection, cells = self._data.selection, self._rows.outliers.values()
        tested = sum(int((selection.parts[rows] == Part.TEST).sum()) for rows in cells) if selection else 0
        count = sum(counts.values()) - tested
        self.outliers_button.setText(
            _("Make outliers gaps ({count:,} + {tested:,} in test rows)", count=count, tested=tested)
            if tested
            else _("Make outliers gaps ({count:,})", count=count)
        )
        names = listing(f"{name} ({count})" for name, count in counts.items())
        self.outliers_button.setToolTip(tip(_("Outliers, far from all other values: {names}.", names=names)))
        self.outliers_button.setVisible(bool(counts))
