"""Where one window keeps the spare copy of its unsaved work. A lock tells other windows that it is alive."""

import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from psobp_desktop.core.files import NO_FILE, Stamp
from psobp_desktop.core.profile import app_folder
from psobp_desktop.study.files.spare import Spare, spares_in, withdraw_spare, write_spare
from psobp_desktop.study.study import Study


class SpareFolder:
    """One window's folder, made when first needed. One thread at a time may use it."""

    def __init__(self) -> None:
        self.path = app_folder() / "unsaved" / secrets.token_hex(8)
        self._own = self.path / secrets.token_hex(8)
        self._lock = _lock_of(self.path)

    def write(self, study: Study, study_path: Path | None, stamp: Stamp = NO_FILE) -> None:
        self._make()
        write_spare(study, study_path, stamp, self._own)

    def withdraw(self) -> None:
        if self._own.is_dir():
            withdraw_spare(self._own)

    def take_over(self) -> list[Spare]:
        """The copies that ended windows left, moved here, the oldest first."""
        for other in {path.with_suffix("") for path in self.path.parent.glob("*")} - {self.path}:
            if (lock := _lock_of(other)).tryLock(0):
                with suppress(OSError):
                    for spare in spares_in(other):
                        self._make()
                        spare.place.replace(self.path / spare.place.name)
                    shutil.rmtree(other)
                lock.unlock()
        return spares_in(self.path)

    def release(self) -> None:
        shutil.rmtree(self._own, ignore_errors=True)
        with suppress(OSError):
            self.path.rmdir()  # unless it holds copies for the next window
        self._lock.unlock()

    def _make(self) -> None:
        self.path.parent.mkdir(exist_ok=True)
        if not self._lock.isLocked() and not self._lock.tryLock(0):
            raise OSError("the folder cannot be locked")
        self.path.mkdir(exist_ok=True)


def delete(spares: Iterable[Spare]) -> None:
    for spare in spares:
        with suppress(OSError):
            shutil.rmtree(spare.place) if spare.place.is_dir() else spare.place.unlink()


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(f"{folder}.lock")
    lock.setStaleLockTime(0)  # it lapses with its process, never with age
    return lock
