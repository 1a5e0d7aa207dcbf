"""The contour map with its choice of inputs. It is worked out off the GUI thread."""

from functools import partial

from PySide6.QtWidgets import QFrame

from psobp_desktop.analysis.what_if import steps_of
from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.model.chances import in_percent
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.predict.what_if.contour import ContourMap
from psobp_desktop.ui.theme import GAP, TIGHT
from psobp_desktop.ui.widgets.basics import ElidedLabel, chooser, column, fill, label, row
from psobp_desktop.ui.widgets.figure_dialog import add_picture_actions
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.figures import Panel
from psobp_desktop.views.run.what_if import Contours, contours_of


class MapCard(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._state, self._tasks = workspace.what_if, workspace.tasks
        self._run: Run | None = None
        self._asked: object = None
        self._waiting = False
        self.map, self._caption = ContourMap(), ElidedLabel("muted")
        self.axes = [chooser(partial(self._choose, axis)) for axis in (0, 1)]
        choices = row(label("↑", "muted"), self.axes[1], label("→", "muted"), self.axes[0], spacing=TIGHT)
        for axis, words in zip(self.axes, (_("Horizontal axis"), _("Vertical axis")), strict=True):
            choices.setStretchFactor(axis, 1)
            axis.setAccessibleName(words)
        self.setLayout(column(choices, self.map, self._caption, grow=self.map, margin=GAP, spacing=TIGHT))
        self.map.moved.connect(self._state.move)
        add_picture_actions(self, self._charts)

    def _charts(self) -> list[Panel]:
        if self._run is None or self.map.contours is None:
            return []
        return [self.map.contours.chart(self._target_label(self._run))]

    def _target_label(self, run: Run) -> str:
        return labelled(in_percent(run.model).target_specs[self._state.target or 0])

    def show_run(self, run: Run) -> None:
        self._run, self._asked, self._waiting = run, None, False
        self._tasks.drop("contours")
        self.map.show_contours(None, self._state.row)
        specs = run.model.input_specs
        for axis in self.axes:
            fill(axis, (labelled(specs[position]) for position in self._state.ranked), 0)
        words = [_("Colour: {target}. Dots: training rows.", target=self._target_label(run))]
        words += [_("Grey: no such mixture.")] if self._state.mixtures else []
        self._caption.setText(" ".join(words))

    def follow(self) -> None:
        """Bring the map up to date. In a drag, one map is finished before the next is begun."""
        state, run = self._state, self._run
        if run is None:
            return
        for axis, position in zip(self.axes, state.map_inputs, strict=True):
            axis.setCurrentIndex(state.ranked.index(position))
        self.map.show_contours(self.map.contours, state.row)
        inputs, codes, target = state.map_inputs, state.row, state.target or 0
        wanted = (
            {position: value for position, value in enumerate(codes.tolist()) if position not in inputs},
            [(i, steps_of(run.model.inputs[i], 2, codes[i]).tolist()) for i in inputs],
        )
        if wanted != self._asked and not self._waiting:
            self._asked, self._waiting = wanted, True
            self._tasks.start(
                "contours",
                None,
                lambda _stop: contours_of(run, codes, inputs, target),
                self._draw,
                owner=self,
            )

    def _draw(self, contours: Contours) -> None:
        self._waiting = False
        if self.isVisible():
            self.map.show_contours(contours, self._state.row)
            self.follow()
        else:
            self._asked = None

    def _choose(self, axis: int, index: int) -> None:
        self._state.map_input(axis, self._state.ranked[index])
