"""The .psobp-study file, which holds a whole study. Opening one reads none of its sources."""

import os
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from psobp_desktop.core.files import Stamp, check_destination
from psobp_desktop.core.language import text
from psobp_desktop.features.formulas import with_formulas
from psobp_desktop.study.files.archive import FileFormat
from psobp_desktop.study.files.codecs import Converted, Damaged
from psobp_desktop.study.files.study_schema import STUDY, StoredStudy
from psobp_desktop.study.files.table_schema import is_valid_table
from psobp_desktop.study.runs.sharing import sharing_with
from psobp_desktop.study.study import Study

STUDY_SUFFIX = ".psobp-study"


def _validated(stored: StoredStudy) -> StoredStudy:
    """The stored study, if its parts fit together. A checksum cannot tell that of an edited file."""
    table, recipe, numbers = stored.as_read, stored.recipe, [kept.number for kept in stored.runs]
    edits, steps = recipe.edits, recipe.steps
    used = {*steps.lags, *(rule.column for rule in steps.rules), *(cell.column for cell in edits.corrections)}
    if not (
        is_valid_table(table)
        and (stored.sources is None or len(stored.sources.all) == len(table.reports))
        and used <= set(names := with_formulas(table, steps.formulas).names) == set(recipe.roles)
        and all(formula.name in names and set(formula.reads) <= set(names) for formula in steps.formulas)
        and all(0 <= cell.row < len(table) for cell in edits.corrections)
        and all(0 <= start < stop <= len(table) for start, stop in edits.excluded)
        and len(set(numbers)) == len(numbers)
        and all((kept.predecessor or 0) < kept.number <= stored.last_number for kept in stored.runs)
    ):
        raise Damaged("the parts do not fit together")
    return stored


STUDY_FILE = FileFormat(
    name="study",
    key="study",
    version=1,
    schema=Converted(STUDY, lambda stored: stored, _validated),
    migrations={},
    largest_unpacked=8 * 2**30,
    damage_words=lambda name: text(
        "{name} is damaged, or is not a PSO-BP study. Use another copy.", name=name
    ),
)


def save_study(study: Study, path: Path, seen: Stamp | None = None) -> None:
    """Save a study; with `seen`, only over that state of the file."""
    check_destination(path, study.source_paths)
    STUDY_FILE.save(stored_form(study, path.absolute().parent), path, seen)


def load_study(path: Path) -> Study:
    """The stored study. If it has been moved or copied with its sources, it takes those beside it."""
    stored, folder = STUDY_FILE.load(path), path.absolute().parent
    study = study_from(stored)
    if study.sources is None or folder == stored.folder:
        return study
    sources = study.sources.with_paths(lambda source: _moved_along(source, stored.folder, folder))
    return replace(study, sources=sources)


def stored_form(study: Study, folder: Path) -> StoredStudy:
    parts = {name: getattr(study, name) for name in StoredStudy.__struct_fields__ if name != "folder"}
    return StoredStudy(folder=folder, **parts)


def study_from(stored: StoredStudy) -> Study:
    parts = {name: part for name, part in structs.asdict(stored).items() if name not in ("folder", "runs")}
    runs = list(stored.runs)
    for place in range(1, len(runs)):
        runs[place] = replace(runs[place], run=sharing_with(runs[place].run, runs[place - 1].run))
    return Study(table=stored.recipe.prepared(stored.as_read), runs=tuple(runs), **parts)


def _moved_along(source: Path, saved_in: Path, folder: Path) -> Path:
    """The file that stands to `folder` as `source` stood to `saved_in`, if there is one; else `source`."""
    try:
        moved = Path(os.path.normpath(folder / os.path.relpath(source, saved_in)))
        return moved if moved.exists() else source
    except (ValueError, OSError):  # on another drive, or in a folder that may not be read
        return source
