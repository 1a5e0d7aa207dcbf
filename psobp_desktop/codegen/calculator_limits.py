"""The calculator's columns that say pass, doubtful or fail, and the hidden sheet of limits behind them."""

from xlsxwriter.utility import xl_col_to_name as letter
from xlsxwriter.utility import xl_range
from xlsxwriter.worksheet import Worksheet

from psobp_desktop.codegen.calculator_formulas import Formulas
from psobp_desktop.codegen.program import CategoryInput, Program
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.results import COLUMN_ENDINGS
from psobp_desktop.core.status import OK
from psobp_desktop.core.verdict import Tone
from psobp_desktop.model.limits import DOUBTFUL, FAIL, PASS, Limit
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading import read_cells
from psobp_desktop.views.colours import PALE, TONE_FILLS
from psobp_desktop.writers.excel.book import Book, Look
from psobp_desktop.writers.predictions import spec_columns

_LIMITS = "Limits"
_OPEN_END = 1e307  # Excel has no infinity


def spec_names(program: Program) -> list[str]:
    return list(_check_results(program))


def add_spec_cells(book: Book, sheet: Worksheet, program: Program, formulas: Formulas, rows: range) -> None:
    """Write the columns of `spec_names`, which follow the status."""
    model, first = program.run.model, len(program.inputs)
    if not model.limits:
        return
    hidden, status = book.add_sheet(_LIMITS), first + len(program.result_names)
    hidden.hide()
    ok, answers = f"${letter(status)}{{row}}", list[str]()
    for target, spec in enumerate(model.target_specs):
        if limit := model.limits.get(spec.name):
            lower, upper = _add_limits(hidden, 2 * len(answers), limit, program, formulas)
            low, high = (f"{letter(first + len(COLUMN_ENDINGS) * target + end)}{{row}}" for end in (1, 2))
            answers.append(
                f'IF(OR({ok}<>"{OK}",{lower}>{upper}),"{DOUBTFUL}",'
                f'IF(AND({low}>={lower},{high}<={upper}),"{PASS}",'
                f'IF(OR({high}<{lower},{low}>{upper}),"{FAIL}","{DOUBTFUL}")))'
            )
    if (count := len(answers)) > 1:
        each = f"{letter(status + 1)}{{row}}:{letter(status + count)}{{row}}"
        rest = f'IF(COUNTIF({each},"{PASS}")={count},"{PASS}","{DOUBTFUL}")'
        answers.append(f'IF(COUNTIF({each},"{FAIL}")>0,"{FAIL}",{rest})')
    look, stored = book.format(Look(fill=PALE, ruled=True)), _check_results(program).values()
    for column, (answer, checks) in enumerate(zip(answers, stored, strict=True), status + 1):
        results = dict(zip(rows, checks, strict=False))
        for row in rows:
            formula = f'IF({ok}="","",{answer})'.format(row=row + 1)
            sheet.write_formula(row, column, formula, look, results.get(row, ""))
    cells, corner = xl_range(rows[0], status + 1, rows[-1], column), f"{letter(status + 1)}{rows[0] + 1}"
    for word, tone in ((PASS, Tone.GOOD), (DOUBTFUL, Tone.CAUTION), (FAIL, Tone.POOR)):
        book.tint(sheet, cells, f'{corner}="{word}"', TONE_FILLS[tone])
    numbers = xl_range(rows[0], first, rows[-1], status)
    book.tint(sheet, numbers, f'${letter(column)}{rows[0] + 1}="{FAIL}"', TONE_FILLS[Tone.POOR])


def _add_limits(
    sheet: Worksheet, column: int, limit: Limit, program: Program, formulas: Formulas
) -> list[str]:
    """Write two columns of limits, a row for each grade, and give the formulas that look up a case's own."""
    ranges, place = [Range() if limit.grades else limit.general], "1"
    for at, entry in enumerate(program.inputs):
        if limit.grades and isinstance(entry, CategoryInput) and entry.item.spec.name == limit.by:
            ranges += map(limit.of_grade, entry.labels)
            place = f"{formulas.label_number(at)}+1"
    for row, own in enumerate(ranges):
        ends = own.ends if own.is_bounded else (1, 0)  # crossed ends stand for no limits
        sheet.write_row(row, column, [min(max(end, -_OPEN_END), _OPEN_END) for end in ends])
    return [f"INDEX({_LIMITS}!${letter(at)}:${letter(at)},{place})" for at in (column, column + 1)]


def _check_results(program: Program) -> dict[str, list[str]]:
    """Each column's name, with the app's words for the check rows."""
    model = program.run.model
    if not model.limits:
        return {}
    cells = [[str(value) for value in check.inputs] for check in program.checks]
    table = read_cells([spec.name for spec in model.input_specs], cells, model.input_specs)
    columns = spec_columns(predict(model, table))
    return {column.name: column.values.tolist() for column in columns if column.values.dtype == object}
