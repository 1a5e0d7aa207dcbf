"""The cost and the constraints, which are written in the formula language of the columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.formulas.expression import Expression
from psobp_desktop.core.formulas.parsing import parse
from psobp_desktop.core.language import text

Columns = Mapping[str, np.ndarray]

ALLOWED_EXCESS = 1e-6  # of a constraint's scale
_STRICTLY = 1e-4  # how far "<" stays from its end, on the same scale

_PLAIN = str.maketrans("＜＞＝！（）［］【】‘’；", "<>=!()[][]'';")
_COMPARISON = re.compile("<>|!=|≠|<=|>=|==|[<>=≤≥]")
_AT_MOST, _AT_LEAST, _EQUAL = ("<", "<=", "≤"), (">", ">=", "≥"), ("=", "==")
_TRUE_OR_FALSE = re.compile(r"\s*(AND|OR|NOT|IF)\s*\(", re.IGNORECASE)


@dataclass(frozen=True)
class TypedExpression:
    """An expression with the text that it was read from."""

    typed: str
    expression: Expression

    def values(self, columns: Columns) -> np.ndarray:
        """The result for each row of the columns, even if it names none."""
        return self.expression.evaluate(columns) + np.zeros(len(next(iter(columns.values()))))


@dataclass(frozen=True)
class Inequality:
    """That `lesser` is at most `greater`."""

    lesser: TypedExpression
    greater: TypedExpression
    scale: float  # how much their difference varies in the training rows
    strict: bool = False
    paired: bool = False  # with its opposite, as half of an equation

    def excess(self, columns: Columns) -> np.ndarray:
        """By how many scales each row breaks it: 0 or less where it holds, 1 where a side is no number."""
        difference = (self.lesser.values(columns) - self.greater.values(columns)) / self.scale
        return np.nan_to_num(difference + _STRICTLY * self.strict, nan=1.0)


@dataclass(frozen=True)
class Constraint:
    """A condition as it was typed, and the inequalities that it comes to."""

    typed: str
    inequalities: tuple[Inequality, ...]

    def excess(self, columns: Columns) -> np.ndarray:
        return np.max([own.excess(columns) for own in self.inequalities], axis=0)


def scale_of(values: np.ndarray) -> float:
    """How much some values vary or, if they do not, how large they are. It is never 0."""
    known = values[np.isfinite(values)]
    size = float(np.abs(known).max(initial=0))
    return float(known.std()) if size and known.std() > 1e-9 * size else size or 1.0


def parse_cost(typed: str, names: Sequence[str]) -> TypedExpression | None:
    if not typed.strip():
        return None
    try:
        return TypedExpression(typed.strip(), parse(typed, names))
    except UserError as error:
        raise UserError(text("The cost cannot be read. {problem}", problem=error.message)) from error


def parse_constraints(entries: Sequence[str], known: Columns) -> tuple[Constraint, ...]:
    """The constraints on the columns whose training rows are `known`. Semicolons part several in an entry."""
    parts = (part for entry in entries for part in _split(entry, re.compile("[;\n]"))[::2])
    return tuple(_constraint(part, known) for part in dict.fromkeys(map(str.strip, parts)) if part)


def _constraint(typed: str, known: Columns) -> Constraint:
    def formula(words: str) -> TypedExpression:
        return TypedExpression(words, parse(words, list(known)))

    try:
        whole, parts = formula(typed), _split(typed.removeprefix("="), _COMPARISON)
        signs = [sign.translate(_PLAIN) for sign in parts[1::2]]
        if signs and set(signs) <= {*_AT_MOST, *_AT_LEAST, *_EQUAL}:
            return Constraint(typed, tuple(_inequalities(list(map(formula, parts[::2])), signs, known)))
        if signs or _TRUE_OR_FALSE.match(parts[0].translate(_PLAIN)):
            return Constraint(typed, (Inequality(formula("0.5"), whole, 1.0),))
        raise UserError(text("It must compare two sides with <=, >= or =."))
    except UserError as error:
        words = text(
            "The constraint “{formula}” cannot be read. {problem}", formula=typed, problem=error.message
        )
        raise UserError(words) from error


def _inequalities(sides: list[TypedExpression], signs: list[str], known: Columns) -> Iterator[Inequality]:
    for (left, right), sign in zip(pairwise(sides), signs, strict=True):
        scale = scale_of(left.values(known) - right.values(known))
        if sign not in _AT_LEAST:
            yield Inequality(left, right, scale, sign == "<", sign in _EQUAL)
        if sign not in _AT_MOST:
            yield Inequality(right, left, scale, sign == ">", sign in _EQUAL)


def _split(typed: str, separator: re.Pattern[str]) -> list[str]:
    """The parts and the separators between them, in turn. Those in brackets or quotes do not count."""
    plain, cuts = typed.translate(_PLAIN), [0]
    unquoted = re.sub("'[^']*'|`[^`]*`", lambda quoted: "_" * len(quoted[0]), plain)
    for found in separator.finditer(unquoted):
        before = unquoted[: found.start()]
        if sum(map(before.count, "([")) == sum(map(before.count, ")]")):
            cuts += found.span()
    return [typed[start:end] for start, end in pairwise([*cuts, len(typed)])]
