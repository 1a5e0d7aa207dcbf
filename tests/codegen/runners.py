"""Each runs an exported file on rows of inputs, and gives its results and status for each row."""

import runpy
import shutil
import subprocess
from itertools import chain

import numpy as np
import openpyxl
import pytest

from psobp_desktop.codegen.program import CategoryInput, flag_words
from tests.codegen.plc import function_blocks


def call(program, *arguments, folder):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, *map(str, arguments)], cwd=folder, capture_output=True, timeout=100)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def flags_in(status):
    return sum(
        flag
        for flag, words in flag_words(stateful=True).items()
        if words in status.replace("blank", "gap filled")
    )


def python(path, program, rows):
    module = runpy.run_path(str(path))
    assert module["check"]() == 0
    names = [entry.item.spec.name for entry in program.inputs]
    answers = [module["predict"](dict(zip(names, row, strict=True))) for row in rows]
    target = program.targets[0].spec.name
    assert all(answer[target] == answer[target + "_predicted"] for answer in answers)
    return [[*(a[name] for name in program.result_names), flags_in(a["status"])] for a in answers]


def c99(path, program, rows):
    def literal(x):
        if isinstance(x, str):
            return '"' + "".join(f"\\x{byte:x}" for byte in x.encode()) + '"'
        return repr(x).replace("nan", "NAN").replace("inf", "INFINITY")

    shown = "".join(f'printf("%.17g ", out.{name});' for name in program.results)
    calls = (
        f"{{psobp_model_inputs in = {{{', '.join(map(literal, row))}}}; psobp_model_results out;"
        f'int status = psobp_model_predict(&in, &out); {shown} printf("%d\\n", status);}}'
        for row in rows
    )
    main = f"int main(void) {{{''.join(calls)} return psobp_model_check();}}"
    return compiled(path, main)


def compiled(path, main):
    """The numbers that a C program prints."""
    (path.parent / "main.c").write_text(f'#include "model.c"\n#include <stdio.h>\n{main}\n')
    options = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2"]
    call("gcc", *options, "main.c", "-lm", "-o", "main", folder=path.parent)
    return np.loadtxt(call(path.parent / "main", folder=path.parent).splitlines())


def matlab(path, program, rows):
    arguments = (
        "{" + ", ".join(f"char({list(label.encode())})" for label in column) + "}"
        if isinstance(entry, CategoryInput)
        else str(list(column))
        for entry, column in zip(program.inputs, zip(*rows, strict=True), strict=True)
    )
    script = (
        f"assert(model() == 0); [y, low, high, status] = model({', '.join(arguments)});"
        "dlmwrite('out.txt', [reshape([y; low; high], numel(status), []), status], 'precision', 17);"
    )
    call("octave", "--no-gui", "--norc", "--eval", script, folder=path.parent)
    return np.loadtxt(path.parent / "out.txt", delimiter=",")


def onnx_graph(path, program, rows):
    import onnx
    import onnxruntime

    onnx.checker.check_model(path, full_check=True)
    columns = zip(program.inputs, zip(*rows, strict=True), strict=True)
    feed = {e.identifier: np.array(c, object if isinstance(e, CategoryInput) else float) for e, c in columns}
    return np.column_stack(onnxruntime.InferenceSession(path).run([*program.results, "status"], feed))


def wired(entry, x):
    """A block's inputs for one value. A gap is passed as the NaN that it is, but marked as not valid."""
    if isinstance(entry, CategoryInput):
        return {entry.identifier: ["", *entry.labels, x].index(x)}
    return {entry.identifier: x, "valid" + entry.identifier[2:]: x == x}


def checked_block(path):
    """The file's block, once its self-check has passed."""
    block, check = function_blocks(path.read_text(encoding="utf-8-sig"))
    scans = [check() for _scan in range(4)]
    assert [(scan["done"], scan["passed"]) for scan in scans] == [(False, False)] * 2 + [(True, True)] * 2
    return block


def answer_of(scan, program):
    return [*(np.nan if scan["status"] & 32 else scan[name] for name in program.results), scan["status"]]


def structured_text(path, program, rows):
    block, answers = checked_block(path), []
    for row in rows:
        inputs = (wired(entry, x).items() for entry, x in zip(program.inputs, row, strict=True))
        answers.append(answer_of(block(**dict(chain(*inputs))), program))
    return answers


def recalculated(path, rows):
    """The calculator's rows after typing `rows` into it."""
    book = openpyxl.load_workbook(path)
    for number, row in enumerate(rows, 3):
        for column, x in enumerate(row, 1):
            cell = book.worksheets[0].cell(number, column)
            cell.value = None if x != x or x == "" else x
            if isinstance(cell.value, str):
                cell.data_type = "s"
    book.save(path)
    sheet = opened_in_office(path).worksheets[0]
    return [row[len(rows[0]) :] for row in sheet.iter_rows(3, len(rows) + 2, values_only=True)]


def opened_in_office(path):
    """The workbook with the values that LibreOffice shows."""
    profile = f"-env:UserInstallation={(path.parents[1] / 'office').as_uri()}"
    call(
        "soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", path, folder=path.parent
    )
    return openpyxl.load_workbook(path.parent / "out" / path.name, data_only=True, read_only=True)
