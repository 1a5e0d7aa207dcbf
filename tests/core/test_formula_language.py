import random
import shutil
import time
import tracemalloc

import numpy as np
import openpyxl
import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.formulas.functions import FUNCTIONS
from psobp_desktop.core.formulas.parsing import parse, spelt
from tests.codegen.runners import opened_in_office

NAMES = ["a", "b", "a-b", "x2", "line speed", "T", "T [°C]", "温度（℃）", "1号炉", "400", "max", "q]"]
COLUMNS = {name: np.array([float(number)]) for number, name in enumerate(NAMES, 1)}

# Every operator and function, on columns a and b.
EVERY_KIND = [
    *("a+b*2-a/b", "-a^2+2^-b", "a^b", "a^3+b^0.5+b^-1", "50%*a+b%", "2^b^2", "a-b-1", "a/b/2"),
    *("(a>b)+2*(a<b)+4*(a>=b)+8*(a<=b)+16*(a=b)+32*(a<>b)", "IF(b=0,-1,a/b)", "IF(a,LN(a))", "1*(a*3=0.3)"),
    *("AND(a,b>0)+2*OR(a<0,b)+4*NOT(a)", "MIN(a,b,1)+MAX(a,b)*SUM(a,b,3)", "AVERAGE(a,b,1)*PRODUCT(a,b)"),
    *("ABS(a)*SIGN(b)", "SQRT(a)", "EXP(a)", "LN(a)", "LOG(a)+LOG10(b)", "LOG(a,b)", "POWER(b,a)"),
    *("ROUND(a,2)", "ROUND(a*10,b)", "ROUNDUP(a,1)+10*ROUNDDOWN(a,1)", "INT(a)", "INT(b/0.1)", "MOD(a,b)"),
    *("SIN(a)+COS(b)*PI()", "TAN(a)", "DEGREES(a)+RADIANS(b)"),
]
PAIRS = [(2.675, 2), (-2.5, 3), (0, 2), (3, 0), (0.1, 0.3), (-7, -2), (4, 4), (1.005, -1), (-4, 0.5), (8, 1)]


def value(typed):
    return parse(typed, NAMES).evaluate(COLUMNS).item()


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_every_operator_and_function_agrees_with_libreoffice(tmp_path):
    assert all(any(f"{name}(" in typed for typed in EVERY_KIND) for name in FUNCTIONS)
    book = openpyxl.Workbook()
    for row, pair in enumerate(PAIRS, 1):
        cells = str.maketrans({"a": f"A{row}", "b": f"B{row}"})
        book.active.append([*pair, *("=" + typed.translate(cells) for typed in EVERY_KIND)])
    book.save(tmp_path / "book.xlsx")
    rows = opened_in_office(tmp_path / "book.xlsx").active.iter_rows(min_col=3, values_only=True)
    a, b = np.array(PAIRS, dtype=float).T
    for typed, cells in zip(EVERY_KIND, zip(*rows, strict=True), strict=True):
        expected = [np.nan if isinstance(cell, str) else cell for cell in cells]
        found = parse(typed, "ab").evaluate({"a": a, "b": b})
        np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-14, err_msg=typed)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("=-2^2", 4),
        ("2^3^2", 64),
        ("1+2*3>6", 1),
        ("a-b", -1),
        ("[a-b]", 3),
        ("line speed*2 + 'Line_Speed'", 15),
        ("T [°C] - [T [°C]] + T", 6),
        ("（温度(℃)＋【1号炉】）×２÷ｂ", 17),
        ("ｉｆ（1号炉≥9，400；0）+[400]", 410),
        ("MAX(max, A) + TRUE", 12),
        ("+".join(["a"] * 500), 500),
        ("ABS(" * 32 + "a" + ")" * 32, 1),
    ],
    ids=lambda case: str(case)[:20],
)
def test_values_worked_by_hand(typed, expected):
    assert value(typed) == expected


def test_every_name_can_be_spelt():
    assert [value(f"{spelt(name)}+[a]") - 1 for name in NAMES] == list(range(1, len(NAMES) + 1))


def test_a_gap_or_no_number_spreads_except_from_a_branch_not_taken():
    columns = {"a": np.array([np.nan, 0, 1e30, np.inf]), "b": np.ones(4)}
    for typed, gaps in {"b/a": "1101", "a*a": "1011", "MAX(a,b)>0": "1001", "IF(b,1,a)": "0000"}.items():
        assert np.isnan(parse(typed, "ab").evaluate(columns)).tolist() == [gap == "1" for gap in gaps]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("a + c", "character 5, “c”: There is no column c"),
        ("a +", "At the end"),
        ("(a b", "character 4"),
        ("x²", "no column x²"),
        ("2*MOD(a)", r"character 3.*MOD\(x, n\)"),
        ("[a", "closing ]"),
        ("1,5*a", "character 2"),
        ("1e99", "too large"),
        ("__import__('os')", "no function __import__"),
        ("a.real", "character 2"),
        ("(" * 33 + "a" + ")" * 33, "at most 32 deep"),
        ("a+" * 10**6, "at most 1,000 characters"),
    ],
    ids=lambda case: case[:20],
)
def test_a_refusal_names_the_place(typed, words):
    with pytest.raises(UserError, match=words):
        parse(typed, NAMES)


def test_any_text_gives_numbers_or_a_refusal_quickly():
    rng, parsed, started = random.Random(1), 0, time.process_time()
    values = [*NAMES, "0", "1.5", "1e30", "PI()", "[a]", "(b)", "ROUND(a,b)", "SQRT(-a)"]
    others = [*"+-*/^%=<>(),[]'\"²（，\0\n .٣ß", *(f"{name}(" for name in FUNCTIONS)]
    for _ in range(3000):
        pieces = [rng.choice("+-*/^<" if at % 2 else values) for at in range(rng.randrange(10))]
        for _ in range(rng.randrange(3)):
            pieces.insert(rng.randint(0, len(pieces)), rng.choice(others) * rng.choice([1, 1, 1, 150]))
        try:
            assert not np.isinf(value("".join(pieces)))
            parsed += 1
        except UserError:
            pass
    assert parsed > 300 and time.process_time() - started < 10


def test_a_long_formula_on_a_long_table_needs_little_memory():
    a = np.random.default_rng(0).uniform(0.9, 1.1, 50_000)
    tracemalloc.start()
    found = parse("^".join("a" * 40), "a").evaluate({"a": a})
    _now, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_allclose(found, a ** (a**39), rtol=1e-9)
    assert most < 30 * a.nbytes  # it has over a thousand steps
