"""The model as a file that predicts without the app. A format is one module and one line here."""

from pathlib import Path

from psobp_desktop.export.formats import writer_for
from psobp_desktop.export.programs import c99, calculator, matlab, onnx_graph, python, structured_text
from psobp_desktop.export.programs.program import identifiers, program_of
from psobp_desktop.files import saving
from psobp_desktop.modelling.run import Run

_RENDERERS = {
    ".xlsx": calculator.render,
    ".st": structured_text.render,
    ".c": c99.render,
    ".py": python.render,
    ".m": matlab.render,
    ".onnx": onnx_graph.render,
}

EXPORT_SUFFIXES = tuple(_RENDERERS)


def proposed_stem(run: Run) -> str:
    """A name by which MATLAB and Python can call the file."""
    return identifiers("model", [run.model.target_specs[0].name])[0]


def save_export(run: Run, path: Path) -> None:
    content = writer_for(path, _RENDERERS)(program_of(run, path.stem))
    with saving(path) as file:
        file.write(content)
