"""What is shown of a front, an operating window and suggested trials."""

import numpy as np

from psobp_desktop.analysis.set_points.front import Front
from psobp_desktop.analysis.set_points.operating_window import OperatingWindow, Zone
from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.trials import Trials
from psobp_desktop.core.language import _, listing, text
from psobp_desktop.core.names import labelled
from psobp_desktop.core.verdict import Tone, Verdict
from psobp_desktop.views.charts import BLUE, GREEN, GREY, ORANGE, VERMILION, Chart, Series, Style
from psobp_desktop.views.document import Cell, Grid, figure_cell
from psobp_desktop.views.set_points.cells import chance_cell, set_cell, status_cell, target_cell

SHADES = {
    Zone.SAFE: (GREEN, text("Holds with a margin")),
    Zone.MARGINAL: (ORANGE, text("Holds, no margin")),
    Zone.RULED_OUT: (GREY, text("Ruled out or unknown")),
}


def objective_names(steady: SteadyModel, front: Front) -> list[str]:
    return [_("Cost") if own is None else labelled(steady.model.target_specs[own]) for own in front.traded]


def front_chart(steady: SteadyModel, front: Front, across: int = 0, up: int = 1) -> Chart:
    """The front over two of its objectives. A series' `rows` are the numbers of its points."""
    names, numbers = objective_names(steady, front), np.arange(len(front.points))
    serving = np.array([point.usable and point.safe for point in front.points])

    def series(name: str, points: np.ndarray, style: Style, colour: str) -> Series:
        return Series(name, front.values[points, across], front.values[points, up], style, colour, points)

    shown = [
        series("", numbers if len(names) == 2 else numbers[:0], Style.DASHED, GREY),
        series("" if serving.all() else _("Holds with a margin"), numbers[serving], Style.DOTS, BLUE),
        series(_("No margin, or missed"), numbers[~serving], Style.DOTS, VERMILION),
        series(_("Picked"), numbers[[front.picked]], Style.MARK, BLUE),
    ]
    return Chart(_("Trade-offs"), names[across], names[up], [own for own in shown if len(own.x)])


def front_grid(steady: SteadyModel, front: Front) -> Grid:
    """A row for each point of the front."""
    problem, specs = front.advice.problem, steady.model.target_specs
    others = [target for target in problem.goals if target not in front.traded]
    header = [_("Point"), *objective_names(steady, front), *(labelled(specs[own]) for own in others)]
    header += [labelled(steady.variables[place].spec) for place in problem.free]
    header += [_("Chance")] * bool(problem.specifications) + [_("Status")]
    rows: list[list[Cell]] = [
        [
            number,
            *(
                figure_cell(point.cost) if own is None else target_cell(steady, own, point.predicted[own])
                for own in [*front.traded, *others]
            ),
            *(set_cell(steady, problem, place, point.settings) for place in problem.free),
            *[chance_cell(point.chance)] * bool(problem.specifications),
            status_cell(point),
        ]
        for number, point in enumerate(front.points, 1)
    ]
    return Grid(header, rows, strong_rows=(front.picked,))


def window_chart(steady: SteadyModel, window: OperatingWindow) -> Chart:
    """The operating window, with a dot for each place that is shaded."""
    (x, y), (across, up) = np.meshgrid(window.x, window.y), window.places
    series = [
        Series(str(words), x[own], y[own], Style.DOTS, colour)
        for zone, (colour, words) in SHADES.items()
        if (own := window.zones == zone).any()
    ]
    # The frame keeps the blank parts on the chart.
    series.append(Series("", window.x[[0, -1, -1, 0, 0]], window.y[[0, 0, -1, -1, 0]], Style.LINE, GREY))
    settings = window.advice.settings
    series.append(Series(_("Set point"), settings[[across]], settings[[up]], Style.MARK, BLUE))
    names = (labelled(steady.variables[place].spec) for place in window.places)
    return Chart(_("Operating window"), next(names), next(names), series)


def window_verdict(window: OperatingWindow) -> Verdict:
    safe, marginal = window.share(Zone.SAFE), window.share(Zone.MARGINAL)
    details = [text("Where the map is blank, a limit is missed.")]
    if len(window.advice.settings) > len(window.places):
        details.insert(0, text("The other inputs are at their set points."))
    if safe:
        headline = text("All limits hold with a margin on {share:.1%} of the map.", share=safe)
        return Verdict(Tone.GOOD if window.advice.usable else Tone.CAUTION, headline, details)
    if marginal:
        headline = text(
            "All limits hold on {share:.1%} of the map, but nowhere with a margin.", share=marginal
        )
        return Verdict(Tone.CAUTION, headline, details)
    return Verdict(Tone.CAUTION, text("The map shows no place where all limits hold."), details)


def trials_grid(steady: SteadyModel, trials: Trials) -> Grid:
    problem, response = trials.problem, trials.response
    header = [_("Trial"), _("Reason"), *(labelled(steady.variables[place].spec) for place in problem.free)]
    header += [_("Predicted {name}", name=spec.name) for spec in steady.model.target_specs]
    rows: list[list[Cell]] = [
        [
            row + 1,
            _("promising") if trials.promising[row] else _("least sure"),
            *(set_cell(steady, problem, place, settings) for place in problem.free),
            *(target_cell(steady, target, value) for target, value in enumerate(response.predicted[row])),
        ]
        for row, settings in enumerate(trials.settings)
    ]
    return Grid(header, rows)


def trials_verdict(steady: SteadyModel, trials: Trials) -> Verdict:
    details = [text("Run them, add them to the data with their results, and train again.")]
    if len(trials.settings) < trials.asked:
        details.append(text("The limits, steps and constraints leave no more different runs."))
    pairs = enumerate(zip(trials.settings, trials.response.novelty_score, strict=True), 1)
    if new := [str(number) for number, (own, novelty) in pairs if novelty > 1 or steady.outside(own)]:
        words = text(
            "Unlike any earlier run, so check that they are safe: {numbers}.", numbers=listing(new, most=12)
        )
        details.append(words)
    headline = text("Suggested trials: {count}.", count=len(trials.settings))
    return Verdict(Tone.CAUTION if new else Tone.GOOD, headline, details)
