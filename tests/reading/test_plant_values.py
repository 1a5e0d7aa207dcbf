"""Values as laboratories, steel works and loggers write them."""

import openpyxl
import pytest

from psobp_desktop.core.names import match_labels
from psobp_desktop.core.table import Kind
from psobp_desktop.reading import read_cells, read_table
from psobp_desktop.reading.assembly.assembling import read_sources
from psobp_desktop.reading.assembly.sources import Sources


def table_of(name, cells):
    return f"n,{name}\n" + "".join(f"{7 * row % 11},{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    "mark, value",
    [
        *(
            (mark, 0)
            for mark in ("ND", "N.D.", "n.d.", "未检出", "<LOD", "< LOQ", "＜检出限", "BDL", "ND(0.3)")
        ),
        *((mark, 0.3) for mark in ("0.30L", "<0.3")),
        *((mark, None) for mark in ("N/A", "未检", "未测")),
    ],
)
@pytest.mark.parametrize("name", ["lead", "lead (mg/L)"])
def test_below_detection_is_one_low_value_in_a_file_and_a_typed_row(read, plain, name, mark, value):
    results = [0.4, 0.9, 0.55, 0.7, 0.31, 0.8]
    table = read(table_of(name, [mark, *results, *[mark] * 70]))
    assert plain(table)[name] == [value, *results, *[value] * 70] and table[name].spec.unit != "L"
    for trained in (table, read(table_of(name, results))):
        assert plain(read_cells([name], [[mark]], [trained[name].spec])) == {name: [value]}


@pytest.mark.parametrize("name, values", [("T", range(800, 830, 3)), ("T (°C)", range(5, 35, 3))])
def test_nd_is_no_data_where_nothing_is_detected(read, plain, name, values):
    table = read(table_of(name, [*values, "ND"]))
    assert plain(table)[name][-1] is None
    assert plain(read_cells([name], [["ND"]], [table[name].spec])) == {name: [None]}


@pytest.mark.parametrize(
    "name, cells, kind",
    [
        ("steel", ["304", "316", "316L", "430"] * 5, Kind.CATEGORY),
        ("steel", ["304", "316", "430"] * 9 + ["316L"], Kind.CATEGORY),
        ("steel", ["304L", "316", "430", "2205"] * 5, Kind.CATEGORY),
        ("steel", ["304L", "316L"] * 5, Kind.CATEGORY),
        ("steel", ["316L"] * 19 + ["304"], Kind.CATEGORY),
        ("steel", ["45", "20", "35", "Q235", "40Cr"] * 5, Kind.CATEGORY),
        ("steel", ["Q235"] * 5 + ["Q345"] * 5 + ["Q420"] * 5, Kind.CATEGORY),
        *(
            ("type", [f"{alloy}{temper}" for alloy in (2024, 6061)] * 5, Kind.CATEGORY)
            for temper in ("-T6", "-T4", "T3")
        ),
        ("cell", ["1-A", "2-A", "3-A"] * 5, Kind.CATEGORY),
        ("furnace", ["#1", "#2", "#10"] * 5, Kind.CATEGORY),
        ("alloy", ["6061", "6063", "7075", "5A06"] * 5, Kind.CATEGORY),
        ("牌号", ["304", "316", "430"] * 5, Kind.CATEGORY),
        ("Grade", ["304", "316", "430"] * 5, Kind.CATEGORY),
        ("cement", ["32.5", "42.5", "42.5R", "52.5"] * 5, Kind.CATEGORY),
        ("水泥品种", ["32.5", "42.5", "52.5"] * 5, Kind.CATEGORY),
        ("current", ["1.5", "2.5", "2.5A", "3.5"] * 5, Kind.NUMBER),
        ("Grade", ["61.5", "62", "63.1"] * 5, Kind.NUMBER),
        ("speed", ["100", "120", "140"] * 5 + ["12O"], Kind.NUMBER),
        ("COD", ["4L", "6", "9", "12"] * 5, Kind.NUMBER),
        ("drum", ["20L", "50L", "200L"] * 5, Kind.NUMBER),
        ("T", [*map(str, range(20, 40))] * 3 + ["E01"] * 2, Kind.NUMBER),
    ],
)
def test_grades_are_labels_and_measurements_are_not(read, name, cells, kind):
    column = read(table_of(name, cells))[name]
    assert column.kind is kind and column.gap_count == sum(cell in ("12O", "E01", "2.5A") for cell in cells)


def test_spellings_merge_only_where_that_is_safe(read):
    content = table_of("alloy", ["LAA", "LaA", "Gas", "Gas", "GAS", "gas"] * 3)
    assert set(read(content)["alloy"].values) == {"LAA", "LaA", "Gas"}
    assert len(set(read(content, merge_spellings=False)["alloy"].values)) == 5
    found = match_labels(["LaA", "laa", "naoh", "NAOH"], ["LAA", "NaOH"])
    assert found == {"LaA": None, "laa": "LAA", "naoh": "NaOH", "NAOH": None}


def test_a_gap_code_belongs_to_its_column_and_counts_when_new(read, plain):
    rows = [(-200 if i == 3 else 10 + i, 90 * i - 500, 900 + 9 * i) for i in range(12)]
    trained = read("a,b,c\n" + "".join("{},{},{}\n".format(*row) for row in rows))
    known = [column.spec for column in trained.columns]
    assert plain(read("a,b,c\n-200,-200,999\n", known)) == {"a": [None], "b": [-200], "c": [999]}
    assert plain(read("a,b,c\n9999,-9999,-99\n", known)) == {"a": [None], "b": [None], "c": [None]}
    assert plain(read("a,b,c\n9999,1,1\n", known, gap_codes=()))["a"] == [9999]


def test_appended_files_read_as_one_file_would(tmp_path, plain):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text("c,fuel\n0.2,Gas\n0.3,Gas\n0.4,Oil\n0.5,Gas\n")
    second.write_text("c,fuel\nND,gas\n0.8,gas\n0.9,Oil\n0.85,Oil\n")
    table = read_sources(Sources.of(first, second))
    assert plain(table)["c"][4] == 0 and set(table["fuel"].values) == {"Gas", "Oil"}
    assert (table["c"].spec.lowest, table["c"].spec.largest) == (0, 0.9)


def test_hidden_rows_are_included_and_named(tmp_path):
    book = openpyxl.Workbook()
    for row in (["x", "y"], [1, 5], [2, 3], [4, 8], [3, 1]):
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "hidden.xlsx")
    table = read_table(tmp_path / "hidden.xlsx")
    assert len(table) == 4 and [(own.code, own.values) for own in table.notices] == [
        ("hidden_rows", {"rows": [3]})
    ]


def test_short_words_are_merged_in_any_case_and_symbols_are_not(read, plain):
    table = read("result,metal\n" + "OK,Co\nOK,CO\nok,Co\nNG,CO\nNG,Co\nNg,CO\n" * 3)
    assert {name: set(cells) for name, cells in plain(table).items()} == {
        "result": {"OK", "NG"},
        "metal": {"Co", "CO"},
    }
