"""The user's own columns beside the predictions: each cell as it was written.

A CSV gets the very texts. Where cells have types, a text becomes a number or a time only if it then still
reads the same, so that neither 007 nor 12E3 does.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.core.written import TEXTS, Written
from psobp_desktop.views.column_text import label_texts, number_texts, restore_words, time_texts, time_unit

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?%?", re.ASCII)
_FIXED = re.compile(r"-?(?:0|[1-9]\d*)(\.\d+)?(%?)", re.ASCII)
_CODE = re.compile(r"0\d+|\d{16,}")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d(\.\d{3}(000)?)?)?)?", re.ASCII)
_MINUTES = "yyyy-mm-dd hh:mm"
_EXACT_DIGITS = 15  # of a spreadsheet


class Typed(NamedTuple):
    """A column whose cells have types, and the spreadsheet's format that shows them as they were written."""

    column: Column
    number_format: str = ""


def own_texts(table: Table) -> list[Column]:
    """The columns for a CSV."""
    return [
        Column(ColumnSpec(name=own.heading, kind=Kind.TEXT), own.texts) if isinstance(own, Written) else own
        for own in _own_columns(table)
    ]


def own_cells(table: Table, used: Collection[str], has_formats: bool) -> list[Typed]:
    """The columns for a workbook or a DataFrame. In `used` columns, 1.10 and 9E2 are numbers too."""
    return [
        _typed(own, table, own.column in used, has_formats) if isinstance(own, Written) else Typed(own)
        for own in _own_columns(table)
    ]


def _own_columns(table: Table) -> list[Written | Column]:
    """The file's columns, and then those that were joined to it or made from it."""
    read = {own.column for own in table.written}
    others = [column for column in table.columns if column.name not in read]
    return [*(_with_future(own, table) for own in table.written), *others]


def _with_future(own: Written, table: Table) -> Written:
    """The cells, continued through the rows that a forecast adds."""
    start = len(own.texts)
    if start == len(table):
        return own
    more = _texts(table[own.column], start) if own.column in table.names else [""] * (len(table) - start)
    if start and own.column in table.names and table[own.column].kind is Kind.TIME:
        more = _written_like(own.texts[-1], _texts(table[own.column], start - 1)[0], more)
    numeric = own.column in table.names and table[own.column].kind is Kind.NUMBER
    is_number = None if own.is_number is None else np.r_[own.is_number, [numeric and bool(t) for t in more]]
    return replace(own, texts=np.concatenate([own.texts, np.array(more, TEXTS)]), is_number=is_number)


def _written_like(cell: str, stamp: str, stamps: list[str]) -> list[str]:
    """ISO `stamps` with the separators of a `cell`, if those are all that sets it apart from its `stamp`."""

    def restyled(own: str) -> str:
        return "".join(new if old.isdigit() else old for old, new in zip(cell, own, strict=False))

    rest = cell[len(stamp) :]
    is_too_coarse = any(own[len(cell) :].strip("0: ") for own in stamps)
    if not (cell and stamp) or is_too_coarse or restyled(stamp) + rest != cell:
        return stamps
    return [own and restyled(own) + rest for own in stamps]


def _texts(column: Column, start: int) -> list[str]:
    values = column.values[start:]
    if values.dtype == object:
        return label_texts(values, str, "")
    texts = time_texts(values, time_unit(column.values)) if column.kind is Kind.TIME else number_texts(values)
    return restore_words(texts, column, slice(start, None), str)


def _typed(own: Written, table: Table, used: bool, has_formats: bool) -> Typed:
    texts = own.texts.tolist()
    read = table[own.column].spec if own.column in table.names else None
    spec = ColumnSpec(name=own.heading, kind=Kind.NUMBER, unit=own.unit)
    in_file = texts[: len(table.written[0].texts)]  # these decide, and a forecast's added times follow suit
    is_iso = read and read.kind is Kind.TIME and any(map(_ISO_TIME.fullmatch, in_file))
    if is_iso and (times := _as_times(own.heading, texts)):
        return times
    numerals, number_format = [""] * len(texts), ""
    if own.is_number is not None:
        numerals = np.where(own.is_number, own.texts, "").tolist()
    elif read is None or read.kind is Kind.NUMBER:
        marked = (
            [text.translate({44: 46, 46: 44}) for text in texts] if read and read.decimal == "," else texts
        )
        found = [text if _NUMBER.fullmatch(text) else "" for text in marked]
        number_format = _common_format(found) if has_formats else ""
        if number_format or all(map(_reads_back, filter(None, set(found)))):
            numerals = found
        elif used:
            numerals = ["" if _CODE.fullmatch(numeral) else numeral for numeral in found]
    if not any(numerals):
        labels = np.array([text or None for text in texts], object)
        return Typed(Column(ColumnSpec(name=own.heading, kind=Kind.TEXT, unit=own.unit), labels))
    values = np.array([_value(numeral) if numeral else np.nan for numeral in numerals])
    if not number_format and any(numeral.endswith("%") for numeral in numerals):
        number_format = "0.0###%"
    return Typed(Column(spec, values, _words(texts, values)), number_format)


def _as_times(name: str, texts: list[str]) -> Typed | None:
    stamps = [text if _ISO_TIME.fullmatch(text) else "" for text in texts]
    try:
        values = np.array(stamps, "M8[ms]")
    except ValueError:  # such as 24:00
        return None
    lengths = set(map(len, stamps)) - {0}
    column = Column(ColumnSpec(name=name, kind=Kind.TIME), values, _words(texts, values))
    return Typed(column, _MINUTES if lengths == {len(_MINUTES)} else "")


def _words(texts: list[str], values: np.ndarray) -> dict[int, str]:
    return {row: texts[row] for row in np.flatnonzero(np.isnan(values)).tolist() if texts[row]}


def _value(numeral: str) -> float:
    return float(f"{float(numeral[:-1]) / 100:.15g}") if numeral.endswith("%") else float(numeral)


def _reads_back(numeral: str) -> bool:
    """Whether it is how a program would write that number."""
    if numeral.endswith("%") or (numeral.lstrip("-").isdigit() and len(numeral) > _EXACT_DIGITS):
        return False
    value = float(numeral)
    return numeral in (repr(value), f"{value:.15g}", np.format_float_positional(value, trim="-"))


def _common_format(numerals: list[str]) -> str:
    """A format such as 0.00 that shows each of these numbers as it is written, if there is one."""
    formats = set()
    for numeral in filter(None, set(numerals)):
        if len(numeral) > _EXACT_DIGITS or not (fixed := _FIXED.fullmatch(numeral)):
            return ""
        formats.add((len(fixed[1] or ""), fixed[2]))
    if len(formats) != 1:
        return ""
    places, sign = formats.pop()
    return "0" + ".".ljust(places, "0")[:places] + sign
