"""The tabs. Each is built when it first has something to show, which keeps the start quick."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from psobp_desktop.core.language import _
from psobp_desktop.ui.dataset.start_page import StartPage
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.theme import icon
from psobp_desktop.ui.widgets.basics import button, invitation
from psobp_desktop.ui.widgets.deferred import defer
from psobp_desktop.ui.workspace import Workspace


class _LazyPage(QStackedWidget):
    def __init__(
        self, while_empty: QWidget, has_content: Callable[[], bool], build: Callable[[], QWidget]
    ) -> None:
        super().__init__()
        self.addWidget(while_empty)
        self._has_content, self._build = has_content, build

    def bring_up_to_date(self) -> None:
        if self._has_content() and self.count() == 1:
            self.setUpdatesEnabled(False)  # a first paint takes as long as the building
            defer(self, lambda: self.setUpdatesEnabled(True))
            self.setCurrentIndex(self.addWidget(content := self._build()))
            if content.focusProxy():
                content.setFocus()
        self.setCurrentIndex(int(self._has_content()))

    def drop_content(self) -> None:
        if self.count() > 1 and not self.isVisible():
            content = self.widget(1)
            assert content is not None
            self.removeWidget(content)
            content.deleteLater()


class Pages(QTabWidget):
    def __init__(self, workspace: Workspace, jobs: Jobs, first_shown: int) -> None:
        super().__init__(iconSize=QSize(18, 18))
        self.tabBar().setObjectName("main")

        def has_data() -> bool:
            return workspace.data.table is not None

        def has_run() -> bool:
            return workspace.runs.current is not None

        def needs_data() -> QWidget:
            return invitation(
                "table", _("Open a table first."), button(_("Open…"), jobs.open, "open", "primary")
            )

        def needs_run(icon_name: str) -> QWidget:
            action = button(_("Open a model…"), jobs.open_model, "open", "primary")
            return invitation(icon_name, _("Train a model, or open a saved one."), action)

        # Imported late, to keep pyqtgraph and XlsxWriter off the way to the first paint.
        def dataset_tab() -> QWidget:
            from psobp_desktop.ui.dataset.tab import DatasetTab

            return DatasetTab(workspace, jobs)

        def model_tab() -> QWidget:
            from psobp_desktop.ui.model.tab import ModelTab

            return ModelTab(workspace, jobs)

        def results_tab() -> QWidget:
            from psobp_desktop.ui.results.tab import ResultsTab

            return ResultsTab(workspace, jobs)

        def predict_tab() -> QWidget:
            from psobp_desktop.ui.predict.tab import PredictTab

            return PredictTab(workspace, jobs)

        def monitor_tab() -> QWidget:
            from psobp_desktop.ui.monitor.tab import MonitorTab

            return MonitorTab(workspace, jobs)

        def has_monitor() -> bool:
            return workspace.monitor.kept is not None

        for icon_name, title, page in (
            ("table", _("Dataset"), _LazyPage(StartPage(workspace, jobs), has_data, dataset_tab)),
            ("network", _("Model"), _LazyPage(needs_data(), has_data, model_tab)),
            ("chart", _("Results"), _LazyPage(needs_run("chart"), has_run, results_tab)),
            ("aim", _("Predict"), _LazyPage(needs_run("aim"), has_run, predict_tab)),
            ("gauge", _("Monitor"), _LazyPage(needs_run("gauge"), has_monitor, monitor_tab)),
        ):
            self.addTab(page, icon(icon_name), title)
        self.setCurrentIndex(first_shown)
        # The study's signal comes here last, when the table and the runs have both followed it.
        for signal in (self.currentChanged, workspace.study.changed, workspace.monitor.replaced):
            signal.connect(self.bring_up_to_date)
        workspace.page_wanted.connect(self.setCurrentIndex)

    @property
    def shown(self) -> QWidget:
        page = self.currentWidget()
        assert isinstance(page, _LazyPage)
        return page.currentWidget()

    @property
    def inner_tabs(self) -> QTabWidget | None:
        return self.shown.findChild(QTabWidget)

    def bring_up_to_date(self) -> None:
        if isinstance(page := self.currentWidget(), _LazyPage):
            page.bring_up_to_date()

    def drop_hidden_tabs(self) -> None:
        """Delete the tabs that are out of sight. They are built again when next shown."""
        for page in self.findChildren(_LazyPage):
            defer(page, page.drop_content)
