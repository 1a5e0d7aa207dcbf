"""The .psobp file, which holds one run."""

from pathlib import Path

from msgspec.structs import replace

from psobp_desktop.core.language import text
from psobp_desktop.evaluation.privacy import shareable_recipe
from psobp_desktop.study.files.archive import FileFormat
from psobp_desktop.study.files.migrations import model_file_1_to_2
from psobp_desktop.study.files.run_schema import RUN
from psobp_desktop.study.runs.run import Run

SUFFIX = ".psobp"

MODEL_FILE = FileFormat(
    name="model",
    key="run",
    version=2,
    schema=RUN,
    migrations={1: model_file_1_to_2},
    largest_unpacked=512 * 2**20,
    damage_words=lambda name: text(
        "{name} is damaged, or is not a PSO-BP model. Use another copy, or train again.", name=name
    ),
)


def save_run(run: Run, path: Path) -> None:
    """Save a run without the cells of its unused columns, which only a study keeps."""
    compared = run.comparison and replace(run.comparison, recipe=shareable_recipe(run.comparison.recipe))
    MODEL_FILE.save(replace(run, recipe=shareable_recipe(run.recipe), comparison=compared), path)


def load_run(path: Path) -> Run:
    return MODEL_FILE.load(path)
