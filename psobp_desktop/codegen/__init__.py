"""The model as a file that predicts without the app. Each format is a module, named in `EXPORT_FORMATS`.

Menus and help read that table at the start, so all else is imported late.
"""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from psobp_desktop.core.files import saving
from psobp_desktop.core.language import Text, text
from psobp_desktop.core.results import Result
from psobp_desktop.writers.formats import writer_for

if TYPE_CHECKING:
    from psobp_desktop.study.runs.run import Run


class ExportFormat(NamedTuple):
    """A kind of file in which a model predicts without the app."""

    label: Text
    module: str  # with a function `render`, and perhaps `footprint`
    has_identifiers: bool = True  # False where the columns keep their own names
    stateful: bool = False  # whether it can hold a soft sensor's state


EXPORT_FORMATS = {
    ".xlsx": ExportFormat(text("Excel calculator"), "calculator", has_identifiers=False),
    ".st": ExportFormat(text("Structured Text for a PLC"), "structured_text", stateful=True),
    ".scl": ExportFormat(text("SCL for a Siemens PLC"), "scl", stateful=True),
    ".c": ExportFormat(text("C source file"), "c99", stateful=True),
    ".py": ExportFormat(text("Python module"), "python", has_identifiers=False, stateful=True),
    ".m": ExportFormat(text("MATLAB function"), "matlab"),
    ".onnx": ExportFormat(text("ONNX graph"), "onnx_graph"),
}


def exported_result(path: Path) -> Result:
    """The kind of result that an export under this name is."""
    return Result.CALCULATOR if path.suffix.lower() == ".xlsx" else Result.PROGRAM


def save_export(run: "Run", path: Path, names: Mapping[str, str] | None = None) -> None:
    """Write the format that the path ends in. `names` holds what the user calls some of the columns."""
    from psobp_desktop.codegen.program import program_of

    content = _module(writer_for(path, EXPORT_FORMATS)).render(program_of(run, path.stem, names))
    with saving(path) as file:
        file.write(content)


def export_notes(run: "Run", suffix: str) -> list[str]:
    """What to know before an export is put to work. UserError if the model cannot be exported."""
    from psobp_desktop.codegen.program import program_of
    from psobp_desktop.codegen.source import rule_notes, stateless_note

    form, program = EXPORT_FORMATS[suffix.lower()], program_of(run, "model")
    notes = [stateless_note()] if run.model.correctors and not form.stateful else []
    notes += rule_notes(run.model, form.stateful and bool(run.model.correctors))
    if footprint := getattr(_module(form), "footprint", None):
        notes.append(footprint(program))
    return notes


def _module(form: ExportFormat) -> ModuleType:
    return import_module(f"{__name__}.{form.module}")
