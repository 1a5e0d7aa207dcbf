from dataclasses import replace

import numpy as np
import pytest
from openpyxl import load_workbook

from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import Column, ColumnSpec, Kind
from psobp_desktop.model.limits import Limit
from psobp_desktop.model.prediction import judged, predict
from psobp_desktop.study.specifications.limits import with_limits
from psobp_desktop.views.charts import Chart, Style
from psobp_desktop.views.document import Grid, Paragraph
from psobp_desktop.views.predictions.report import prediction_report
from psobp_desktop.writers.predictions import save_predictions


def resized(table, rows):
    return replace(table, columns=[replace(c, values=np.resize(c.values, rows)) for c in table.columns])


def _is_outside(row):
    return "Outside limits" in row or "Probably outside" in row


def limited(run, prediction, limits):
    return judged(with_limits(run, {"张力": Limit(limits)}).model, prediction)


def listed(report, target="张力"):
    blocks = next(section.in_print for section in report.sections if section.title == f"Rows: {target}")
    words = " ".join(block.words for block in blocks if isinstance(block, Paragraph))
    return [block for block in blocks if isinstance(block, Grid)], words


def test_a_long_list_has_the_rows_furthest_outside_and_counts_what_it_leaves_out(run, table):
    prediction = predict(run.model, resized(table, 1200))
    values = prediction.predicted[:, 1]
    prediction = limited(run, prediction, Range(high=np.quantile(values, 0.7)))
    [grid], words = listed(prediction_report(run, prediction))
    shown = np.array([row[0] - 1 for row in grid.rows])
    assert all(map(_is_outside, grid.rows)) and f"Listed here: {len(shown)} of" in words
    assert (values[shown] == np.sort(values[~prediction.flagged])[::-1][: len(shown)]).all()
    grids, words = listed(prediction_report(run, prediction, ["rows"]))
    assert sorted(row[0] for grid in grids for row in grid.rows) == list(range(1, 1201)) and not words


@pytest.mark.parametrize("numeric", [False, True])
def test_rows_go_by_the_users_id_and_one_coil_does_not_fill_the_list(run, table, numeric):
    coils = 24_000.0 + np.arange(1200) // (1 if numeric else 60)
    spec = ColumnSpec(name="coil", kind=Kind.NUMBER if numeric else Kind.TEXT)
    ids = Column(spec, coils if numeric else np.array([f"C{n:.0f}" for n in coils], object))
    long = resized(table, 1200)
    prediction = predict(run.model, replace(long, columns=[*long.columns, ids]))
    [grid], _words = listed(prediction_report(run, limited(run, prediction, Range(high=0))))
    assert grid.header[0] == "coil" and len({str(row[0]) for row in grid.rows}) >= 20


def test_a_short_list_is_printed_whole(run, table):
    grids, _words = listed(prediction_report(run, predict(run.model, resized(table, 60))))
    assert sum(len(grid.rows) for grid in grids) == 60


def test_limits_add_columns_to_a_workbooks_first_sheet(run, table, tmp_path):
    prediction = predict(run.model, table)
    save_predictions(run, prediction, tmp_path / "plain.xlsx")
    save_predictions(run, limited(run, prediction, Range(low=10)), tmp_path / "limited.xlsx")
    plain, book = (load_workbook(tmp_path / f"{name}.xlsx") for name in ("plain", "limited"))
    assert list(plain.worksheets[0].values) == [row[:-2] for row in book.worksheets[0].values]
    outside = sum(_is_outside(row) for row in book["Rows 张力"].values)
    assert outside == (prediction.predicted[:, 1] < 10).sum() > 0


@pytest.mark.parametrize("suffix", [".pdf", ".docx"])
@pytest.mark.parametrize("rows", [0, 1, 3])
def test_a_very_short_table_is_reported(run, table, tmp_path, qapp, suffix, rows):
    prediction = limited(run, predict(run.model, resized(table, rows)), Range(1, 2))
    save_predictions(run, prediction, tmp_path / f"p{suffix}")
    assert (tmp_path / f"p{suffix}").read_bytes().startswith((b"%PDF", b"PK"))
    inputs = prediction_report(run, prediction).sections[-1].in_print
    assert [row[3] for grid in inputs for row in grid.rows] == ["=1+1", "007", "A,B"][:rows]


def test_no_line_joins_the_separate_samples_of_a_short_table(run, table):
    undated = replace(table, columns=[column for column in table.columns if column.kind is not Kind.TIME])
    prediction = predict(run.model, resized(undated, 12))
    blocks = prediction_report(run, prediction).sections[0].blocks
    interval, *others = next(block for block in blocks if isinstance(block, Chart)).series
    assert {series.style for series in others} == {Style.DOTS}
    low, high, gaps = interval.y.reshape(-1, 3).T
    assert (low == prediction.low[:, 0]).all() and (high == prediction.high[:, 0]).all()
    assert np.isnan(gaps).all()
