"""Rules that choose rows: a comparison, a list of labels, or steady running."""

import operator
import re
import unicodedata
from typing import Literal, get_args

import msgspec
import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding
from psobp_desktop.core.language import text
from psobp_desktop.core.names import label_key, match_labels, require_columns
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.features.time_order.durations import parse_duration
from psobp_desktop.features.time_order.timeline import Timeline
from psobp_desktop.reading.typed import parse_number, parse_value

Sign = Literal[">", ">=", "<", "<=", "=", "!="]
SIGNS: tuple[Sign, ...] = get_args(Sign)

_COMPARISONS = dict(
    zip(SIGNS, (operator.gt, operator.ge, operator.lt, operator.le, operator.eq, operator.ne), strict=True)
)
_ROUNDING = 1e-9  # 0.4 - 0.1 is a little more than 0.3


class Rule(msgspec.Struct, frozen=True):
    """A condition on one column that a row must meet to be trained on. A gap breaks no rule.

    A column is steady on a row if its highest and lowest values differ by at most `value`, over that row
    and the `seconds` or `rows` before it.
    """

    column: str
    sign: Literal[Sign, "steady"]
    value: float | str | tuple[str, ...]  # a number, a time in ISO form, or one or several labels
    seconds: float = 0.0
    rows: int = 0

    def __str__(self) -> str:
        return str(self.words)

    @property
    def looks_back(self) -> bool:
        return self.sign == "steady"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.value if isinstance(self.value, tuple) else (str(self.value),)

    @property
    def words(self) -> Finding:
        name = ColumnName(self.column)
        if isinstance(self.value, tuple):
            return finding("rule", name=name, sign=self.sign, value=list(self.value))
        value = self.value if isinstance(self.value, str) else plain(self.value)
        if self.rows:
            return finding("steady_for_rows", name=name, value=value, count=self.rows)
        if self.seconds:
            return finding("steady_for_time", name=name, value=value, minutes=plain(self.seconds / 60))
        return finding("rule", name=name, sign=self.sign, value=value)

    def broken_by(self, column: Column, any_spelling: bool = False) -> np.ndarray:
        """A mask of the rows that fail a comparison. See `unsteady` for a rule that looks back.

        With `any_spelling`, "gas" counts as the category "Gas".
        """
        assert self.sign != "steady"
        if isinstance(self.value, tuple) or column.kind is Kind.CATEGORY:
            import pandas as pd

            key = label_key if any_spelling and column.kind is Kind.CATEGORY else str
            listed, (codes, labels) = set(map(key, self.labels)), pd.factorize(column.values)
            met = np.array([*(key(own) in listed for own in labels), False])[codes] == (self.sign == "=")
        else:
            bound = np.datetime64(str(self.value)) if column.kind is Kind.TIME else self.value
            met = _COMPARISONS[self.sign](column.values, bound)
        return ~met & ~column.gaps

    def unsteady(self, column: Column, timeline: Timeline, timed: bool) -> np.ndarray:
        """A mask of the rows on which the column is not steady.

        In a `timed` table, rows that follow a break too closely fail too: a start-up may hide in it.
        """
        assert isinstance(self.value, float | int)
        # The row before always counts, or rows further apart than the span would all pass.
        ranges = timeline.trailing_ranges(column.values, rows=self.rows or 1)
        if self.seconds:
            ranges = np.fmax(ranges, timeline.trailing_ranges(column.values, seconds=self.seconds))
        moved = ranges > self.value * (1 + _ROUNDING)
        if timed:
            moved |= timeline.history() < self.rows if self.rows else ~timeline.covered(self.seconds)
        return moved


def make_rule(column: Column, sign: Sign, typed: str) -> Rule:
    """The rule that compares a column with a typed value, or with labels that commas part."""
    if column.values.dtype != object:
        return Rule(column.name, sign, parse_value(column.spec, typed))
    return label_rule(column, sign, _typed_labels(column, typed))


def label_rule(column: Column, sign: Sign, labels: list[str]) -> Rule:
    """The rule that keeps (=) or drops (!=) the rows with any of these labels."""
    if sign not in ("=", "!="):
        raise UserError(text("{name} holds categories, which compare only by = or !=.", name=column.name))
    if not labels:
        raise UserError(text("Tick at least one value of {name}.", name=column.name))
    distinct = tuple(sorted(set(labels)))
    return Rule(column.name, sign, distinct if len(distinct) > 1 else distinct[0])


def steady_rule(column: Column, band: str, span: str) -> Rule:
    """The rule that a column has moved by at most `band` over a `span` such as "30 min" or "10 rows"."""
    if column.kind is not Kind.NUMBER:
        raise UserError(text("Only a number column can be steady, and {name} is none.", name=column.name))
    counted = re.fullmatch(r"([0-9]{1,5})\s*(rows?|行)", unicodedata.normalize("NFKC", span).strip().lower())
    seconds, rows = (0.0, int(counted[1])) if counted else (parse_duration(span), 0)
    width = parse_number(column.spec, band)
    if width < 0 or not (seconds or rows):
        raise UserError(text("Steady running needs a band of 0 or more, and a span like 30 min or 10 rows."))
    return Rule(column.name, "steady", width, seconds, rows)


def parse_rule(table: Table, typed: str) -> Rule:
    """The rule in words such as "speed > 0", "grade = A,B" or "speed steady within 2 for 30 min"."""
    if match := re.fullmatch(r"(.+?)\s+steady within\s+(.+?)\s+for\s+(.+)", typed.strip(), re.IGNORECASE):
        return steady_rule(require_columns(table, [match[1]])[0], match[2], match[3])
    match = re.fullmatch(r"(.+?)\s*(>=|<=|!=|==|>|<|=)\s*([^<>=]+)", typed.strip())
    if match is None:
        raise UserError(
            text(
                "“{rule}” is not a rule. Write it like “speed > 0”, “grade = A,B” or "
                "“speed steady within 2 for 30 min”.",
                rule=typed,
            )
        )
    sign = msgspec.convert(match[2].replace("==", "="), Sign)
    return make_rule(require_columns(table, [match[1]])[0], sign, match[3])


def labels_of(column: Column) -> list[str]:
    """The distinct labels of a column, sorted."""
    return sorted(set(column.values.tolist()) - {None})


def _typed_labels(column: Column, typed: str) -> list[str]:
    """The labels in a typed list. One of the column's own that holds a comma stays whole."""
    pieces = re.split("([,，、])", typed)  # with the commas at the odd places
    if len(pieces) == 1:
        value, own = str(parse_value(column.spec, typed)), labels_of(column)
        return [value if value in own else match_labels([value], own)[value] or value]
    known, labels = set(labels_of(column)), []
    while pieces:
        longest_first = ("".join(pieces[:count]).strip() for count in range(len(pieces), 0, -2))
        label = next((words for words in longest_first if words in known), None)
        if label is None:
            raise UserError(
                text("No row has “{value}” in {name}.", value=pieces[0].strip(), name=column.name)
            )
        labels.append(label)
        pieces = pieces[2 * len(re.split("[,，、]", label)) :]
    return labels
