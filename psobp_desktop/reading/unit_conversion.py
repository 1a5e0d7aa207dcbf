"""Whether two units are one, and how to turn one into the other."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from psobp_desktop.core.table import ColumnSpec


class Conversion(NamedTuple):
    """A value in one unit, times `factor`, plus `offset`, is that value in another."""

    factor: float
    offset: float = 0.0

    def apply(self, values: np.ndarray) -> np.ndarray:
        if self == SAME:
            return values
        converted = values * self.factor + self.offset
        # 14 digits, so that 1.1 bar is the 110 kPa that a person would write.
        with np.errstate(all="ignore"):
            scale = 10.0 ** (13 - np.floor(np.log10(np.abs(converted) + abs(self.offset))))
            return np.where((scale >= 1) & (scale <= 1e22), np.round(converted * scale) / scale, converted)


SAME = Conversion(1.0)

_PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3, "h": 1e2, "d": 0.1, "c": 1e-2, "m": 1e-3, "μ": 1e-6, "n": 1e-9}
# Symbol: the prefixes that are in use with it, its size in base units, and those. A gauge pressure and a
# normal cubic metre have bases of their own, as nothing in a file says how to convert them.
_UNITS: dict[str, tuple[str, float, str]] = {
    "m": ("kdcmμn", 1, "m"),
    "ft": ("", 0.3048, "m"),
    "in": ("", 0.0254, "m"),
    "L": ("kdmμ", 1e-3, "m m m"),
    "Nm³": ("k", 1, "Nm³"),
    "g": ("kmμn", 1, "g"),
    "t": ("k", 1e6, "g"),
    "lb": ("", 453.59237, "g"),
    "s": ("mμ", 1, "s"),
    "min": ("", 60, "s"),
    "h": ("", 3600, "s"),
    "d": ("", 86400, "s"),
    "Pa": ("GMkhm", 1, "Pa"),
    "bar": ("m", 1e5, "Pa"),
    "atm": ("", 101325, "Pa"),
    "psi": ("", 6894.757293168, "Pa"),
    "Torr": ("", 101325 / 760, "Pa"),
    "mmHg": ("", 133.322387415, "Pa"),
    "mmH₂O": ("", 9.80665, "Pa"),
    "at": ("", 98066.5, "Pa"),
    "Pag": ("Mk", 1, "gauge"),
    "barg": ("m", 1e5, "gauge"),
    "psig": ("", 6894.757293168, "gauge"),
    "cP": ("", 1e-3, "Pa s"),
    "W": ("GMkm", 1, "W"),
    "J": ("GMkm", 1, "W s"),
    "Wh": ("GMk", 3600, "W s"),
    "cal": ("GMk", 1, "cal"),
    "N": ("Mkm", 1, "N"),
    "Nm": ("k", 1, "N m"),
    "V": ("Mkmμ", 1, "V"),
    "A": ("kmμ", 1, "A"),
    "VA": ("Mk", 1, "V A"),
    "var": ("Mk", 1, "var"),
    "Ω": ("Mkmμ", 1, "Ω"),
    "mS": ("", 1e-3, "S"),  # a bare S is a second, far more often than not
    "μS": ("", 1e-6, "S"),
    "Hz": ("GMk", 1, "Hz"),
    "mol": ("kmμ", 1, "mol"),
    "%": ("", 1e-2, "share"),
    "‰": ("", 1e-3, "share"),
    "ppm": ("", 1e-6, "share"),
    "ppb": ("", 1e-9, "share"),
    "°C": ("", 1, "degree"),
    "K": ("", 1, "degree"),
    "°F": ("", 5 / 9, "degree"),
}
_SYMBOLS = {
    prefix + symbol: (_PREFIXES.get(prefix, 1) * size, bases.split())
    for symbol, (prefixes, size, bases) in _UNITS.items()
    for prefix in ("", *prefixes)
}
_ABSOLUTE_ZERO = {"°C": -273.15, "°F": -459.67, "K": 0.0}
_MULTIPLES = {"千": 1e3, "万": 1e4, "亿": 1e8, "兆": 1e6, "毫": 1e-3, "微": 1e-6, "厘": 1e-2}
# Other ways to write a term, each a whole term.
_SPELLINGS = {
    r"(°|deg(rees?)?\.?|o)? ?c|celsius|摄氏度": "°C",
    r"(°|deg(rees?)?\.?)? ?f|华氏度": "°F",
    "percent|pct|百分比": "%",
    "hrs?|hours?|小?时": "h",
    "mins|minutes?|分钟?": "min",
    "secs?|seconds?|秒": "s",
    "days?|天|日": "d",
    "tonnes?|吨": "t",
    "公斤": "kg",
    "克": "g",
    "lbs": "lb",
    "米": "m",
    "lit(re|er)s?|升": "L",
    "帕": "Pa",
    "瓦": "W",
    "瓦时": "Wh",
    "volts?|伏": "V",
    "amps?|安": "A",
    "rev|转": "r",
}
# Other ways to write a part of a unit.
_REWRITES = {
    r"\^|\*\*": "",
    "−": "-",
    r"(?i:nm3)|标方|标准?立方米": "Nm³",
    r"(?i:mmh2o)|毫米水柱": "mmH₂O",
    "毫米汞柱": "mmHg",
    r"(?i:kgf/cm2)": "at",
    "立方米?": "m3",
    "平方米": "m2",
    r"(?i:\brpm\b)": "r/min",
    r"(?i:(?<=[^\W\d])(pa|ar|si) ?\(([ag])\))": r"\1\2",
    r"(?i:(pa|bar|psi)a\b)": r"\1",
    r"\bu(?=[gmsSLlAV])": "μ",
    r"(?i:(°|deg(?:rees?)?)\.? ?([cf])\b)": r"°\2",
    r"(?i:(wt|vol|mol)\.? ?%|% ?(wt|vol|mol|rh)|(rh) ?%)": lambda found: f"{found[found.lastindex].lower()}%",
}
# A vague unit, and those that it may stand for.
_VAGUE = {
    "%": {"wt%", "vol%", "mol%", "rh%"},
    "度": {"°C", "kWh", "°"},
    "deg": {"°C", "°"},
    "°": {"°C"},
}
_DIFFERENCE = re.compile(
    r"[Δ△∆差降]|温升|过[热冷]|delta|diff|rise|drop|superheat|subcool|approach|\bdT", re.I
)
_COLDEST_KELVIN = 200  # a column that stays below this may hold differences


class _Meaning(NamedTuple):
    """A unit as a multiple of base units."""

    size: float
    bases: tuple[Counter[str], Counter[str]]  # above and below the stroke: g/kg is not mL/L
    symbol: str  # if the unit is a single one


def same_unit(first: str, second: str) -> bool:
    """Whether two units differ only in spelling, as ℃ and °C or KPa and kPa do. MW and mW do not."""
    joined = [unit.replace(" ", "") for unit in (first, second)]
    if joined != [first, second] and same_unit(*joined):  # k Pa
        return True
    one, other = _meaning(first), _meaning(second)
    if one is None or other is None:
        return _rewritten(first).casefold() == _rewritten(second).casefold()
    if other.symbol in _VAGUE.get(one.symbol, ()) or one.symbol in _VAGUE.get(other.symbol, ()):
        return True
    zeros = {_ABSOLUTE_ZERO.get(meaning.symbol) for meaning in (one, other)}
    return one.bases == other.bases and bool(np.isclose(one.size / other.size, 1)) and len(zeros) == 1


def conversion(unit: str, spec: ColumnSpec) -> Conversion | None:
    """The conversion from `unit` to the column's own, or None where that is not certain."""
    if not unit or not spec.unit or same_unit(unit, spec.unit):
        return SAME
    source, target = _meaning(unit), _meaning(spec.unit)
    if source is None or target is None or source.bases != target.bases or spec.percent:
        return None
    if unit.casefold() == spec.unit.casefold():  # mW for MW is as likely a slip as meant
        return None
    factor = source.size / target.size
    if source.symbol not in _ABSOLUTE_ZERO or target.symbol not in _ABSOLUTE_ZERO:
        return Conversion(factor)
    # A difference of temperatures converts without the offset.
    is_small = target.symbol == "K" and (spec.largest or np.inf) < _COLDEST_KELVIN
    if is_small or _DIFFERENCE.search(spec.name):
        return None
    return Conversion(factor, _ABSOLUTE_ZERO[target.symbol] - factor * _ABSOLUTE_ZERO[source.symbol])


def base_units(unit: str) -> set[str]:
    """The base units above the stroke, such as {"g"} for mg/L."""
    return set(meaning.bases[0]) if unit and (meaning := _meaning(unit)) else set()


def _rewritten(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit.replace("º", "°").replace("˚", "°")).strip()
    for pattern, usual in _REWRITES.items():
        unit = re.sub(pattern, usual, unit)  # type: ignore[call-overload]
    return unit


@lru_cache(maxsize=1024)
def _meaning(unit: str) -> _Meaning | None:
    """What a unit stands for. None if its case leaves that open, as in "mw"."""
    size, bases, symbols = 1.0, (Counter[str](), Counter[str]()), []
    for stroke, part in enumerate(re.split("[/每]", _rewritten(unit))):
        for term, power in re.findall(r"([^\s·⋅•*.()0-9-]+|[0-9]+)((?<![0-9])-?[1-4](?![0-9]))?", part):
            if term == "1":
                continue
            if (found := _term(term)) is None:
                return None
            symbol, factor, own = found
            exponent = int(power or 1) * (-1 if stroke else 1)
            size *= factor**exponent
            bases[exponent < 0].update(own * abs(exponent))
            symbols.append(symbol if exponent == 1 else "")
    return _Meaning(size, bases, symbols[0] if len(symbols) == 1 else "")


def _term(term: str) -> tuple[str, float, list[str]] | None:
    """A term's usual symbol, size and base units. An unknown one, such as "batch", is its own base."""
    if term[0] in _MULTIPLES and term[1:]:
        rest = _term(term[1:])
        return rest and (term, _MULTIPLES[term[0]] * rest[1], rest[2])
    term = next((usual for other, usual in _SPELLINGS.items() if re.fullmatch(other, term, re.I)), term)
    alike = [term] if term in _SYMBOLS else [own for own in _SYMBOLS if own.casefold() == term.casefold()]
    if len(alike) > 1:  # nobody writes a capital M for milli where mega is in use too
        alike = [own for own in alike if own[0] == term[0] == "M"]
        if len(alike) != 1:
            return None
    return (alike[0], *_SYMBOLS[alike[0]]) if alike else (term.casefold(), 1.0, [term.casefold()])
