"""How names and labels are compared."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from psobp_desktop.reading.table import ColumnSpec

_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,8})\.[0-9]{1,9}")
_BOOLEANS = {"true": "True", "false": "False"}


def name_key(name: str) -> str:
    """Names match whatever their case, spacing (underscores too) and character width."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def label_of(value: object) -> str:
    """A cell as a category label: 1.0, "1.0" and "1" are the same label, and "001" is another."""
    if isinstance(value, float | np.floating):
        return repr(float(value) + 0.0).removesuffix(".0")
    label = str(value).strip()
    return label_of(float(label)) if _DECIMAL.fullmatch(label) else _BOOLEANS.get(label.lower(), label)


def label_key(label: str) -> str:
    """Equal for "Gas", "gas." and "ｇａｓ". In a short code such as "Co", the case may matter."""
    plain = " ".join(unicodedata.normalize("NFKC", label).split())
    return plain.casefold().removesuffix(".") if re.search("[A-Za-z]{3}", plain) else plain


def match_specs(names: Sequence[str], known: Sequence[ColumnSpec]) -> list[ColumnSpec | None]:
    """The spec of each name: the exact one, else the only one that differs just in spelling."""
    free = {spec.name: spec for spec in known}
    exact = [free.pop(name, None) for name in names]
    by_key = {name_key(name): spec for name, spec in free.items()}
    offered = Counter(map(name_key, free))
    wanted = Counter(name_key(name) for name, spec in zip(names, exact, strict=True) if spec is None)
    return [
        spec or (by_key[key] if offered[key] == wanted[key] == 1 else None)
        for key, spec in zip(map(name_key, names), exact, strict=True)
    ]


def count_matches(names: Sequence[str], known: Sequence[ColumnSpec]) -> int:
    return len({name_key(name) for name in names if name} & {name_key(spec.name) for spec in known})


def unique_names(names: Sequence[str]) -> list[str]:
    """A blank name becomes X3 in the third column, and a second T becomes T (2)."""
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
