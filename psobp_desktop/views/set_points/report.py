"""The report on set points."""

from psobp_desktop.analysis.set_points.front import Front
from psobp_desktop.analysis.set_points.operating_window import OperatingWindow
from psobp_desktop.analysis.set_points.problem import SetPointProblem
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.table import SetPointTable
from psobp_desktop.analysis.set_points.trials import Trials
from psobp_desktop.core.language import _, listing
from psobp_desktop.core.results import Result
from psobp_desktop.evaluation.verdict import correction_notes
from psobp_desktop.views.document import Block, Cell, Document, Grid, Heading, Paragraph, Section, paragraphs
from psobp_desktop.views.report_parts import identity_grid, verdict_blocks, verdict_paragraph
from psobp_desktop.views.run.tables import accuracy_line
from psobp_desktop.views.set_points.answers import Answer, advice_in, set_point_verdict
from psobp_desktop.views.set_points.choices import front_chart, front_grid, trials_grid, window_chart
from psobp_desktop.views.set_points.tables import (
    advice_grid,
    basis_grid,
    lookup_blocks,
    outcome_grid,
    table_grid,
)


def formula_blocks(problem: SetPointProblem) -> list[Block]:
    """The cost and the constraints as they were typed."""
    rows: list[list[Cell]] = [[_("Cost"), problem.cost.typed]] if problem.cost else []
    rows += [[_("Constraint"), own.typed] for own in problem.constraints]
    return [Heading(_("Cost and constraints")), Grid([], rows)] if rows else []


def set_point_report(steady: SteadyModel, answer: Answer) -> Document:
    run, further = steady.run, []
    blocks = verdict_blocks(set_point_verdict(steady, answer))
    if isinstance(answer, Front):
        blocks.append(front_chart(steady, answer))
        further = [Section(_("Trade-offs"), [front_grid(steady, answer)])]
    elif isinstance(answer, OperatingWindow):
        blocks.append(window_chart(steady, answer))
    elif isinstance(answer, Trials):
        blocks += [trials_grid(steady, answer), *formula_blocks(answer.problem)]
    elif isinstance(answer, SetPointTable):
        listed = table_grid(steady, answer)
        blocks += lookup_blocks(steady, answer) if len(answer.axes) == 2 else [listed]
        blocks += [Heading(_("Held for all conditions")), basis_grid(steady, answer)]
        blocks += formula_blocks(answer.cells[0].problem)
        further = [Section(_("All conditions"), [listed])] if len(answer.axes) == 2 else []
    if advice := advice_in(answer):
        blocks += [advice_grid(steady, advice), Heading(_("Targets")), outcome_grid(steady, advice)]
        blocks += formula_blocks(advice.problem)
    blocks += [Heading(_("Model")), verdict_paragraph(run), identity_grid(run)]
    for target, spec in enumerate(run.model.target_specs):
        blocks.append(Paragraph(f"{spec.name}: {accuracy_line(run, target)}"))
        blocks += paragraphs(correction_notes(run, target))
    blocks.append(
        Paragraph(_("The model shows what went together in the data. Try new settings in small steps."))
    )
    title = _("Set points: {targets}", targets=listing((s.name for s in run.model.target_specs), most=3))
    return Document(title, [Section(_("Set points"), blocks), *further], result=Result.SET_POINTS)
