"""Workbooks for the user to fill in: names in row 1, units in row 2, data from row 3."""

from collections.abc import Sequence
from pathlib import Path

from xlsxwriter.utility import quote_sheetname, xl_range_abs
from xlsxwriter.worksheet import Worksheet

from psobp_desktop.analysis.set_points.steady_state import SteadyModel
from psobp_desktop.analysis.set_points.trials import Trials
from psobp_desktop.core.files import saving
from psobp_desktop.core.language import _, listing
from psobp_desktop.features.encoding import Category, Input, Quantity
from psobp_desktop.model.model import Model
from psobp_desktop.views.colours import MUTED, PALE
from psobp_desktop.views.document import Block, Document, Heading, Paragraph, Section
from psobp_desktop.views.report_parts import verdict_blocks
from psobp_desktop.views.run.tables import inputs_grid, valid_values
from psobp_desktop.views.set_points.answers import set_point_verdict
from psobp_desktop.views.set_points.choices import trials_grid
from psobp_desktop.views.set_points.report import formula_blocks
from psobp_desktop.writers.excel.book import MOST_ROWS, Book, Look
from psobp_desktop.writers.excel.document import add_document
from psobp_desktop.writers.formats import check_suffix
from psobp_desktop.writers.xml_text import printable

_UNIT = Look(colour=MUTED, fill=PALE, align="center", ruled=True, number_format="@")
_TEMPLATE_INPUTS = 4


def save_entry_workbook(model: Model, path: Path) -> None:
    """Save a workbook in which to type the cases that a model should predict."""
    model.refuse_if_forecast()
    steps = [
        _("On the first sheet, type or paste one row for each case, from row 3. Keep rows 1 and 2."),
        _("Use the units of row 2. A value outside the training range is allowed, but gets flagged."),
        _("Save the workbook, then open it on the Predict tab."),
    ]
    targets = listing(spec.name for spec in model.target_specs)
    title = _("Inputs for predicting {targets}", targets=targets)
    book = Book(title)
    sheet = entry_sheet(book, model.inputs)
    _add_instructions(book, title, steps, [Heading(_("Valid input ranges")), inputs_grid(model)])
    add_checks(book, sheet, model.inputs)
    _save(book, path)


def save_trial_workbook(steady: SteadyModel, trials: Trials, path: Path) -> None:
    """Save suggested runs with empty columns for their results.

    It states no kind of result, so that a later one does not replace what was typed into it.
    """
    model = steady.run.model  # a classifier's result is its label, where `steady` has probabilities
    book, specs = Book(_("Next trials")), [own.spec for own in steady.variables] + model.target_specs
    formats = [_entry_format(own.first) for own in steady.variables]
    formats += ["@"] if model.class_head else map(_entry_format, model.targets)
    sheet = _data_sheet(book, [spec.name for spec in specs], [spec.unit for spec in specs], formats)
    for row, settings in enumerate(trials.settings.tolist(), 2):
        for column, (variable, value) in enumerate(zip(steady.variables, settings, strict=True)):
            if variable.is_number or variable.levels:
                book.put(
                    sheet, row, column, value if variable.is_number else variable.levels[int(value)], None
                )
    steps = [
        _("Make the runs on the first sheet. Correct any setting that turned out differently."),
        _("Type each result into the empty columns, and save the workbook."),
        _("Append it to the data in the app, and train again."),
    ]
    reasons = [*verdict_blocks(set_point_verdict(steady, trials)), trials_grid(steady, trials)]
    _add_instructions(book, _("Next trials"), steps, [*reasons, *formula_blocks(trials.problem)])
    _save(book, path)


def save_training_template(path: Path) -> None:
    """Save a workbook in which to type training data."""
    book = Book(_("Training data"))
    inputs = [_("Input {number}", number=number + 1) for number in range(_TEMPLATE_INPUTS)]
    names = [_("Time"), *inputs, _("Target")]
    sheet = _data_sheet(book, names, [""] * len(names), ["yyyy-mm-dd hh:mm", *["General"] * (len(names) - 1)])
    for row, hint in ((0, _("Type this column's name.")), (1, _("Type its unit, or leave this empty."))):
        sheet.data_validation(row, 0, row, len(names) - 1, {"validate": "any", "input_message": hint})
    steps = [
        _("On the first sheet, replace the names in row 1 with your own. Add or delete columns as needed."),
        _("Put units in row 2, or leave it empty. From row 3, give one row for each measurement."),
        _("Inputs are what you set or know: numbers, or categories such as a grade."),
        _("The target is the number to predict. Put it last. There may be several."),
        _("Time is optional. With it, the model is judged on the newest rows."),
        _("Leave a cell empty where a value is missing. Aim for a few hundred rows or more."),
        _("Save the workbook, then open it in the app."),
    ]
    _add_instructions(book, _("Training data"), steps, [])
    _save(book, path)


def entry_sheet(book: Book, inputs: Sequence[Input], results: Sequence[tuple[str, str]] = ()) -> Worksheet:
    """A new sheet with a column for each input, and then for each (name, unit) of `results`."""
    names, units = zip(*((item.spec.name, item.spec.unit) for item in inputs), *results, strict=True)
    return _data_sheet(book, [*names], [*units], [*map(_entry_format, inputs), *["General"] * len(results)])


def _entry_format(item: Input) -> str:
    if isinstance(item, Category):
        return "@"  # or 007 turns into 7, and 1-2 into a date
    return "0.0#%" if item.spec.percent else "General"


def _data_sheet(book: Book, names: list[str], units: list[str], number_formats: list[str]) -> Worksheet:
    sheet = book.add_sheet(_("Data"), landscape=True)
    book.put_header(sheet, names, [18] * len(names), number_formats)
    for column, unit in enumerate(units):
        book.put(sheet, 1, column, unit, _UNIT)
    sheet.freeze_panes("A3")
    sheet.set_selection("A3")
    return sheet


def _add_instructions(book: Book, title: str, steps: list[str], more: list[Block]) -> None:
    numbered = [Paragraph(f"{number}. {step}") for number, step in enumerate(steps, 1)]
    add_document(book, Document(title, [Section(_("Instructions"), [*numbered, *more])]))


def add_checks(book: Book, sheet: Worksheet, inputs: Sequence[Input]) -> None:
    """Make an entry sheet warn of values that the training data did not hold."""
    lists: Worksheet | None = None
    for column, item in enumerate(inputs):
        if isinstance(item, Quantity):
            rule = {"validate": "decimal", "criteria": "between", "minimum": item.low, "maximum": item.high}
        elif item.levels:
            lists = lists or book.add_sheet(_("Categories"))
            lists.hide()
            rule = {"validate": "list", "source": "=" + _named_levels(book, lists, column, item)}
        else:
            continue
        # Excel limits the length of these.
        title, values = _clipped(item.spec.name, 32), f"{valid_values(item)} {item.spec.unit}".strip()
        messages = {
            "input_title": title,
            "input_message": _clipped(_("Training range: {values}", values=values), 255),
            "error_title": title,
            "error_message": _("The model has not seen such a value, so its prediction may be poor."),
            "error_type": "warning",
        }
        sheet.data_validation(2, column, MOST_ROWS - 1, column, rule | messages)


def _named_levels(book: Book, lists: Worksheet, column: int, item: Category) -> str:
    """The name of a new range of levels. A list inside the rule could not hold commas or 256 characters."""
    for row, level in enumerate(sorted(item.levels)):
        book.put(lists, row, column, level)
    name, cells = f"levels_{column + 1}", xl_range_abs(0, column, len(item.levels) - 1, column)
    book.workbook.define_name(name, f"={quote_sheetname(lists.get_name())}!{cells}")
    return name


def _clipped(words: str, most: int) -> str:
    return printable(words).encode("utf-16-le")[: 2 * most].decode("utf-16-le", "ignore")


def _save(book: Book, path: Path) -> None:
    check_suffix(path, [".xlsx"])
    with saving(path) as file:
        file.write(book.packed())
