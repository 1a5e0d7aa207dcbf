"""Which column is the time: periods, parts and durations, as people write them."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from psobp_desktop.core.table import Kind
from psobp_desktop.features.columns.roles import Role, named, suggest_roles
from psobp_desktop.features.derivation_fitting import fit_derivation
from psobp_desktop.reading import read_cells
from psobp_desktop.study.study import Study

RNG = np.random.default_rng(0)
MONTHS = pd.date_range("2021-03", periods=40, freq="MS")
QUARTERS = pd.date_range("2012", periods=40, freq="QS")
WEEKS = pd.date_range("2020-08-03", periods=40, freq="7D")
YEARS = pd.date_range("1980", periods=40, freq="YS")
DAYS = pd.date_range("2023-12-10", periods=90)
HELD = RNG.integers(1, 160, 40) / 4


def csv(**columns):
    count = len(next(iter(columns.values())))
    noise = np.random.default_rng(1).random((2, count)).round(3)
    return pd.DataFrame(columns | {"x": noise[0], "y": noise[1]}).to_csv(index=False)


def time_of(table):
    return next((table[name] for name in named(suggest_roles(table, ["y"]), Role.TIME)), None)


def spelled(times, form):
    return [
        t.strftime(form).format(
            q=t.quarter, m=t.month, d=t.day, zh="一二三四"[t.quarter - 1], w=t.isocalendar().week
        )
        for t in times
    ]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "name, times, forms",
    [
        ("A", MONTHS, "%Y%m|%Y-%m|%Y-{m}|%Y年{m}月|%b %Y|%b-%y|%y-%b|%m/%Y|%YM%m|%Y %b"),
        ("月份", MONTHS, "%Y.%m|%Y.{m}"),
        ("A", QUARTERS, "%YQ{q}|%Y-Q{q}|Q{q} %Y|{q}Q%y|%Y年第{q}季度|%Y年{zh}季度|%Y {q}Q"),
        ("quarter", QUARTERS, "%Y{q}|%Y-{q}"),
        ("A", WEEKS, "%G-W%V|%GW%V|%G年第{w}周|KW %V/%G"),
        ("week", WEEKS, "%G%V"),
        ("年份", YEARS, "%Y年"),
        ("A", DAYS, "%Y%m%d"),
    ],
)
def test_periods_order_the_rows(read, name, times, forms, order):
    for form in forms.split("|"):
        cells = spelled(times[::order], form)
        column = time_of(read(csv(**{name: cells})))
        assert column and (column.values == times[::order]).all(), form
        assert_array_equal(
            read(csv(**{name: cells[:3]}), [column.spec])[name].values, column.values[:3], form
        )


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("form", ["{m}月{d}日", "{d}-%b", "%b %d", "%m-%d", "{m}月{d}日 08:30"])
def test_days_without_a_year_pass_new_year_and_a_leap_day(read, form, order):
    values = time_of(read(csv(日期=spelled(DAYS[::order], form)))).values
    assert (np.diff(values) == np.timedelta64(order, "D")).all()


@pytest.mark.parametrize(
    "name, years",
    [
        ("年份", np.arange(1990, 2020)[::-1]),
        ("Year", np.arange(1950, 2025, 5)),
        ("A", np.arange(1990, 2020)),
        ("year", np.tile(np.arange(2010, 2020), 4)),
    ],
)
def test_years_order_the_rows(read, name, years):
    assert time_of(read(csv(**{name: years}))).name == name


def test_a_lone_series_of_years_is_forecast_forwards(read):
    table = read("Year,y\n" + "".join(f"{2020 - n},{n * n}\n" for n in range(12)))
    recipe = Study.of(table).with_steps(horizon=1, lags={"y": (0,)}).recipe
    derivation = fit_derivation(table, recipe.roles, recipe.steps)
    longer = derivation.with_future(table)
    assert (longer["Year"].values[-1], derivation.apply(longer).inputs[-1].values[-1]) == (2021, 0)


@pytest.mark.parametrize(
    "name, values",
    [
        ("year", RNG.integers(2000, 2020, 200)),
        ("year", np.sort(RNG.integers(2000, 2020, 200))),
        ("model year", np.repeat(np.arange(2000, 2020), 3)),
        ("年份", [f"{year}年" for year in RNG.integers(2015, 2020, 200)]),
        ("speed", np.arange(1800, 2200, 10)),
        ("age", np.sort(RNG.integers(20, 60, 50))),
        ("grade", RNG.choice([200101, 200205, 201003, 202412], 50)),
        ("pressure", np.sort(RNG.uniform(1990, 2030, 50).round(1))),
        ("size", RNG.choice(["3月5日", "5月10日", "1月2日"], 50)),
    ],
)
def test_ordinary_columns_stay_inputs(read, name, values):
    assert suggest_roles(read(csv(**{name: values})), ["y"])[name] is Role.INPUT


HOURS = pd.date_range("2023-12-30", periods=100, freq="h")[::-1]


@pytest.mark.parametrize(
    "times, forms",
    [
        (HOURS, {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H"}),
        (HOURS, {"date": "%Y-%m-%d", "hour": "%H"}),
        (DAYS, {"年": "%Y", "月": "%m", "日": "%d"}),
        (MONTHS, {"年份": "%Y年", "月份": "{m}月"}),
        (MONTHS, {"Year": "%Y", "Month": "%B"}),
        (QUARTERS, {"Year": "%Y", "Quarter": "Q{q}"}),
        (WEEKS, {"Year": "%G", "Week": "%V"}),
    ],
)
def test_a_time_in_several_columns(read, times, forms):
    parts = {name: spelled(times, form) for name, form in forms.items()}
    column = time_of(table := read(csv(**parts)))
    assert (column.values == times).all()
    few = read(csv(**{name: cells[:2] for name, cells in parts.items()}), [c.spec for c in table.columns])
    assert (few[column.name].values == times[:2]).all()


@pytest.mark.parametrize(
    "name, other",
    [
        ("A", DAYS[::30].repeat(30)),
        ("A", RNG.permutation(DAYS)),
        ("calibrated", DAYS - pd.Timedelta(days=40)),
    ],
)
def test_the_time_column_is_chosen_by_how_it_behaves(read, name, other):
    assert time_of(read(csv(**{name: other, "B": DAYS}))).name == "B"


def test_a_calibration_date_alone_orders_nothing(read):
    assert time_of(read(csv(校准日期=RNG.choice(DAYS[:4], 90)))) is None


@pytest.mark.parametrize("name", ["hold time", "保温时间", "A", "time"])
@pytest.mark.parametrize("form", ["{:.0f}:{:02.0f}", "{:02.0f}:{:02.0f}:00"])
def test_a_duration_is_a_number(read, name, form):
    column = read(csv(**{name: [form.format(*divmod(60 * hours, 60)) for hours in HELD]}))[name]
    assert_allclose(column.values, HELD)
    assert_allclose(read_cells([name], [["1:30"], ["2.5"]], [column.spec])[name].values, [1.5, 2.5])


def test_durations_in_other_forms(read, workbook):
    spans = pd.to_timedelta(HELD, "h")
    assert_allclose(read(csv(A=spans))["A"].values, HELD)
    short = [f"{minutes // 1:.0f}:{minutes % 1 * 60:02.0f}" for minutes in HELD]
    assert_allclose(read(csv(**{"lap (min)": short}))["lap (min)"].values, HELD)
    rows = [(day.date(), span / 2, 1) for day, span in zip(DAYS, spans.to_pytimedelta(), strict=False)]
    assert_allclose(read(workbook(s=[("date", "oven time", "y"), *rows]))["oven time"].values, HELD / 2)


@pytest.mark.parametrize("scale, every", [(1, 1), (1, 3), (100, 1)])
def test_numbers_shown_as_dates(read, tmp_path, scale, every):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [("flow", "y"), *((scale * value, 1) for value in HELD)]:
        book.active.append(row)
    for cell in book.active["A"][1::every]:
        cell.number_format = "yyyy-mm-dd"
    book.save(tmp_path / "book.xlsx")
    assert_allclose(read((tmp_path / "book.xlsx").read_bytes())["flow"].values, scale * HELD)


def test_decimals_that_became_dates_are_gaps_with_a_notice(read, workbook):
    cells = [datetime(2024, 1 + n % 9, 1 + 7 * n % 11) if n % 4 else 13.75 + n for n in range(40)]
    table = read(workbook(s=[("pH", "y"), *((cell, 1) for cell in cells)]))
    assert (table["pH"].kind, table["pH"].gap_count) == (Kind.NUMBER, 30)
    assert "numbers_lost_to_dates" in [notice.code for notice in table.notices]
