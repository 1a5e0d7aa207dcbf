"""The kinds of answer to a set-point problem, and the verdict on each."""

from psobp_desktop.analysis.set_points.advice import HEADLINES, Advice, Reach
from psobp_desktop.analysis.set_points.front import Front
from psobp_desktop.analysis.set_points.operating_window import OperatingWindow
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.table import SetPointTable
from psobp_desktop.analysis.set_points.trials import Trials
from psobp_desktop.core.language import text
from psobp_desktop.core.verdict import Tone, Verdict
from psobp_desktop.evaluation.verdict import resting_on
from psobp_desktop.views.set_points.choices import trials_verdict, window_verdict

Answer = Advice | SetPointTable | Front | OperatingWindow | Trials


TONES = {Reach.REACHED: Tone.GOOD} | dict.fromkeys(
    (Reach.COMPROMISE, Reach.OUT_OF_REACH, Reach.TRADED_AWAY), Tone.CAUTION
)


def advice_in(answer: Answer | None) -> Advice | None:
    """The one set of settings that an answer advises, if it has one."""
    if isinstance(answer, Front | OperatingWindow):
        return answer.advice
    return answer if isinstance(answer, Advice) else None


def set_point_verdict(steady: SteadyModel, answer: Answer) -> Verdict:
    match answer:
        case Advice():
            own = _advice_verdict(answer)
        case SetPointTable():
            own = _table_verdict(answer)
        case Front():
            own = _advice_verdict(answer.advice)
            if len(answer.points) == 1:
                own = Verdict(own.tone, own.headline, [text("The front is a single point."), *own.details])
        case OperatingWindow():
            own = window_verdict(answer)
        case Trials():
            own = trials_verdict(steady, answer)
    found = resting_on(steady.run, own)
    if found.tone is Tone.POOR and own.tone is not Tone.POOR and not isinstance(answer, Trials):
        # A failed model's promise must not lead. Trials are how such a model gets better.
        return Verdict(found.tone, text("Do not rely on these settings."), [*found.details, own.headline])
    return found


def _advice_verdict(advice: Advice) -> Verdict:
    if advice.reached and not advice.safe:
        return Verdict(
            Tone.CAUTION, text("These settings reach the goal, but without a safe margin."), advice.remarks
        )
    if advice.reached and not advice.problem.ranges:  # a maximum or a least cost is never reached
        return Verdict(Tone.GOOD, text("These are the best settings that the model finds."), advice.remarks)
    return Verdict(TONES.get(advice.reach, Tone.POOR), HEADLINES[advice.reach], advice.remarks)


def _table_verdict(table: SetPointTable) -> Verdict:
    reached, total = sum(cell.reached for cell in table.cells), len(table.cells)
    headline = text(
        "Conditions at which the goal is reached: {count} of {total}.", count=reached, total=total
    )
    usable, details = sum(cell.usable for cell in table.cells), []
    if unsafe := sum(cell.reached and not cell.safe for cell in table.cells):
        details.append(text("Without a safe margin: {count}.", count=unsafe))
    elif reached == total:
        if table.cells[0].problem.cost:
            return Verdict(Tone.GOOD, headline, [text("Each has the lowest cost.")])
        return Verdict(Tone.GOOD, headline, [text("Each is the smallest move from the present settings.")])
    if usable > reached:
        details.append(text("Where the goals pull against each other, the settings are a compromise."))
    if usable < total:
        details.append(text("Where the goal is not reached, no settings are given."))
    details += [
        cell.remarks[0] for cell in table.cells if cell.reach in (Reach.IMPOSSIBLE_TOTAL, Reach.CONFLICT)
    ][:1]
    return Verdict(Tone.CAUTION if usable else Tone.POOR, headline, details)
