"""One ONNX graph in 64-bit floats. The numbers in `_message` calls are the field numbers of onnx.proto."""

import json
from functools import reduce

import numpy as np

from psobp_desktop import APP_NAME
from psobp_desktop.codegen.program import CategoryInput, NumberInput, Program
from psobp_desktop.codegen.source import comment
from psobp_desktop.core.formulas.expression import ROUNDING, TOO_LARGE
from psobp_desktop.core.language import _
from psobp_desktop.core.status import Flag
from psobp_desktop.model.ops import LARGEST_EXPONENT, NO_RESULT, Opcode, OpGroup

_IR_VERSION, _OPSET = 9, 19  # the first that compares strings
_INT64, _STRING, _DOUBLE = 7, 8, 11
_INTEGER_ATTRIBUTE = 2
_INPUT, _OUTPUT = 11, 12  # fields of a graph
_COMPARISONS = {"<": "Less", "<=": "LessOrEqual", ">": "Greater", ">=": "GreaterOrEqual", "=": "Equal"}
_OPERATORS = {Opcode.TANH: "Tanh", Opcode.RELU: "Relu", Opcode.ROOT: "Sqrt", Opcode.SUM: "Identity"}

Operand = str | float | list | np.ndarray  # a tensor's name, or a constant


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


class _Graph:
    """An ONNX graph under construction. Its tensors are (rows, values)."""

    def __init__(self) -> None:
        self.fields: list[tuple[int, bytes]] = []

    def port(self, field: int, name: str, kind: int) -> None:
        shape = _message((1, _message((2, "rows"))))
        self.fields.append((field, _message((1, name), (2, _message((1, _message((1, kind), (2, shape))))))))

    def node(self, operator: str, *operands: Operand, name: str = "", **attributes: int) -> str:
        inputs = [(1, item if isinstance(item, str) else self._constant(item)) for item in operands]
        settings = [(5, _message((1, k), (3, v), (20, _INTEGER_ATTRIBUTE))) for k, v in attributes.items()]
        name = name or f"t{len(self.fields)}"
        self.fields.append((1, _message(*inputs, (2, name), (4, operator), *settings)))
        return name

    def _constant(self, values: float | list | np.ndarray) -> str:
        array, name = np.asarray(values), f"c{len(self.fields)}"
        content: list[tuple[int, int | str | bytes]]
        if array.dtype.kind == "U":
            content = [(2, _STRING), *((6, label) for label in array.tolist())]
        else:
            kind, code = (_INT64, "<i8") if array.dtype.kind == "i" else (_DOUBLE, "<f8")
            content = [(2, kind), (9, array.astype(code).tobytes())]
        self.fields.append((5, _message(*((1, size) for size in array.shape), *content, (8, name))))
        return name

    def ones(self, condition: str) -> str:
        return self.node("Cast", condition, to=_DOUBLE)

    def compare(self, x: str, sign: str, bound: float) -> str:
        if sign == "!=":
            return self.node("Not", self.compare(x, "=", bound))
        return self.node(_COMPARISONS[sign], x, float(bound))

    def any(self, conditions: list[str]) -> str:
        return reduce(lambda one, other: self.node("Or", one, other), conditions)


def render(program: Program) -> bytes:
    graph = _Graph()
    node = graph.node
    raised: dict[Flag, list[str]] = {flag: [] for flag in Flag}
    features, gaps = [], []
    for entry in program.inputs:
        graph.port(_INPUT, entry.identifier, _DOUBLE if isinstance(entry, NumberInput) else _STRING)
        x = node("Unsqueeze", entry.identifier, [1])
        feature, gap, flags = (
            _number(graph, entry, x) if isinstance(entry, NumberInput) else _category(graph, entry, x)
        )
        features.append(feature)
        gaps.append(gap)
        for flag, condition in flags.items():
            raised[flag].append(condition)
    blocks = {
        range(program.op_list.groups[0].start): node("Concat", *features, *map(graph.ones, gaps), axis=1)
    }
    for group in program.op_list.groups:
        blocks[range(group.start, group.start + len(group.ops))] = _group(graph, group, blocks)
    for flag, at in program.alarms:
        raised[flag].append(graph.compare(_values(graph, blocks, at, at + 1), ">", 0.5))
    results = {name: _values(graph, blocks, at, at + 1) for name, at in program.results.items()}
    total = node("Sum", *results.values())
    blank = reduce(lambda one, other: node("And", one, other), gaps)
    unanswered = graph.any([blank, node("Not", node("Less", node("Abs", total), np.inf))])
    raised[Flag.NO_PREDICTION].append(unanswered)
    for name, result in results.items():
        graph.port(
            _OUTPUT, node("Squeeze", node("Where", unanswered, np.nan, result), [1], name=name), _DOUBLE
        )
    parts = [
        node("Mul", graph.ones(graph.any(found)), float(flag)) for flag, found in raised.items() if found
    ]
    graph.port(
        _OUTPUT, node("Cast", node("Squeeze", node("Sum", *parts), [1]), name="status", to=_INT64), _INT64
    )
    return _model(program, _message((2, "psobp"), *graph.fields))


def _model(program: Program, graph: bytes) -> bytes:
    columns = {entry.identifier: entry.item.spec.name for entry in program.inputs}
    columns |= dict(zip(program.results, program.result_names, strict=True))
    checks = [dict(zip(columns, [*check.inputs, *check.results], strict=True)) for check in program.checks]
    facts = {"columns": columns, "check_rows": checks}
    usage = [_("Each input is a vector with one value for each row. A gap is NaN, or '' for a category.")]
    return _message(
        (1, _IR_VERSION),
        (2, APP_NAME),
        (6, comment(program, "", usage)),
        (7, graph),
        (8, _message((1, ""), (2, _OPSET))),
        *((14, _message((1, key), (2, json.dumps(fact, ensure_ascii=False)))) for key, fact in facts.items()),
    )


def _number(graph: _Graph, entry: NumberInput, x: str) -> tuple[str, str, dict[Flag, str]]:
    node, item = graph.node, entry.item
    coded = [graph.compare(x, "=", code) for code in item.spec.gap_codes]
    flags = {Flag.GAP: graph.any([node("IsNaN", x), *coded]), Flag.NOT_A_NUMBER: node("IsInf", x)}
    gap = graph.any(list(flags.values()))
    for flag, tests in entry.alarms.items():
        flags[flag] = node("And", node("Not", gap), graph.any([graph.compare(x, *test) for test in tests]))
    return node("Mul", node("Sub", node("Where", gap, item.fill, x), entry.centre), entry.factor), gap, flags


def _category(graph: _Graph, entry: CategoryInput, x: str) -> tuple[str, str, dict[Flag, str]]:
    """Add a category's nodes.

    Each case is a table's row, picked as its difference from that of other labels.
    """
    node, cases = graph.node, [Flag.GAP, *entry.labels.values()]
    matches = graph.ones(node("Equal", x, ["", *entry.labels]))

    def picked(rows: np.ndarray, other: np.ndarray) -> str:
        return node("Add", node("MatMul", matches, rows - other), other)

    codes = np.array([0, *(0 if flags & Flag.UNKNOWN else at for at, flags in enumerate(cases[1:]))])
    hot = (codes[:, None] == np.arange(entry.item.width)).astype(float)
    flags = {}
    for flag in (Flag.GAP, Flag.UNKNOWN, Flag.SPARSE, Flag.RULE):
        rows = np.array([[float(case & flag)] for case in cases])
        flags[flag] = node("Greater", picked(rows, np.array([float(entry.other & flag)])), 0.0)
    return picked(hot, hot[0]), flags[Flag.GAP], flags


def _values(graph: _Graph, blocks: dict[range, str], first: int, end: int) -> str:
    spans = [span for span in blocks if span.start < end and first < span.stop]
    joined = graph.node("Concat", *(blocks[span] for span in spans), axis=1)
    return graph.node("Slice", joined, [first - spans[0].start], [end - spans[0].start], [1])


def _group(graph: _Graph, group: OpGroup, blocks: dict[range, str]) -> str:
    ops, node = group.ops, graph.node
    function, first = ops[0].function, min(op.first for op in ops)
    if function is Opcode.LINE:
        x = _values(graph, blocks, first, max(op.first for op in ops) + 1)
        return _lines(graph, group, node("Gather", x, [[op.first - first] for op in ops], axis=1))
    if function >= Opcode.MAX:
        x = _values(graph, blocks, first, max(op.first for op in ops) + 2)
        sides = (node("Gather", x, [op.first - first + side for op in ops], axis=1) for side in (0, 1))
        return _binary_op(graph, function, *sides)
    end = max(op.first + op.count for op in ops)
    weights = np.zeros((end - first, len(ops)))
    for column, op in enumerate(ops):
        weights[op.first - first :, column][: op.count] = op.numbers[:-1]
    x = node(
        "Add", node("MatMul", _values(graph, blocks, first, end), weights), [op.numbers[-1] for op in ops]
    )
    if function >= Opcode.FITS:
        return _unary_op(graph, function, x)
    if function is Opcode.LOGISTIC:
        return node("Add", node("Mul", node("Tanh", node("Mul", x, 0.5)), 0.5), 0.5)
    if function is Opcode.EXP:
        return node("Add", node("Exp", node("Min", x, 0.0)), node("Relu", x))
    if function is Opcode.ASINH:  # runtimes have Asinh for 32 bits only
        root = node("Sqrt", node("Add", node("Mul", x, x), 1.0))
        return node("Mul", node("Sign", x), node("Log", node("Add", node("Abs", x), root)))
    return node("Mul", x, x) if function is Opcode.SQUARE else node(_OPERATORS[function], x)


def _unary_op(graph: _Graph, function: Opcode, x: str) -> str:
    """Add a formula's op of one value."""
    node = graph.node
    if function is Opcode.FITS:
        return graph.ones(graph.compare(node("Abs", x), "<", TOO_LARGE))
    if function is Opcode.FLOOR:  # older runtimes have Floor for 32 bits only
        x = node("Add", x, node("Min", node("Mul", node("Abs", x), ROUNDING), 0.25))
        nearest = node("Round", x)
        return node("Sub", nearest, graph.ones(node("Greater", nearest, x)))
    if function is Opcode.LN:
        return node("Where", graph.compare(x, ">", 0), node("Log", x), NO_RESULT)
    return node("Sin", x)


def _binary_op(graph: _Graph, function: Opcode, x: str, y: str) -> str:
    """Add a formula's op of two values."""
    node = graph.node
    if function is Opcode.GREATER:
        return graph.ones(node("Greater", node("Sub", x, y), node("Mul", node("Abs", x), ROUNDING)))
    if function is Opcode.QUOTIENT:
        fits = node("Less", node("Abs", x), node("Mul", node("Abs", y), TOO_LARGE))
        return node("Where", fits, node("Div", x, y), NO_RESULT)
    if function is Opcode.POWER:
        fits = graph.compare(node("Mul", y, node("Log", x)), "<", LARGEST_EXPONENT)
        return node("Where", node("And", graph.compare(x, ">", 0), fits), node("Pow", x, y), NO_RESULT)
    return node("Max" if function is Opcode.MAX else "Mul", x, y)


def _lines(graph: _Graph, group: OpGroup, x: str) -> str:
    """Add piecewise linear ops, each a first height plus a ramp for each piece. `x` is (rows, lines, 1)."""
    node = graph.node
    starts, slopes, rises = np.zeros((3, len(group.ops), max(op.count for op in group.ops)))
    for line, op in enumerate(group.ops):
        (knots, heights), pieces = op.numbers.reshape(2, -1), slice(op.count - 1)
        starts[line, pieces], slopes[line, pieces] = knots[:-1], 1 / np.diff(knots)
        rises[line, pieces] = np.diff(heights)
    ramps = node("Clip", node("Mul", node("Sub", x, starts), slopes), 0.0, 1.0)
    risen = node("ReduceSum", node("Mul", ramps, rises), [2], keepdims=0)
    return node("Add", risen, [op.numbers[op.count] for op in group.ops])
