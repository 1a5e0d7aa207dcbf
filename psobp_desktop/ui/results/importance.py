"""What matters: the inputs ranked, and the effect curve of the chosen one."""

from dataclasses import replace
from typing import Any

from PySide6.QtGui import QResizeEvent

from psobp_desktop.core.language import _, joined_sentences
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.study.runs.run import Run
from psobp_desktop.ui.results.views import ResultView
from psobp_desktop.ui.widgets.basics import chooser, column, fill, label, page, row, tip
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.ui.widgets.deferred import defer
from psobp_desktop.views.run.explanation import NO_IMPORTANCE, Ranking, effect_chart

_BAR_HEIGHT, _CHART_FRAME = 17, 100


class WhatMatters(ResultView):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Run, int] | None = None
        self._ranking: Ranking | None = None
        self._names: list[str] = []
        self._bars = 0
        self.ranking, self.effect, self.words = ChartView(), ChartView(), label(look="muted", wrap=True)
        self.input = chooser(self._show_effect)
        self.input.setMinimumWidth(170)
        self.input.setAccessibleName(_("Input"))
        self.effect.add_control(self.input)
        self.ranking.setToolTip(tip(_("Click a bar to see that input's effect.")))
        self.ranking.plot.plotItem.vb.setMouseEnabled(False, False)
        self.ranking.plot.scene().sigMouseClicked.connect(self._choose_bar)
        charts = row(self.ranking, self.effect)
        self.setLayout(column(page(charts, self.words, grow=charts)))

    def show_run(self, run: Run, target: int) -> None:
        self._shown, self._bars = (run, target), 0
        ranking = self._ranking = Ranking(run, run.importance, target) if run.importance else None
        self.ranking.setVisible(ranking is not None)
        if ranking:
            self._names = ranking.names
            choices = [
                f"{share:.1f}%  {name}"
                for name, share in zip(ranking.names, ranking.percents[0], strict=True)
            ]
            self.words.setText(str(joined_sentences([ranking.basis(), *ranking.cautions()])))
        else:
            self._names = choices = list(input_groups(run.model.derivation))
            self.words.setText(str(NO_IMPORTANCE))
        fill(self.input, choices, 0)
        self._show_bars()
        defer(self, lambda: self._show_effect(self.input.currentIndex()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_bars()

    def _show_bars(self) -> None:
        """Show as many bars as have room for their names. The list beside the effect curve holds all."""
        room = self.height() - self.words.heightForWidth(self.width()) - _CHART_FRAME
        bars = min(len(self._names), max(3, room // _BAR_HEIGHT))
        if self._ranking and bars != self._bars:
            self._bars = bars
            self.ranking.show_chart(self._ranking.chart(bars))

    def _choose_bar(self, click: Any) -> None:
        index = self._bars - round(self.ranking.plot.plotItem.vb.mapSceneToView(click.scenePos()).y())
        if 0 <= index < self._bars:
            self.input.setCurrentIndex(index)
            self._show_effect(index)

    def _show_effect(self, index: int) -> None:
        if self._shown:
            chart = effect_chart(*self._shown, self._names[index])
            self.effect.show_chart(replace(chart, title=_("Effect curve")))
