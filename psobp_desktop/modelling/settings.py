"""Every setting of a run, declared once for the form, the command line, the model file and the report."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, get_args

import msgspec

from psobp_desktop.dataset.split import Order
from psobp_desktop.engine.settings import SwarmSettings, TrainerSettings, setting
from psobp_desktop.errors import UserError
from psobp_desktop.language import Text, listing, text
from psobp_desktop.modelling.methods import METHODS
from psobp_desktop.numerals import plain

MOST_UNITS = 1000


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    method: Annotated[str, setting(text("Method"), text("How the model is made."))] = "pso-bp"
    hidden: Annotated[
        tuple[Annotated[int, msgspec.Meta(ge=1, le=MOST_UNITS)], ...],
        setting(
            text("Hidden units"),
            text("Units in the hidden layer, such as 10, or in two layers, such as 8,4."),
            min_length=1,
            max_length=2,
        ),
    ] = (10,)
    test_share: Annotated[
        float,
        setting(text("Test share"), text("The share of rows kept back to judge the model."), ge=0.0, le=0.9),
    ] = 0.2
    seed: Annotated[
        int,
        setting(text("Seed"), text("The same data, settings and seed give the same model."), ge=0, le=2**32),
    ] = 1
    order: Annotated[
        Order,
        setting(
            text("Test rows"),
            text("Automatic: the newest with times or lags, blocks for a log, else random."),
        ),
    ] = "auto"
    validation_share: Annotated[
        float,
        setting(
            text("Validation share"),
            text("The share of the other rows that stops the training and sets the interval."),
            ge=0.01,
            le=0.5,
        ),
    ] = 0.15
    swarm: SwarmSettings = msgspec.field(default_factory=SwarmSettings)
    trainer: TrainerSettings = msgspec.field(default_factory=TrainerSettings)


_CHOICES: dict[str, dict[str, Text]] = {
    "method": {name: method.label for name, method in METHODS.items()},
    "order": {
        "auto": text("Automatic"),
        "time": text("Newest"),
        "blocks": text("Blocks"),
        "none": text("Random"),
    },
}


@dataclass(frozen=True)
class Setting:
    name: str
    section: str | None  # the field of Settings that holds it, if it is nested
    annotation: Any
    meta: msgspec.Meta

    @property
    def label(self) -> Text:
        return (self.meta.extra or {})["label"]

    @property
    def help(self) -> Text:
        return (self.meta.extra or {})["help"]

    @property
    def type(self) -> Any:
        return get_args(self.annotation)[0]

    @property
    def choices(self) -> dict[str, Text]:
        return _CHOICES.get(self.name, {})

    def value(self, settings: Settings) -> Any:
        return getattr(getattr(settings, self.section) if self.section else settings, self.name)

    def typed(self, settings: Settings) -> str:
        """The value as a user would type it."""
        value = self.value(settings)
        if isinstance(value, tuple):
            return ",".join(map(str, value))
        return plain(value) if isinstance(value, float) else str(value)

    def applies(self, settings: Settings) -> bool:
        method = METHODS[settings.method]
        if self.name == "hidden":
            return method.has_network
        return {"swarm": method.searches, "trainer": method.descends, None: True}[self.section]

    def parse(self, typed: str) -> Any:
        entry = unicodedata.normalize("NFKC", typed).strip()
        try:
            value = msgspec.convert(self._literal(entry), self.annotation)
            if not self.choices or value in self.choices:
                return value
        except (ValueError, msgspec.ValidationError):
            pass
        raise UserError(
            text(
                "{label} ({name}) cannot be “{value}”. It must be {allowed}.",
                label=self.label,
                name=self.name,
                value=typed,
                allowed=self._allowed(),
            )
        )

    def _literal(self, entry: str) -> Any:
        if self.choices:
            return entry.lower()
        if self.type is int:
            return int(entry)
        if self.type is float:
            number = float(entry[:-1]) / 100 if entry.endswith("%") else float(entry)
            return number if math.isfinite(number) else None
        return [int(part) for part in re.split(r"(?<=\d)\s*[,、x \-]\s*", entry)]

    def _allowed(self) -> Text:
        if self.choices:
            return text("one of {choices}", choices=listing(self.choices, most=20))
        if self.type not in (int, float):
            return text("one or two whole numbers from 1 to {most}", most=MOST_UNITS)
        low = self.meta.gt if self.meta.ge is None else self.meta.ge
        bounds = {"low": plain(low or 0), "high": plain(self.meta.le or math.inf)}
        if self.type is int:
            return text("a whole number from {low} to {high}", **bounds)
        return text("a number between {low} and {high}", **bounds)


@cache
def declared() -> dict[str, Setting]:
    found: dict[str, Setting] = {}

    def collect(struct: type[msgspec.Struct], section: str | None) -> None:
        for field in msgspec.structs.fields(struct):
            if isinstance(field.type, type) and issubclass(field.type, msgspec.Struct):
                collect(field.type, field.name)
            else:
                found[field.name] = Setting(field.name, section, field.type, get_args(field.type)[1])

    collect(Settings, None)
    return found


def changed(settings: Settings, entries: Mapping[str, str]) -> Settings:
    """`settings` with the typed values of `entries`, each checked against its declaration."""
    for name, typed in entries.items():
        item = declared().get(name.replace("-", "_"))
        if item is None:
            raise UserError(
                text(
                    "There is no setting {name}. The settings are: {names}.",
                    name=name,
                    names=listing(declared(), most=100),
                )
            )
        change = {item.name: item.parse(typed)}
        if item.section:
            change = {item.section: msgspec.structs.replace(getattr(settings, item.section), **change)}
        settings = msgspec.structs.replace(settings, **change)
    return settings
