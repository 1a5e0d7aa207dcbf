"""An IEC 61131-3 function block in 32-bit REALs, and a second block that checks it.

It keeps to what vendors agree on. Some matiec versions skip a FOR loop whose ends are equal, Siemens has no
constant arrays and names the arguments of MIN and its like, and Mitsubishi reserves single letters.
"""

from dataclasses import dataclass, replace

import numpy as np

from psobp_desktop.codegen.dialect import Dialect
from psobp_desktop.codegen.names import identifier
from psobp_desktop.codegen.program import CategoryInput, NumberInput, Program
from psobp_desktop.codegen.soft_sensor import SensorBlock, sensor_block
from psobp_desktop.codegen.source import comment, filled, footprint_line, joined, remark, tables, wrapped
from psobp_desktop.codegen.translation import Constant
from psobp_desktop.core.language import _, listing
from psobp_desktop.features.encoding import Quantity
from psobp_desktop.model.footprint import WORD_BYTES, plc_bytes
from psobp_desktop.model.ops import Opcode, OpList

_LARGEST = 3.4e38
_LARGEST_SUM = 1e38
_LARGEST_INPUT = 1e37
_SMALLEST = 1.2e-38  # compilers refuse subnormal literals
_COARSE = 1000  # a value this many spreads from zero loses 1e-4 of a spread or so in a REAL
_EPSILON = float(np.finfo(np.float32).eps)
_NOTICED = 0.01  # spreads
_TYPES = {int: "DINT", float: "REAL", bool: "BOOL"}
_SIZES = {int: WORD_BYTES, float: WORD_BYTES, bool: 1}


@dataclass(frozen=True)
class Spelling:
    """The little in which vendors' source files differ."""

    block: str = "{}"
    attributes: str = ""
    begin: str = ""
    power: str = "EXPT(val, aux)"


def _real(value: float) -> str:
    single = np.float32(np.clip(value, -_LARGEST, _LARGEST) if abs(value) > _SMALLEST else 0)
    return np.format_float_scientific(single, trim="0").upper()


def _scaled(entry: NumberInput) -> str:
    """The expression that scales an input. What a REAL cannot hold of the centre is taken off last."""
    held = _real(entry.centre)
    rest = _real(entry.centre - float(np.float32(held)))
    return f"((val - ({held})) - ({rest})) * {_real(entry.factor)}"


def _validity(entry: NumberInput) -> str:
    return "valid" + entry.identifier.removeprefix("in")


_ST = Dialect(
    assign="{} := {};",
    branches=("IF {} THEN", "ELSIF {} THEN", "ELSE", "END_IF;"),
    number=_real,
    words={"==": "=", "!=": "<>", "&&": "AND", "||": "OR", "!": "NOT ", "%": "MOD", "log": "LN"}
    | {word: word.upper() for word in ("abs", "exp", "sqrt", "True", "False")},
    loop=("WHILE {} DO", "END_WHILE;"),
    remark="(* {} *)",
    field="mem_{}",
    flag="status := status OR 16#{:04X};",
    lacks_flag="(status AND 16#{:04X}) = 16#0000",
    value="values[{}]",
    values="values",
    x="val",
    is_gap="NOT (val = val)",  # unlike < and >, = is no invalid operation on a NaN
    is_no_number=lambda _entry: "",  # depends on the program
    read=lambda entry: entry.identifier,
    valid=_validity,
    code=lambda entry: entry.identifier,
    scaled=_scaled,
)


def render(program: Program) -> bytes:
    return source(program, Spelling())


def source(program: Program, spelling: Spelling) -> bytes:
    usage, sensor = [footprint(program)], sensor_block(program)
    program = sensor.program if sensor else program
    name, ceilings = identifier("FB", program.name), _ceilings(program.op_list)

    def is_too_large(entry: NumberInput) -> str:
        largest = min(_LARGEST_INPUT, ceilings[entry.first] / 2 / max(entry.factor, _SMALLEST))
        return f"ABS(val) > {_real(largest)}"

    dialect = replace(_ST, is_no_number=is_too_large)
    inputs = [line for entry in program.ports for line in _declarations(entry)]
    results = [f"{result} : REAL;" for result in program.results]
    parts = {"state": "", "before": "", "after": "", "reading": joined(dialect.reading(program))}
    if sensor:
        parts = _sensor_parts(sensor, dialect)
        inputs.append("elapsed : REAL;")
        for stem in program.target_stems:
            inputs += [f"lab_{stem} : REAL;", f"age_{stem} : REAL;", f"new_{stem} : BOOL;"]
            results.append(f"outcome_{stem} : DINT;")
        usage += sensor.usage()
        usage.append(_("When new_ turns TRUE, it takes the result in lab_, whose sample is age_ old."))
    uses_formula_ops = any(op.function >= Opcode.FITS for op in program.op_list.ops)
    formula_ops = filled("structured_text_formulas", power=spelling.power) if uses_formula_ops else b""
    check_notes = [
        _("Call this block once a scan until done. passed is TRUE if the check rows gave the app's results."),
        _("It holds an instance of its own, so remove it after the test."),
    ]
    return filled(
        "structured_text",
        **tables(program, _real),
        **parts,
        ceilings=wrapped(map(_real, ceilings[-len(program.op_list.ops) :])),
        comment=comment(program, "   ", [*usage, *_usage(program)], numbered=True),
        name=spelling.block.format(name),
        attributes=spelling.attributes,
        begin=spelling.begin,
        input_fields=joined(inputs, 4).rstrip(),
        result_fields=joined(results, 4).rstrip(),
        alarms=joined(dialect.alarms(program)),
        formula_ops=formula_ops.decode(),
        results="\n".join(f"    {result} := values[{at}];" for result, at in program.results.items()),
        no_results="\n".join(f"    {result} := 0.0;" for result in program.results),
        check_name=spelling.block.format(f"{name}_check"),
        check_comment=joined(map(remark, check_notes), 3).rstrip(),
        check_rows=joined(_check_lines(program, sensor)).rstrip(),
        check_count=len(program.checks),
    )


def footprint(program: Program) -> str:
    size = 0
    if sensor := sensor_block(program):
        program, size = sensor.program, sensor.translated(_ST).size(_SIZES)
    size += plc_bytes(program.op_list)
    return footprint_line(size, program, sensor.scan_operations if sensor else 0)


def _ceilings(ops: OpList) -> np.ndarray:
    """For each value, the size up to which no weighted sum that reads it can overflow."""
    gains = np.ones(ops.size)
    for op in ops.ops:
        if op.function is not Opcode.LINE:
            read = slice(op.first, op.first + op.count)
            gains[read] = np.maximum(gains[read], np.abs(op.numbers[:-1]).sum())
    return _LARGEST_SUM / gains


def _declarations(entry: NumberInput | CategoryInput) -> list[str]:
    if isinstance(entry, CategoryInput):
        return [f"{entry.identifier} : DINT;"]
    return [f"{entry.identifier} : REAL;", f"{_validity(entry)} : BOOL := TRUE;"]


def _literal(entry: NumberInput | CategoryInput, value: float | str) -> str:
    if isinstance(entry, CategoryInput):
        return str(["", *entry.labels].index(str(value)))
    return _real(float(value))


def _constant(name: str, value: Constant) -> str:
    values = value if isinstance(value, list) else [value]
    kind, literals = _TYPES[type(values[0])], [_real(x) if isinstance(x, float) else x for x in values]
    if isinstance(value, list):
        return f"{name} : ARRAY[0..{len(values) - 1}] OF {kind} := [\n{wrapped(literals)}];"
    return f"{name} : {kind} := {literals[0]};"


def _sensor_parts(sensor: SensorBlock, dialect: Dialect) -> dict[str, str]:
    routine, stems = sensor.translated(dialect), sensor.program.target_stems
    state = [_constant(*pair) for pair in routine.constants.items()]
    for field, (kind, length) in routine.state.items():
        state.append(
            f"{dialect.field.format(field)} : {f'ARRAY[0..{length - 1}] OF ' * bool(length)}{_TYPES[kind]};"
        )
    for variables in routine.variables.values():
        state += [f"{name} : {_TYPES[kind]};" for name, kind in variables.items() if kind is not list]
    state += [f"was_{stem} : BOOL;" for stem in stems]
    # The long routine that takes a result stands once, in a loop over the targets.
    chosen = [
        (
            f"idx = {target}",
            [
                f"arrived := new_{stem} AND NOT was_{stem};",
                f"was_{stem} := new_{stem};",
                *dialect.if_lines(("arrived", [f"val := lab_{stem};", f"aux := age_{stem};"])),
            ],
        )
        for target, stem in enumerate(stems)
    ]
    taking = [
        *dialect.if_lines(*chosen),
        *dialect.if_lines(("arrived", routine.called("take", "idx", "val", "aux"))),
    ]
    before = [
        *routine.called("tick", "elapsed"),
        "idx := 0;",
        f"WHILE idx < {len(stems)} DO",
        joined([*taking, "idx := idx + 1;"], 4) + "END_WHILE;",
        *(f"outcome_{stem} := mem_outcomes[{target}];" for target, stem in enumerate(stems)),
    ]
    return {
        "state": joined([*state, "arrived : BOOL;"], 4),
        "before": joined(before),
        "reading": joined(sensor.reading(dialect, routine)),
        "after": joined(sensor.correcting(dialect, routine)),
    }


def _check_lines(program: Program, sensor: SensorBlock | None) -> list[str]:
    """An open if statement that runs one check row a scan."""
    cases = []
    for turn, check in enumerate(program.checks):
        given = [f"{entry.identifier} := {_literal(entry, x)}" for entry, x in program.given(check)]
        if sensor:
            given.append(f"elapsed := {_real(sensor.step)}")
        if sensor and check is program.checks[-1]:
            for stem, lab in zip(program.target_stems, sensor.check_results, strict=True):
                age = _real(turn * sensor.step)
                given += [f"lab_{stem} := {_real(lab)}", f"age_{stem} := {age}", f"new_{stem} := TRUE"]
        body = ["tested(", *(f"    {own}," for own in given[:-1]), f"    {given[-1]});"]
        for result, value, margin in zip(program.results, check.results, _margins(program), strict=True):
            differs = f"ABS(tested.{result} - ({_real(value)})) > {_real(margin)}"
            body += _ST.if_lines((differs, ["wrong := wrong + 1;"]))
        cases.append((f"turn = {turn}", body))
    return _ST.if_lines(*cases)[:-1]


def _margins(program: Program) -> list[float]:
    """How far each result of a check row may be off: 0.001 spreads, and what a REAL cannot hold."""
    of_values = 4 * _EPSILON * sum(abs(own.centre) / own.spread for own in _quantities(program))
    lost = _cancellations(program.op_list) or [0.0]  # a classifier has no such means
    return [(1e-3 + of_values + lost[output.target]) * output.scale for output in program.outputs]


def _cancellations(ops: OpList) -> list[float]:
    """For each target, the spreads that a REAL may lose where the members' large last weights cancel."""
    outputs = (group for group in ops.groups if group.start + len(group.ops) in ops.means)
    return [_EPSILON * max(float(np.abs(op.numbers).sum()) for op in group.ops) for group in outputs]


def _quantities(program: Program) -> list[Quantity]:
    return [
        item
        for item in (*program.run.model.inputs, *program.targets)
        if isinstance(item, Quantity) and item.spread
    ]


def _usage(program: Program) -> list[str]:
    lines = [
        _("For a gap, set the input's valid_ to FALSE; its value is then not read. Never pass NaN as valid."),
        _("A category is its number below, or 0 for a gap. No prediction gives 0.0."),
    ]
    coarse = [item.spec.name for item in _quantities(program) if _COARSE * item.spread < abs(item.centre)]
    pairs = zip(program.targets, _cancellations(program.op_list), strict=True)
    coarse += [
        target.spec.name for target, lost in pairs if lost > _NOTICED and target.spec.name not in coarse
    ]
    if coarse:
        lines.append(
            _(
                "A REAL has 7 digits, too few for the small changes of {names}. Expect coarser results.",
                names=listing(coarse),
            )
        )
    return lines
