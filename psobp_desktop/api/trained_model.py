"""The model that `train` and `load` give."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from psobp_desktop.api.arguments import (
    Data,
    FilePath,
    MissCost,
    MoreSources,
    source_choices,
    table_from,
    typed_decision,
    typed_limits,
    warn_of,
)
from psobp_desktop.core.files import check_destination
from psobp_desktop.core.results import Result
from psobp_desktop.core.table import Kind
from psobp_desktop.evaluation.classes.standing import class_standing
from psobp_desktop.evaluation.standing import standing
from psobp_desktop.evaluation.verdict import model_verdict, verdict
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading.frames import frame_of, untouched_columns, with_words
from psobp_desktop.study.files.model_file import save_run
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.specifications.limit_words import limit_words
from psobp_desktop.study.specifications.limits import with_typed_limits
from psobp_desktop.views.classes.tables import class_figures
from psobp_desktop.views.run.dynamics import sensor_facts
from psobp_desktop.views.run.forecast import step_figures
from psobp_desktop.writers.predictions import prediction_columns, typed_own_columns
from psobp_desktop.writers.replacing import check_replaceable


class TrainedModel:
    """A model with the evidence on it: what a .psobp file holds."""

    def __init__(self, run: Run, sources: Iterable[Path] = ()) -> None:
        self._run, self._sources = run, list(sources)

    def __repr__(self) -> str:
        return f"<TrainedModel {self._run.title.en}: {', '.join(self.targets)}>"

    @property
    def targets(self) -> list[str]:
        return [spec.name for spec in self._run.model.target_specs]

    @property
    def inputs(self) -> list[str]:
        return [item.spec.name for item in self._run.model.given_inputs]

    @property
    def scores(self) -> pd.DataFrame:
        """The figures, with a row for each target and part: train, validation and test."""
        if self._run.classes:
            parts = class_figures(self._run)
            rows = {
                (self.targets[0], part): _single(parts[part])
                for part in ("train", "validation", "test")
                if parts[part]
            }
            return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["target", "part"])
        figures = {
            (name, part): msgspec.structs.asdict(scores)
            for name, own in zip(self.targets, self._run.scores, strict=True)
            for part, scores in (
                ("train", own.model.training),
                ("validation", own.model.validation),
                ("test", own.model.test),
            )
            if scores
        }
        return pd.DataFrame.from_dict(figures, orient="index").rename_axis(["target", "part"])

    @property
    def classes(self) -> list[str]:
        """The labels of a target that is a category; none for numbers."""
        return list(head.labels) if (head := self._run.model.class_head) else []

    @property
    def confusion(self) -> pd.DataFrame:
        """How many of the judged rows of each actual class got each predicted one."""
        counts = class_standing(self._run).scores.confusion if self._run.classes else []
        return pd.DataFrame(
            counts, pd.Index(self.classes, name="actual"), pd.Index(self.classes, name="predicted")
        )

    def with_decision(
        self, *, threshold: float | None = None, catch: float | None = None, miss_cost: MissCost = None
    ) -> "TrainedModel":
        """The classifier with another threshold or cost of a miss, given as to `train`."""
        return TrainedModel(typed_decision(threshold, catch, miss_cost).applied_to(self._run), self._sources)

    @property
    def by_step(self) -> pd.DataFrame:
        """Of a forecast, a row for each target and step: its RMSE, the naive ones', and its interval."""
        found = zip(self.targets, (step_figures(own.by_step) for own in self._run.scores), strict=False)
        rows = {(name, own.pop("step")): own for name, steps in found for own in steps}
        return pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=["target", "step"]))

    @property
    def verdict(self) -> str:
        """How far the model can be trusted: "good", "caution" or "poor", as its worst target is."""
        return model_verdict(self._run).tone.value

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each target: its verdict, its RMSE and each baseline's, and its hit rate.

        For classes, it has their scores and each baseline's accuracy.
        """
        if self._run.classes:
            judged = class_standing(self._run)
            baselines = {"commonest": judged.commonest.accuracy, "logistic": judged.logistic.accuracy}
            row = {"verdict": self.verdict, **_single(msgspec.structs.asdict(judged.scores)), **baselines}
            return pd.DataFrame([row], pd.Index(self.targets, name="target"))
        rows = {}
        for target, name in enumerate(self.targets):
            own, tone = standing(self._run, target), verdict(self._run, target).tone
            hits = {"hit_rate": own.hit_rate} if own.tolerance else {}
            rows[name] = {"verdict": tone.value, "rmse": own.scores.rmse, **own.baselines, **hits}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("target")

    @property
    def verdicts(self) -> dict[str, str]:
        """For each target, in words, how far the model can be trusted."""
        judged = {name: verdict(self._run, target) for target, name in enumerate(self.targets)}
        return {name: " ".join(map(str, [own.headline, *own.details])) for name, own in judged.items()}

    @property
    def notices(self) -> list[str]:
        """What was assumed, left out or noticed in reading and training."""
        return [str(notice) for notice in (*self._run.data.notices, *self._run.notes)]

    @property
    def dynamics(self) -> pd.DataFrame:
        """A soft sensor's dead times and lags, with a row for each path by which an input acts."""
        facts = sensor_facts(self._run.model.derivation)
        frame = pd.DataFrame(facts.get("dynamics", []), columns=["input", "dead_time", "lag", "given"])
        return frame.assign(unit=facts.get("unit")).set_index("input")

    @property
    def limits(self) -> dict[str, str]:
        """The specification limits of each target that has any, in words."""
        model = self._run.model
        limited = (spec for spec in model.target_specs if spec.name in model.limits)
        return {spec.name: str(limit_words(spec, model.limits[spec.name])) for spec in limited}

    def with_limits(self, limits: Mapping[Any, Any]) -> "TrainedModel":
        """The model with other specification limits for the named targets, given as to `train`."""
        return TrainedModel(with_typed_limits(self._run, typed_limits(limits)), self._sources)

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the model file, which the window and the command open too. It replaces only a model."""
        check_destination(Path(path), self._sources)
        if not overwrite:
            check_replaceable(Path(path), Result.MODEL, "overwrite=True")
        save_run(self._run, Path(path))

    def predict(
        self,
        data: Data,
        *,
        sheet: str | None = None,
        read: Mapping[str, Any] | None = None,
        append: MoreSources = None,
        join: MoreSources = None,
    ) -> pd.DataFrame:
        """The columns of `psobp predict`: the data's own, the predictions with intervals, and status."""
        table = table_from(data, source_choices(sheet, read, None, append, join), self._run)
        warn_of(question.cause for question in table.questions)
        prediction = predict(self._run.model, table)
        if isinstance(data, pd.DataFrame) and len(table) == len(data) and not table.options.pivot:
            own = untouched_columns(data, prediction.table)
        else:
            typed = typed_own_columns(self._run, prediction, has_formats=False)
            own = [with_words(each.column) for each in typed]
        frame = frame_of(prediction_columns(self._run, prediction, own))
        if (head := self._run.model.class_head) and head.classes.spec.kind is Kind.NUMBER:
            frame = frame.astype({f"{self.targets[0]}_predicted": "Int64"})
        if isinstance(data, pd.DataFrame) and len(frame) == len(data):  # a forecast has more rows
            frame.index = data.index.set_names([None] * data.index.nlevels)  # a named one is a column too
        return frame


def _single(figures: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a classifier's figures that are not by class."""
    return {name: value for name, value in figures.items() if not isinstance(value, tuple)}
