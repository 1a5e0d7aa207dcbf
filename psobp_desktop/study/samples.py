"""The simulated data sets that ship with the app: the standard cases, each with its usual set-up."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from msgspec.structs import asdict, replace

from psobp_desktop import RESOURCES
from psobp_desktop.core.language import Language, Text, current_language, text
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import Kind, Table
from psobp_desktop.evaluation.comparison.plan import Comparing
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import Role, named, suggest_roles
from psobp_desktop.features.sensor.steps import SensorSteps, Span
from psobp_desktop.features.steps import Steps
from psobp_desktop.learners.settings import Settings, changed
from psobp_desktop.model.limits import Limit
from psobp_desktop.model.model import Model
from psobp_desktop.study.study import Study

COLUMN_LAB_DELAY = Span(seconds=1800)
COLUMN_HEADERS = (  # in English and in Chinese
    ("Time", "时间"),
    ("Feed flow (t/h)", "进料量 (t/h)"),
    ("Reflux flow (t/h)", "回流量 (t/h)"),
    ("Reboiler steam (t/h)", "再沸器蒸汽量 (t/h)"),
    ("Top pressure (kPa)", "塔顶压力 (kPa)"),
    ("Bottom butane (%)", "塔底丁烷含量 (%)"),
)


@dataclass(frozen=True)
class Sample:
    """A data set that ships with the app, and the way it is set up."""

    key: str
    title: Text
    description: Text
    settings: Mapping[str, str]  # as for --set
    comparing: Comparing
    steps: Steps | None = None
    limits: Range | None = None  # of the target's specification
    known: int = 0  # how many of the first inputs are known in advance

    @property
    def path(self) -> Path:
        """The workbook whose headers are in the current language."""
        return self.path_in(current_language())

    def path_in(self, language: Language) -> Path:
        return RESOURCES / "samples" / f"{self.key}-{language}.xlsx"

    def prepared(self, study: Study) -> Study:
        """A new study of this sample's table, with the sample's roles, settings and plan."""
        study = study.with_recipe(self.set_up(study.table, study.recipe)).with_plan(**asdict(self.comparing))
        targets = named(study.recipe.roles, Role.TARGET)
        return study.with_specifications(limits=dict.fromkeys(targets, self.limits and Limit(self.limits)))

    def set_up(self, table: Table, recipe: Recipe) -> Recipe:
        """The last column is the target, and the other number columns are the inputs."""
        inputs = [column.name for column in table.columns[:-1] if column.kind is Kind.NUMBER]
        return replace(
            recipe,
            roles=suggest_roles(table, table.names[-1:], inputs),
            steps=self.steps or recipe.steps,
            known=tuple(inputs[: self.known]),
            settings=changed(Settings(), self.settings),
        )


SAMPLES = (
    Sample(
        "coating",
        text("Zinc coating weight (simulated)"),
        text("Predict coating weight from air-knife pressure, nozzle distance, line speed and thickness."),
        {"method": "pso-bp", "hidden": "8"},
        Comparing(methods=("pso-bp", "ipso-bp"), scheme="rolling"),
    ),
    Sample(
        "comfort",
        text("Thermal comfort PMV (simulated)"),
        text("Predict the comfort vote PMV, computed by ISO 7730, from the room, activity and clothing."),
        {"method": "bsa-bp", "hidden": "16,8", "epochs": "300"},
        Comparing(methods=("bsa-bp", "pso-bp")),
    ),
    Sample(
        "air",
        text("PM2.5 (simulated)"),
        text("Estimate a day's PM2.5 from the same day's other five pollutants. This is no forecast."),
        {"method": "pso-bp", "hidden": "5", "population": "50"},
        Comparing(methods=("pso-bp",)),
    ),
    Sample(
        "function",
        text("Test function (simulated)"),
        text("Fit y = sin 2x + 0.5 cos 5x + 0.2 x², and compare BP, GA-BP, PSO-BP and GA-PSO-BP."),
        {"method": "ga-pso-bp", "hidden": "8,4", "order": "none"},
        Comparing(methods=("bp", "ga-bp", "pso-bp", "ga-pso-bp")),
    ),
    Sample(
        "air-forecast",
        text("PM2.5 forecast (simulated)"),
        text("Forecast the next 24 hours of air quality, from its past and a forecast of the wind."),
        {},
        Comparing(methods=("auto",), repeats=3),
        Steps(forecast=24),
        known=1,
    ),
    Sample(
        "welds",
        text("Spot welds: pass or fail (simulated)"),
        text("Predict whether a weld passes inspection, from its current, time, force and electrode wear."),
        {"method": "pso-bp", "hidden": "6"},
        Comparing(methods=("pso-bp",)),
    ),
    Sample(
        "column",
        text("Column soft sensor (simulated)"),
        text("Estimate butane between hourly lab results. Then play it in the Monitor."),
        {},
        Comparing(scheme="rolling"),
        Steps(soft_sensor=SensorSteps(lab_delay=COLUMN_LAB_DELAY)),
        Range(high=1.2),
    ),
)


def sequel_path(language: Language) -> Path:
    """The two days that follow the column sample's, to be played in the Monitor."""
    return RESOURCES / "samples" / f"column-sequel-{language}.xlsx"


def playable_for(model: Model) -> Path | None:
    """The simulated days that a model of the column sample can be played on; None for any other model."""
    needed = {spec.name for spec in (*model.derivation.sources, *model.target_specs)}
    languages: tuple[Language, ...] = get_args(Language)
    headers = zip(languages, zip(*COLUMN_HEADERS, strict=True), strict=True)
    return next((sequel_path(language) for language, names in headers if needed <= set(names)), None)


def sample_at(path: Path) -> Sample | None:
    return next((s for s in SAMPLES if path in (s.path_in("en"), s.path_in("zh"))), None)
