"""A model's weights, thresholds and scaling as labelled tables: enough to predict by hand."""

from psobp_desktop.core.language import _
from psobp_desktop.core.names import labelled
from psobp_desktop.core.numerals import decimals_for
from psobp_desktop.features.encoding import Quantity
from psobp_desktop.model.description import Layer, Parameters
from psobp_desktop.model.model import Model
from psobp_desktop.views.document import Block, Cell, Figure, Grid, Heading, Paragraph, Section, paragraphs

MOST_REPORTED_WEIGHTS = 25_000
_MOST_PRINTED_WEIGHTS = 1000
_PAGE_COLUMNS = 10
_DECIMALS = 6


def member_titles(model: Model) -> list[str]:
    titles = []
    for number, member in enumerate(model.members, 1):
        served = model.output_names[member.outputs]
        serves = f" → {served[0]}" if len(served) < model.output_count else ""
        numbered = f"{number}. {member.label} × {member.share:.4f}{serves}"
        titles.append(numbered if len(model.members) > 1 else str(member.label))
    return titles


def parameters_grid(parameters: Parameters) -> Grid:
    rows: list[list[Cell]] = [
        [cell if isinstance(cell, str) else Figure(cell, _DECIMALS) for cell in row]
        for row in parameters.rows
    ]
    return Grid(parameters.header, rows)


def layer_grid(layer: Layer, units: slice = slice(None)) -> Grid:
    rows: list[list[Cell]] = [
        [name, *(Figure(weight, _DECIMALS) for weight in weights)]
        for name, weights in zip(
            [*layer.sources, _("Threshold")], layer.weights[:, units].tolist(), strict=True
        )
    ]
    return Grid([_("Weight from"), *layer.units[units]], rows, strong_rows=(len(rows) - 1,))


def scaling_grid(model: Model) -> Grid:
    rows: list[list[Cell]] = []
    targets = [head.target for head in model.heads]
    for role, items in ((_("Input"), model.features.encoded), (_("Target"), targets)):
        rows += [[labelled(item.spec), role, *_scale(item)] for item in items if isinstance(item, Quantity)]
    return Grid([_("Column"), _("Role"), _("Centre"), _("Spread")], rows)


def weights_section(model: Model) -> Section:
    blocks: list[Block] = [Heading(_("Scaling")), *paragraphs(model.describe()), scaling_grid(model)]
    title = _("Appendix: weights")
    if (count := model.weight_count) > MOST_REPORTED_WEIGHTS:
        words = _(
            "The {count:,} weights are too many to print. Results shows them under Network.", count=count
        )
        return Section(title, [*blocks, Paragraph(words)])
    words = _("The {count:,} weights are too many to print. The Excel report lists them all.", count=count)
    in_print = [*blocks, Paragraph(words), members_grid(model)] if count > _MOST_PRINTED_WEIGHTS else None
    printed: list[Parameters] = []
    for name, member in zip(member_titles(model), model.members, strict=True):
        description = model.describe_member(member)
        for part in description.in_front:
            if part not in printed:  # a target's members share their transform
                blocks += [
                    Heading(f"{name} · {part.title}"),
                    Paragraph(str(part.rule)),
                    parameters_grid(part),
                ]
                printed.append(part)
        for layer in description.layers:
            blocks += [Heading(f"{name} · {layer.title}"), Paragraph(str(layer.rule))]
            firsts = range(0, len(layer.units), _PAGE_COLUMNS)
            blocks += [layer_grid(layer, slice(first, first + _PAGE_COLUMNS)) for first in firsts]
    return Section(title, blocks, in_print)


def members_grid(model: Model) -> Grid:
    members = zip(member_titles(model), model.members, strict=True)
    return Grid(
        [_("Member × share"), _("Weights")], [[title, member.weight_count] for title, member in members]
    )


def _scale(item: Quantity) -> list[Cell]:
    places = decimals_for(item.spread or item.centre, _DECIMALS)
    return [Figure(item.centre, places), Figure(item.spread, places)]
