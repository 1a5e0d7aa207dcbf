"""The statements with which a generated program checks its inputs and turns them into features."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby

from psobp_desktop.codegen.program import CategoryInput, NumberInput, Program
from psobp_desktop.codegen.translation import Syntax
from psobp_desktop.core.status import Flag

Case = tuple[str, list[str]]  # of an if statement: a condition and its lines


@dataclass(frozen=True, kw_only=True)
class Dialect(Syntax):
    """A language's syntax, with the names and tests that its skeleton uses."""

    flag: str
    lacks_flag: str = ""
    value: str  # of a position from 0
    values: str = "v"
    x: str = "x"  # the variable that holds a number while it is checked
    is_gap: str
    is_no_number: Callable[[NumberInput], str]
    read: Callable[[NumberInput], str]
    valid: Callable[[NumberInput], str] | None = None  # where this is false, the number is not even read
    code: Callable[[CategoryInput], str]  # of the label: 0 for a gap
    scaled: Callable[[NumberInput], str] | None = None

    def reading(self, program: Program) -> list[str]:
        lines = []
        for gap, entry in enumerate(program.inputs, program.op_list.first_gap):
            if isinstance(entry, NumberInput):
                lines += self._number(entry, gap, ruled=not program.stateful)
            else:
                lines += self._category(entry, gap)
        return lines

    def raw(self, entry: NumberInput, reading: str, known: str) -> list[str]:
        """The lines that check a number and its rules for a soft sensor, and leave it in `reading`."""
        taken = [self.assign.format(reading, self.x), self.assign.format(known, self.word("True"))]
        return [
            self.assign.format(known, self.word("False")),
            *self._checked(entry, [], [*taken, *self._alarms(entry, {Flag.RULE})]),
        ]

    def alarms(self, program: Program) -> list[str]:
        """The lines that raise the formulas' flags, once the ops have run."""
        cases = (
            (f"{self.value.format(at)} > 0.5", [self.flag.format(int(flag))]) for flag, at in program.alarms
        )
        return [line for case in cases for line in self.if_lines(case)]

    def _either(self, conditions: Iterable[str]) -> str:
        return f" {self.word('||')} ".join(filter(None, conditions))

    def _any(self, name: str, tests: Iterable[tuple[str, str]]) -> str:
        return self._either(f"{name} {self.word(sign)} {bound}" for sign, bound in tests)

    def _fill(self, name: str, value: str, gap: int) -> list[str]:
        """The lines that fill an input in, and mark its gap at that place among the values."""
        marked = self.assign.format(self.value.format(gap), self.number(1.0))
        return [self.assign.format(name, value), marked, self.assign.format("gaps", "gaps + 1")]

    def _checked(self, entry: NumberInput, if_gap: list[str], if_number: list[str]) -> list[str]:
        fetched, invalid = [self.assign.format(self.x, self.read(entry))], ""
        if self.valid:
            invalid = self.word("!") + self.valid(entry)
            fetched = [
                self.assign.format(self.x, self.number(0.0)),
                *self.if_lines((self.valid(entry), fetched)),
            ]
        codes = self._any(self.x, (("=", self.number(code)) for code in entry.item.spec.gap_codes))
        return fetched + self.if_lines(
            (self._either([invalid, self.is_gap, codes]), [*if_gap, self.flag.format(int(Flag.GAP))]),
            (self.is_no_number(entry), [*if_gap, self.flag.format(int(Flag.NOT_A_NUMBER))]),
            ("", if_number),
        )

    def _alarms(self, entry: NumberInput, flags: set[Flag]) -> list[str]:
        cases = (
            (
                self._any(self.x, ((sign, self.number(at)) for sign, at in tests)),
                [self.flag.format(int(flag))],
            )
            for flag, tests in entry.alarms.items()
            if flag in flags
        )
        return [line for case in cases for line in self.if_lines(case)]

    def _number(self, entry: NumberInput, gap: int, ruled: bool) -> list[str]:
        number, flags = self.number, set(Flag) if ruled else set(Flag) - {Flag.RULE}
        scaled = f"({self.x} - ({number(entry.centre)})) * {number(entry.factor)}"
        return [
            *self._checked(
                entry, self._fill(self.x, number(entry.item.fill), gap), self._alarms(entry, flags)
            ),
            self.assign.format(self.value.format(entry.first), self.scaled(entry) if self.scaled else scaled),
        ]

    def _category(self, entry: CategoryInput, gap: int) -> list[str]:
        commonest = self.assign.format("code", "1")
        outside = self._any("code", [("<", "0"), (">", str(len(entry.labels)))])
        cases: list[Case] = [
            (
                self._any("code", [("=", "0")]),
                [*self._fill("code", "1", gap), self.flag.format(int(Flag.GAP))],
            ),
            (outside, [commonest, self.flag.format(entry.other)]),
        ]
        last = 0
        for flags, alike in groupby(entry.labels.values() if any(entry.labels.values()) else ()):
            last += len(list(alike))  # one branch for a run of labels, as compilers limit their number
            body = [self.flag.format(flags)] + [commonest] * bool(flags & Flag.UNKNOWN)
            cases.append((self._any("code", [("<=", str(last))]), body))
        hot = self.assign.format(self.value.format(f"{entry.first} + code - 1"), self.number(1.0))
        return [
            self.assign.format("code", self.code(entry)),
            *self.if_lines(*cases),
            *self.if_lines((f"code <= {entry.item.width}", [hot])),
        ]
