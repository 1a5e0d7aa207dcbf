"""Recognising units, in a cell or in a column's name."""

import re
import unicodedata

from psobp_desktop.core.times import DAY

_SYMBOLS = (
    r"[kMGmcdμunh]?(?:m|g|s|L|l|Pa|bar|W|Wh|J|V|A|VA|var|N|Nm|Hz|mol|S|Ω|t|cal)"
    r"|(?i:°[CF]?|deg(?:rees?)?\.? ?[CF]?|%(?: ?RH)?|‰|(?:wt|vol|mol)\.? ?%|pp[mb]v?|rpm|psi[ag]?|bar[ag]"
    r"|[kM]pa[ag]?|kwh?|kg|atm|torr|(?:[cm]m|in|m) ?(?:Hg|H[23]O|wc|wg)"
    r"|min|sec|hrs?|hours?|days?|seconds?|minutes?|ft|lbs?|gal"
    r"|gpm|mph|miles|volts?|amps?|NTU|dB|cP|cSt|rad|lux|pcs|tons?|percent|Btu|USD|EUR|RMB"
    r"|kgf|kgce|tce|k?Nm|MWh?|[kM]?W·?h|[mμu]g|ml|[kM]pa ?\([ag]\)|°? ?Brix|deg ?K|t|m|h)|[KCFdr]|in|[$€£¥]"
    r"|[千万亿毫微厘]?(?:摄氏度|度|吨|公斤|克|立方米|平方米|米|升|小时|分钟|秒|天|元|帕|瓦时?|伏|安|转|个|件|次)"
    r"|兆帕|兆瓦|标方|公斤力|[毫厘]?米[水汞]柱|华氏度|[万千](?:kWh|N?m|t)"
    r"|(?i:kcal|[GMk]J|hp|oz|yd|bbl|k?scf[mhd]?|cfm|lpm|[tk]ph|tpd|ksi|tonnes?)"
)
# Only a length or a second takes a bare power: T4 is a temper, and N2 a gas.
_TERM = rf"(?:{_SYMBOLS})(?:(?:\^[-−]?|[-−]|(?<=[mMs米])|(?<=(?i:ft|in|yd)))[1-4])?"
_UNIT = re.compile(rf"(?:1/)?{_TERM}(?:(?: ?[/·*.] ?| )\(?{_TERM}\)?){{0,4}}")
_BRACKETED = re.compile(r"[(（\[【]\s*((?:[^()（）\[\]【】]|\([^()]*\))*?)\s*[)）\]】]$")
_AFTER_MARK = re.compile(r"[/,，]\s*(.+?)(?:\s*\(.*\))?$")
_BEFORE_STROKE = re.compile(
    r"(?<=[^A-Za-z0-9/μ])(?:[万千]?[A-Za-zμ°℃][A-Za-z0-9²³·]*|万?[吨元]|千瓦时|[千毫]克|公斤|立方米)$"
)
_RATE_OF_A_LETTER = re.compile(r"[tgL]/[hdtLl]|[gmLr]/(s|min)|[tgW]/c?m[23²³]|[JgN]/(kg|mm[2²]|m[Ll])")
_NO_UNIT = re.compile(r"[-–—/]|:?-{3,}:?|={3,}|无")
_LONGEST_NAME = 200
_SECONDS_IN = {
    "s|secs?|seconds?|秒": 1.0,
    "mins?|minutes?|分钟?": 60.0,
    "h|hrs?|hours?|小?时": 3600.0,
    "d|days?|天": DAY,
}


def is_unit(word: str) -> bool:
    return len(word) < 25 and bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", word)))


def unit_of_cell(cell: str) -> str | None:
    """The unit in a cell of a unit row: "" for a dash, None if it does not look like one."""
    bracketed = _BRACKETED.match(cell[:_LONGEST_NAME])
    inner = bracketed[1] if bracketed else cell
    is_rate = "/" in inner and is_unit(inner.partition("/")[0])  # kg/batch
    if _NO_UNIT.fullmatch(inner):
        return ""
    return inner if bracketed or is_rate or is_unit(inner) else None


def unit_of_name(name: str) -> str:
    """The unit in "T (°C)", "T [K]" or "T/℃"; but the GT of "CO(GT)" is none."""
    name = name[-_LONGEST_NAME:]
    if found := _BRACKETED.search(name):
        inner = found[1]
        square = name[-1] in "]】" and any(map(str.isalpha, inner))
        if is_unit(inner) or (len(inner) < 16 and (square or re.search("[/%°]", inner))):
            return inner
    found = _AFTER_MARK.search(name)
    if not found or not is_unit(found[1]):
        return ""
    unit = _whole_unit(name, found) if name[found.start()] == "/" else found[1]
    # A single letter is more often part of a ratio, such as C/N.
    return "" if re.fullmatch("[A-Za-z]", unit) else unit


def _whole_unit(name: str, found: re.Match[str]) -> str:
    """The unit after a stroke, with its first part where the stroke is the unit's own: "电耗kWh/m3"."""
    before = _BEFORE_STROKE.search(name[: found.start()])
    whole = f"{before[0]}/{found[1]}" if before else ""
    # In "压力p/kPa" and "质量m/kg" the letter is the quantity's symbol, but not in "产量t/h".
    is_symbol = re.match("[A-Za-z]/", whole) and not _RATE_OF_A_LETTER.match(whole)
    return whole if is_unit(whole) and not is_symbol else found[1]


def name_without_unit(name: str) -> str:
    """The "p" of "p (kPa)" or "p/kPa"."""
    unit = unit_of_name(name)
    before, found, after = name.rpartition(unit) if unit else ("", "", "")
    return before.rstrip(" _([（【/,，") + after.lstrip(" )]）】") if found else name


def seconds_in(unit: str) -> float:
    """The length of a unit of time in seconds; 0 for any other unit."""
    return next((size for names, size in _SECONDS_IN.items() if re.fullmatch(names, unit, re.IGNORECASE)), 0)
