"""What a cell's text is, judged by its shape: the text with every digit replaced by 9.

A million cells have few shapes, so each pattern is tried a few times only.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from psobp_desktop.reading.units import is_unit

BLANK, NUMBER, TIME, GAP, WORD = range(5)

# One character for one, so that positions in a shape are positions in the cell.
_NARROW = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), ord(" "))
    | dict.fromkeys(map(ord, "−–—‐‑"), ord("-"))
    | {ord("。"): ord("."), ord("’"): ord("'")}
)
_NINES = bytes.maketrans(b"012345678", b"9" * 9)

NOT_DETECTED = re.compile(
    r"(n[./]? ?d\.?|not detect(ed|able)|non-?detect|undetect(ed|able)|未检出|未检测到|未测出)( ?[(<].*)?"
    r"|([<≤]|below) ?(the )?(l?lo[dq]|[mi]?dl|[qr]l|l\.o\.[dq]\.?|detection( limit)?|limit of \w+)"
    r"|b\.?d\.?l\.?|bl[dq]|bql|traces?|([<≤]|[低小]于)(方法|最低)?(检[出测]|定量)下?限|痕量|微量",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"[,;]*|```\w*")
_GAP = re.compile(
    r"[-?*/\\._#]+|#[A-Z][A-Z/][A-Z/9_ ]*[!?]?|[-+]?(nan|inf|infinity|∞)|-?9\.#\w+|n[./]?[ad]\.?|nat|null"
    r"|none|nil|<na>|\(null\)|missing|bad( \w+)?|err(or)?|invalid|no (good )?(data|value|result|sample)"
    r"|i/o timeout|comm fail|calc failed|shutdown|pt created|scan off|intf shut|not connect(ed)?"
    r"|offline|configure|[-+]?(over|under)( ?range)?|\[-9+\] .*"
    r"|无|空|缺|缺失|缺测|无数据|无效|未检|未测|坏点|坏值|故障|停机",
    re.IGNORECASE,
)
_NUMERAL = re.compile(
    r"'?(?P<limit>[<>≤≥]=?)? ?(?P<open>\()?(?P<sign>[-+])? ?[$€£¥￥]? ?"
    r"(?P<digits>[.,]?9(?:[9.,' ]*9)?\.?)(?P<exponent>[eEdD][-+]9{1,3}|[eE]9{1,3})?"
    r"(?P<minus>-(?!\w))? ?(?P<percent>%)?(?(open)\))(?: ?[$€])? ?(?P<unit>[^9 ].*)?"
)
_WITH_POINT = re.compile(r"(9*|9{1,3}(?P<group>[,' ])999((?P=group)999)*|9{1,2}(,99)+,999)(\.9*)?")
_WITH_COMMA = re.compile(r"(9*|9{1,3}(?P<group>[.' ])999((?P=group)999)*)(,9+)?")

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:\(?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?:星期|周).)\)?,? ?)?"
_CLOCK = (
    r"(?P<before>[上下中]午|晚上|凌晨|早上)? ?(?P<H>9{1,3})[:h.时点](?:(?P<M>99?)分?"
    r"(?:[:.分](?P<S>99?)(?:[.,:](?P<f>9{1,9}))?秒?)?|(?<=[时点]))"
    r" ?(?P<after>[ap]\.?m\.?|[上下]午)? ?(?:Z|UTC|GMT)?(?:(?P<zone>[-+])(?P<zH>99):?(?P<zM>99)?)?"
)
_THEN_CLOCK = rf" ?{_WEEKDAY}(?:[ T,_:-]*(?<!9){_CLOCK})?"
_DATES = [
    re.compile(f"'?{_WEEKDAY}{date}{_THEN_CLOCK}", re.IGNORECASE)
    for date in (
        r"(?P<Y>9999)(?P<s>[-/.]) ?(?P<m>99?)(?P=s) ?(?P<d>99?)\.?",
        r"(?P<a>99?)(?P<s>[-/.]) ?(?P<b>99?)(?P=s) ?(?P<c>9999|99)",
        r"(?P<a>99)(?P<s>/)(?P<b>99?)/(?P<c>9)",
        r"(?P<Y>9999|99) ?年 ?(?P<m>99?) ?月份?(?: ?(?P<d>99?) ?[日号]?)?",
        rf"(?P<d>99?)(?:st|nd|rd|th|\.)?[-/ ]?{_MONTH}[-/, ]*(?P<Y>9999|99)",
        r"(?P<d>99?)-(?P<m>99?)月 ?-(?P<Y>9999|99)",
        rf"{_MONTH}[-/ ](?:(?P<d>99?)(?:st|nd|rd|th)?[-/, ]+)?(?P<Y>9999)",
        rf"(?P<Y>9999)[-/ ]{_MONTH}[-/ ](?P<d>99?)",
    )
] + [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<Y>9999)(?P<m>99)(?P<d>99)[T _](?P<H>99):?(?P<M>99)(?::?(?P<S>99))?Z?",
        r"(?P<Y>9999)[-/](?P<m>99?)[-/](?P<d>99?)[ T](?P<H>99?)",
        r"(?P<Y>9999)[-/](?P<m>99)",
        rf"(?=[^-.]*9(:99|[时点]))(?!.*-){_CLOCK}",  # alone, 8.30 is a number and 08:00-16:00 a shift
    )
]
_LONGEST_VALUE = 60


class Numeral(NamedTuple):
    """The parts of a number in one shape of text."""

    digits: slice  # where the digits stand, with their marks and exponent
    marks: str  # the decimal marks under which it is a number: ".", "," or both
    has_mark: bool
    negative: bool
    percent: bool
    limit: bool  # "<0.01"
    unit: slice | None
    may_be_limit: bool  # "0.30L" is how Chinese laboratories write "<0.30"; 316L is a steel


def narrow(cell: str) -> str:
    """The text with full-width and typographic characters as their plain forms."""
    return cell if cell.isascii() else cell.translate(_NARROW)


def shapes_of(cells: Sequence[str]) -> list[str]:
    if not cells:
        return []
    return narrow("\0".join(cells)).encode(errors="replace").translate(_NINES).decode().split("\0")


@lru_cache(maxsize=4096)
def numeral(shape: str) -> Numeral | None:
    """The parts of the number that a shape spells, or None."""
    found = _NUMERAL.fullmatch(shape) if len(shape) < 400 else None
    if not found or (found["unit"] and not is_unit(found["unit"].replace("9", "3"))):
        return None
    digits = found["digits"]
    marks = "." * bool(_WITH_POINT.fullmatch(digits)) + "," * bool(_WITH_COMMA.fullmatch(digits))
    if not marks:
        return None
    return Numeral(
        slice(found.start("digits"), max(found.end("digits"), found.end("exponent"))),
        marks,
        "." in digits or "," in digits,
        bool(found["open"] or found["minus"] or found["sign"] == "-"),
        bool(found["percent"]),
        bool(found["limit"]),
        slice(*found.span("unit")) if found["unit"] else None,
        found["unit"] == "L" and ("." in digits or len(digits) <= 2),
    )


@lru_cache(maxsize=4096)
def date_fields(shape: str) -> re.Match[str] | None:
    """Where the fields of a date or a time of day stand; a, b and c are those of unknown order."""
    if "9" not in shape or len(shape) > _LONGEST_VALUE:
        return None
    return next(filter(None, (pattern.fullmatch(shape) for pattern in _DATES)), None)


@lru_cache(maxsize=4096)
def type_of(shape: str) -> int:
    """BLANK, NUMBER, TIME, GAP or WORD."""
    if _NOTHING.fullmatch(shape):
        return BLANK
    # "30 mg/L" may be a note or a name; only a whole column of its like makes it a number.
    if (found := numeral(shape)) and (not found.unit or (found.may_be_limit and found.has_mark)):
        return NUMBER
    if date_fields(shape):
        return TIME
    return GAP if _GAP.fullmatch(shape) or NOT_DETECTED.fullmatch(shape) else WORD
