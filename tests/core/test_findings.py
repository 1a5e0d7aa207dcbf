import ast
import json
from string import Formatter

import numpy as np
import pytest

from psobp_desktop.core.finding_templates import TEMPLATES
from psobp_desktop.core.findings import (
    ColumnName,
    finding,
    listed_columns,
    paragraph,
    restored_finding,
    stored_finding,
)
from psobp_desktop.reading import read_clipboard
from tools.translations import PACKAGE


def test_a_finding_is_stored_without_words_and_comes_back_in_both_languages():
    inner = finding(
        "ignored", reason=finding("is_constant"), names=listed_columns(["{a}", "b", "c", "d"], most=2)
    )
    found = paragraph([inner, finding("duplicate_rows", count=np.int64(3))])
    stored = json.dumps(stored_finding(found))
    back = restored_finding(json.loads(stored))
    assert back.en == "Ignored (constant): {a}, b and 2 more. Rows that duplicate another: 3."
    assert back.zh.startswith("已忽略（常数）：{a}、b")
    assert (back.code, back.values, back.columns) == (found.code, found.values, {"{a}", "b"})
    assert "Ignored" not in stored and '"c"' not in stored


@pytest.mark.parametrize(
    "stored",
    [
        {"code": "from_the_future", "values": {"name": {"column": "x"}, "more": [1, None, {"a": 2}]}},
        {"code": "rows_appended", "values": {"files": 2}},
    ],
)
def test_a_finding_of_a_newer_release_is_shown_and_kept(stored):
    found = restored_finding(stored)
    assert "newer release" in found.en
    assert stored_finding(found) == stored


def test_a_quoted_cell_is_tied_to_its_column():
    table = read_clipboard("x\ty\n1\t2\nBad\t3\n4\tShut\n5\t6\n")
    (notice,) = table.notices
    assert notice.en == "Cells read as gaps in x, y: 2 (Bad, Shut)."
    assert [example.values for example in notice.values["examples"]] == [
        {"name": ColumnName("x"), "cell": "Bad"},
        {"name": ColumnName("y"), "cell": "Shut"},
    ]


def test_every_finding_in_the_source_fills_its_template():
    nodes = (node for path in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes())))
    calls = [n for n in nodes if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "finding"]
    assert calls
    for call in calls:
        keys = {keyword.arg for keyword in call.keywords}
        if isinstance(code := call.args[0], ast.Constant):
            fields = {name for _words, name, *_rest in Formatter().parse(TEMPLATES[code.value].en) if name}
            assert None in keys or keys >= fields, code.value
