"""The series that a forecast is learnt from."""

from dataclasses import dataclass

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.features.columns.roles import Role, Roles, named
from psobp_desktop.features.forecast.fitting import Learnt
from psobp_desktop.features.forecast.terms import History
from psobp_desktop.features.formulas import Formula, raw_names
from psobp_desktop.features.time_order.timeline import Timeline


@dataclass(frozen=True)
class TrainingSeries:
    """A table's columns as a forecast reads them, and once it is made, their linear forecast."""

    steps: int
    timeline: Timeline
    dated: bool
    skipped: np.ndarray  # a mask of the rows that are no row's history
    past: list[Column]
    known: list[Column]
    history: History | None = None
    learnt: Learnt | None = None


def past_and_known(
    table: Table, roles: Roles, known: tuple[str, ...], formulas: tuple[Formula, ...]
) -> tuple[list[Column], list[Column]]:
    """The inputs that are read up to the origin, and those that are known in advance."""
    inputs = [table[name] for name in named(roles, Role.INPUT) if table[name].kind is not Kind.TIME]
    for name in (formula.name for formula in formulas if formula.name in known):
        if late := [operand for operand in raw_names([name], formulas) if roles[operand] is Role.TARGET]:
            raise UserError(
                text(
                    "{name} is computed from {target}, so it is not known in advance.",
                    name=name,
                    target=late[0],
                )
            )
    return [c for c in inputs if c.name not in known], [c for c in inputs if c.name in known]
