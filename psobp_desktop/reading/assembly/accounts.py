"""A join in words: what its rows were matched by, and which of them found no row."""

from msgspec import structs

from psobp_desktop.core.findings import Finding, finding, listed_columns
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import JoinReport, JoinRule


def rule_words(rule: JoinRule) -> Finding:
    """What a join matches rows by, such as "by time"."""
    if not rule.key:
        return finding("by_time")
    return finding("by_time_and_key" if rule.by_time else "by_key", names=listed_columns(rule.key))


def offered_rules(report: JoinReport) -> list[JoinRule]:
    """The ways in which a join's rows could be matched, the applied one first."""
    applied = structs.replace(report.plan.rule, age=None)
    keys = [key for key in (applied.key, *((name,) for name in report.shared)) if key]
    by_key = (JoinRule(key=key, by_time=timed) for key in keys for timed in (True, False))
    return list(dict.fromkeys([applied, JoinRule(key=(), by_time=True), *by_key]))


def spelt_age(seconds: float | None) -> str:
    """An age as it can be typed again, such as "3 h"."""
    if seconds is None:
        return ""
    unit, size = next((u, s) for u, s in (("h", 3600), ("min", 60), ("s", 1)) if seconds >= s or s == 1)
    return f"{plain(round(seconds / size, 1))} {unit}"


def join_account(report: JoinReport, rows: int) -> list[Text]:
    """How many joined rows matched, how many of the table's `rows` they reach, and some that did not."""
    counts = text(
        "Matched: {count:,} of {total:,}. As inputs they fill {share}% of the rows.",
        count=report.matched,
        total=report.total,
        share=100 * report.covered // max(rows, 1),
    )
    return [counts, *unmatched_words(report, most=2)]


def unmatched_words(report: JoinReport, most: int = 5) -> list[Text]:
    """A line that names some joined rows which met no row; none if all did."""
    if not report.unmatched:
        return []
    shown = report.unmatched[:most]
    more = ["…"] if report.total - report.matched > len(shown) else []
    return [text("Not matched: {rows}", rows=listing([*shown, *more], most=most + 1))]
