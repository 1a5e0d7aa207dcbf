"""Python's arguments as the choices that the command's options would give."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.names import require_columns
from psobp_desktop.core.table import Table
from psobp_desktop.features.formulas import split_formula
from psobp_desktop.reading.doubts import require_settled
from psobp_desktop.reading.frames import column_name, read_frame
from psobp_desktop.study.choices.sources import FurtherSource, SourceChoices
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.decisions import TypedDecision
from psobp_desktop.study.specifications.limits import TypedLimits

FilePath = str | os.PathLike[str]
Data = pd.DataFrame | FilePath
Source = FilePath | Mapping[str, Any]  # a mapping has "path", and the entries of --with
MoreSources = Source | Iterable[Source] | None
MissCost = float | Mapping[Any, float] | None  # of the rarest class, or by label


def table_from(data: Data, source: SourceChoices, run: Run | None = None) -> Table:
    if not isinstance(data, pd.DataFrame):
        return source.assembled(Path(data), run, to_predict=run is not None)[1]
    known = run.model.known_specs if run else []
    if source.sheet or source.append or source.join or source.all_sheets:
        raise UserError(text("sheet, append and join apply to files, and not to a DataFrame."))
    table = read_frame(
        data, source.options(SourceChoices(kinds=data.attrs.get("kinds", {})).options()), list(known)
    )
    require_columns(table, list(source.kinds))
    require_settled(table, (spec.name for spec in known))
    return table


def source_choices(
    sheet: str | None,
    read: Mapping[str, Any] | None,
    kinds: Mapping[Any, str] | None = None,
    append: MoreSources = None,
    join: MoreSources = None,
    all_sheets: bool = False,
) -> SourceChoices:
    return SourceChoices(
        sheet=sheet,
        read={name: as_typed(value) for name, value in (read or {}).items()},
        kinds=by_column(kinds),
        append=_further(append),
        join=_further(join),
        all_sheets=all_sheets,
    )


def _further(given: Any) -> tuple[FurtherSource, ...]:
    def source(own: Source) -> FurtherSource:
        if not isinstance(own, Mapping):
            return FurtherSource(Path(own))
        if "path" not in own:
            raise UserError(text("Each source to append or join needs a path."))
        entries = [(name, as_typed(value)) for name, value in own.items() if name not in ("path", "key")]
        keys = (column_names(own["key"]) or ["none"]) if "key" in own else []
        return FurtherSource(Path(own["path"]), [*entries, *(("key", key) for key in keys)])

    return tuple(map(source, [given] if isinstance(given, str | os.PathLike | Mapping) else given or ()))


def typed_formulas(given: Mapping[str, str] | str | Iterable[str]) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return [(str(name), str(typed)) for name, typed in given.items()]
    return [split_formula(entry) for entry in ([given] if isinstance(given, str) else given)]


def column_names(labels: Any) -> list[str]:
    """One column or several. As in pandas, a tuple is one label of a MultiIndex."""
    several = pd.api.types.is_list_like(labels) and not isinstance(labels, tuple)
    return [] if labels is None else [column_name(label) for label in (labels if several else [labels])]


def direction_entries(columns: Any) -> list[str]:
    """The entries of `--rises` or `--falls`."""
    if not isinstance(columns, Mapping):
        return column_names(columns)
    return [
        f"{column_name(label)}={name}" for label, targets in columns.items() for name in column_names(targets)
    ]


def as_typed(value: Any) -> str:
    """A value as it would be typed on the command line."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return ",".join(map(as_typed, value)) if pd.api.types.is_list_like(value) else str(value)


def by_column(values: Mapping[Any, Any] | None) -> dict[str, str]:
    return {column_name(label): as_typed(own) for label, own in (values or {}).items()}


def typed_limits(limits: Mapping[Any, Any]) -> TypedLimits:
    """Each target's entries as --limit takes them, from a pair of ends, a string, several strings or None."""

    def entries(own: Any) -> list[str]:
        parts = list(own) if pd.api.types.is_list_like(own) else [str(own)]
        if all(isinstance(part, str) for part in parts):
            return parts
        return [":".join("" if end is None else str(end) for end in parts)]

    return {column_name(label): entries(own) for label, own in limits.items()}


def typed_decision(threshold: float | None, catch: float | None, miss_cost: MissCost) -> TypedDecision:
    costs = miss_cost if isinstance(miss_cost, Mapping) else {} if miss_cost is None else {"": miss_cost}
    return TypedDecision(
        threshold=None if threshold is None else str(threshold),
        catch=None if catch is None else str(catch),
        miss_costs=[f"{label}={cost}" for label, cost in costs.items()],
    )


def warn_of(doubts: Iterable[Text]) -> None:
    for doubt in doubts:
        warnings.warn(str(doubt), stacklevel=3)
