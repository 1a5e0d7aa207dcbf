"""What the report on a model says: a list of sections, some of which must be asked for."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property

from psobp_desktop.analysis.explaining import is_training_table
from psobp_desktop.core.language import _, listing
from psobp_desktop.core.table import Table
from psobp_desktop.features.selection.selection import Selection
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.limit_words import limit_lines
from psobp_desktop.views.classes.charts import curve_charts
from psobp_desktop.views.classes.report import class_rows_section, threshold_blocks
from psobp_desktop.views.comparison.report import comparison_section
from psobp_desktop.views.document import Block, Document, Heading, Paragraph, Section, paragraphs
from psobp_desktop.views.model_report.data_sections import (
    correlations_section,
    data_section,
    rows_section,
    statistics_section,
)
from psobp_desktop.views.model_report.further_sections import ALWAYS_IN_WORKBOOKS, MODEL_SECTIONS
from psobp_desktop.views.model_report.method_section import method_section
from psobp_desktop.views.model_report.network_section import network_section
from psobp_desktop.views.model_report.summary import first_page, gravest_first
from psobp_desktop.views.report_parts import (
    accuracy_blocks,
    more_in,
    refit_note,
    sample_note,
    signature_blocks,
)
from psobp_desktop.views.run.by_grade import grade_blocks, worst_grade_blocks
from psobp_desktop.views.run.charts import by_row_chart, regression_charts
from psobp_desktop.views.run.explanation import Ranking, explanation_section
from psobp_desktop.views.run.network_tables import weights_section
from psobp_desktop.views.run.residual_charts import residual_charts
from psobp_desktop.views.run.simplicity import equation_note, equations, size_remarks

_MOST_GRADES_IN_WORDS = 6
# What a report prints unless the section that has all of it is asked for:
_CHARTED_TARGETS, _LEADING_INPUTS, _WORST_GRADES = 3, 6, 12
_LONGEST_EQUATION = 700  # letters


@dataclass(frozen=True)
class _Subject:
    """What a report is made from, and the names of the further sections that it has."""

    run: Run
    table: Table | None
    grade_column: str
    asked: Collection[str]

    @property
    def targets(self) -> range:
        return range(len(self.run.model.target_specs))

    @cached_property
    def charted(self) -> list[int]:
        return gravest_first(self.run)[:_CHARTED_TARGETS]

    @cached_property
    def selection(self) -> Selection | None:
        """The rows and columns that the model was made from, if the table still gives them."""
        if self.table is None or not is_training_table(self.run, self.table):
            return None
        return self.run.recipe.select(self.table)


# In the order of the report. Those with a name from `MODEL_SECTIONS` are there only if asked for.
_SECTIONS: dict[str, Callable[[_Subject], list[Section]]] = {
    "summary": lambda of: [_summary_section(of)],
    "accuracy": lambda of: [_accuracy_section(of)],
    "charts": lambda of: [_chart_section(of.run, own, of.table, of.grade_column) for own in of.targets],
    "leading inputs": lambda of: [] if "effects" in of.asked else [_leading_inputs_section(of)],
    "effects": lambda of: [explanation_section(of.run, own) for own in of.targets],
    "data": lambda of: [data_section(of.run, whole="statistics" in of.asked)],
    "statistics": lambda of: [statistics_section(of.selection)],
    "correlations": lambda of: [correlations_section(of.selection)],
    "network": lambda of: [network_section(of.run.model)],
    "settings": lambda of: [method_section(of.run)],
    "comparison": lambda of: [comparison_section(of.run.comparison)] if of.run.comparison else [],
    "rows": lambda of: [class_rows_section(of.run) if of.run.classes else rows_section(of.run)],
    "weights": lambda of: [weights_section(of.run.model)],
}


def model_report(
    run: Run,
    table: Table | None = None,
    grade_column: str = "",
    sections: Collection[str] = ALWAYS_IN_WORKBOOKS,
) -> Document:
    """The report, with these further `sections`.

    The prepared `table` that it was trained on gives the statistics, and the error by `grade_column`.
    """
    subject, names = _Subject(run, table, grade_column, sections), (s.name for s in run.model.target_specs)
    wanted = [
        compose for name, compose in _SECTIONS.items() if name in sections or name not in MODEL_SECTIONS
    ]
    return Document(
        _("Model report: {targets}", targets=listing(names, most=3)),
        [section for compose in wanted for section in compose(subject)],
    )


def _summary_section(of: _Subject) -> Section:
    """The first page. A workbook has no pages, so its first sheet has every target's scores too."""
    run, page = of.run, first_page(of.run)
    blocks = [*page, *_accuracy_notes(run)]
    for target in of.targets:
        blocks += [*accuracy_blocks(run, target), *_simplicity_blocks(run, target, whole=True)]
    return Section(_("Summary"), [*blocks, *signature_blocks()], [*page, *signature_blocks()])


def _accuracy_section(of: _Subject) -> Section:
    run, blocks = of.run, _accuracy_notes(of.run)
    for target in of.targets:
        blocks += accuracy_blocks(run, target)
        if "charts" not in of.asked and target in of.charted:
            blocks += _brief_charts(of, target)
        blocks += _simplicity_blocks(run, target, whole="weights" in of.asked)
    return Section(_("Prediction accuracy"), [], blocks, on_new_page=True)


def _accuracy_notes(run: Run) -> list[Block]:
    limits = limit_lines(run.model, most=_MOST_GRADES_IN_WORDS)
    return [*refit_note(run), *sample_note(run), *paragraphs(limits)]


def _brief_charts(of: _Subject, target: int) -> list[Block]:
    """The judged rows' parity plot and histogram, and the worst grades of one column."""
    run = of.run
    if run.classes:
        # The first page has the other curves.
        return [*(chart for chart in curve_charts(run)[1:] if chart.wide), *threshold_blocks(run)]
    parity = regression_charts(run, target, [run.judged_on(target)])
    grades = worst_grade_blocks(run, target, of.table, of.grade_column, _WORST_GRADES)
    return [*parity, residual_charts(run, target)[-1], *grades]


def _simplicity_blocks(run: Run, target: int, whole: bool) -> list[Block]:
    blocks: list[Block] = [*map(Paragraph, size_remarks(run, target))]
    for heading, equation in equations(run, target).items():
        lines = [*equation.split("\n"), equation_note(run)]
        blocks += [Heading(heading)]
        blocks += (
            map(Paragraph, lines) if whole or len(equation) <= _LONGEST_EQUATION else [more_in("weights")]
        )
    return blocks


def _leading_inputs_section(of: _Subject) -> Section:
    run, blocks = of.run, list[Block]()
    if run.importance:
        rankings = [Ranking(run, run.importance, target) for target in of.targets]
        words = _("The inputs that the model relies on most. They need not be the causes.")
        blocks.append(Paragraph(words))
        for target in sorted(of.charted):
            ranking, name = rankings[target], run.model.target_specs[target].name
            blocks += paragraphs(ranking.cautions())
            blocks.append(replace(ranking.chart(_LEADING_INPUTS), title=name))
        blocks += [more_in("effects")] if len(rankings) > len(of.charted) else []
    return Section(_("What matters"), blocks)


def _chart_section(run: Run, target: int, table: Table | None, grade_column: str) -> Section:
    if run.classes:
        return Section(
            _("Charts: {target}", target=run.model.target_specs[0].name),
            [*curve_charts(run), *threshold_blocks(run)],
        )
    blocks: list[Block] = [
        *sample_note(run),
        by_row_chart(run, target, None),
        *regression_charts(run, target),
        *residual_charts(run, target),
        *grade_blocks(run, target, table, grade_column),
    ]
    return Section(_("Charts: {target}", target=run.model.target_specs[target].name), blocks)
