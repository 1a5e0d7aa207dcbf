"""What the engineer knows: that a column raises or lowers a target, whatever the other inputs are."""

from collections.abc import Iterable

import msgspec

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Kind
from psobp_desktop.features.derivation import Derivation


class Direction(msgspec.Struct, frozen=True):
    """A monotonicity constraint. It holds at every lag of the column."""

    column: str
    target: str
    sign: int  # 1 if the column raises the target, -1 if it lowers it

    def __post_init__(self) -> None:
        if self.sign not in (1, -1):
            raise ValueError("a direction has no sign")


def in_force(
    directions: Iterable[Direction], derivation: Derivation, targets: Iterable[str]
) -> tuple[Direction, ...]:
    """The directions between a model's inputs and its targets. Raises UserError if one cannot be obeyed."""
    feeds = (*derivation.feeds, *derivation.computed)
    numbers, targets = {feed.source.name for feed in feeds if feed.source.kind is Kind.NUMBER}, set(targets)
    found = tuple(own for own in directions if own.column in numbers and own.target in targets)
    marked = {own.column for own in found}
    for feed, computation in zip(derivation.computed, derivation.computations, strict=True):
        for name in (name for formula in computation.formulas for name in formula.reads if name in marked):
            raise UserError(
                text(
                    "{name} has a known direction, but also feeds the formula {formula}, through which the "
                    "model could go either way. Mark the formula instead, or ignore it.",
                    name=name,
                    formula=feed.source.name,
                )
            )
    return found
