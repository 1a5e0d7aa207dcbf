"""Tables as historians export them and as experimenters lay them out."""

import zipfile
from io import BytesIO

import openpyxl
import pytest

from psobp_desktop import RESOURCES
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.table import ColumnSpec, Kind


def at(minute):
    return f"2024-05-01 08:{minute:02}:00"


def csv(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("extra", ["TagId", "PointNo", "HiLimit", "Record"])
def test_an_archive_with_further_numbers(read, plain, extra):
    rows = [(k, tag, m) for k, tag in enumerate(["Feed", "Temp"]) for m in range(3)]
    content = csv(
        [extra, "TagName", "TimeStamp", "Value", "Quality"],
        *(
            [n if extra == "Record" else 100 * k, tag, at(m), 10.5 * k + m * m, 24 if n == 1 else 192]
            for n, (k, tag, m) in enumerate(rows)
        ),
    )
    found = plain(read(content))
    assert (found["Feed"], found["Temp"]) == ([0, None, 4], [10.5, 11.5, 14.5])


@pytest.mark.parametrize("spacer", [[], [""]])
@pytest.mark.parametrize(
    "header",
    [
        ["Time", "FI1", "Time", "TI2"],
        ["FI1 Time", "FI1 ValueY", "TI2 Time", "TI2 ValueY"],
        ["FI1", "", "TI2", ""],
        ["", "FI1", "", "TI2"],
    ],
)
def test_a_time_column_for_each_tag(read, plain, header, spacer):
    rows = [header, *([at(m), m + 0.5, *([at(2 * m), 70 + 2 * m] if m < 4 else ["", ""])] for m in range(5))]
    table = read(csv(*(row[:2] + spacer + row[2:] for row in rows)))
    _times, first, second = plain(table).values()
    assert (first, second) == ([0.5, 1.5, 2.5, 3.5, 4.5, None], [70, None, 72, None, 74, 76])
    assert table.names[2].startswith("TI2") and not table.questions


def test_a_time_column_for_each_group_of_tags(read, plain):
    rows = [[at(m), m + 0.5, 3 * m, at(m + 1), 70 + m * m] for m in range(3)]
    found = plain(read(csv(["Time", "FI1", "FI2", "Time", "TI3"], *rows)))
    assert (found["FI2"], found["TI3"]) == ([0, 3, 6, None], [None, 70, 71, 74])


def test_tags_whose_dates_and_times_stand_in_two_columns(read, plain):
    rows = [["2024-05-15", f"{h}:00", h + 0.5, "2024-05-15", f"{h}:30", 70 - h] for h in (10, 11)]
    assert plain(read(csv(["Date", "Time", "FI1", "Date", "Time", "TI2"], *rows))) == {
        "Date": [f"2024-05-15T{clock}" for clock in ("10:00", "10:30", "11:00", "11:30")],
        "FI1": [10.5, None, 11.5, None],
        "TI2": [None, 60, None, 59],
    }


def test_a_model_reads_a_long_form_by_its_tags_alone(read, plain):
    rows = [[at(m), tag, m + k / 2] for m in range(9) for k, tag in enumerate(["FI1", "TI2"])]
    content = csv(["time", "tag", "value"], *rows)
    table = read(content)
    assert plain(read(content, [table["FI1"].spec, table["TI2"].spec])) == plain(table)


def test_a_long_form_keeps_its_percent_cells(read, plain):
    book, file = openpyxl.Workbook(), BytesIO()
    book.active.append(["time", "tag", "value"])
    for row in ([at(0), "FI1", 50], [at(0), "AI2", 0.12], [at(1), "FI1", 51], [at(1), "AI2", 0.13]):
        book.active.append(row)
    book.active["C3"].number_format = book.active["C5"].number_format = "0%"
    book.save(file)
    known = [ColumnSpec(name="AI2", kind=Kind.NUMBER, unit="%", largest=20)]
    found = plain(read(file.getvalue(), known))
    assert (found["FI1"], found["AI2"]) == ([50, 51], [12, 13])


def test_times_of_a_heats_events_stay_in_their_row(read):
    rows = [[at(m), 1600 + m * m, at(m + 20), 1550 - m] for m in range(5)]
    table = read(csv(["出钢时间", "出钢温度", "到站时间", "到站温度"], *rows))
    assert (len(table), len(table.columns), table.questions) == (5, 4, ())
    doubtful = csv(["Time1", "T1", "Time2", "T2"], *rows)
    assert read(doubtful).questions[0].at_stake == ("T1", "T2")
    assert len(read(doubtful, pivot=True)) == 10


@pytest.mark.parametrize("good, bad", [("Good", "Bad"), (192, 0)])
@pytest.mark.parametrize("names", [("FI1.Quality", "TI2.Quality"), ("Quality", "Quality")])
def test_a_quality_column_for_each_tag(read, plain, names, good, bad):
    rows = [[at(m), m + 0.5, bad if m == 1 else good, 70 - m, good] for m in range(3)]
    found = plain(read(csv(["Time", "FI1", names[0], "TI2", names[1]], *rows)))
    assert list(found) == ["Time", "FI1", "TI2"] and found["FI1"] == [0.5, None, 2.5]


def test_the_products_quality_is_kept(read):
    assert read(csv(["x", "Quality"], [1, "Good"], [2, "Bad"], [4, "Good"])).names == ["x", "Quality"]


@pytest.mark.parametrize("side_names", [["run", "A", "B"], ["no", "u", "v"]])
@pytest.mark.parametrize("depth", [1, 2])
def test_a_side_table_with_a_deeper_header(read, workbook, depth, side_names):
    main = [["run", "A", "B"], *([i, i % 3 - 1, i * i % 5] for i in range(1, 10))]
    side = [*[[None, "angle", "speed"], [None, "deg", "m/s"]][:depth], side_names]
    side += [[i, 3 * i + 1, 40 - i] for i in range(1, 10)]
    rows = [[*left, None, *right] for left, right in zip(main + [[None] * 3] * depth, side, strict=True)]
    table = read(workbook(Sheet=rows))
    assert (len(table), table.names) == (9, ["run", "A", "B"])
    assert len(read(workbook(Sheet=rows), cell_range=table.questions[0].choices[1][1].cell_range)) == 9


@pytest.mark.parametrize("date", ["Mon, 04 Mar 2024", "2024-03-04", "2024年3月4日"])
@pytest.mark.parametrize("names", [["outlet"], ["inlet", "outlet"]])
def test_a_header_that_starts_with_a_date(read, workbook, plain, date, names):
    rows = [[f"{hour}:30:00", *[hour + 0.5] * len(names)] for hour in (22, 23, 0, 1)]
    table = read(workbook(Sheet=[[date, *names], *rows]))
    assert table.names == ["time", *names]
    assert plain(table)["time"][1:3] == ["2024-03-04T23:30", "2024-03-05T00:30"]


@pytest.mark.parametrize(
    "labels",
    [
        "K1 K2 K3 k1 k2 k3 R",
        "K₁ K₂ K₃ 极差R",
        "均值1 均值2 均值3 极差",
        "Ⅰ Ⅱ Ⅲ R",
        "k1 k2 k3",
        "K1j K2j K3j Rj",
    ],
)
@pytest.mark.parametrize("heading", [[], [["极差分析"]], [[], ["指标", "A", "B", "C"]]])
def test_the_range_analysis_under_an_orthogonal_table(read, workbook, labels, heading):
    runs = [[i + 1, i // 3 + 1, i % 3 + 1, (i + i // 3) % 3 + 1, 50 + i * i % 7] for i in range(9)]
    analysis = [[label, 150.5 + n, 160 - n, 155] for n, label in enumerate(labels.split())]
    rows = [["试验号", "A", "B", "C", "收率"], *runs, *heading, *analysis, ["优水平", "A3", "B1", "C2"]]
    table = read(workbook(Sheet=rows))
    assert len(table) == 9 and table["试验号"].values.tolist() == list(range(1, 10)) and not table.questions


def test_samples_called_k1_and_k2_are_samples(read):
    names = ["J1", "J2", "J3", "J4", "K1", "K2", "K3"]
    assert len(read(csv(["id", "x", "y"], *([name, n, n * n] for n, name in enumerate(names))))) == 7


def test_encrypted_files_get_the_right_advice(read):
    noise = bytes(range(256)) * 8
    with pytest.raises(UserError, match=r"company.*Saving it again does not help"):
        read(b"%TSD-Header-###%" + noise)
    with pytest.raises(UserError, match="may have encrypted"):
        read(noise)
    xls = (RESOURCES / "formats" / "table.xls").read_bytes()
    after_start = xls.index(b"\x09\x08\x10\0") + 20
    ods = BytesIO()
    with zipfile.ZipFile(ods, "w") as book:
        book.writestr("content.xml", noise)
        book.writestr("META-INF/manifest.xml", "<manifest:encryption-data/>")
    for content in (xls[:after_start] + b"\x2f\0" + xls[after_start + 2 :], ods.getvalue()):
        with pytest.raises(UserError, match="clear the password"):
            read(content)
