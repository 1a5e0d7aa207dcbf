import csv
from dataclasses import replace
from datetime import datetime
from threading import Event

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from python_calamine import CalamineWorkbook

from psobp_desktop.cli import main
from psobp_desktop.core.errors import Stopped, UserError
from psobp_desktop.core.language import set_language
from psobp_desktop.core.table import Column, ColumnSpec, Kind
from psobp_desktop.model.prediction import predict
from psobp_desktop.views import column_text
from psobp_desktop.writers.excel import long_table
from psobp_desktop.writers.predictions import save_predictions

NOTES = ["=SUM(A1)", "+x", "-x", "@x", "a\x01b", "_x0041_", 'a "b",\n<c>&', "#N/A", "-5"]
both_formats = pytest.mark.parametrize("name", ["p.csv", "p.xlsx"])


@pytest.fixture(autouse=True)
def several_chunks(monkeypatch):
    monkeypatch.setattr(column_text, "_CHUNK_CELLS", 500)


@pytest.fixture
def prediction(run, table):
    time, speed, *others = table.columns
    speeds, times = speed.values.copy(), time.values.copy()
    speeds[[100, 101]] = np.nan
    times[[1, 2]] = np.array(["NaT", "1850-01-02"], dtype=times.dtype)
    notes = np.array(NOTES + [None] * (len(table) - len(NOTES)), dtype=object)
    columns = [
        replace(time, values=times),
        replace(speed, values=speeds, unreadable={100: "Bad"}),
        *others,
        Column(ColumnSpec(name="Status", kind=Kind.TEXT), notes),
    ]
    return predict(run.model, replace(table, columns=columns))


def saved(run, prediction, path):
    """The columns by name, as another program reads them."""
    save_predictions(run, prediction, path)
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file))
    else:
        rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    return {name: cells for name, *cells in zip(*rows, strict=True)}


@both_formats
def test_every_row_and_digit_is_kept(run, prediction, tmp_path, name):
    set_language("zh")
    columns = saved(run, prediction, tmp_path / name)
    assert list(columns)[-4:] == ["张力_predicted", "张力_low", "张力_high", "status"]
    results = (prediction.predicted, prediction.low, prediction.high)
    for header, expected in zip(list(columns)[-4:-1], results, strict=True):
        assert list(map(float, columns[header])) == expected[:, 1].tolist()
    assert columns["speed"][100:102] == ["Bad", ""]
    assert columns["status"] == [str(prediction.status(row)).replace("正常", "ok") for row in range(120)]
    assert "ok" in columns["status"]


def test_text_cannot_run_from_a_csv_while_negative_numbers_stay_numbers(run, prediction, tmp_path):
    columns = saved(run, prediction, tmp_path / "p.csv")
    assert (tmp_path / "p.csv").read_bytes().startswith(b"\xef\xbb\xbftime,")
    assert columns["Status_original"][: len(NOTES)] == ["'" + note for note in NOTES[:4]] + NOTES[4:]
    assert list(map(float, columns["'@offset"])) == prediction.table["@offset"].values.tolist()
    assert columns["time"][:3] == ["2024-05-01 08:00:00", "", "1850-01-02 00:00:00"]


def test_a_workbook_keeps_text_as_text_and_times_as_times(run, prediction, tmp_path):
    columns = saved(run, prediction, tmp_path / "p.xlsx")
    assert columns["Status_original"][: len(NOTES)] == NOTES
    assert columns["grade"][:2] == ["=1+1", "007"]
    assert columns["time"][:3] == [datetime(2024, 5, 1, 8), "", "1850-01-02 00:00:00"]
    book = load_workbook(tmp_path / "p.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n", "d"}


def test_the_table_is_frozen_filterable_and_tinted_and_the_model_is_named(run, prediction, tmp_path):
    save_predictions(run, prediction, tmp_path / "p.xlsx")
    table, model, _numbers = load_workbook(tmp_path / "p.xlsx")
    assert (table.freeze_panes, table.auto_filter.ref) == ("A2", "A1:N121")
    (tint,) = table.conditional_formatting
    assert (str(tint.sqref), tint.rules[0].formula) == ("A2:N121", ['$N2<>"ok"'])
    assert run.data.fingerprint in [cell for row in model.values for cell in row]
    assert len(model._charts) == 2
    assert load_workbook(tmp_path / "p.xlsx", read_only=True).worksheets[0].max_row == 121


@both_formats
@pytest.mark.parametrize("rows", [0, 1])
def test_a_very_short_table_is_saved(run, table, tmp_path, name, rows):
    short = replace(table, columns=[replace(c, values=c.values[:rows]) for c in table.columns])
    assert len(saved(run, predict(run.model, short), tmp_path / name)["status"]) == rows


def test_rows_past_excels_limit_are_refused(run, prediction, tmp_path, monkeypatch):
    monkeypatch.setattr(long_table, "MOST_ROWS", 120)
    with pytest.raises(UserError) as refusal:
        save_predictions(run, prediction, tmp_path / "p.xlsx")
    assert ".csv" in str(refusal.value.message)
    assert not list(tmp_path.iterdir())


@both_formats
def test_stop_leaves_the_old_file(run, prediction, tmp_path, name):
    (tmp_path / name).write_text("old")
    stop = Event()
    stop.set()
    with pytest.raises(Stopped):
        save_predictions(run, prediction, tmp_path / name, stop)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@given(st.lists(st.floats(allow_infinity=False), min_size=1))
def test_numbers_read_back_exactly(numbers):
    texts = column_text.number_texts(np.array(numbers))
    np.testing.assert_array_equal([float(words or "nan") for words in texts], numbers)


@pytest.mark.parametrize(
    ("form", "last"),
    [
        ("%Y-%m-%dT%H:%M", "2024-03-16T13:00"),
        ("%Y/%m/%d %H:%M:%S", "2024/03/16 13:00:00"),
        ("%d.%m.%Y %H:%M", "2024-03-16 13:00:00"),
        ("%Y-%m-%d %H:%M", datetime(2024, 3, 16, 13)),
    ],
)
def test_the_times_that_a_forecast_adds_are_of_the_files_own_kind(tmp_path, form, last):
    data, model, result = (str(tmp_path / name) for name in ("load.csv", "load.psobp", "result.xlsx"))
    times = pd.date_range("2024-03-04", periods=300, freq="h").strftime(form)
    load = np.sin(np.arange(300) / 4) + np.random.default_rng(0).normal(size=300) / 9
    pd.DataFrame({"time": times, "load": load}).to_csv(data, index=False)
    main(["train", data, "--target", "load", "--forecast", "2", "--method", "linear", "--out", model])
    main(["predict", model, data, "--out", result])
    cells = [cell.value for cell in load_workbook(result).worksheets[0]["A"][1:]]
    assert cells[-1] == last and {type(cell) for cell in cells} == {type(last)}
    assert load_workbook(result).worksheets[0].sheet_view.pane.topLeftCell == "A302"
