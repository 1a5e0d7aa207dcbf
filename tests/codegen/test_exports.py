import re
import zipfile
from dataclasses import replace as changed

import numpy as np
import openpyxl
import pytest
from msgspec.structs import replace

from psobp_desktop.codegen import calculator, export_notes, save_export
from psobp_desktop.codegen.names import stems
from psobp_desktop.codegen.program import flag_words, program_of
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.status import Flag
from psobp_desktop.core.table import Table
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.polynomial import NO_FACTOR, Polynomial
from psobp_desktop.engine.radial_basis import RadialBasis
from psobp_desktop.engine.transforms import InputTransform, PiecewiseLinear
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.steps import Steps
from psobp_desktop.model.heads import NumberHead
from psobp_desktop.model.interval import Interval
from psobp_desktop.model.logarithm import Logarithm
from psobp_desktop.model.members import NetworkMember, PiecewiseMember, PolynomialMember, RadialMember
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.runs.training import train
from tests import tables
from tests.codegen import runners
from tests.codegen.plc import function_blocks

HEAT, FEED, GRADE = '温度 */ "a" *) ??/', "=IF\nend\\", "@Grade (* {x}"
TARGETS = ["=强度'", "if"]
LABELS = ["=1+1", "a*", "A*", "镀锌 \"'??/", "007"]
RUNNERS = {
    ".py": runners.python,
    ".c": runners.c99,
    ".m": runners.matlab,
    ".onnx": runners.onnx_graph,
    ".st": runners.structured_text,
    ".scl": runners.structured_text,
}


def simulated(rows=160):
    rng = np.random.default_rng(1)
    heat, feed, grade = rng.uniform(800, 1000, rows), rng.lognormal(size=rows), rng.choice(LABELS, rows)
    strength = ((heat - 900) / 50) ** 2 + np.log(feed) + (grade == "a*") + rng.normal(0, 0.1, rows)
    columns = {HEAT: heat, FEED: feed, GRADE: grade, TARGETS[0]: strength, TARGETS[1]: heat * feed**0.1}
    table = tables.table_of(columns)
    table.columns[0] = changed(table[HEAT], spec=replace(table[HEAT].spec, gap_codes=(-999.0,)))
    return table


def fitted(targets=TARGETS, **settings):
    table, rules = simulated(), (Rule(HEAT, ">", 805.0), Rule(GRADE, "!=", "007"))
    table = changed(table, columns=table.columns[: 3 + len(targets)])
    run = finish(
        train(table, replace(tables.recipe_for(table, targets, **settings), steps=Steps(rules=rules)))
    )
    heat, feed, grade = run.model.inputs
    partly_measured = (replace(heat, measured=Range(None, 950.0)), feed, replace(grade, sparse=("A*",)))
    features = replace(run.model.features, inputs=partly_measured)
    return replace(run, model=replace(run.model, features=features))


@pytest.fixture(scope="module")
def classic():
    return fitted(hidden="4,2")


@pytest.fixture(scope="module")
def auto():
    return fitted(TARGETS[:1], method="auto", effort="quick")


@pytest.fixture(scope="module")
def every_part(classic):
    """Whatever training happens to choose, this has bends, close and repeated knots, and each activation."""
    rng, model = np.random.default_rng(2), classic.model
    width = model.features.width
    view = InputTransform(
        np.array([1]), np.array([0.2]), np.array([1e-4]), rng.normal(0, 0.2, (width + 1, 2))
    )
    knots = np.array([[-2, 0.5, 0.5 + 1e-9, 3], [-1, -1, 0, 1], [0, 0, 0, 0]])
    curves = PiecewiseLinear(
        np.array([0, 1, 1]), knots, np.array([[0, 1, 2, -1], [1, 1, 0, 2], [3, 3, 3, 3.0]])
    )
    relu, logistic, line = (
        Network((3, 3, 3, 3, 1), "relu"),
        Network((2, 3, 2), "logistic"),
        Network((width, 1)),
    )
    basis = RadialBasis(
        np.array([0, 2]), np.array([0.5, 3]), rng.normal(size=(3, 2)), 0.3, rng.normal(size=6)
    )
    products = np.array([[0, 0, NO_FACTOR], [0, 2, 3], [1, 3, NO_FACTOR]])
    surface = Polynomial(rng.normal(size=width), products, rng.normal(0, 0.05, width + 4))
    members = (
        replace(model.members[0], share=0.3),
        RadialMember(basis, share=0.2),
        PolynomialMember(surface, share=0.2, first_output=1),
        PiecewiseMember(
            relu, np.abs(relu.random_weights(rng)), curves, share=0.2, first_output=1, transform=0
        ),
        NetworkMember(logistic, logistic.random_weights(rng), share=0.3, transform=0),
        NetworkMember(line, line.random_weights(rng), share=0.2),
    )
    interval = Interval(levels=(-1, 0, 2), margins=(0.1, 0.3, 0.2), widening=0.7, gap_margins=(0.2, 0.5, 0.4))
    interval = replace(interval, category_margins=(0, 0, 0.6, 0, 0.3, *[0] * (width - 5)))
    first, second = model.targets
    heads = (
        NumberHead(first, interval=interval, bounds=Range(first.fill - first.spread, first.fill), shift=0.1),
        NumberHead(second, Logarithm(offset=0.5, top=4, centre=-1), 0.05, interval, Range(0, None), -0.1),
    )
    return replace(classic, model=replace(model, members=members, heads=heads, transforms=(view,)))


@pytest.fixture(params=["every_part", "auto"])
def run(request):
    return request.getfixturevalue(request.param)


def cases():
    usual = zip(*(column.values[:12].tolist() for column in simulated().columns[:3]), strict=True)
    return [
        *map(list, usual),
        [np.nan, 1.0, "a*"],
        [-999.0, 1.0, ""],
        [700.0, -30.0, "A*"],
        [1500.0, 90.0, "007"],
        [900.0, 1.0, "a?"],
        [900.0, 1.0, "abc"],
        [-999.0, np.nan, ""],
    ]


def by_the_app(run, rows):
    heat, feed, grade = zip(*rows, strict=True)
    grade = np.array([label or None for label in grade], dtype=object)
    columns = tables.table_of({HEAT: np.where(np.equal(heat, -999), np.nan, heat), FEED: feed, GRADE: grade})
    prediction = predict(run.model, Table(columns.columns))
    results = np.stack([prediction.predicted, prediction.low, prediction.high], axis=2).reshape(len(rows), -1)
    return results, [runners.flags_in(prediction.status(row).en) for row in range(len(rows))]


def assert_agrees(run, rows, answers, tolerance):
    answers, (results, statuses) = np.array(answers, dtype=float), by_the_app(run, rows)
    spreads = np.repeat([target.spread for target in run.model.targets], 3)
    np.testing.assert_allclose(answers[:, :-1] / spreads, results / spreads, rtol=0, atol=tolerance)
    assert answers[:, -1].tolist() == statuses
    assert np.bitwise_or.reduce(statuses) == sum(flag_words()) - Flag.NOT_A_NUMBER and 0 in statuses


@pytest.mark.parametrize("suffix", RUNNERS)
def test_a_program_agrees_with_the_app(run, suffix, tmp_path):
    save_export(run, path := tmp_path / f"model{suffix}")
    rows = cases()
    *answers, infinite = RUNNERS[suffix](path, program_of(run, "model"), [*rows, [900.0, np.inf, "a*"]])
    # The large weights of a radial-basis member cancel, which costs a REAL a digit.
    single = 1e-3 if any(isinstance(member, RadialMember) for member in run.model.members) else 1e-4
    assert_agrees(run, rows, answers, single if suffix in (".st", ".scl") else 1e-9)
    assert infinite[-1] == Flag.NOT_A_NUMBER


def test_the_calculator_agrees_with_the_app(run, tmp_path, monkeypatch):
    monkeypatch.setattr(calculator, "_MOST_ROWS", 25)
    save_export(run, path := tmp_path / "model.xlsx")
    rows = cases()
    *answers, blank, worded = runners.recalculated(path, [*rows, ["", "", ""], ["Bad", 1.0, "a*"]])
    found = [
        [*(np.nan if x in ("", None) else x for x in results), runners.flags_in(status)]
        for *results, status in answers
    ]
    assert_agrees(run, rows, found, 1e-9)
    assert not any(blank) and not any(worded[:-1])
    assert worded[-1] == f"no prediction; not a number: {HEAT}"


def test_the_calculator_opens_with_results_and_within_the_limits_of_excel_2010(auto, tmp_path):
    save_export(auto, path := tmp_path / "model.xlsx")
    sheet = openpyxl.load_workbook(path, data_only=True, read_only=True).worksheets[0]
    names, _units, first = sheet.iter_rows(1, 3, values_only=True)
    assert names[:3] == (HEAT, FEED, GRADE)
    assert first[3:6] == pytest.approx(by_the_app(auto, [first[:3]])[0][0]) and first[6] == "ok"
    with zipfile.ZipFile(path) as parts:
        sheets = "".join(parts.read(name).decode() for name in parts.namelist() if "worksheets/" in name)
    formulas = set(re.findall("<f(?: [^>/]*)?>([^<]+)</f>", sheets))
    old = "IF IFERROR AND OR ISNUMBER ISLOGICAL INDEX ROW COLUMN LOOKUP EXACT TRIM LEN MID SUM SUMPRODUCT"
    functions = set(re.findall(r"([\w.]+)\(", " ".join(formulas)))
    assert (
        "SUMPRODUCT"
        in functions
        <= {*old.split(), "MAX", "MOD", "INT", "SIGN", "ABS", "SQRT", "TANH", "ASINH", "EXP", "MEDIAN"}
    )
    assert max(map(len, formulas)) < 8192 and "Grade" not in "".join(formulas)
    assert 't="shared"' not in sheets  # they refer to other sheets
    assert path.stat().st_size < 4_000_000


def test_the_hidden_steps_are_calculated_on_opening(classic, tmp_path, monkeypatch):
    monkeypatch.setattr(calculator, "_MOST_ROWS", 5)
    save_export(classic, path := tmp_path / "model.xlsx")
    book = runners.opened_in_office(path)
    (case,), (steps,) = (book[name].iter_rows(3, 3, values_only=True) for name in ("Data", "Steps"))
    assert pytest.approx(by_the_app(classic, [case[:3]])[0][0][0]) in steps and steps[-1] == "ok"


def test_a_model_too_wide_for_excel_is_refused(classic, tmp_path, monkeypatch):
    monkeypatch.setattr(calculator, "MOST_COLUMNS", 20)
    with pytest.raises(UserError):
        save_export(classic, tmp_path / "model.xlsx")
    assert not (tmp_path / "model.xlsx").exists()


@pytest.mark.parametrize("settings", [{"hidden": "3"}, {"hidden": "4,2", "activation": "logistic"}])
def test_matlab_gets_one_network_as_plain_matrices(settings, tmp_path):
    save_export(run := fitted(**settings), path := tmp_path / "model.m")
    assert_agrees(run, cases(), runners.matlab(path, program_of(run, "model"), cases()), 1e-9)
    source, (member,) = path.read_text(encoding="utf-8"), run.model.members
    first = member.network.layers(member.weights)[0]
    assert f"W1 = [ ...\n        {first[0, 0]}, {first[1, 0]}," in source and "W2 * a1 + b2" in source
    assert source.count(str(first[0, 0])) == 1


def test_no_input_raises_a_floating_point_exception_in_a_plc(run, tmp_path):
    save_export(run, path := tmp_path / "model.st")
    block, (heat, feed, grade) = runners.checked_block(path), program_of(run, "model").inputs
    for x in [np.nan, np.inf, -3.4e38, 1e37, -1e34, 1e30, -1e20, 1e12, 1e-44]:
        for inputs in ((x, 1), (900, x), (x, -x)):
            scan = block(**{heat.identifier: inputs[0], feed.identifier: inputs[1], grade.identifier: 2})
            assert scan["status"] and np.isfinite(scan["values"]).all()


def test_the_self_check_of_a_block_finds_a_miscopied_weight(classic, tmp_path):
    save_export(classic, path := tmp_path / "model.st")
    source = re.sub(r"(NUMBERS : .*\n *)\S+,", r"\g<1>9.0E+00,", path.read_text(encoding="utf-8"))
    check = function_blocks(source)[1]
    last = [check() for _scan in range(3)][-1]
    assert last["done"] and last["wrong"] and not last["passed"]


def test_an_independent_parser_takes_the_block(classic, tmp_path):
    from blark.parse import parse_source_code

    save_export(classic, path := tmp_path / "model.st")
    # It needs minutes for a long list of literals.
    source = re.sub(r":= \[\s*([^,]+),[^\]]*\]", r":= [\1]", path.read_text(encoding="utf-8"))
    assert parse_source_code(source).tree is not None


def test_the_stated_memory_is_that_of_the_block(auto, tmp_path):
    save_export(auto, path := tmp_path / "model.st")
    (note,) = export_notes(auto, ".st")
    assert note in path.read_text(encoding="utf-8")
    assert float(re.search(r"([\d.]+) KB", note)[1]) == pytest.approx(
        runners.checked_block(path).size / 1024, abs=0.2
    )


def test_compilers_that_guess_a_code_page_get_a_byte_order_mark(classic, tmp_path):
    for suffix, marked in {".c": True, ".scl": True, ".st": False}.items():
        save_export(classic, path := tmp_path / f"model{suffix}")
        assert path.read_bytes().startswith(b"\xef\xbb\xbf") == marked


def test_made_names_are_readable_and_distinct_whatever_the_case():
    names = ["Speed", "speed", "厚度(mm)", "宽度(mm)", "1号炉效率", "α", "6", "_a__b_", "speed_2", "ＩＦ"]
    expected = [
        "Speed",
        "speed_2",
        "houdu_mm",
        "kuandu_mm",
        "1_haoluxiaolv",
        "6",
        "6_7",
        "a_b",
        "speed_2_9",
        "IF",
    ]
    assert stems(names, {}) == expected
    assert stems(["a", "b"], {"b": "A"}) == ["a_1", "A"]


@pytest.mark.parametrize("suffix", [".c", ".st", ".onnx"])
def test_the_user_names_the_columns(classic, suffix, tmp_path):
    names = {HEAT: "in_TI101", FEED: "end", TARGETS[1]: "if"}
    save_export(classic, path := tmp_path / f"model{suffix}", names)
    program = program_of(classic, "model", names)
    assert [entry.identifier for entry in program.inputs[:2]] == ["in_TI101", "in_end"]
    assert_agrees(classic, cases(), RUNNERS[suffix](path, program, cases()), 1e-4)


@pytest.mark.parametrize(
    "names",
    [{"other": "a"}, {HEAT: "温度"}, {HEAT: "a__b"}, {HEAT: ""}, {HEAT: "a" * 41}, {HEAT: "a", FEED: "A"}],
)
def test_a_name_that_would_not_compile_is_refused(classic, names, tmp_path):
    with pytest.raises(UserError):
        save_export(classic, tmp_path / "model.c", names)
    assert not (tmp_path / "model.c").exists()
