"""The calculator's formulas. A case has the same row on the first sheet and among the steps.

Columns count from 0.
"""

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letter

from psobp_desktop.codegen.program import CategoryInput, NumberInput, Program
from psobp_desktop.core.language import _
from psobp_desktop.core.status import OK, Flag
from psobp_desktop.model.ops import Op, Opcode

STEPS, WEIGHTS, LABELS = "Steps", "Weights", "Labels"

_FUNCTIONS = {
    Opcode.SUM: "{0}",
    Opcode.TANH: "TANH({0})",
    Opcode.LOGISTIC: "0.5+0.5*TANH(0.5*({0}))",
    Opcode.RELU: "MAX(0,{0})",
    Opcode.ASINH: "SIGN({0})*ASINH(ABS({0}))",  # old versions lose digits on negative arguments
    Opcode.SQUARE: "({0})^2",
    Opcode.ROOT: "SQRT({0})",
    Opcode.EXP: "EXP(MEDIAN(-700,{0},0))+MAX(0,{0})",
    Opcode.FITS: "1*(ABS({0})<1E+36)",
    Opcode.FLOOR: "INT({0}+MIN(2^-48*ABS({0}),0.25))",
    Opcode.LN: "IFERROR(LN({0}),1E+37)",
    Opcode.SIN: "IFERROR(SIN({0}),SIN({0}-2*PI()*INT(({0})/2/PI())))",  # Excel's own stops at 2^27
    Opcode.MAX: "MAX({0},{1})",
    Opcode.GREATER: "1*({0}-{1}>2^-48*ABS({0}))",
    Opcode.PRODUCT: "{0}*{1}",
    Opcode.QUOTIENT: "IF(ABS({0})<1E+36*ABS({1}),{0}/{1},1E+37)",
    Opcode.POWER: "IF({0}>0,IF({1}*LN({0})<83,IFERROR({0}^{1},0),1E+37),1E+37)",
}
ROW = "{row}"  # in `Formulas.steps`, which are written out since they refer to other sheets
_USED, _LIVE = f"$A{ROW}", f"$B{ROW}"


def stored_numbers(op: Op) -> list[float]:
    """An op's row on the sheet of weights. A broken line has its slopes too."""
    if op.function is not Opcode.LINE:
        return op.numbers.tolist()
    knots, heights = op.numbers.reshape(2, -1)
    return [*op.numbers.tolist(), *(np.diff(heights) / np.diff(knots)).tolist(), 0.0]


def _cell(column: int) -> str:
    return f"{letter(column)}{ROW}"


def _in_this_row(sheet: str, column: int) -> str:
    """A cell of another sheet, found by position, so that cutting cells or deleting rows breaks nothing.

    Never for use inside SUMPRODUCT, where Excel makes an array of ROW().
    """
    return f"INDEX({sheet}!${letter(column)}:${letter(column)},ROW())"


def _number(value: float) -> str:
    return f"({value!r})".upper()


class Formulas:
    """The formulas for one case.

    The columns of steps are: in use, answerable; each input's entry, code and flags; each formula's flags;
    values; status.
    """

    def __init__(self, program: Program, sheet: str) -> None:
        self._program, self._sheet, count = program, sheet, len(program.inputs)
        self.entries, self._codes, self.flags, self.alarms = (2 + block * count for block in range(4))
        self.class_labels = 2 * count  # on the sheet of labels, after those of the inputs
        self._values = self.alarms + len(program.op_list.alarms)
        self.width = self._values + program.op_list.size + 1

    def steps(self) -> list[str]:
        inputs = list(enumerate(self._program.inputs))
        entries = f"{_cell(self.entries)}:{_cell(self._codes - 1)}"
        flags = f"{_cell(self.flags)}:{_cell(self.alarms - 1)}"
        words = f"SUMPRODUCT(--({flags}={Flag.NOT_A_NUMBER:d}))"
        return [
            f"SUMPRODUCT(--(LEN({entries})>0))>0",
            f"IF({_USED},AND({words}=0,SUMPRODUCT(--({flags}<>{Flag.GAP:d}))>0),FALSE)",
            *(self._entry(at, entry) for at, entry in inputs),
            *(f"IF({_USED},{self._code(at, entry)},0)" for at, entry in inputs),
            *(f"IF({_USED},{self._flag(at, entry)},0)" for at, entry in inputs),
            *map(self._alarm, self._program.op_list.alarms.values()),
            *(f"IF({_LIVE},{f},0)" for at, entry in inputs for f in self._features(at, entry)),
            *(f"IF({_LIVE},1*({_cell(self.flags + at)}={Flag.GAP:d}),0)" for at, _entry in inputs),
            *(f"IF({_LIVE},{self._op(row, op)},0)" for row, op in enumerate(self._program.op_list.ops, 1)),
            self._wording(),
        ]

    def results(self) -> list[str]:
        live = _in_this_row(STEPS, 1)
        values = [_in_this_row(STEPS, self._values + at) for at in self._program.results.values()]
        if self._program.classes:
            column = letter(self.class_labels)
            values[0] = f"INDEX({LABELS}!${column}:${column},{values[0]})"
        return [f'IF({live},IFERROR({value},""),"")' for value in values]

    def status(self) -> str:
        used, wording = _in_this_row(STEPS, 0), _in_this_row(STEPS, self.width - 1)
        beyond = _("past the prepared rows")
        return f'IF(ISLOGICAL({used}),{wording},"{beyond}")'

    def label_number(self, at: int) -> str:
        """For the first sheet: the number of the label in a category input, or 0."""
        return _in_this_row(STEPS, self._codes + at)

    def _wording(self) -> str:
        """The status in words. Of inputs with one problem, it names the last and counts the others."""
        flags, words = self._flag_cells(), self._program.flags
        answered = f"AND({_LIVE},ISNUMBER({_cell(self.width - 2)}))"
        phrases = [f'IF({answered},"","; {words.pop(Flag.NO_PREDICTION)}")']
        for flag, problem in words.items():
            raised = f"MOD(INT({flags}/{flag:d}),2)"
            name = f"INDEX($A$1:${letter(self._values)}$1,SUMPRODUCT(MAX({raised}*COLUMN({flags}))))"
            count = f"SUMPRODUCT({raised})"
            phrases.append(f'IF({count}=0,"","; {problem}: "&{name}&IF({count}>1," +"&({count}-1),""))')
        return f'IF({_USED},IF(AND({answered},SUM({flags})=0),"{OK}",MID({"&".join(phrases)},3,9999)),"")'

    def _flag_cells(self) -> str:
        return f"{_cell(self.flags)}:{_cell(self._values - 1)}"

    def _entry(self, at: int, entry: NumberInput | CategoryInput) -> str:
        typed = _in_this_row(self._sheet, at)
        if isinstance(entry, NumberInput):
            return f'IF(ISNUMBER({typed}),{typed},IFERROR(TRIM({typed}),"?"))'
        return f'IFERROR(IF(ISLOGICAL({typed}),IF({typed},"True","False"),{typed}&""),"#N/A")'

    def _labels(self, at: int, entry: CategoryInput, column: int) -> str:
        name = letter(2 * at + column)
        return f"{LABELS}!${name}$1:${name}${len(entry.labels) or 1}"

    def _code(self, at: int, entry: NumberInput | CategoryInput) -> str:
        """The formula for whether a number is there, or a label's number (0 for none).

        EXACT has no wildcards.
        """
        x = _cell(self.entries + at)
        if isinstance(entry, NumberInput):
            coded = "".join(f"*({x}<>{_number(code)})" for code in entry.item.spec.gap_codes)
            return f"IF(ISNUMBER({x}),1{coded},0)"
        labels = self._labels(at, entry, 0)
        exact, trimmed = (f"SUMPRODUCT(EXACT({labels},{y})*ROW({labels}))" for y in (x, f"TRIM({x})"))
        return f"IF({exact}>0,{exact},{trimmed})"

    def _flag(self, at: int, entry: NumberInput | CategoryInput) -> str:
        x, code = _cell(self.entries + at), _cell(self._codes + at)
        if isinstance(entry, CategoryInput):
            known = f"IF({code}=0,{entry.other},INDEX({self._labels(at, entry, 1)},{code}))"
            return f'IF(OR(TRIM({x})="",{x}="#N/A"),{Flag.GAP:d},{known})'
        alarms = "+".join(
            f"{flag:d}*OR({','.join(x + sign.replace('!=', '<>') + _number(bound) for sign, bound in tests)})"
            for flag, tests in entry.alarms.items()
        )
        return f'IF({code}=1,{alarms},IF(OR(ISNUMBER({x}),{x}=""),{Flag.GAP:d},{Flag.NOT_A_NUMBER:d}))'

    def _alarm(self, alarms: list[tuple[Flag, int]]) -> str:
        """The sum of a formula column's flags. Several rules may raise the same one."""
        cells: dict[Flag, list[str]] = {}
        for flag, at in alarms:
            cells.setdefault(flag, []).append(_cell(self._values + at))
        return "+".join(f"{flag:d}*MAX({','.join(own)})" for flag, own in cells.items())

    def _features(self, at: int, entry: NumberInput | CategoryInput) -> list[str]:
        x, code = _cell(self.entries + at), _cell(self._codes + at)
        if isinstance(entry, NumberInput):
            item = entry.item
            return [
                f"(IF({code}=1,{x},{_number(item.fill)})-{_number(entry.centre)})*{_number(entry.factor)}"
            ]
        commonest = f"1*OR({code}<=1,{code}>{len(entry.item.levels)})"
        return [commonest, *(f"1*({code}={number})" for number in range(2, entry.item.width + 1))]

    def _op(self, row: int, op: Op) -> str:
        def stored(first: int, count: int = 1) -> str:
            start = f"{WEIGHTS}!${letter(first)}${row}"
            return start if count == 1 else f"{start}:${letter(first + count - 1)}${row}"

        x, count = _cell(self._values + op.first), op.count
        if op.function is Opcode.LINE:
            if count == 1:
                return stored(1)
            knots, heights, slopes = (stored(part * count, count) for part in range(3))
            piece = f"LOOKUP({x},{knots},{heights})+LOOKUP({x},{knots},{slopes})*({x}-LOOKUP({x},{knots}))"
            return f"IF({x}<={stored(0)},{stored(count)},{piece})"
        if op.function >= Opcode.MAX:
            return _FUNCTIONS[op.function].format(x, _cell(self._values + op.first + 1))
        last = _cell(self._values + op.first + count - 1)
        products = f"SUMPRODUCT({x}:{last},{stored(0, count)})" if count > 1 else f"{x}*{stored(0)}"
        return _FUNCTIONS[op.function].format(f"{products}+{stored(count)}")
