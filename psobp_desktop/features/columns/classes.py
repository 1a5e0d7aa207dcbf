"""A target that is a category: when a column is taken as one, and what its classes are."""

import re
from collections.abc import Sequence

import msgspec
import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import ColumnName, Finding, finding, listed
from psobp_desktop.core.language import text
from psobp_desktop.core.names import match_labels
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table

MOST_CLASSES = 50
FEWEST_CLASS_ROWS = 10  # a class with fewer is rare
_FEW_CODES = 12  # more whole numbers than this are seldom codes
_OUTCOME = re.compile(
    r"pass(ed)?|fail(ed|ure)?|(not? ?)?ok|ng|good|bad|accept(ed)?|reject(ed)?|scrap|rework|normal|abnormal"
    r"|fault(y)?|defect(ive)?|(in|on|off|out of)[ -]spec"
    r"|不?合格品?|不?良品?|不?通过|不?正常|异常|故障|正品|次品|废品|报废|返工",
    re.IGNORECASE,
)
_CLASS_NAME = re.compile(
    r"(^|[^a-z])(class|label|target|result|outcome|diagnosis|(fault|failure|defect)s?([ _]?(type|mode))?)$"
    r"|(故障|缺陷|失效)(类型|类别|模式)?$|(结果|结论|判定|标签)$",
    re.IGNORECASE,
)


class Classes(msgspec.Struct, frozen=True):
    """A target's column and the labels of its classes. A class's number is its place among them."""

    spec: ColumnSpec  # of the kind NUMBER for a 0/1 column
    labels: tuple[str, ...]

    def __post_init__(self) -> None:
        if not 2 <= len(self.labels) == len(set(self.labels)):
            raise ValueError("the classes are too few, or repeat")

    def __len__(self) -> int:
        return len(self.labels)

    def codes(self, column: Column) -> np.ndarray:
        """Each row's class number, (rows,): NaN for a gap, and -1 for a label that is none of these."""
        found, which = _labels_in(column)
        matches = match_labels(set(found) - set(self.labels), self.labels)
        numbers = {label: number for number, label in enumerate(self.labels)}
        return np.array([*(numbers.get(matches.get(own) or own, -1) for own in found), np.nan])[which]

    def one_hot(self, codes: np.ndarray) -> np.ndarray:
        """(rows, classes): 1 for a row's own class, 0 for the others, and NaN throughout for a gap."""
        return np.where(np.isnan(codes)[:, None], np.nan, codes[:, None] == np.arange(len(self)))

    def coded(self, column: Column) -> Column:
        """The column as class numbers."""
        return Column(ColumnSpec(name=column.name, kind=Kind.NUMBER), self.codes(column))

    def decoded(self, column: Column) -> Column:
        """The inverse of `coded`."""
        numbers = np.nan_to_num(column.values, nan=-1).astype(int)
        labels = np.array([*self.labels, None], dtype=object)[numbers]
        return Column(ColumnSpec(name=column.name, kind=Kind.CATEGORY), labels)

    def indicators(self, column: Column) -> list[Column]:
        """A 0/1 column for each class of a `coded` one. The first of two would only mirror the second."""
        specs = [ColumnSpec(name=f"{column.name} = {label}", kind=Kind.NUMBER) for label in self.labels]
        return list(map(Column, specs, self.one_hot(column.values).T))[len(self) == 2 :]

    def number(self, typed: str) -> int:
        """The number of the class that a user names."""
        label = typed if typed in self.labels else match_labels([typed], self.labels)[typed]
        if label is None:
            raise UserError(text("{name} has no class {label}.", name=self.spec.name, label=typed))
        return self.labels.index(label)


def is_category(table: Table, name: str) -> bool:
    """Whether a target holds labels, or just 0 and 1 without having been declared a number."""
    column = table[name]
    if column.kind is not Kind.NUMBER:
        return column.kind is not Kind.TIME
    return table.options.kinds.get(name) is not Kind.NUMBER and _whole_values(column) == [0, 1]


def is_outcome(column: Column) -> bool:
    """Whether its labels are all verdicts on a product, such as "pass" and "fail"."""
    return column.kind is Kind.CATEGORY and all(map(_OUTCOME.fullmatch, _labels_in(column)[0]))


def is_likely_class(column: Column) -> bool:
    """Whether its labels or its name say that it holds the classes to predict."""
    named_so = column.kind is Kind.CATEGORY and _CLASS_NAME.search(column.name)
    return (is_outcome(column) or bool(named_so)) and 2 <= len(_labels_in(column)[0]) <= MOST_CLASSES


def may_be_codes(table: Table, name: str) -> list[int]:
    """The few whole numbers of a target that is fitted as a number but may mean classes; else none.

    Only the user can tell, and does so by giving the column's kind.
    """
    if table[name].kind is not Kind.NUMBER or name in table.options.kinds or table[name].spec.unit:
        return []
    values = _whole_values(table[name])
    return values if len(values) > 1 and 3 * len(values) <= len(table) - table[name].gap_count else []


def class_target(table: Table, targets: Sequence[str], numbers_only: bool) -> Column | None:
    """The target that is taken as classes, if any. Such a target has its model to itself.

    Beside other targets, or where the job takes `numbers_only`, a 0/1 column stays a number.
    """
    found = [table[name] for name in targets if is_category(table, name) and not table[name].gaps.all()]
    if len(targets) == 1 and not numbers_only:
        return found[0] if found else None
    for column in found:
        if column.kind is not Kind.NUMBER and numbers_only:
            words = text(
                "A soft sensor or a forecast needs numbers, and {name} holds labels.", name=column.name
            )
            raise UserError(words)
        if column.kind is not Kind.NUMBER:
            words = text(
                "{name} holds classes, and needs a model of its own. Make it the only target.",
                name=column.name,
            )
            raise UserError(words)
    return None


def classes_in(column: Column, rows: np.ndarray) -> Classes:
    """The classes on these rows, in their natural order: 2 comes before 10."""
    found, which = _labels_in(column)
    labels = [found[number] for number in np.unique(which[rows]) if number >= 0]
    if len(labels) > MOST_CLASSES:
        raise UserError(
            text(
                "The target {name} has {count:,} different labels, where {most} classes are the limit.",
                name=column.name,
                count=len(labels),
                most=MOST_CLASSES,
            )
        )
    if len(labels) < 2:
        raise UserError(
            text("The target {name} is constant, so there is nothing to predict.", name=column.name)
        )
    if 2 * len(labels) > len(rows):
        raise UserError(
            text(
                "The target {name} has {count} different labels in {rows} rows. "
                "Each class needs several rows.",
                name=column.name,
                count=len(labels),
                rows=len(rows),
            )
        )
    return Classes(column.spec, tuple(sorted(labels, key=_natural_key)))


def class_notices(classes: Classes, codes: np.ndarray, known: np.ndarray) -> list[Finding]:
    """What was assumed, and which classes are rare. `known` masks the rows that are not test rows."""
    name, notices = ColumnName(classes.spec.name), []
    if classes.spec.kind is Kind.NUMBER:
        notices.append(finding("taken_as_classes", name=name))
    counts = np.bincount(codes[known].astype(int), minlength=len(classes)).tolist()
    pairs = zip(classes.labels, counts, strict=True)
    if rare := [finding("column_count", name=label, count=n) for label, n in pairs if n < FEWEST_CLASS_ROWS]:
        notices.append(finding("rare_classes", name=name, labels=listed(rare), fewest=FEWEST_CLASS_ROWS))
    return notices


def code_notices(table: Table, targets: Sequence[str]) -> list[Finding]:
    """A notice on each number target that may mean classes."""
    return [
        finding(
            "zero_one_as_number" if values == [0, 1] else "taken_as_number",
            name=ColumnName(name),
            count=len(values),
        )
        for name in targets
        if (values := may_be_codes(table, name))
    ]


def _whole_values(column: Column) -> list[int]:
    """Its distinct values, if they are few and all whole; else none."""
    values = column.values[~column.gaps]
    if (values != np.rint(values)).any() or not np.isfinite(values).all():
        return []
    distinct = np.unique(values)
    return [int(value) for value in distinct] if len(distinct) <= _FEW_CODES else []


def _labels_in(column: Column) -> tuple[list[str], np.ndarray]:
    """The distinct labels, and each row's place among them; -1 for a gap."""
    import pandas as pd

    which, found = pd.factorize(column.values)
    return [own if isinstance(own, str) else plain(own + 0) for own in found.tolist()], which


def _natural_key(label: str) -> list[tuple[int, str]]:
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"([0-9]+)", label)]
