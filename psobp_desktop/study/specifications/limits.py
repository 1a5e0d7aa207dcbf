"""Specification limits as users type them, and how they get into a run."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import listing, text
from psobp_desktop.core.names import find_name, label_of, labelled, require_target
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.features.encoding import UNKNOWN_LEVEL, Category
from psobp_desktop.model.limits import Limit, Limits
from psobp_desktop.model.model import Model
from psobp_desktop.reading.typed import parse_ends, parse_range
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.study.runs.run import Run

TypedLimits = Mapping[str, Sequence[str]]  # for a target's name: "40:60", ":65@grade=A" or "none"

FOR_GRADE = re.compile(r"(?P<limits>.*?)[@＠](?P<by>[^=]+)=(?P<grade>.*)", re.DOTALL)


def with_limits(run: Run, limits: Limits) -> Run:
    """The run with new limits for the named targets; this very one if nothing changes.

    An empty `Limit` takes a target's limits away.
    """
    merged = run.model.limits | limits
    numbers = (head.target.spec for head in run.model.heads)
    own = {spec.name: limit for spec in numbers if (limit := merged.get(spec.name))}
    return run if own == run.model.limits else replace(run, model=replace(run.model, limits=own))


def with_typed_limits(run: Run, typed: TypedLimits) -> Run:
    if typed:
        run.model.refuse_if_classes()
    return with_limits(run, parse_limits(typed, run.model.target_specs, grade_columns(run.model)))


def grade_columns(model: Model) -> list[Category]:
    """The inputs by whose levels limits may differ: the categories, as they are in the predicted row."""
    feeds = zip(model.inputs, model.derivation.feeds, strict=True)
    return [item for item, feed in feeds if isinstance(item, Category) and feed.spec == feed.source]


def make_limit(spec: ColumnSpec, low: str, high: str) -> Range:
    """The limit between two typed ends. A blank end is open."""
    limit = parse_ends(spec, low, high)
    if limit.is_bounded and limit.low == limit.high:
        raise UserError(text("The lower limit of {name} must be below its upper limit.", name=spec.name))
    return limit


def parse_limits(typed: TypedLimits, targets: Sequence[ColumnSpec], categories: Sequence[Category]) -> Limits:
    limits = Limits()
    for name, entries in typed.items():
        spec = targets[require_target(name, targets)]
        for entry in entries:
            limits[spec.name] = _with_entry(limits.get(spec.name, Limit()), entry, spec, categories)
    return limits


def _with_entry(limit: Limit, entry: str, target: ColumnSpec, categories: Sequence[Category]) -> Limit:
    if entry.strip().lower() == "none":
        return Limit()
    graded = FOR_GRADE.fullmatch(entry)
    ends = parse_range(target, graded["limits"] if graded else entry)
    if ends.low == ends.high:
        raise UserError(text("“{typed}” is not a limit. Write it like 40:60, 40: or :60", typed=entry))
    if not graded:
        return replace(limit, general=ends)
    by, grade = _grade(graded["by"].strip(), graded["grade"], categories)
    if limit.by not in ("", by):
        raise UserError(text("The limits of {name} can differ by only one column.", name=target.name))
    return replace(limit, by=by, grades=limit.grades | {grade: ends})


def _grade(name: str, typed: str, categories: Sequence[Category]) -> tuple[str, str]:
    """A category's name and one of its levels, as the table spells them."""
    if (place := find_name(name, [item.spec.name for item in categories])) is None:
        raise UserError(text("Limits can differ only by a category input, and {name} is none.", name=name))
    item = categories[place]
    (code,) = item.codes(np.array([label_of(typed)], dtype=object))
    if code == UNKNOWN_LEVEL:
        raise UserError(
            text(
                "{name} has no grade “{grade}”. It has: {levels}.",
                name=item.spec.name,
                grade=typed,
                levels=listing(item.levels, most=12),
            )
        )
    return item.spec.name, item.levels[int(code)]


def offered_limits(preferences: Preferences, model: Model) -> Limits:
    """The limits that this PC remembers for targets that have none in the model. The user must take them."""
    lacking = [head.target.spec for head in model.heads if head.target.spec.name not in model.limits]
    return {spec.name: Limit(ends) for spec in lacking if (ends := preferences.limits.get(labelled(spec)))}


def remember_limits(preferences: Preferences, model: Model, limits: Limits) -> None:
    """Keep the general limits of the targets that they change, to offer them for other models."""
    for spec in model.target_specs:
        if (limit := limits.get(spec.name)) is not None and limit != model.limits.get(spec.name, Limit()):
            remembered = preferences.limits | {labelled(spec): limit.general}
            preferences.limits = {name: ends for name, ends in remembered.items() if ends.is_bounded}
