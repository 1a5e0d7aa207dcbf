"""One C99 file that needs only math.h."""

from codecs import BOM_UTF8

from psobp_desktop.codegen.dialect import Dialect
from psobp_desktop.codegen.names import identifier
from psobp_desktop.codegen.program import CategoryInput, NumberInput, Program
from psobp_desktop.codegen.soft_sensor import SensorBlock, sensor_block
from psobp_desktop.codegen.source import comment, filled, footprint_line, joined, tables, wrapped
from psobp_desktop.codegen.translation import Translation, indented
from psobp_desktop.core.language import _
from psobp_desktop.core.status import Flag


def _literal(value: float | str) -> str:
    if not isinstance(value, str):
        return repr(value)
    # Octal escapes have a fixed length, and keep the bytes UTF-8 whatever the compiler's code page.
    letters = (chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in value.encode())
    return f'"{"".join(letters)}"'


def _code(entry: CategoryInput) -> str:
    labels = ", ".join([*map(_literal, entry.labels), "0"])
    return f"code_of(in->{entry.identifier}, (const char *const[]){{{labels}}})"


_C = Dialect(
    assign="{} = {};",
    branches=("if ({}) {{", "}} else if ({}) {{", "}} else {{", "}"),
    number=repr,
    words={"=": "==", "abs": "fabs", "True": "1", "False": "0"},
    loop=("while ({}) {{", "}"),
    remark="/* {} */",
    field="self->{}",
    call="{}({});",
    flag="status |= {};",
    lacks_flag="!(status & {})",
    value="v[{}]",
    is_gap="isnan(x)",
    is_no_number=lambda _entry: "isinf(x)",
    read=lambda entry: f"in->{entry.identifier}",
    code=_code,
)
_TYPES = {int: "long ", float: "double ", bool: "char ", list: "double *"}
_SIZES = {int: 8, float: 8, bool: 1}


def render(program: Program) -> bytes:
    """The source, with a byte-order mark so that MSVC does not read its comments in the PC's code page."""
    name, sensor = identifier("psobp", program.name), sensor_block(program)
    usage = [
        *_call_notes(program, sensor, name),
        _("A gap is NAN. A category is UTF-8 text, or NULL for a gap."),
        _("{call} returns how many results of the check rows differ from the app's.", call=f"{name}_check()"),
        footprint(program),
    ]
    parts = _sensor_parts(sensor, name) if sensor else _stateless_parts(program, name)
    program = sensor.program if sensor else program
    fields = (
        f"    {'double ' if isinstance(entry, NumberInput) else 'const char *'}{entry.identifier};"
        for entry in program.ports
    )
    comparisons = (
        f"        wrong += !(fabs(out.{result} - expected[row][{at}]) <= {tolerance!r});"
        for at, (result, tolerance) in enumerate(zip(program.results, program.tolerances, strict=True))
    )
    rows = (", ".join(_literal(value) for _entry, value in program.given(check)) for check in program.checks)
    return BOM_UTF8 + filled(
        "c99",
        **tables(program),
        **parts,
        comment=comment(program, " * ", usage),
        name=name,
        input_fields="\n".join(fields),
        result_fields="\n".join(f"    double {result};" for result in program.results),
        alarms=joined(_C.alarms(program), 4),
        results="\n".join(
            f"    out->{result} = (status & {Flag.NO_PREDICTION:d}) ? NAN : v[{at}];"
            for result, at in program.results.items()
        ),
        check_rows=len(program.checks),
        check_inputs=",\n".join(f"        {{{row}}}" for row in rows),
        check_results=",\n".join(f"        {{{wrapped(c.results).strip()}}}" for c in program.checks),
        comparisons="\n".join(comparisons),
    )


def footprint(program: Program) -> str:
    size = 0
    if sensor := sensor_block(program):
        program, size = sensor.program, sensor.translated(_C).size(_SIZES)
    size += sum(8 * len(op.numbers) + 17 for op in program.op_list.ops) + 8 * program.op_list.size
    return footprint_line(size, program, sensor.scan_operations if sensor else 0)


def _call_notes(program: Program, sensor: SensorBlock | None, name: str) -> list[str]:
    """The lines of the opening comment that say which functions to call."""
    if sensor is None:
        return [_("Call {call}; it returns the status.", call=f"{name}_predict(&inputs, &results)")]
    labs = " / ".join(f"{name}_lab_{stem}(&state, result, age)" for stem in program.target_stems)
    return [
        *sensor.usage(),
        _("Start with a {state} of zeros, such as a static one.", state=f"{name}_state"),
        _("Call {call}; it returns the status.", call=f"{name}_scan(&state, elapsed, &inputs, &results)"),
        _("Call {call} once for each lab result, with its sample's age at the last scan.", call=labs),
    ]


def _stateless_parts(program: Program, name: str) -> dict[str, str]:
    return dict.fromkeys(["state", "routines", "after", "check_state"], "") | {
        "signature": f"{name}_predict(",
        "reading": joined(_C.reading(program), 4),
        "check_call": f"{name}_predict(",
    }


def _definitions(routine: Translation, self_parameter: str) -> list[str]:
    """The lines that define a translated class's constants and methods."""
    lines = [
        f"static const {_TYPES[type(value[0])]}{constant}[] = {{\n{wrapped(value)}\n}};"
        if isinstance(value, list)
        else f"static const {_TYPES[type(value)]}{constant} = {value!r};"
        for constant, value in routine.constants.items()
    ]
    for method, body in routine.bodies.items():
        given, variables = routine.parameters[method], routine.variables[method]
        parameters = ", ".join([self_parameter, *(_TYPES[kind] + one for one, kind in given.items())])
        declared = [f"{_TYPES[kind]}{one};" for one, kind in variables.items() if one not in given]
        lines += ["", f"static void {method}({parameters})", "{", *indented([*declared, *body]), "}"]
    return lines


def _sensor_parts(sensor: SensorBlock, name: str) -> dict[str, str]:
    routine, own = sensor.translated(_C), f"{name}_state *self"
    fields = (
        f"    {_TYPES[kind]}{field}{f'[{length}]' if length else ''};"
        for field, (kind, length) in routine.state.items()
    )
    labs = [f"{name}_lab_{stem}" for stem in sensor.program.target_stems]
    heads = [f"int {lab}({own}, double result, double age)" for lab in labs]
    lines = _definitions(routine, own)
    for target, head in enumerate(heads):
        taking = routine.called("take", str(target), "result", "age")
        lines += ["", head, "{", *indented([*taking, f"return (int)self->outcomes[{target}];"]), "}"]
    last, step = len(sensor.program.checks) - 1, sensor.step
    results = (
        f"if (row == {last}) {lab}(&state, {result!r}, {(last - 1) * step!r});\n        "
        for lab, result in zip(labs, sensor.check_results, strict=True)
    )
    return {
        "state": joined(
            ["typedef struct {", *fields, f"}} {name}_state;", "", *(f"{head};" for head in heads)]
        ),
        "routines": joined([*lines, ""]),
        "signature": f"{name}_scan({own}, double elapsed, ",
        "reading": joined([*routine.called("tick", "elapsed"), *sensor.reading(_C, routine)], 4),
        "after": joined(sensor.correcting(_C, routine), 4),
        "check_state": joined(
            [
                f"static {name}_state state; /* too large for some stacks */",
                "for (unsigned long at = 0; at < sizeof state; at++) ((char *)&state)[at] = 0;",
            ],
            4,
        ),
        "check_call": f"{''.join(results)}{name}_scan(&state, {step!r}, ",
    }
