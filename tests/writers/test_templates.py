from datetime import datetime, timedelta

import numpy as np
import pytest
from openpyxl import load_workbook

from psobp_desktop.core.language import set_language
from psobp_desktop.features.columns.roles import suggest_roles
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading import read_table
from psobp_desktop.writers.templates import save_entry_workbook, save_training_template


def fill(path, rows, first_row=3):
    book = load_workbook(path)
    for number, row in enumerate(rows, first_row):
        for column, value in enumerate(row, 1):
            cell = book.active.cell(number, column, value)
            if isinstance(value, str):
                cell.data_type = "s"
    book.save(path)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("count", [1, 8])
def test_a_filled_entry_workbook_predicts_like_the_table(run, table, tmp_path, language, count):
    set_language(language)
    path = tmp_path / "entry.xlsx"
    save_entry_workbook(run.model, path)
    fill(path, zip(*(table[spec.name].values[:count] for spec in run.model.input_specs), strict=True))
    entered = predict(run.model, read_table(path, known=run.model.input_specs))
    np.testing.assert_allclose(entered.predicted, predict(run.model, table).predicted[:count])


def test_entries_outside_the_training_data_get_a_warning(run, tmp_path):
    save_entry_workbook(run.model, tmp_path / "entry.xlsx")
    book = load_workbook(tmp_path / "entry.xlsx")
    assert list(book.active.values) == [("speed", "@offset", "grade"), ("m/min", "mm", None)]
    speed, _offset, grade = book.active.data_validations.dataValidation
    known = run.model.inputs[0]
    assert (float(speed.formula1), float(speed.formula2)) == (known.low, known.high)
    assert {speed.errorStyle, grade.errorStyle} == {"warning"}
    ((sheet, cells),) = book.defined_names[grade.formula1].destinations
    assert [cell.value for (cell,) in book[sheet][cells]] == ["007", "=1+1", "A,B", "镀锌"]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("units", [[None] * 6, [None, "kPa", "mm", None, "°C", "g/m²"]])
def test_a_filled_training_template_is_ready_to_train(tmp_path, language, units):
    set_language(language)
    path, numbers = tmp_path / "training.xlsx", np.random.default_rng(0).random((12, 5))
    save_training_template(path)
    rows = [[datetime(2024, 1, 1) + timedelta(hours=hour), *row] for hour, row in enumerate(numbers)]
    fill(path, [units, *rows], first_row=2)
    table = read_table(path)
    roles = suggest_roles(table)
    assert [roles[name] for name in table.names] == ["time", *["input"] * 4, "target"]
    assert [column.spec.unit or None for column in table.columns] == units
    np.testing.assert_allclose(np.array([column.values for column in table.columns[1:]]).T, numbers)
