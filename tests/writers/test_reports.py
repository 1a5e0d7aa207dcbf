from dataclasses import replace
from zipfile import ZipFile

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from openpyxl import load_workbook

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import set_language
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.views.axes import linear_bounds
from psobp_desktop.views.charts import BLUE, Chart, Series, Style
from psobp_desktop.views.document import Document, Paragraph, Section
from psobp_desktop.views.model_report.report import model_report
from psobp_desktop.writers.excel.document import write_workbook
from psobp_desktop.writers.reports import save_report


@pytest.fixture(scope="module")
def report(run, tmp_path_factory):
    set_language("en")
    path = tmp_path_factory.mktemp("report") / "report.XLSX"
    save_report(run, path)
    return path


def charts_of(path):
    with ZipFile(path) as package:
        names = [name for name in package.namelist() if name.startswith("xl/charts/")]
        return [etree.fromstring(package.read(name)) for name in names]


def values(element, path):
    return [found.get("val") for found in element.iterfind(".//{*}" + path.replace("/", "/{*}"))]


def words_of(sheet):
    return [cell for row in sheet.values for cell in row if isinstance(cell, str)]


def written(tmp_path, *sections):
    with (tmp_path / "any.xlsx").open("wb") as file:
        write_workbook(Document("Title", list(sections)), file)
    return tmp_path / "any.xlsx"


def test_the_summary_has_each_verdict_and_metrics_that_the_listed_rows_bear_out(run, report):
    book = load_workbook(report)
    assert all(str(verdict(run, target).headline) in words_of(book["Summary"]) for target in (0, 1))
    stated = [row[3] for row in book["Summary"].values if row[0] == "Test"]
    tested = np.array([row[3:] for row in book["Measured and predicted"].values if row[1] == "Test"])
    errors = tested[:, [1, 4]] - tested[:, [0, 3]]
    assert stated == pytest.approx(np.sqrt(np.mean(errors**2, axis=0)))


def test_no_text_becomes_a_formula_and_every_sheet_prints_on_a4(report):
    book = load_workbook(report)
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n", "d"}
    assert "=weight [a/b], 'c' (g/m²)" in words_of(book["Summary"])
    assert {(sheet.page_setup.paperSize, sheet.page_setup.fitToHeight) for sheet in book} == {(9, 0)}


def test_charts_show_both_axes_and_nothing_lies_over_the_data(run, report):
    charts = charts_of(report)
    blocks = [block for section in model_report(run).sections for block in section.blocks]
    assert len(charts) == sum(isinstance(block, Chart) for block in blocks) >= 18
    for chart in charts:
        assert len(values(chart, "crossAx")) == 2
        for unwanted in ("valAx/delete", "catAx/delete", "overlay", "smooth"):
            assert "1" not in values(chart, unwanted)
    assert sum(bool(values(chart, "logBase")) for chart in charts) == 2


def test_a_chart_points_at_its_numbers_and_leaves_out_what_a_log_axis_cannot_show(tmp_path):
    series = Series("=a\x01", np.arange(4.0), np.array([50, 0, np.nan, 0.02]), Style.LINE, BLUE)
    path = written(tmp_path, Section("A", [Chart("=b\x02", "x", "y", [series], log_y=True)]))
    (chart,) = charts_of(path)
    sheet, cells = chart.findtext(".//{*}yVal//{*}f").split("!")
    assert [cell.value for (cell,) in load_workbook(path)[sheet.strip("'")][cells]] == [50, None, None, 0.02]
    assert [float(values(chart, end)[1]) for end in ("min", "max")] == [0.01, 100]


@pytest.mark.parametrize("words", ["Tank!A1", "{=1+1}", "<r>a</r>", "http://a.b", "007"])
def test_text_that_looks_like_something_else_stays_text_in_cells_and_charts(tmp_path, words):
    series = Series(words, np.arange(2.0), np.arange(2.0), Style.LINE, BLUE)
    path = written(tmp_path, Section("A", [Paragraph(words), Chart(words, words, words, [series])]))
    cell = load_workbook(path)["A"]["A2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (words, "s", None)
    (chart,) = charts_of(path)
    assert len(chart.findall(".//{*}f")) == 2  # x and y
    assert "".join(chart.itertext()).replace("\N{WORD JOINER}", "").count(words) == 4


@pytest.mark.parametrize("style", [Style.LINE, Style.DOTS])
def test_a_long_series_keeps_its_spikes_in_a_workbook(tmp_path, style):
    y = np.random.default_rng(0).normal(size=50_000)
    y[[123, 37_777]] = 50, -50
    chart = Chart("a", "x", "y", [Series("", np.arange(50_000.0), y, style, BLUE)])
    book = load_workbook(written(tmp_path, Section("A", [chart, Chart("empty", "x", "y")])))
    points = [row[:2] for row in book["Chart data"].values][2:]
    assert {(123, 50), (37_777, -50)} <= set(points) and 900 < len(points) <= 2000


def test_sheet_names_are_legal_and_distinct(tmp_path):
    titles = ["a/b" + "x" * 40, "A:b" + "x" * 40, "'?'"]
    names = load_workbook(
        written(tmp_path, *(Section(title, [Paragraph("a")]) for title in titles))
    ).sheetnames
    assert len({name.lower() for name in names}) == 3
    assert all(0 < len(name) <= 31 and not set(name) & set("/:?'") for name in names)


def test_chinese_wraps_sooner_than_english(tmp_path):
    sheet = load_workbook(written(tmp_path, Section("A", [Paragraph("a" * 100), Paragraph("镀" * 100)])))["A"]
    assert sheet.row_dimensions[3].height > 1.5 * sheet.row_dimensions[2].height


@given(st.lists(st.floats(-1e12, 1e12).map(lambda value: round(value, 9)), min_size=1))
def test_an_axis_holds_its_values_in_a_few_steps(numbers):
    scale = linear_bounds(np.array(numbers))
    slack = scale.step / 100
    assert scale.low - slack <= min(numbers) <= max(numbers) <= scale.high + slack
    assert 2 <= round((scale.high - scale.low) / scale.step) <= 10


def test_a_sample_of_the_rows_is_called_one(run, report, tmp_path):
    data = msgspec.structs.replace(run.data, part_rows=(7000, 1000, 2000, 5))
    save_report(msgspec.structs.replace(run, data=data), tmp_path / "r.xlsx")
    assert "120 of the 10000" in load_workbook(tmp_path / "r.xlsx")["Measured and predicted"]["A2"].value
    assert "sample" not in " ".join(words_of(load_workbook(report)["Measured and predicted"]))


def test_a_linear_model_without_dates_or_test_rows_is_reported_in_chinese(table, trained, tmp_path):
    set_language("zh")
    undated = replace(table, columns=table.columns[1:])
    save_report(trained(undated, method="linear", test_share=0), tmp_path / "r.xlsx")
    assert load_workbook(tmp_path / "r.xlsx")["摘要"]["A1"].value == "模型报告：张力"


def test_another_format_is_refused(run, tmp_path):
    with pytest.raises(UserError) as refusal:
        save_report(run, tmp_path / "r.txt")
    assert ".xlsx" in str(refusal.value.message)
    assert not list(tmp_path.iterdir())
