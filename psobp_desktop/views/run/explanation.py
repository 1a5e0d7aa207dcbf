"""What matters and what if, as charts, tables and words for the window, the reports and the command."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psobp_desktop.analysis.correlated_inputs import correlated_inputs
from psobp_desktop.analysis.importance import Importance
from psobp_desktop.analysis.what_if import (
    PredictionProfile,
    Sweep,
    effect,
    mixture_notes,
    mixtures_of,
    profile,
    steady_state_notes,
    typical_row,
)
from psobp_desktop.core.language import Text, _, listing, text
from psobp_desktop.core.names import in_units, labelled
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.features.derivation import input_groups
from psobp_desktop.features.encoding import Category, Input
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.model import Model
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.charts import BLUE, GREY, PALETTE, SKY, VERMILION, Chart, Series, Style
from psobp_desktop.views.document import Block, Cell, Figure, Grid, Heading, Paragraph, Section, paragraphs
from psobp_desktop.views.run.forecast import steps_chart, steps_grid, steps_note

NO_IMPORTANCE = text(
    "Training was stopped before the inputs were ranked. Train again, or use psobp explain with a file."
)
_MOST_BARS = 12
_MOST_CORRELATIONS_SOUGHT = 50
_MOST_NAME_LETTERS = 24
_MOST_REPORTED_CURVES = 20


@dataclass(frozen=True)
class Ranking:
    """One target's columns, the most important first."""

    run: Run
    importance: Importance
    target: int

    @cached_property
    def order(self) -> list[int]:
        return self.importance.ranking(self.target)

    @cached_property
    def names(self) -> list[str]:
        names = list(input_groups(self.run.model.derivation))
        return [names[column] for column in self.order]

    @cached_property
    def percents(self) -> np.ndarray:
        """Each column's share, and the ends of its 90% interval, as (3, columns)."""
        shares, margins = self.importance.shares(self.target), self.importance.margins[self.target]
        return 100 * np.clip([shares, shares - margins, shares + margins], 0, 1)[:, self.order]

    @cached_property
    def correlated(self) -> dict[str, tuple[str, float]]:
        return correlated_inputs(self.run, self.names[:_MOST_CORRELATIONS_SOUGHT])

    def chart(self, most: int = _MOST_BARS) -> Chart:
        share, low, high = self.percents[:, :most]
        places = np.arange(len(share), 0, -1.0)
        return Chart(
            _("Importance"),
            _("Share of the rise in error when shuffled (%)"),
            "",
            [
                Series("", share, places, Style.LEVEL_BARS, SKY),
                _spans(_("90% interval"), low, high, places, VERMILION),
            ],
            y_ticks=_ticks(places, self.names[:most]),
        )

    def grid(self) -> Grid:
        rows: list[list[Cell]] = [
            [name, *(Figure(value, 1) for value in values)]
            for name, values in zip(self.names, self.percents.T.tolist(), strict=True)
        ]
        return Grid([_("Input"), _("Share (%)"), _("90% low"), _("90% high")], rows)

    def basis(self) -> Text:
        if self.run.data.folds and self.importance.part is Part.TEST:
            return text("Measured on {count:,} rows, by cross-validation.", count=self.importance.rows)
        words = {
            Part.TEST: text("Measured on {count:,} test rows.", count=self.importance.rows),
            Part.VALIDATION: text(
                "Measured on {count:,} validation rows, for want of test rows.", count=self.importance.rows
            ),
            Part.TRAINING: text(
                "Measured on {count:,} training rows, for want of test rows: "
                "an input that only fits noise may get a share.",
                count=self.importance.rows,
            ),
            None: text("Measured on {count:,} rows of the file.", count=self.importance.rows),
        }[self.importance.part]
        before_refit = self.run.refitted and self.importance.part is not None
        return text("{basis} The shares are from before the refit.", basis=words) if before_refit else words

    def cautions(self) -> list[Text]:
        cautions = []
        if not self.percents[1].any():
            cautions.append(text("No input clearly helps on these rows, so the ranking says little."))
        pairs: dict[frozenset[str], str] = {}
        for name, (partner, r) in self.correlated.items():
            pairs.setdefault(frozenset([name, partner]), f"{name} ~ {partner} (r = {r:.2f})")
        if pairs:
            cautions.append(
                text(
                    "Strongly correlated, so either may take the other's share: {pairs}.",
                    pairs=listing(pairs.values(), most=3),
                )
            )
        varied = set(self.importance.varied.tolist())
        if still := [name for name, own in zip(self.names, self.order, strict=True) if own not in varied]:
            cautions.append(text("Constant on these rows, so not judged: {names}.", names=listing(still)))
        return cautions


def effect_chart(run: Run, target: int, column: str) -> Chart:
    model = run.model
    group = input_groups(model.derivation)[column]
    if head := model.class_head:
        label = labelled(model.derivation.feeds[group[0]].source)
        return _class_effect_chart(
            _("Effect of {name}", name=column), head, model.inputs[group[0]], label, effect(run, group)
        )
    return _sweep_chart(
        _("Effect of {name}", name=column),
        (_("Mean"), _("Middle 80% of rows")),
        model.inputs[group[0]],
        labelled(model.derivation.feeds[group[0]].source),
        model.target_specs[target],
        _of_target(effect(run, group), target),
    )


def explanation_section(run: Run, target: int) -> Section:
    """What matters to a target. A forecast has no single inputs to move, and gives its error by step."""
    if run.scores and (by_step := run.scores[target].by_step):
        spec = run.model.target_specs[target]
        figures: list[Block] = [Paragraph(steps_note()), steps_chart(by_step, spec), steps_grid(by_step)]
        return Section(_("By step: {target}", target=spec.name), figures)
    names = list(input_groups(run.model.derivation))
    blocks: list[Block] = [Paragraph(str(NO_IMPORTANCE))]
    if run.importance:
        ranking = Ranking(run, run.importance, target)
        names = ranking.names
        method = _(
            "Each input in turn is shuffled among the rows. Its share is its part of the rise in squared "
            "error. This shows what the model relies on, which need not be the cause."
        )
        words = [method, str(ranking.basis()), *map(str, ranking.cautions())]
        blocks = [*map(Paragraph, words), ranking.chart(), ranking.grid()]
    shown = names[: max(4, _MOST_REPORTED_CURVES // len(run.model.target_specs))]
    blocks += [
        Heading(_("Effect curves")),
        Paragraph(_("The prediction for training rows when all are given the same value of one input.")),
        *paragraphs(steady_state_notes(run.model)),
        *paragraphs(mixture_notes(run.model, mixtures_of(run))),
        *(effect_chart(run, target, name) for name in shown),
        *([] if run.classes else _what_if_blocks(run, target, names[:4])),
    ]
    return Section(_("What matters: {target}", target=run.model.target_specs[target].name), blocks)


def _what_if_blocks(run: Run, target: int, columns: list[str]) -> list[Block]:
    model, groups = run.model, input_groups(run.model.derivation)
    head = model.heads[target]
    mixtures = mixtures_of(run)
    typical = profile(model, typical_row(model, mixtures), [groups[name][0] for name in columns], mixtures)
    words = _(
        "With every input at its median or commonest category, the prediction is {value}. "
        "Each chart moves one of the leading inputs from there.",
        value=head.shown_with_interval(typical.predicted[target], typical.low[target], typical.high[target]),
    )
    return [Heading(_("What if")), Paragraph(words), *profile_charts(model, typical, target)]


def profile_charts(model: Model, found: PredictionProfile, target: int) -> list[Chart]:
    """A chart of the target for each input that the profile moves."""
    inputs, spec = model.inputs, model.target_specs[target]
    return [
        _sweep_chart(
            _("If {name} changes", name=inputs[position].spec.name),
            (_("Predicted"), _("90% interval")),
            inputs[position],
            labelled(inputs[position].spec),
            spec,
            _of_target(sweep, target),
        )
        for position, sweep in found.sweeps.items()
    ]


def _of_target(sweep: Sweep, target: int) -> tuple[np.ndarray, ...]:
    return sweep.codes, sweep.predicted[:, target], sweep.low[:, target], sweep.high[:, target]


def _sweep_chart(
    title: str,
    legend: tuple[str, str],
    item: Input,
    input_label: str,
    target: ColumnSpec,
    lines: tuple[np.ndarray, ...],
) -> Chart:
    target_label = in_units(_("Predicted"), target)
    if isinstance(item, Category):
        _codes, predicted, low, high = (line[:_MOST_BARS] for line in lines)
        places = np.arange(len(predicted), 0, -1.0)
        series = [
            Series(legend[0], predicted, places, Style.MARK, BLUE),
            _spans(legend[1], low, high, places),
        ]
        return Chart(title, target_label, "", series, y_ticks=_ticks(places, list(item.levels)))
    codes, predicted, low, high = lines
    series = [
        Series(legend[0], codes, predicted, Style.LINE, BLUE),
        Series(legend[1], codes, low, Style.DASHED, GREY),
        Series("", codes, high, Style.DASHED, GREY),
    ]
    return Chart(title, input_label, target_label, series)


def _class_effect_chart(title: str, head: ClassHead, item: Input, input_label: str, sweep: Sweep) -> Chart:
    """The mean chance of the rarer of two classes, or of those classes that the input moves most."""
    moved = np.argsort(-np.ptp(sweep.predicted, axis=0), kind="stable")[: len(PALETTE)]
    drawn = list(zip([head.event] if len(head.classes) == 2 else sorted(moved), PALETTE, strict=False))
    chance = _("Mean chance (%)")
    if isinstance(item, Category):
        shown = sweep.predicted[:_MOST_BARS]
        places = np.arange(len(shown), 0, -1.0)
        marks = [Series(head.labels[own], shown[:, own], places, Style.MARK, colour) for own, colour in drawn]
        return Chart(title, chance, "", marks, y_ticks=_ticks(places, list(item.levels)))
    lines = [
        Series(head.labels[own], sweep.codes, sweep.predicted[:, own], Style.LINE, colour)
        for own, colour in drawn
    ]
    return Chart(title, input_label, chance, lines)


def _spans(name: str, low: np.ndarray, high: np.ndarray, places: np.ndarray, colour: str = GREY) -> Series:
    """Horizontal error bars, as one line with gaps."""
    x, y = np.column_stack([low, high, high]).ravel(), np.outer(places, [1, 1, np.nan]).ravel()
    return Series(name, x, y, Style.LINE, colour)


def _ticks(places: np.ndarray, names: list[str]) -> dict[float, str]:
    half = _MOST_NAME_LETTERS // 2  # plant tags often differ only at the end
    names = [" ".join(name.split()) for name in names]
    short = [n if len(n) <= _MOST_NAME_LETTERS else f"{n[:half]}…{n[1 - half :]}" for n in names]
    return dict(zip(places.tolist(), short, strict=False))
