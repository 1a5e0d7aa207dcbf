"""Telling a unit from a name."""

import re
import unicodedata

_SYMBOLS = (
    r"[kMGmcdμunh]?(?:m|g|s|L|l|Pa|bar|W|Wh|J|V|A|VA|var|N|Nm|Hz|mol|S|Ω|t|cal)"
    r"|(?i:°[CF]?|deg(?:rees?)?\.? ?[CF]?|%(?: ?RH)?|‰|(?:wt|vol|mol)\.? ?%|pp[mb]v?|rpm|psi[ag]?|bar[ag]"
    r"|[kM]pa[ag]?|kwh?|kg|atm|torr|mmHg|inHg|mmH2O|min|sec|hrs?|hours?|days?|seconds?|minutes?|ft|lbs?|gal"
    r"|gpm|mph|miles|volts?|amps?|NTU|dB|cP|cSt|rad|lux|pcs|tons?|percent|Btu|USD|EUR|RMB)|[KCFhdr]|in|[$€£¥]"
    r"|[千万亿毫微厘]?(?:摄氏度|度|吨|公斤|克|立方米|平方米|米|升|小时|分钟|秒|天|元|帕|瓦时?|伏|安|转|个|件|次)"
    r"|兆帕|兆瓦"
)
_TERM = rf"(?:{_SYMBOLS})(?:\^?[-−]?[1-4])?"
_UNIT = re.compile(rf"(?:1/)?{_TERM}(?:(?: ?[/·*.] ?| )\(?{_TERM}\)?){{0,4}}")
_BRACKETED = re.compile(r"[(（\[【]\s*((?:[^()（）\[\]【】]|\([^()]*\))*?)\s*[)）\]】]$")
_AFTER_MARK = re.compile(r"[/,，]\s*(.+?)(?:\s*\(.*\))?$")
_NO_UNIT = re.compile(r"[-–—/]|:?-{3,}:?|={3,}|无")
_LONGEST_NAME = 200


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
    # A single letter is more often part of a ratio, such as C/N.
    if found and is_unit(found[1]) and not re.fullmatch("[A-Za-z]", found[1]):
        return found[1]
    return ""
