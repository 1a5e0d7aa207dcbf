"""How names and labels are compared."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import CHINESE_MARKS, listing, shown_name, text
from psobp_desktop.core.table import Column, ColumnSpec, Table

_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,8})\.[0-9]{1,9}")
_MIXED_CASE = re.compile("[a-z][A-Z]|[A-Z]{2}[a-z]")  # no slip of the Shift key writes this
_WORD = re.compile(r"[a-z]{3}|^(ok|ng|on|no)\.?$", re.IGNORECASE | re.ASCII)
_BOOLEANS = {"true": "True", "false": "False"}


def name_key(name: str) -> str:
    """A key that is equal for names that differ in case, spacing (underscores too) or character width."""
    for stored, shown in CHINESE_MARKS.items():
        name = name.replace(shown, stored)
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def label_of(value: object) -> str:
    """A cell as a category label: 1.0, "1.0" and "1" are the same label, and "001" is another."""
    if isinstance(value, float | np.floating):
        return repr(float(value) + 0.0).removesuffix(".0")
    label = str(value).strip()
    return label_of(float(label)) if _DECIMAL.fullmatch(label) else _BOOLEANS.get(label.lower(), label)


def label_key(label: str) -> str:
    """A key that is equal for "Gas", "gas." and "ｇａｓ". Case may matter in "Co" or "LaA", and is kept."""
    plain = " ".join(unicodedata.normalize("NFKC", label).split())
    is_word = _WORD.search(plain) and not _MIXED_CASE.search(plain)
    return plain.casefold().removesuffix(".") if is_word else plain


def match_labels(labels: Iterable[str], known: Sequence[str]) -> dict[str, str | None]:
    """For each label, the first known one that differs just in spelling. "naoh" can only be "NaOH"."""
    by_key = {label_key(own): own for own in reversed(known)}
    counts = Counter(own.lower() for own in known)
    by_lower_case = {
        own.lower(): own for own in known if counts[own.lower()] == 1 and _MIXED_CASE.search(own)
    }
    return {label: by_key.get(label_key(label)) or by_lower_case.get(label) for label in labels}


def match_names(wanted: Sequence[str], offered: Sequence[str]) -> list[int | None]:
    """The position in `offered` of each wanted name, or None. No position is given twice.

    A name takes its exact match, or else the only free name that differs from it just in spelling.
    """
    free = {name: place for place, name in reversed(list(enumerate(offered)))}
    places = [free.pop(name, None) for name in wanted]
    if None not in places:
        return places
    keys = {index: name_key(name) for index, name in enumerate(wanted) if places[index] is None}
    candidates, rivals = defaultdict(list), Counter(keys.values())
    for name, place in free.items():
        candidates[name_key(name)].append(place)
    for index, key in keys.items():
        if len(candidates[key]) == rivals[key] == 1:
            places[index] = candidates[key][0]
    return places


def find_name(name: str, offered: Sequence[str]) -> int | None:
    """The position of one name, as `match_names` finds it."""
    return offered.index(name) if name in offered else match_names([name], offered)[0]


def match_specs(names: Sequence[str], known: Sequence[ColumnSpec]) -> list[ColumnSpec | None]:
    """The known spec of each name, as `match_names` pairs them, or None."""
    places = match_names(names, [spec.name for spec in known])
    return [None if place is None else known[place] for place in places]


def require_target(name: str, targets: Sequence[ColumnSpec]) -> int:
    """The position of the target that the user named."""
    names = [spec.name for spec in targets]
    if (place := find_name(name, names)) is None:
        known = listing(names, most=12)
        raise UserError(
            text("{name} is not a target of the model. These are: {names}.", name=name, names=known)
        )
    return place


def count_matches(names: Sequence[str], known: Sequence[ColumnSpec]) -> int:
    """How many of the known columns are among the names, in any spelling."""
    return len({name_key(name) for name in names if name} & {name_key(spec.name) for spec in known})


def unique_names(names: Sequence[str]) -> list[str]:
    """The names made distinct: a blank third one becomes X3, and a second T becomes T (2)."""
    given = set(names)
    result: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, name in enumerate(names, 1):
        candidate = stem = name or f"X{position}"
        while candidate in result or (candidate != name and candidate in given):
            copies[stem] += 1
            candidate = f"{stem} ({copies[stem] + 1})"
        result[candidate] = None
    return list(result)


def find_column(table: Table, name: str) -> Column | None:
    place = find_name(name, table.names)
    return None if place is None else table.columns[place]


def require_columns(table: Table, names: Sequence[str]) -> list[Column]:
    """The column of each name. One column never stands in for two different names."""
    wanted = list(dict.fromkeys(names))
    places = zip(wanted, match_names(wanted, table.names), strict=True)
    found = {name: table.columns[place] for name, place in places if place is not None}
    if missing := [name for name in wanted if name not in found]:
        raise UserError(
            text(
                "Missing columns: {missing}. The table has: {present}.",
                missing=listing(missing, most=20),
                present=listing(table.names, most=12),
            )
        )
    return [found[name] for name in names]


def labelled(spec: ColumnSpec) -> str:
    """A column's name with its unit, unless the name has it already."""
    has_unit = re.search(rf"(?<![A-Za-z]){re.escape(spec.unit)}(?![A-Za-z])", spec.name)
    return shown_name(spec.name if has_unit else in_units(spec.name, spec))


def in_units(words: str, spec: ColumnSpec) -> str:
    """The words with the column's unit in parentheses, if it has one."""
    return f"{words} ({spec.unit})" if spec.unit else words
