"""The What if view: the prediction for one row, and a plot for each input to move it by."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontMetrics, QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame

from psobp_desktop.analysis.what_if import PredictionProfile, mixture_notes, profile, steady_state_notes
from psobp_desktop.core.language import _, listing
from psobp_desktop.core.names import labelled
from psobp_desktop.features.encoding import Quantity
from psobp_desktop.model.chances import in_percent
from psobp_desktop.model.model import Model
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.predict.what_if.cards import CardGrid, InputCard
from psobp_desktop.ui.predict.what_if.curves import TargetLane
from psobp_desktop.ui.predict.what_if.map_card import MapCard
from psobp_desktop.ui.predict.what_if.readout import Reading, Readout
from psobp_desktop.ui.predict.what_if.scales import small
from psobp_desktop.ui.predict.what_if.tools import InputPicker, StartChooser
from psobp_desktop.ui.state.what_if import MOST_TARGETS_TOGETHER
from psobp_desktop.ui.widgets.basics import STRETCH, ElidedLabel, chooser, column, fill, page, row, set_look
from psobp_desktop.ui.widgets.cell_view import copy_cells
from psobp_desktop.ui.widgets.figure_dialog import add_picture_actions
from psobp_desktop.ui.workspace import Workspace
from psobp_desktop.views.axes import linear_ticks, tick_text
from psobp_desktop.views.charts import BLUE, GREEN, ORANGE, VERMILION
from psobp_desktop.views.figures import Panel
from psobp_desktop.views.run.explanation import profile_charts
from psobp_desktop.views.run.what_if import Notches

_TINTS = (BLUE, VERMILION, GREEN, ORANGE)


class WhatIfView(QFrame):
    _model: Model  # the run's, with a classifier's chances as its targets

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._state, self._runs = workspace.what_if, workspace.runs
        self._run: Run | None = None  # that the cards are for
        self._targets: list[int | None] = []
        self._limits: np.ndarray = np.zeros(0)
        self._at_start = np.zeros(0)
        self.cards: dict[int, InputCard] = {}
        self.profile: PredictionProfile | None = None
        self.start, self.picker = StartChooser(self._state), InputPicker(self._state)
        self.target = chooser(lambda index: self._state.show_target(self._targets[index]))
        self.target.setMinimumWidth(110)
        self.map_wanted = QCheckBox(_("Contour map"))
        self.map_wanted.setChecked(self._state.map_wanted)
        self.answer, self.note = Readout(), ElidedLabel("problem")
        self.grid, self.map_card = CardGrid(), MapCard(workspace)
        tools, plots = row(self.start, STRETCH, self.target, self.picker, self.map_wanted), row()
        plots.addWidget(self.map_card, 1)
        plots.addWidget(self.grid, 1)
        self.setLayout(column(page(tools, self.answer, plots, self.note, grow=plots)))
        add_picture_actions(self, self._charts, self.copy_data)
        # A mouse can report faster than plots are drawn; only its latest place counts.
        self._next_frame = QTimer(self, singleShot=True, interval=0)
        self._next_frame.timeout.connect(self._follow)
        self.map_wanted.toggled.connect(self._want_map)
        self._state.moved.connect(self._next_frame.start)
        self._state.restarted.connect(self._restart)
        self._state.arranged.connect(self._rearrange)

    def showEvent(self, event: QShowEvent) -> None:
        self._restart()

    def _charts(self) -> list[Panel]:
        if (run := self._run) is None or (now := self.profile) is None:
            return []
        charts: list[Panel] = []
        for target in self._shown_targets(run):
            name = labelled(self._model.target_specs[target])
            for own in profile_charts(self._model, now, target):
                own = replace(own, x_label=name) if own.y_ticks else replace(own, y_label=name)
                charts.append(replace(own, series=own.series[:1]) if run.classes else own)  # no interval
        return charts

    def copy_data(self) -> None:
        if self._run is None or self.profile is None:
            return
        model = self._model
        parts = (_("Predicted"), _("90% low"), _("90% high"))
        rows = [[_("Input"), _("Value"), *(f"{s.name} {part}" for s in model.target_specs for part in parts)]]
        for position, sweep in self.profile.sweeps.items():
            item, figures = model.inputs[position], np.dstack([sweep.predicted, sweep.low, sweep.high])
            values = sweep.codes.tolist() if isinstance(item, Quantity) else item.levels
            for value, line in zip(values, figures, strict=False):
                rows.append([item.spec.name, str(value), *map(str, line.ravel().tolist())])
        copy_cells(rows)

    def _want_map(self, wanted: bool) -> None:
        self._state.map_wanted = wanted
        self._follow()

    def _rearrange(self) -> None:
        self._run = None
        self._restart()

    def _restart(self) -> None:
        if self._runs.current is None or not self.isVisible():
            return
        run = self._runs.current.run
        if self._run is None or self._run.model is not run.model:
            self._build(run)
        self.start.show_start()
        self._at_start = self._model.predict(self._state.start_row[None]).predicted[0]
        if run.classes:
            self._limits = np.outer([0.0, 100.0], np.ones(run.model.output_count))
        else:
            self._limits = np.quantile(run.points.predicted, [0.1, 0.9], axis=0)
        self._follow()

    def _build(self, run: Run) -> None:
        self._run, state = run, self._state
        model = self._model = in_percent(run.model)
        names = _short_names(run)
        self._targets = [*([None] if len(names) <= MOST_TARGETS_TOGETHER else []), *range(len(names))]
        choices = (
            (_("All classes") if run.classes else _("All targets")) if target is None else names[target]
            for target in self._targets
        )
        fill(self.target, choices, self._targets.index(state.target))
        self.target.setVisible(len(names) > 1)
        self.picker.show_inputs([spec.name for spec in model.input_specs])
        self.picker.setVisible(len(state.ranked) > 4)
        self.map_wanted.setVisible(len(state.ranked) > 1)
        self.map_card.show_run(run)
        self.cards, lanes = {}, len(self._shown_targets(run))
        for position in state.shown:
            item = model.inputs[position]
            notches = Notches.of(item, run.typical_inputs[:, position])
            self.cards[position] = InputCard(item, notches, lanes, partial(self._move, position))
        self.grid.show_cards(list(self.cards.values()))

    def _move(self, position: int, value: float) -> None:
        self._state.move({position: value})

    def _shown_targets(self, run: Run) -> list[int]:
        return list(range(run.model.output_count)) if self._state.target is None else [self._state.target]

    def _follow(self) -> None:
        run, state = self._run, self._state
        if run is None or self._runs.current is None or not self.isVisible():
            return
        now = self.profile = profile(self._model, state.row, state.shown, state.mixtures)
        lanes = self._lanes(run, now)
        measure = QFontMetrics(small(self.font())).horizontalAdvance
        ticks = {v for lane in lanes for most in range(3, 7) for v in linear_ticks(lane.low, lane.high, most)}
        margin = max((measure(tick_text(value)) for value in ticks), default=0) + 1
        for position, card in self.cards.items():
            card.show_value(float(state.row[position]))
            card.curves.show_sweep(now.sweeps[position], now.predicted, lanes, margin)
        self.answer.show_readings([self._reading(run, now, lane) for lane in lanes])
        self.start.reset_button.setEnabled(not np.array_equal(state.row, state.start_row))
        self._show_note(run)
        self.map_card.setVisible(state.map_wanted and len(state.ranked) > 1)
        if self.map_card.isVisible():
            self.map_card.follow()

    def _lanes(self, run: Run, now: PredictionProfile) -> list[TargetLane]:
        """Each target's lane. Scales only grow, and with room to spare, so plots hold still in a drag."""
        lines = [line for sweep in now.sweeps.values() for line in (sweep.low, sweep.high)]
        reached = np.vstack([self._limits, *lines])
        ends = np.array([np.fmin.reduce(reached), np.fmax.reduce(reached)])
        spare = np.outer([-0.06, 0.06], ends[1] - ends[0])
        low, high = self._limits = ends + spare * (ends != self._limits)
        targets = self._shown_targets(run)
        names = [name if len(targets) > 1 else "" for name in _short_names(run)]
        return [TargetLane(t, names[t], _TINTS[t % len(_TINTS)], low[t], high[t]) for t in targets]

    def _reading(self, run: Run, now: PredictionProfile, lane: TargetLane) -> Reading:
        target, head = lane.target, self._model.heads[lane.target]
        predicted = now.predicted[target]
        value, low, high = map(head.shown, (predicted, now.low[target], now.high[target]))
        remarks = [_("90% interval: {low} to {high}", low=low, high=high)]
        if classifier := run.model.class_head:
            decided = int(classifier.decide(now.predicted[None])[0])
            is_told = decided >= 0 and (decided == target or self._state.target is not None)
            remarks = [_("Predicted: {label}", label=classifier.labels[decided])] * is_told
        if change := round(predicted - self._at_start[target], head.decimals):
            remarks.append(_("{change} from the start", change=f"{change:+.{head.decimals}f}"))
        name = " ".join(labelled(self._model.target_specs[target]).split())
        return Reading(lane.tint, name, value, "    ".join(remarks))

    def _show_note(self, run: Run) -> None:
        """Show the note. It keeps its line even when empty, so that the plots never jump."""
        pairs = zip(run.model.inputs, self._state.row, strict=True)
        outside = [i.spec.name for i, v in pairs if isinstance(i, Quantity) and not i.low <= v <= i.high]
        notes = [str(self._state.note)] if self._state.note else []
        if outside:
            notes.append(_("Outside the training range: {names}.", names=listing(outside)))
        set_look(self.note, "problem" if notes else "muted")
        hints = [
            _("Drag a line, use the arrow keys, or type a value."),
            *map(str, steady_state_notes(run.model)),
            *map(str, mixture_notes(run.model, self._state.mixtures)),
        ]
        self.note.setText(" ".join(notes or hints))


def _short_names(run: Run) -> Sequence[str]:
    """The names of the targets, or of the classes."""
    return head.labels if (head := run.model.class_head) else run.model.output_names
