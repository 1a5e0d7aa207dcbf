"""The reading choices that a user can override, declared once for the form and the command line."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Kind, ReadOptions


@dataclass(frozen=True)
class ReadingChoice:
    """One reading option: its label, its usual values, and how a typed value is read."""

    label: Text
    # As typed -> as shown, and its value.
    usual: Mapping[str, tuple[Text | str, Any]] = field(default_factory=dict)
    convert: Callable[[str], Any] | None = None  # for values that are typed freely
    spell: Callable[[Any], str] = str  # the inverse of `convert`

    def parse(self, typed: str) -> Any:
        """The option's value for what was typed. A blank means: work it out from the file."""
        if typed.lower() in self.usual:
            return self.usual[typed.lower()][1]
        try:
            if not typed.strip():
                return None
            if self.convert:
                return self.convert(typed.strip())
        except (ValueError, LookupError):
            pass
        raise UserError(text("{label} cannot be “{value}”.", label=self.label, value=typed))

    def typed(self, value: Any) -> str:
        usual = (typed for typed, (_shown, its_value) in self.usual.items() if its_value == value)
        if isinstance(value, tuple):
            return next(usual, " ".join(map(plain, value)))
        return next(usual, "" if value is None else self.spell(value))


def _header_rows(typed: str) -> int:
    return range(21).index(int(typed))


def _gap_codes(typed: str) -> tuple[float, ...]:
    return tuple(filter(math.isfinite, map(float, re.split(r"[,;，；、\s]+", typed))))


def _zone(typed: str) -> int:
    found = re.fullmatch(r"(?:UTC|GMT|Z)?(?:([-+]?)(1[0-4]|0?\d)(?::?([0-5]\d))?)?", typed, re.IGNORECASE)
    if not found:
        raise ValueError(typed)
    return (60 * int(found[2] or 0) + int(found[3] or 0)) * (-1 if found[1] == "-" else 1)


def _offset(zone: int) -> str:
    return f"{'-' if zone < 0 else '+'}{abs(zone) // 60:02}:{abs(zone) % 60:02}"


def _encoding(typed: str) -> str:
    "".encode(typed)  # LookupError if there is no such encoding
    return typed


_YES_NO = {"no": (text("No"), False), "yes": (text("Yes"), True)}

READING_CHOICES = {
    "header_rows": ReadingChoice(text("Header rows"), convert=_header_rows),
    "cell_range": ReadingChoice(text("Cell range"), convert=str.upper),
    "gap_codes": ReadingChoice(text("Gap codes"), {"none": ("none", ())}, _gap_codes),
    "encoding": ReadingChoice(text("Encoding"), convert=_encoding),
    "separator": ReadingChoice(
        text("Separator"),
        {
            ",": (text("Comma"), ","),
            ";": (text("Semicolon"), ";"),
            "tab": (text("Tab"), "\t"),
            "space": (text("Spaces"), " "),
            "|": ("|", "|"),
        },
    ),
    "decimal": ReadingChoice(text("Decimal mark"), {".": ("1.5", "."), ",": ("1,5", ",")}),
    "date_order": ReadingChoice(
        text("Date order"),
        {"ymd": ("2024-12-31", "ymd"), "dmy": ("31/12/2024", "dmy"), "mdy": ("12/31/2024", "mdy")},
    ),
    "zone": ReadingChoice(text("Time zone"), convert=_zone, spell=_offset),
    "transpose": ReadingChoice(text("Samples in columns"), _YES_NO),
    "pivot": ReadingChoice(text("One column a tag"), _YES_NO),
    "merge_spellings": ReadingChoice(text("Merge labels"), _YES_NO),
    "convert_units": ReadingChoice(text("Convert units"), _YES_NO),
}


def with_choices(options: ReadOptions, entries: Mapping[str, str]) -> ReadOptions:
    """The options with the typed entries, each under its name in `READING_CHOICES`."""
    for name, typed in entries.items():
        if name not in READING_CHOICES:
            raise UserError(
                text(
                    "There is no setting {name}. The settings are: {names}.",
                    name=name,
                    names=listing(READING_CHOICES, most=20),
                )
            )
        options = replace(options, **{name: READING_CHOICES[name].parse(typed)})
    return options


def with_kind(options: ReadOptions, column: str, kind: str) -> ReadOptions:
    if kind not in list(Kind):
        raise UserError(text("A column's kind is one of: {kinds}.", kinds=listing(Kind)))
    return replace(options, kinds=options.kinds | {column: Kind(kind)})
