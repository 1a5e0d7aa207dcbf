"""The Python interface: `read_table`, `train` and `load`. The package offers them under its own name."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from psobp_desktop.api.arguments import (
    Data,
    FilePath,
    MissCost,
    MoreSources,
    as_typed,
    by_column,
    column_names,
    direction_entries,
    source_choices,
    table_from,
    typed_decision,
    typed_formulas,
    typed_limits,
    warn_of,
)
from psobp_desktop.api.trained_model import TrainedModel
from psobp_desktop.core.errors import UserError
from psobp_desktop.reading.doubts import require_settled
from psobp_desktop.reading.frames import column_name, frame_of
from psobp_desktop.study.choices import options
from psobp_desktop.study.files.model_file import load_run

__all__ = ["TrainedModel", "UserError", "load", "read_table", "train"]


def read_table(
    path: FilePath,
    *,
    sheet: str | None = None,
    read: Mapping[str, Any] | None = None,
    kinds: Mapping[Any, str] | None = None,
    append: MoreSources = None,
    join: MoreSources = None,
    all_sheets: bool = False,
) -> pd.DataFrame:
    """A data file as the app reads it. The frame's `attrs` hold `units`, `kinds` and `notices`."""
    table = table_from(path, source_choices(sheet, read, kinds, append, join, all_sheets))
    require_settled(table, table.names)
    warn_of(question.cause for question in table.questions)
    frame = frame_of(table.columns)
    frame.attrs["kinds"] = {name: str(kind) for name, kind in table.options.kinds.items()}
    frame.attrs["notices"] = [str(notice) for notice in options.reading_notices(table)]
    return frame


def load(path: FilePath) -> TrainedModel:
    """The model in a .psobp file."""
    return TrainedModel(load_run(Path(path)))


def train(
    data: Data,
    target: Any = None,
    *,
    inputs: Any = None,
    ignore: Any = None,
    known: Any = None,
    rises: Any = None,
    falls: Any = None,
    time: Any = None,
    group: Any = None,
    series: Any = None,
    formulas: Mapping[str, str] | str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    lags: Mapping[Any, Any] | None = None,
    horizon: int | None = None,
    forecast: int | None = None,
    window: str | float | None = None,
    delay: str | float | None = None,
    soft_sensor: bool | None = None,
    lab_delay: str | float | None = None,
    dynamics: Mapping[Any, Any] | None = None,
    sheet: str | None = None,
    read: Mapping[str, Any] | None = None,
    kinds: Mapping[Any, str] | None = None,
    append: MoreSources = None,
    join: MoreSources = None,
    all_sheets: bool = False,
    limits: Mapping[Any, Any] | None = None,
    refresh: bool = False,
    refit: bool = False,
    tolerance: Mapping[Any, float | str] | None = None,
    threshold: float | None = None,
    catch: float | None = None,
    miss_cost: MissCost = None,
    title: str | None = None,
    **settings: Any,
) -> TrainedModel:
    """Train and judge a model on a DataFrame, a data file or a study, as `psobp train` does.

    Each argument is the command's option of that name. `target`, `inputs`, `ignore` and `known` take one
    column or a list. So do `rises` and `falls`; with several targets, they take {column: target or targets}.
    `settings` are those of `--set`, such as `method="pso-bp"`, `hidden=(8, 4)` or `seed=2`.
    """
    source = source_choices(sheet, read, kinds, append, join, all_sheets)
    recipe = options.RecipeChoices(
        targets=column_names(target),
        inputs=column_names(inputs),
        ignore=column_names(ignore),
        known=column_names(known),
        rises=direction_entries(rises),
        falls=direction_entries(falls),
        time=_optional(column_name, time),
        group=_optional(column_name, group),
        series=_optional(column_name, series),
        forecast=_optional(as_typed, forecast),
        formulas=typed_formulas(formulas),
        keep=[keep] if isinstance(keep, str) else list(keep),
        lags=by_column(lags),
        horizon=_optional(as_typed, horizon),
        window=_optional(as_typed, window),
        delay=_optional(as_typed, delay),
        soft_sensor=soft_sensor,
        lab_delay=_optional(as_typed, lab_delay),
        dynamics=by_column(dynamics),
        settings={name: as_typed(value) for name, value in settings.items() if value is not None},
    )
    if isinstance(data, pd.DataFrame):
        options.require_some_target(recipe)
        study, notices = options.new_study(table_from(data, source), None, recipe)
    else:
        study, notices = options.chosen_study(Path(data), source, recipe, refresh)
    doubts = [question.cause for question in study.as_read.questions]
    warn_of(notice for notice in notices if notice in doubts or notice not in study.as_read.notices)
    typed = by_column(tolerance)
    study = options.with_chosen_limits(study, typed_limits(limits or {}))
    study = study if title is None else study.with_title(title)
    study = options.trained_study(
        options.with_typed_tolerances(study, typed), refit, typed_decision(threshold, catch, miss_cost)
    )
    read_from = [] if isinstance(data, pd.DataFrame) else [Path(data).absolute()]
    return TrainedModel(study.runs[0].run, [*read_from, *study.source_paths])


def _optional(convert: Callable[[Any], str], value: Any) -> str | None:
    return None if value is None else convert(value)
