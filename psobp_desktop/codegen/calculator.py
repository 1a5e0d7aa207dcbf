"""A workbook whose live formulas predict, with no macros."""

from collections.abc import Iterator
from io import BytesIO
from xml.sax.saxutils import escape

from xlsxwriter.utility import quote_sheetname, xl_col_to_name, xl_range, xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from psobp_desktop.codegen.calculator_formulas import LABELS, ROW, STEPS, WEIGHTS, Formulas, stored_numbers
from psobp_desktop.codegen.calculator_limits import add_spec_cells, spec_names
from psobp_desktop.codegen.program import CategoryInput, Output, Program
from psobp_desktop.codegen.source import accuracy, general_notes
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import _, text
from psobp_desktop.core.results import Result
from psobp_desktop.core.status import OK
from psobp_desktop.views.colours import PALE
from psobp_desktop.views.document import Block, Document, Figure, Grid, Heading, Paragraph, Section
from psobp_desktop.views.run.tables import inputs_grid
from psobp_desktop.writers.excel.book import MOST_COLUMNS, Book, Look, decimal_format
from psobp_desktop.writers.excel.document import add_document
from psobp_desktop.writers.excel.long_table import save_with_rows
from psobp_desktop.writers.templates import add_checks, entry_sheet

_CELLS = 150_000  # of steps, which Excel calculates on opening
_FIRST_ROW = 2  # from 0, under the names and the units
_FEWEST_ROWS, _MOST_ROWS = 50, 1000


def render(program: Program) -> bytes:
    book, inputs = Book(_("Excel calculator"), Result.CALCULATOR), [entry.item for entry in program.inputs]
    units = [program.run.model.target_specs[output.target].unit for output in program.outputs]
    words = [(name, "") for name in ("status", *spec_names(program))]
    sheet = entry_sheet(book, inputs, [*zip(program.result_names, units, strict=True), *words])
    formulas = Formulas(program, quote_sheetname(sheet.get_name()))
    if formulas.width > MOST_COLUMNS:
        raise UserError(text("This model needs more columns than Excel has. Export it in another format."))
    count = min(max(_CELLS // formulas.width // 50 * 50, _FEWEST_ROWS), _MOST_ROWS)
    rows = range(_FIRST_ROW, _FIRST_ROW + count)
    _add_cases(book, sheet, program, formulas, rows)
    add_document(book, _about(program, rows))
    steps = _add_workings(book, program, formulas)
    add_spec_cells(book, sheet, program, formulas, rows)
    add_checks(book, sheet, inputs)
    content, last_cell = BytesIO(), xl_rowcol_to_cell(rows[-1], formulas.width - 1)
    save_with_rows(book, steps, last_cell, lambda _sheet: _step_rows(formulas, rows), content)
    return content.getvalue()


def _step_rows(formulas: Formulas, rows: range) -> Iterator[bytes]:
    """The XML of the steps, too many for a call each. With no stored result, they are calculated."""
    cells = (
        f'<c r="{xl_col_to_name(column)}{ROW}"><f>{escape(formula)}</f><v></v></c>'
        for column, formula in enumerate(formulas.steps())
    )
    line = f'<row r="{ROW}">{"".join(cells)}</row>'
    return (line.replace(ROW, str(row + 1)).encode() for row in rows)


def _add_cases(book: Book, sheet: Worksheet, program: Program, formulas: Formulas, rows: range) -> None:
    """Write the formulas of the results, and the check rows."""
    looks = [
        Look(fill=PALE, align="right", ruled=True, number_format=_number_format(program, output))
        for output in program.outputs
    ]
    formats = [*map(book.format, [*looks, Look(fill=PALE, ruled=True)])]
    answers, first = [*formulas.results(), formulas.status()], len(program.inputs)
    # Protected View calculates nothing, so each formula is stored with its result.
    results: dict[int, list[float | str]] = {}
    for row, check in zip(rows, program.checks, strict=False):
        results[row] = [*program.shown(check), str(OK)]
        for column, value in enumerate(check.inputs):
            book.put(sheet, row, column, value, None)
    for row in rows:
        stored = results.get(row, [""] * len(answers))
        for column, cell in enumerate(zip(answers, formats, stored, strict=True), first):
            sheet.write_formula(row, column, *cell)
    last = first + len(looks)
    sheet.set_column(last, last, 32 if program.run.model.limits else 60)
    status = xl_rowcol_to_cell(rows[0], last, col_abs=True)
    book.tint(sheet, xl_range(rows[0], first, rows[-1], last), f'AND({status}<>"{OK}",{status}<>"")')


def _number_format(program: Program, output: Output) -> str:
    if program.classes:
        return "General" if output.labels else "0.0%"
    head = program.run.model.heads[output.target]
    return "0.00%" if head.target.spec.percent else decimal_format(head.decimals)


def _add_workings(book: Book, program: Program, formulas: Formulas) -> Worksheet:
    """Add the hidden sheets, and give that of the steps, which has only its header so far."""
    steps, weights, labels = (book.add_sheet(title) for title in (STEPS, WEIGHTS, LABELS))
    for sheet in (steps, weights, labels):
        sheet.hide()
    for row, op in enumerate(program.op_list.ops):
        weights.write_row(row, 0, stored_numbers(op))
    for column, name in enumerate(program.op_list.alarms, formulas.alarms):
        book.put(steps, 0, column, name)
    for row, label in enumerate(program.classes):
        book.put(labels, row, formulas.class_labels, label)
    for at, entry in enumerate(program.inputs):
        for first in (formulas.entries, formulas.flags):
            book.put(steps, 0, first + at, entry.item.spec.name)
        own = entry.labels if isinstance(entry, CategoryInput) else {}
        for row, (label, flags) in enumerate(own.items()):
            book.put(labels, row, 2 * at, label)
            book.put(labels, row, 2 * at + 1, int(flags))
    return steps


def _about(program: Program, rows: range) -> Document:
    names = [*(entry.item.spec.name for entry in program.inputs), *program.result_names]
    columns = zip(names, *([*check.inputs, *program.shown(check)] for check in program.checks), strict=True)
    checks = Grid(
        ["", *(_("Check row {number}", number=number + 1) for number in range(len(program.checks)))],
        [[cell if isinstance(cell, str) else Figure(cell) for cell in column] for column in columns],
    )
    notes = [
        _(
            "On the first sheet, type or paste inputs in rows {first} to {last}.",
            first=rows[0] + 1,
            last=rows[-1] + 1,
        ),
        _("The first rows hold the check rows, whose results should equal those below. Type over them."),
        *general_notes(program),
        *(f"{spec.name}: {accuracy(program, at)}" for at, spec in enumerate(program.run.model.target_specs)),
    ]
    blocks: list[Block] = [*map(Paragraph, notes), Heading(_("Valid input ranges"))]
    blocks += [inputs_grid(program.run.model), Heading(_("Check rows")), checks]
    return Document(_("Excel calculator"), [Section(_("Instructions"), blocks)])
