"""Units, where a file meets what a model or a study knows."""

import numpy as np
import openpyxl
import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.table import ColumnSpec, Kind
from psobp_desktop.reading import read_cells, read_table
from psobp_desktop.reading.assembly.assembling import read_sources
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.reading.pasting import place_pasted
from psobp_desktop.reading.unit_conversion import SAME, conversion
from psobp_desktop.reading.units import unit_of_name
from psobp_desktop.study.refresh.refreshing import refreshed
from psobp_desktop.study.study import Study


def number(name, unit="", **more):
    return ColumnSpec(name=name, kind=Kind.NUMBER, unit=unit, **more)


@pytest.mark.parametrize(
    "pair",
    [
        "℃=°C",
        "degC=°C",
        "deg C=摄氏度",
        "ºC=C",
        "m3=m³",
        "M3/H=m³/h",
        "m^3/hr=m3/h",
        "KPa=kPa",
        "K Pa=kPa",
        "Mpa=MPa",
        "KW=kW",
        "KWH=kW·h",
        "T/H=吨/小时",
        "mw=MW",
        "rpm=r/min",
        "ug/m3=μg/m³",
        "µS/cm=μS/cm",
        "MG/L=mg/l",
        "NM3/H=Nm³/h",
        "wt%=%",
        "％=%",
        "%RH=%",
        "度=℃",
        "kPa(g)=kPag",
        "bara=bar",
        "kg·m-3=kg/m3",
        "mPa.s=cP",
        "kg/Batch=kg/batch",
        "M/S=m/s",
        "1/min=min-1",
    ],
)
def test_spellings_of_one_unit(pair):
    first, second = pair.split("=")
    assert conversion(first, number("x", second)) == conversion(second, number("x", first)) == SAME


@pytest.mark.parametrize(
    "value, unit, expected, to",
    [
        (1.1, "bar", 110, "kPa"),
        (0.4, "Mpa", 400, "KPa"),
        (2, "kgf/cm²", 196.133, "kPa"),
        (2, "barg", 0.2, "MPa(g)"),
        (212, "°F", 100, "℃"),
        (300, "K", 26.85, "°C"),
        (3.6, "t/h", 1, "kg/s"),
        (60, "m³/h", 1000, "L/min"),
        (2, "万吨", 20000, "t"),
        (1, "kWh/t", 3.6, "kJ/kg"),
        (1500, "kW", 1.5, "MW"),
        (3, "t/batch", 3000, "kg/batch"),
    ],
)
def test_certain_conversions(value, unit, expected, to):
    assert conversion(unit, number("x", to)).apply(np.array([float(value)])).tolist() == [expected]


@pytest.mark.parametrize(
    "name, unit, to",
    [
        ("P", "mW", "MW"),
        ("P", "mw", "kW"),
        ("p", "barg", "bar"),
        ("p", "inH2O", "kPa"),
        ("F", "Nm3/h", "m3/h"),
        ("F", "m3/h", "t/h"),
        ("c", "wt%", "vol%"),
        ("c", "mg/kg", "mL/m3"),
        ("温差", "K", "℃"),
    ],
)
def test_uncertain_conversions_are_refused_unless_switched_off(read, name, unit, to):
    content, known = f"{name},y\n{unit},%\n4,1\n", [number(name, to), number("y", "%")]
    with pytest.raises(UserError, match=f"given in {unit}, but {to} .*convert_units=no"):
        read(content, known)
    table = read(content, known, convert_units=False)
    assert table[name].values.tolist() == [4] and table.notices[-1].code == "unit_not_converted"


@pytest.mark.parametrize("name", ["p", "p (kPa)", "p/kPa"])
@pytest.mark.parametrize("header", ["p (bar),y", "p [bar],y", "P/bar,y", "p,y\nbar,-", "p,y\n(bar),"])
def test_another_unit_is_converted_after_the_gap_codes(read, plain, name, header):
    table = read(f"{header}\n4,1\n-9999,2\n", [number(name, "kPa", gap_codes=(-9999,)), number("y")])
    assert plain(table)[name] == [400, None]
    assert f"{name} is converted from bar to kPa." in [notice.en for notice in table.notices]


def test_the_case_of_a_unit_in_the_name_counts(read):
    with pytest.raises(UserError, match="mW"):
        read("P (mW)\n4\n", [number("P (MW)", "MW")])


def test_typed_and_pasted_cells_in_another_unit(plain):
    known = [number("p (kPa)", "kPa"), number("c", "ppm")]
    for header in ([["p (bar)", "c (%)"]], [["p (kPa)", "c"], ["bar", "%"]]):
        (row,) = place_pasted([*header, ["4", "0.2"]], known, 0)
        table = read_cells(list(row), [list(row.values())], known)
        assert plain(table) == {"p (kPa)": [400], "c": [2000]}
    with pytest.raises(UserError, match="barg"):
        place_pasted([["p (kPa)", "c"], ["barg", "ppm"], ["4", "1"]], known, 0)


def test_appending_and_refreshing_keep_the_first_unit(tmp_path):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text("p (kPa),y\n100,1\n250,5\n200,3\n")
    second.write_text("p (bar),y\n3,1\n5.5,5\n4,3\n")
    both = read_sources(Sources.of(first, second))
    assert both["p (kPa)"].values.tolist() == [100, 250, 200, 300, 550, 400]
    study = Study.read(Sources.of(first))
    first.write_text(second.read_text())
    renewed = refreshed(study)
    assert renewed.study.as_read["p (kPa)"].values.tolist() == [300, 550, 400] and not renewed.missing


@pytest.mark.parametrize(
    "name, unit",
    {
        "电耗kWh/m3": "kWh/m3",
        "Density kg/m3": "kg/m3",
        "flow_m3/h": "m3/h",
        "产量t/h": "t/h",
        "浓度mg/L": "mg/L",
        "煤耗千克/吨": "千克/吨",
        "转速/r/min": "r/min",
        "压力p/kPa": "kPa",
        "质量m/kg": "kg",
        "时间t/min": "min",
        "C/N": "",
        "ratio A/C": "",
    }.items(),
)
def test_the_unit_in_a_name(name, unit):
    assert unit_of_name(name) == unit


def test_a_unit_that_an_older_model_cut_short_is_no_other_unit(read):
    assert read("电耗kWh/m3\n4\n", [number("电耗kWh/m3", "m3")]).columns[0].values.tolist() == [4]


@pytest.mark.parametrize(
    "known, expected",
    [
        ([number("w (%)", "%", largest=30)], [12, 25, 7]),
        ([number("w (%)", "%", largest=0.3, percent=True)], [0.12, 0.25, 0.07]),
        ([number("w (%)", "%", largest=0.3)], [0.12, 0.25, 7]),  # its own formats were not seen
        ([], [12, 25, 7]),
    ],
)
def test_percent_cells_beside_a_bare_number(tmp_path, known, expected):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Data")
    for row in (["n", "w (%)"], [1, 0.12], [2, 0.25], [3, 7]):
        sheet.append(row)
    sheet["B2"].number_format, sheet["B3"].number_format, sheet["B4"].number_format = "0%", "0.0%", '0"%"'
    book.save(tmp_path / "w.xlsx")
    assert read_table(tmp_path / "w.xlsx", known=known)["w (%)"].values.tolist() == expected
