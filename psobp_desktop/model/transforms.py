"""The input transform that several members may share: how it lowers and describes itself."""

import numpy as np

from psobp_desktop.core.language import _, text
from psobp_desktop.engine.transforms import InputTransform
from psobp_desktop.model.description import WEIGHTED_SUM, Parameters
from psobp_desktop.model.ops import Opcode, OpList, layer_ops, weighted_sum


def lower_transform(transform: InputTransform, ops: OpList) -> int:
    """Add its ops, which read the features, and give the place of its first output."""
    squashed, mix, start = transform.asinh_features, transform.mix, ops.first_feature
    if not len(squashed):
        return ops.add(layer_ops(Opcode.SUM, start, mix))
    straight = np.setdiff1d(np.flatnonzero(mix[:-1].any(axis=1)), squashed)
    first = ops.add([weighted_sum(Opcode.SUM, feature, [1], 0) for feature in start + straight])
    asinhs = zip(
        start + squashed.astype(int),
        transform.centres.astype(float),
        transform.widths.astype(float),
        strict=True,
    )
    ops.add([weighted_sum(Opcode.ASINH, at, [1 / width], -centre / width) for at, centre, width in asinhs])
    return ops.add(layer_ops(Opcode.SUM, first, mix[[*straight, *squashed, len(mix) - 1]]))


def describe_transform(transform: InputTransform, features: list[str]) -> tuple[list[Parameters], list[str]]:
    """Its parameters, and its outputs' names. A rescaled feature keeps its name, with a prime."""
    names = []
    for number, weights in enumerate(transform.mix[:-1].T, 1):
        used = np.flatnonzero(weights)
        names.append(f"{features[used[0]]}′" if len(used) == 1 else _("Component {number}", number=number))
    asinhs = zip(transform.asinh_features, transform.centres.tolist(), transform.widths.tolist(), strict=True)
    sources = [*features, _("Threshold")]
    tables = [
        Parameters(
            text("Bends"),
            text("These scaled inputs first become asinh((value − centre) / width)."),
            [_("Input"), _("Centre"), _("Width")],
            [[features[feature], centre, width] for feature, centre, width in asinhs],
        ),
        Parameters(
            text("Prepared inputs"),
            WEIGHTED_SUM,
            [_("Input"), _("Weight from"), _("Value")],
            [
                [names[output], sources[source], transform.mix[source, output].item()]
                for output, source in np.argwhere(transform.mix.T)
            ],
        ),
    ]
    return [table for table in tables if table.rows], names
