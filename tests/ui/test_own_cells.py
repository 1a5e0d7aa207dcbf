"""The window takes Excel's full values, and hands the user's cells back."""

import pandas as pd
import pytest
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from psobp_desktop.reading.assembly.assembling import read_sources
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.study.new_rows.model_reading import with_cells
from psobp_desktop.ui.widgets.cell_view import EXCEL_CELLS, pasted_cells
from psobp_desktop.ui.widgets.table_cells import TableCells
from psobp_desktop.writers.own_columns import own_texts
from tests.reading.test_clipboard import cell, spreadsheet


@pytest.fixture
def clipboard(qapp):
    yield QGuiApplication.clipboard()
    QGuiApplication.clipboard().clear()


def test_pasting_prefers_excels_values(clipboard):
    content = QMimeData()
    content.setText("0.00\n")
    content.setData(EXCEL_CELLS, spreadsheet([cell(0.0035)]))
    clipboard.setMimeData(content)
    assert pasted_cells() == [["0.0035"]]


def test_the_training_table_gets_back_the_cells_that_its_file_still_has(qapp, tmp_path):
    frame = pd.DataFrame({"x": ["1.0", "2.0", "3.0"], "key": ["1.10", "12E3", "15"]})
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    table = read_sources(sources := Sources.of(path))
    assert not table.written
    frame.assign(x=["1.0", "2.0", "4.0"]).to_csv(path, index=False)
    table = with_cells(table, sources)
    assert [own.values.tolist() for own in own_texts(table)] == [["1", "2", "3"], ["1.10", "12E3", "15"]]
    (shown := TableCells()).show_table(table)
    assert shown.cell(1, 1) == "12E3"
    path.unlink()
    assert with_cells(table, sources) is table
