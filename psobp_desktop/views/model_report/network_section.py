"""The section of a model report on the structure of its networks."""

import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.model.description import Layer
from psobp_desktop.model.model import Model
from psobp_desktop.views.charts import BLUE, GREY, VERMILION, Chart, Series, Style
from psobp_desktop.views.document import Block, Cell, Grid, Paragraph, Section
from psobp_desktop.views.run.network_tables import member_titles, members_grid

_MOST_DRAWN_INPUTS, _MOST_DRAWN_WEIGHTS = 36, 200


def network_section(model: Model) -> Section:
    """The members, and the layers and a diagram of the one with the largest share."""
    titles = member_titles(model)
    blocks: list[Block] = [members_grid(model)] if len(titles) > 1 else []
    leader = max(range(len(titles)), key=lambda number: model.members[number].share)
    if layers := model.describe_member(model.members[leader]).layers:
        rows: list[list[Cell]] = [
            [f"{number}. {layer.title}", len(layer.sources), len(layer.units), str(layer.rule)]
            for number, layer in enumerate(layers, 1)
        ]
        header = [titles[leader], _("Inputs"), _("Outputs"), _("Equation")]
        blocks += [Grid(header, rows), _diagram(titles[leader], layers)]
        if sum(layer.weights[:-1].size for layer in layers) > _MOST_DRAWN_WEIGHTS:
            blocks.append(Paragraph(_("Only the largest weights of each layer are drawn.")))
    return Section(_("Network"), blocks)


def _diagram(title: str, layers: list[Layer]) -> Chart:
    """The units as dots, a layer at each whole x, and the weights as lines between them."""
    names = layers[0].sources
    counts = [len(names), *(len(layer.units) for layer in layers)]
    heights = [len(names) + 0.5 - (np.arange(count) + 0.5) * len(names) / count for count in counts]
    lines: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
    whole = sum(layer.weights[:-1].size for layer in layers) <= _MOST_DRAWN_WEIGHTS
    most = None if whole else _MOST_DRAWN_WEIGHTS // len(layers)
    for at, layer in enumerate(layers):
        weights = layer.weights[:-1]
        largest = np.argsort(-np.abs(weights), axis=None)[:most]
        for source, unit in zip(*np.unravel_index(largest, weights.shape), strict=True):
            ends = [(at, heights[at][source]), (at + 1, heights[at + 1][unit]), (at + 1, np.nan)]
            lines[bool(weights[source, unit] >= 0)] += ends
    looks = ((True, _("Positive weight"), BLUE), (False, _("Negative weight"), VERMILION))
    series = [
        Series(name, np.array(lines[sign], float)[:, 0], np.array(lines[sign])[:, 1], Style.LINE, colour)
        for sign, name, colour in looks
        if lines[sign]
    ]
    x = np.repeat(np.arange(len(counts), dtype=float), counts)
    series.append(Series("", x, np.concatenate(heights), Style.MARK, GREY))
    ticks = dict(zip(heights[0].tolist(), names, strict=True)) if len(names) <= _MOST_DRAWN_INPUTS else {}
    return Chart(title, _("Layer"), "", series, y_ticks=ticks)
