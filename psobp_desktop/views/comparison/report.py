"""The report on a comparison, alone or as a section of a model's."""

from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.results import Result
from psobp_desktop.evaluation.comparison.record import Comparison
from psobp_desktop.evaluation.comparison.verdict import comparison_verdict, how_compared
from psobp_desktop.views.comparison.charts import convergence_charts, target_charts
from psobp_desktop.views.comparison.tables import (
    fits_grid,
    further_tables,
    shared_settings_grid,
    summary_grid,
)
from psobp_desktop.views.document import Block, Document, Grid, Heading, Paragraph, Section, paragraphs


def comparison_section(comparison: Comparison) -> Section:
    blocks: list[Block] = []
    for target, spec in enumerate(comparison.targets):
        found = comparison_verdict(comparison, target)
        blocks += [
            Heading(labelled(spec)),
            Paragraph(str(found.headline), found.tone),
            *paragraphs(found.details),
            summary_grid(comparison, target),
            *target_charts(comparison, target),
        ]
    blocks += [*convergence_charts(comparison), Heading(_("How they were compared"))]
    blocks += paragraphs(how_compared(comparison))
    for target, spec in enumerate(comparison.targets):
        for title, grid in further_tables(comparison).items():
            if grid is not fits_grid:  # too long for a model's report
                heading = Heading(_("{table}: {target}", table=title, target=spec.name))
                blocks += [heading, grid(comparison, target)]
    return Section(_("Comparison"), [*blocks, Heading(_("Settings")), shared_settings_grid(comparison)])


def comparison_report(comparison: Comparison) -> Document:
    section = comparison_section(comparison)
    data = Grid([], [[_("File"), comparison.source], [_("Data fingerprint"), comparison.fingerprint]])
    fits: list[Block] = []
    for target, spec in enumerate(() if comparison.of_classes else comparison.targets):
        fits += [Heading(labelled(spec)), fits_grid(comparison, target)]
    return Document(
        _("Comparison of methods"),
        [Section(section.title, [data, *section.blocks]), Section(_("Every fit"), fits)],
        result=Result.COMPARISON,
    )
