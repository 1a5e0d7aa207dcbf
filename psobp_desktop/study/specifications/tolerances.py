"""Tolerances as users type them, and how they get into a run."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.evaluation.tolerance import Tolerance, is_percentage
from psobp_desktop.reading.typed import parse_number
from psobp_desktop.study.runs.run import Run

_TYPED = re.compile(r"(?:±|\+/?-)?(?P<size>.*?)\s*(?:(?P<percent>[%％])\s*(?P<relative>rel)?)?", re.DOTALL)


def parse_tolerance(spec: ColumnSpec, typed: str, relative: bool | None = None) -> Tolerance | None:
    """The tolerance in "0.5", "±0.5" or "2%"; None for a blank.

    `relative` is the user's choice of "percent of the value", where there is a control for it.
    """
    if not typed.strip():
        return None
    found = _TYPED.fullmatch(typed.strip())
    assert found  # every part but the size is optional
    if found["percent"] and is_percentage(spec) and not found["relative"]:
        if relative is None:
            raise UserError(
                text(
                    "{name} is itself a percentage, so “{typed}” is unclear. Give a number in its own unit, "
                    "or {size}%rel for a share of the value.",
                    name=spec.name,
                    typed=typed,
                    size=found["size"],
                )
            )
    elif found["percent"]:
        relative = True
    refusal = text("The tolerance of {name} must be a number above 0, such as 0.5 or 2%.", name=spec.name)
    try:
        if relative:
            size = parse_number(ColumnSpec(name=spec.name, kind=Kind.NUMBER), found["size"])
        else:
            size = parse_number(spec, found["size"] + (found["percent"] or ""))
    except UserError:
        raise UserError(refusal) from None
    if size <= 0:
        raise UserError(refusal)
    return Tolerance(size, bool(relative))


def with_tolerances(run: Run, tolerances: Mapping[str, Tolerance | None]) -> Run:
    """The run with new tolerances for the named targets; this very one if nothing changes."""
    merged = {**run.tolerances, **tolerances}
    own = {spec.name: found for spec in run.model.target_specs if (found := merged.get(spec.name))}
    return run if own == run.tolerances else replace(run, tolerances=own)
