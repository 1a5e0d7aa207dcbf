"""A model's weights, thresholds and scaling as labelled tables: enough to predict by hand."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.dataset.preparation import Category, Quantity
from psobp_desktop.export.charts import labelled
from psobp_desktop.export.document import Block, Cell, Figure, Grid, Heading, Paragraph, Section
from psobp_desktop.language import _
from psobp_desktop.modelling.model import Member, Model
from psobp_desktop.numerals import decimals_for

MOST_REPORTED_WEIGHTS = 25_000
_PAGE_COLUMNS = 10
_DECIMALS = 6


@dataclass(frozen=True)
class Layer:
    title: str
    sources: list[str]
    units: list[str]
    weights: np.ndarray  # (sources + 1, units); thresholds last


def input_names(model: Model, member: Member) -> list[str]:
    names = []
    for item in model.preparation.inputs:
        names += _level_names(item) if isinstance(item, Category) else [item.spec.name]
    return names


def output_names(model: Model, member: Member) -> list[str]:
    return [spec.name for spec in model.target_specs]


def member_titles(model: Model) -> list[str]:
    titles = []
    for number, member in enumerate(model.members, 1):
        sizes = member.network.sizes
        kind = _("Network {sizes}", sizes="-".join(map(str, sizes))) if len(sizes) > 2 else _("Linear fit")
        titles.append(f"{number}. {kind}" if len(model.members) > 1 else kind)
    return titles


def layers_of(model: Model, member: Member) -> list[Layer]:
    hidden = member.network.sizes[1:-1]
    names, titles = [input_names(model, member)], []
    for depth, size in enumerate(hidden, 1):
        prefix = f"H{depth}." if len(hidden) > 1 else "H"
        names.append([f"{prefix}{unit + 1}" for unit in range(size)])
        titles.append(_("Hidden layer {number}", number=depth) if len(hidden) > 1 else _("Hidden layer"))
    names.append(output_names(model, member))
    weights = member.network.layers(member.weights)
    return list(map(Layer, [*titles, _("Output layer")], names, names[1:], weights))


def layer_grid(layer: Layer, units: slice = slice(None)) -> Grid:
    rows: list[list[Cell]] = [
        [name, *(Figure(weight, _DECIMALS) for weight in weights)]
        for name, weights in zip(
            [*layer.sources, _("Threshold")], layer.weights[:, units].tolist(), strict=True
        )
    ]
    return Grid([_("Weight from"), *layer.units[units]], rows, strong_rows=(len(rows) - 1,))


def layer_rule(member: Member, depth: int) -> str:
    if depth == len(member.network.sizes) - 2:
        return _("Output = sum of (weight × value) + threshold.")
    activation = "tanh(s)" if member.network.activation == "tanh" else "1 / (1 + exp(−s))"
    return _("Unit = {activation}, where s = sum of (weight × value) + threshold.", activation=activation)


def scaling_grid(model: Model) -> Grid:
    rows: list[list[Cell]] = []
    for role, items in ((_("Input"), model.preparation.inputs), (_("Target"), model.preparation.targets)):
        rows += [[labelled(item.spec), role, *_scale(item)] for item in items if isinstance(item, Quantity)]
    return Grid([_("Column"), _("Role"), _("Centre"), _("Spread")], rows)


def scaling_rules(model: Model) -> list[str]:
    inputs = model.preparation.inputs
    rules = [_("Scaled input = (value − centre) / spread."), _("Prediction = output × spread + centre.")]
    if any(isinstance(item, Quantity) and not item.spread for item in inputs):
        rules.append(_("An input with a spread of 0 counts as 0."))
    if any(isinstance(item, Category) for item in inputs):
        rules.append(_("A category's input is 1 where the row has that category, and else 0."))
    if len(model.members) > 1:
        rules.append(_("A target's output is the mean over all the members that have it."))
    return rules


def weights_section(model: Model) -> Section:
    blocks: list[Block] = [Heading(_("Scaling")), *map(Paragraph, scaling_rules(model)), scaling_grid(model)]
    title = _("Appendix: weights")
    if (count := sum(len(member.weights) for member in model.members)) > MOST_REPORTED_WEIGHTS:
        words = _(
            "The {count:,} weights are too many to print. Results shows them under Network.", count=count
        )
        return Section(title, [*blocks, Paragraph(words)])
    for name, member in zip(member_titles(model), model.members, strict=True):
        for depth, layer in enumerate(layers_of(model, member)):
            blocks += [Heading(f"{name} · {layer.title}"), Paragraph(layer_rule(member, depth))]
            firsts = range(0, len(layer.units), _PAGE_COLUMNS)
            blocks += [layer_grid(layer, slice(first, first + _PAGE_COLUMNS)) for first in firsts]
    return Section(title, blocks)


def _level_names(item: Category) -> list[str]:
    return [f"{item.spec.name} = {level}" for level in item.levels[: item.width]] or [item.spec.name]


def _scale(item: Quantity) -> list[Cell]:
    places = decimals_for(item.spread or item.centre, _DECIMALS)
    return [Figure(item.centre, places), Figure(item.spread, places)]
