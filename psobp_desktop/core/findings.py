"""Findings: what a model or study file says of its data and training, as codes with values.

A file holds no sentences, so a later release can reword them, and can tell which columns they name.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, TypeAlias

import msgspec
import numpy as np

from psobp_desktop.core.finding_templates import TEMPLATES
from psobp_desktop.core.language import Text, listing, text


class ColumnName(msgspec.Struct, frozen=True):
    """A value that names a column. Every finding about a column holds one."""

    column: str

    def __str__(self) -> str:
        return self.column


Value: TypeAlias = "str | int | float | ColumnName | Finding | list[Value]"


class Finding(Text, frozen=True):
    """A text that knows the code and the values that it was made from. `finding` makes one."""

    code: str
    values: dict[str, Any]

    @property
    def columns(self) -> set[str]:
        """The columns that it names, at any depth."""
        return set(_columns_in(list(self.values.values())))


def finding(code: str, /, **values: "Value | np.number") -> Finding:
    """The template of `code`, filled in both languages. A list is shown whole; see `listed`."""
    plain = {key: value.item() if isinstance(value, np.generic) else value for key, value in values.items()}
    shown = {
        key: listing(value, most=len(value)) if isinstance(value, list) else value
        for key, value in plain.items()
    }
    words = TEMPLATES[code].format(**shown)
    return Finding(words.en, words.zh, code, plain)


def listed(items: Iterable[Value], most: int = 6) -> Value:
    """A list as a value, cut short if it is long. What is not shown is not stored either."""
    names = list(items)
    return names if len(names) <= most else finding("and_more", names=names[:most], count=len(names) - most)


def listed_columns(names: Iterable[str], most: int = 6) -> Value:
    return listed(map(ColumnName, names), most)


def column_counts(counts: Mapping[str, int]) -> Value:
    """A list such as "Flow (3), Level (12)"."""
    return listed(finding("column_count", name=ColumnName(name), count=n) for name, n in counts.items())


def paragraph(sentences: Iterable[Finding]) -> Finding:
    """The sentences as one finding."""
    return reduce(lambda first, second: finding("sentences", first=first, second=second), sentences)


def stored_finding(found: Finding) -> dict[str, Any]:
    """The finding as plain data: {"code", "values"}, in which a column is {"column"}."""
    return {"code": found.code, "values": {key: _stored(value) for key, value in found.values.items()}}


def restored_finding(stored: Mapping[str, Any]) -> Finding:
    """The inverse of `stored_finding`. One that this release cannot word says so, and is kept as it is."""
    code, values = str(stored.get("code")), stored.get("values")
    values = {key: _restored(value) for key, value in values.items()} if isinstance(values, dict) else {}
    try:
        return finding(code, **values)
    except (KeyError, TypeError, ValueError, OverflowError):
        words = text("A note from a newer release ({code}). Update the program to read it.", code=code)
        return Finding(words.en, words.zh, code, values)


def _stored(value: Value) -> Any:
    if isinstance(value, Finding):
        return stored_finding(value)
    if isinstance(value, ColumnName):
        return {"column": value.column}
    return [_stored(item) for item in value] if isinstance(value, list) else value


def _restored(value: Any) -> Any:
    if isinstance(value, dict) and "code" in value:
        return restored_finding(value)
    if isinstance(value, dict) and "column" in value:
        return ColumnName(str(value["column"]))
    return [_restored(item) for item in value] if isinstance(value, list) else value


def _columns_in(value: Value) -> Iterator[str]:
    if isinstance(value, ColumnName):
        yield value.column
    elif isinstance(value, Finding):
        yield from value.columns
    elif isinstance(value, list):
        for item in value:
            yield from _columns_in(item)
