import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from threading import Event

import numpy as np
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from scipy.io import savemat

from psobp_desktop.core.errors import Stopped, UserError
from psobp_desktop.reading import limits, read_clipboard, read_table

ROWS = [["a", "b"], [1, 2], [3, 4]]
TABLE = {"a": [1, 3], "b": [2, 4]}


def edited(workbook, pattern, replacement):
    result = BytesIO()
    with zipfile.ZipFile(BytesIO(workbook)) as old, zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return result.getvalue()


@pytest.mark.parametrize(
    ("header", "encoding"),
    [("T (°C),p", "cp1252"), *(("温度,压力", name) for name in ("gbk", "utf-8-sig", "utf-16", "utf-16-le"))],
)
def test_encodings(read, header, encoding):
    table = read((header + "\n" + "21.5,101.3\n" * 20_000).encode(encoding))
    assert (table.names, len(table)) == (header.split(","), 20_000)


@pytest.mark.parametrize("size", [b"A1", b"A1:XFD1048576"])
def test_a_wrong_declared_size_is_ignored(read, workbook, plain, size):
    assert plain(read(edited(workbook(S=ROWS), rb"A1:B3", size))) == TABLE


def test_workbook_cells(read, workbook, plain):
    rows = [
        [],
        [None, "g", "t", "x"],
        [None, "A", datetime(2020, 2, 3, 8), "1.5"],
        [None, None, None, "#N/A"],
    ]
    table = read(workbook(merge=["B3:B4"], epoch=CALENDAR_MAC_1904, S=rows))
    assert plain(table) == {"g": ["A", "A"], "t": ["2020-02-03T08:00", None], "x": [1.5, None]}
    assert table["x"].unreadable == {1: "#N/A"}


def test_the_sheet_with_the_data_comes_first(read, workbook, plain):
    content = workbook(Cover=[["Report"], ["by Li"]], Data=ROWS)
    assert (read(content).options.sheet, plain(read(content))) == ("Data", TABLE)
    with pytest.raises(UserError, match="Cover, Data"):
        read(content, sheet="Lab")


def test_xls(read, plain):
    book, file = xlwt.Workbook(), BytesIO()
    sheet = book.add_sheet("S")
    for (row, column), cell in np.ndenumerate(np.array(ROWS, object)):
        sheet.write(row + 1, column + 2, cell)
    book.save(file)
    assert plain(read(file.getvalue(), cell_range="C2:D4")) == TABLE


def test_html(read, plain):
    page = "<table><tr><th rowspan=2>g<th colspan=2>T<th>p<tr><th>in<th>out<th>in"
    page += "<tr><td>A<td>1<td>2<td>3</table>"
    assert plain(read(page)) == {"g": ["A"], "T in": [1], "T out": [2], "p in": [3]}


def test_excel_2003_xml(read, plain):
    cell = "<Cell><Data ss:Type='{}'>{}</Data></Cell>"
    rows = "".join(
        "<Row>" + "".join(cell.format("String" if row is ROWS[0] else "Number", v) for v in row) + "</Row>"
        for row in ROWS
    )
    space = "'urn:schemas-microsoft-com:office:spreadsheet'"
    book = f"<Workbook xmlns={space} xmlns:ss={space}><Worksheet><Table>{rows}</Table></Worksheet></Workbook>"
    assert plain(read(book)) == TABLE


def test_matlab_variables_stand_side_by_side(read, plain):
    file = BytesIO()
    savemat(file, {"T": [[7, 8, 9]], "P": [[1, 2, 3], [4, 5, 6]]})
    assert plain(read(file.getvalue())) == {"P1": [1, 2, 3], "P2": [4, 5, 6], "T": [7, 8, 9]}


def test_a_script_without_a_main_guard_reads_a_matlab_file_once(tmp_path):
    savemat(tmp_path / "d.mat", {"x": np.arange(30.0).reshape(10, 3)})
    script = tmp_path / "script.py"
    script.write_text(
        "import pathlib, sys\nfrom psobp_desktop.reading import read_table\n"
        "print('rows')\nprint(len(read_table(pathlib.Path(sys.argv[1]))))"
    )
    done = subprocess.run([sys.executable, script, tmp_path / "d.mat"], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["rows", "10"], "")


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("  ", ".")])
def test_a_large_file_reads_like_a_small_one(read, separator, mark):
    values = np.random.default_rng(0).normal(size=25_000)
    times = np.datetime64("2020-01-01T00:00") + np.arange(len(values))
    rows = [
        [str(t), f"{i:06}", repr(v).replace(".", mark)]
        for i, (t, v) in enumerate(zip(times, values.tolist(), strict=True))
    ]
    rows[20_000][2], values[20_000] = "Bad", np.nan
    table = read("\n".join(map(separator.join, [["t", "id", "x"], *rows, ["Exported by Li"]])))
    np.testing.assert_array_equal(table["x"].values, values)
    np.testing.assert_array_equal(table["t"].values, times)
    assert (table["id"].values[-1], table["x"].unreadable) == ("024999", {20_000: "Bad"})


@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n")])
def test_words_all_through_a_large_file_stay_in_their_cells(read, monkeypatch, separator, end):
    monkeypatch.setattr("psobp_desktop.reading.file_formats.delimited._BLOCK", 50_000)
    rng = np.random.default_rng(0)
    values = rng.normal(100, 9, (60_000, 3)).round(2)
    cells = values.astype(object)
    worded = rng.random(values.shape) < 0.02
    cells[worded], values[worded] = rng.choice(["Bad", "I/O Timeout", " 故障", ""], worded.sum()), np.nan
    lines = [separator.join(map(str, [*row, "Bad"])) for row in cells]
    lines[40_000] = lines[40_000].removesuffix("Bad") + '"Good"'
    lines[45_000] = lines[45_000].removesuffix("Bad") + '"two\nlines"'
    lines[50_000] = lines[50_000].removesuffix(separator + "Bad")
    table = read(end.join([separator.join("abcd"), *lines]))
    for place, name in enumerate("abc"):
        np.testing.assert_array_equal(table[name].values, values[:, place])
        words = {row: cells[row, place].strip() for row in np.flatnonzero(worded[:, place])}
        assert table[name].unreadable == {row: word for row, word in words.items() if word}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows of data"),
        ("a,b\n°C,kPa\n", "no rows of data"),
        (b'a,b\n1,"2\n3,4\n5,6\n', "Row 2 opens a quotation mark"),
        (np.random.default_rng(0).bytes(5000), "not a table"),
        (b"%PDF-1.7\n1 0 obj", "not a table"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"a," * 20_000, "past the limit"),
    ],
    ids=range(8),
)
def test_bad_input_names_its_cause(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


def test_bad_workbooks(read, workbook, monkeypatch):
    content = workbook(S=ROWS)
    with pytest.raises(UserError, match="cut off"):
        read(content[:-200])
    with pytest.raises(UserError, match="stray cell"):
        read(edited(content, rb'B3"', b'XFD1048576"'))
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    with pytest.raises(UserError, match="holds 2 MB"):
        read(edited(content, rb"<sheetData>", b"<sheetData>" + b" " * 2 * 10**6))


def test_stop(tmp_path):
    (tmp_path / "a.csv").write_text("a\n1\n")
    stop = Event()
    stop.set()
    with pytest.raises(Stopped):
        read_table(tmp_path / "a.csv", stop=stop)


def test_stop_ends_the_wait_for_a_matlab_file(tmp_path, monkeypatch):
    savemat(tmp_path / "d.mat", {"x": np.eye(3)})
    stop, watched = Event(), []

    def stopped(_work, _data, event):
        watched.append(event)
        raise Stopped

    monkeypatch.setattr("psobp_desktop.reading.file_formats.matlab.isolated", stopped)
    with pytest.raises(Stopped):
        read_table(tmp_path / "d.mat", stop=stop)
    assert watched == [stop]


CELLS = st.sampled_from(
    ["", "1", "2,5", "x", "y", "°C", "-", "Total", "Bad", "1/2/2020", "8:00", '"', "tag", "5%"]
)


@given(st.lists(st.lists(CELLS, max_size=6), max_size=8), st.sampled_from(",;\t "))
def test_any_text_gives_a_table_or_a_message(rows, separator):
    with suppress(UserError):
        table = read_clipboard("\n".join(map(separator.join, rows)))
        assert len(set(table.names)) == len(table.names)
        assert {len(column.values) for column in table.columns} == {len(table)}
