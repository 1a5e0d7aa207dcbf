"""A spare copy of unsaved work: a folder in which the table lies apart, so that it is written only once."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from msgspec import structs

from psobp_desktop.core.files import NO_FILE, Stamp, saving
from psobp_desktop.core.table import Table
from psobp_desktop.study.files.model_file import SUFFIX as MODEL_SUFFIX
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.files.study_file import STUDY_FILE, stored_form, study_from
from psobp_desktop.study.files.study_schema import STUDY
from psobp_desktop.study.files.table_schema import TABLE
from psobp_desktop.study.study import Study

_WORK_FILE, _TABLE_FILE = replace(STUDY_FILE, schema=STUDY), replace(STUDY_FILE, schema=TABLE)
_WORK, _ORIGIN = "work.zip", "origin.json"


class _Origin(msgspec.Struct, frozen=True):
    has_table: bool = True
    source: str = ""  # the table's name
    path: str = ""  # of the study's own file
    stamp: Stamp = NO_FILE  # of that file, as the window last read or wrote it


@dataclass(frozen=True)
class Spare:
    """A spare copy on disk: a study's folder, or a single model, which is all that the first release kept."""

    place: Path
    has_table: bool = False
    name: str = ""  # of the study's file or its table
    study_path: Path | None = None
    stamp: Stamp = NO_FILE

    def load(self) -> Study:
        if self.place.suffix == MODEL_SUFFIX:
            return Study().with_run(load_run(self.place))
        stored = _WORK_FILE.load(self.place / _WORK)
        table = _TABLE_FILE.load(_table_path(self.place, stored.table_id))
        return study_from(structs.replace(stored, as_read=table))


def write_spare(study: Study, study_path: Path | None, stamp: Stamp, folder: Path) -> None:
    """Bring the copy in `folder` up to date. A crash at any point leaves a whole one, old or new."""
    folder.mkdir(exist_ok=True)
    table_path = _table_path(folder, study.table_id)
    if not table_path.exists():
        _TABLE_FILE.save(study.as_read, table_path)
    origin = _Origin(study.has_table, study.as_read.source, str(study_path or ""), stamp)
    if is_new := origin != _origin_in(folder):
        (folder / _ORIGIN).unlink(missing_ok=True)  # this work must never pass for another file's
    _WORK_FILE.save(structs.replace(stored_form(study, folder), as_read=Table([])), folder / _WORK)
    if is_new:
        with saving(folder / _ORIGIN) as file:
            file.write(msgspec.json.encode(origin))
    for outdated in set(folder.glob("table-*")) - {table_path}:
        outdated.unlink()


def withdraw_spare(folder: Path) -> None:
    """Make the copy void, as its work is saved. Its table stays, for the next change."""
    for name in (_ORIGIN, _WORK):
        (folder / name).unlink(missing_ok=True)


def spares_in(folder: Path) -> list[Spare]:
    """The copies in a window's folder, the oldest first."""
    files = [*folder.glob(f"*{MODEL_SUFFIX}"), *folder.glob(f"*/{_WORK}")]
    files.sort(key=lambda file: file.stat().st_mtime_ns)
    return [_study_spare(file.parent) if file.name == _WORK else Spare(file) for file in files]


def _origin_in(folder: Path) -> _Origin:
    try:
        return msgspec.json.decode((folder / _ORIGIN).read_bytes(), type=_Origin)
    except (OSError, msgspec.MsgspecError):  # the work is worth more than its name
        return _Origin()


def _study_spare(folder: Path) -> Spare:
    origin = _origin_in(folder)
    path = Path(origin.path) if origin.path else None
    return Spare(folder, origin.has_table, path.name if path else origin.source, path, origin.stamp)


def _table_path(folder: Path, table_id: str) -> Path:
    # The id may come from somebody else's file, so it is no safe name as it is.
    return folder / f"table-{hashlib.sha256(table_id.encode()).hexdigest()[:16]}.zip"
