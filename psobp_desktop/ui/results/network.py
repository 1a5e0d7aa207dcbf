"""The Network view: a diagram, the method's flow chart, and the weights and the scaling as tables."""

from PySide6.QtWidgets import QComboBox, QStackedWidget

from psobp_desktop.core.language import _, joined_sentences
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.results.views import ResultView
from psobp_desktop.ui.theme import TIGHT
from psobp_desktop.ui.widgets.basics import chooser, column, fill, holding, label, page, row
from psobp_desktop.ui.widgets.diagram_view import DiagramView
from psobp_desktop.ui.widgets.grid_view import GridView
from psobp_desktop.views.figures import NetworkPicture
from psobp_desktop.views.run.flow_chart import flow_chart
from psobp_desktop.views.run.network_tables import layer_grid, member_titles, parameters_grid, scaling_grid


class NetworkView(ResultView):
    _run: Run

    def __init__(self) -> None:
        super().__init__()
        self.member, self.part = chooser(self._show_member), chooser(self._show_part)
        for box in (self.member, self.part):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.diagram, self.table, self.rule = DiagramView(), GridView(), label(look="muted", wrap=True)
        self._pages = QStackedWidget()
        self._pages.addWidget(holding(column(self.diagram, margin=TIGHT), "card"))
        self._pages.addWidget(self.table)
        controls = row(self.member, self.part, self.rule, grow=self.rule)
        self.setLayout(column(page(controls, self._pages, grow=self._pages)))

    def show_run(self, run: Run, target: int) -> None:
        self._run = run
        fill(self.member, member_titles(run.model), 0)
        self.member.setVisible(len(run.model.members) > 1)
        self._show_member(0)

    def _show_member(self, index: int) -> None:
        model = self._run.model
        description = model.describe_member(model.members[index])
        self._network = NetworkPicture(str(self._run.title), description.layers)
        self._tables = [
            *(
                (_("Weights: {layer}", layer=layer.title), str(layer.rule), layer_grid(layer))
                for layer in description.layers
            ),
            *((str(part.title), str(part.rule), parameters_grid(part)) for part in description.in_front),
            (_("Scaling"), str(joined_sentences(model.describe())), scaling_grid(model)),
        ]
        parts, before = (
            [_("Diagram"), _("Flow chart"), *(title for title, _rule, _grid in self._tables)],
            self.part.currentText(),
        )
        fill(self.part, parts, parts.index(before) if before in parts else 0)
        self._show_part(self.part.currentIndex())

    def _show_part(self, index: int) -> None:
        self._pages.setCurrentIndex(int(index > 1))
        if index == 0:
            self.diagram.show_diagram(self._network)
            self.rule.setText(_("Blue weights are positive, orange ones negative; thicker is larger."))
        elif index == 1:
            self.diagram.show_diagram(flow_chart(self._run))
            self.rule.setText(_("Right-click to copy or save it."))
        else:
            _title, rule, grid = self._tables[index - 2]
            self.rule.setText(rule)
            self.table.show_grid(grid)
