"""Every setting of a run, declared once for the form, the command line, the model file and the report."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from msgspec import Meta

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.numerals import plain
from psobp_desktop.engine.objective import Objective
from psobp_desktop.engine.swarms.settings import SwarmSettings
from psobp_desktop.engine.trainers.settings import TrainerSettings
from psobp_desktop.features.encoding import Scaling
from psobp_desktop.features.splitting.split import Order
from psobp_desktop.learners.labels import Condition, Group, Label

if TYPE_CHECKING:
    from psobp_desktop.learners.learner import Learner

MOST_UNITS = 1000

_SWITCH = {"on": text("On"), "off": text("Off")}
_SWITCH_WORDS = {
    **dict.fromkeys(("on", "true", "yes", "1", "开", "是"), True),
    **dict.fromkeys(("off", "false", "no", "0", "关", "否"), False),
}
_AUTOMATIC_WORDS = ("auto", "automatic", "自动")  # for a setting that may be None


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """The hyperparameters of every method. `methods.LABELS` has the words for each field."""

    method: str = "auto"
    effort: Literal["quick", "standard", "thorough"] = "standard"
    hidden: Annotated[
        tuple[Annotated[int, Meta(ge=1, le=MOST_UNITS)], ...], Meta(min_length=1, max_length=2)
    ] = (10,)
    test_share: Annotated[float, Meta(ge=0.0, le=0.9)] | None = None  # None: as suits the table
    seed: Annotated[int, Meta(ge=0, le=2**32)] = 1
    plc_kb: Annotated[float, Meta(ge=0, le=100_000)] = 0.0
    order: Order = "auto"
    find_batches: bool = True
    validation_share: Annotated[float, Meta(ge=0.01, le=0.5)] = 0.15
    size_search: Literal["off", "one", "two"] = "off"
    activation: Literal["tanh", "logistic"] = "tanh"
    scaling: Scaling = "z-score"
    objective: Objective = msgspec.field(default_factory=Objective)
    swarm: SwarmSettings = msgspec.field(default_factory=SwarmSettings)
    trainer: TrainerSettings = msgspec.field(default_factory=TrainerSettings)

    @property
    def learner(self) -> "Learner":
        from psobp_desktop.learners.methods import METHODS  # late, since every learner imports this module

        return METHODS[self.method]


@dataclass(frozen=True)
class Setting:
    """One field of `Settings` with its label."""

    name: str  # as `--set` takes it
    attribute: str
    section: str | None  # the field of Settings that holds it, if it is nested
    annotation: Any
    _words: Label

    @property
    def label(self) -> Text:
        return self._words.caption

    @property
    def group(self) -> Group | None:
        return self._words.group

    @property
    def help(self) -> Text:
        return self._words.help

    @property
    def type(self) -> Any:
        return get_args(self._given)[0] if get_origin(self._given) is Annotated else self._given

    @property
    def _is_optional(self) -> bool:
        return get_origin(self.annotation) is Union

    @property
    def _given(self) -> Any:
        """The annotation of a value other than None."""
        return get_args(self.annotation)[0] if self._is_optional else self.annotation

    @property
    def choices(self) -> Mapping[str, Text]:
        return _SWITCH if self.type is bool else self._words.choices

    def value(self, settings: Settings) -> Any:
        return getattr(getattr(settings, self.section) if self.section else settings, self.attribute)

    def set_to(self, settings: Settings, value: Any) -> Settings:
        change = {self.attribute: value}
        if self.section:
            change = {self.section: msgspec.structs.replace(getattr(settings, self.section), **change)}
        return msgspec.structs.replace(settings, **change)

    def typed(self, settings: Settings) -> str:
        """The value as a user would type it."""
        value = self.value(settings)
        if value is None:
            return _AUTOMATIC_WORDS[0]
        if isinstance(value, bool):
            return "on" if value else "off"
        if isinstance(value, tuple):
            return ",".join(map(str, value))
        return plain(value) if isinstance(value, float) else str(value)

    def shown(self, settings: Settings) -> Text | str:
        """The value as a user reads it, in either language."""
        value, typed = self.value(settings), self.typed(settings)
        if value is None:
            return text("auto")
        if isinstance(value, bool):
            return text("on") if value else text("off")
        return self.choices.get(typed, typed)

    def applies(self, settings: Settings) -> bool:
        conditions = self._words.when if isinstance(self._words.when, Sequence) else [self._words.when]
        in_group = self.group is None or _holds(self.group.when, settings)
        return in_group and any(_holds(condition, settings) for condition in conditions)

    def parse(self, typed: str) -> Any:
        entry = unicodedata.normalize("NFKC", typed).strip()
        if self._is_optional and entry.lower() in _AUTOMATIC_WORDS:
            return None
        try:
            value = msgspec.convert(self._literal(entry), self._given)
            if not self._words.choices or value in self.choices:
                return value
        except (ValueError, msgspec.ValidationError):
            pass
        raise UserError(
            text(
                "{label} ({name}) cannot be “{value}”. It must be {allowed}.",
                label=self.label,
                name=self.name,
                value=typed,
                allowed=text("{allowed}, or auto", allowed=self._allowed())
                if self._is_optional
                else self._allowed(),
            )
        )

    def _literal(self, entry: str) -> Any:
        if self.type is bool:
            return _SWITCH_WORDS.get(entry.lower())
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
        limits = get_args(self._given)[1]
        bounds = {"low": plain(limits.ge), "high": plain(limits.le)}
        if self.type is int:
            return text("a whole number from {low} to {high}", **bounds)
        return text("a number between {low} and {high}", **bounds)


def _holds(condition: Condition, settings: Settings) -> bool:
    others = ((declared()[name], values) for name, values in condition.items())
    return all(other.typed(settings) in values and other.applies(settings) for other, values in others)


@cache
def declared() -> dict[str, Setting]:
    """Every setting by its `--set` name, in the order of the form."""
    from psobp_desktop.learners.methods import LABELS

    found: dict[str, Setting] = {}

    def collect(struct: type[msgspec.Struct], section: str | None) -> None:
        for field in msgspec.structs.fields(struct):
            if isinstance(field.type, type) and issubclass(field.type, msgspec.Struct):
                collect(field.type, field.name)
            else:
                name = field.encode_name
                found[name] = Setting(name, field.name, section, field.type, LABELS[name])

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
        settings = item.set_to(settings, item.parse(typed))
    return settings


def without_effect(settings: Settings) -> list[str]:
    """The names of settings that were changed, but do not apply."""
    effective = in_effect(settings)
    return [name for name, item in declared().items() if item.value(settings) != item.value(effective)]


def in_effect(settings: Settings) -> Settings:
    """With the default for all that does not apply, so that a hidden setting changes nothing."""
    effective = Settings()
    for item in declared().values():
        if item.applies(settings):
            effective = item.set_to(effective, item.value(settings))
    return effective
