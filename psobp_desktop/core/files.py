"""Opening and saving users' files: clear messages, and never half a file."""

import errno
import os
import secrets
import sys
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from psobp_desktop.core.errors import SystemRefusal, UserError
from psobp_desktop.core.language import Text, text

Stamp = tuple[int, int]  # when a file was last written, and its size

NO_FILE: Stamp = (0, 0)

_TEMPORARY = "~psobp-{}.tmp"
_ABANDONED_SECONDS = 5  # longer than a closed temporary file waits for its renaming
_PAUSES = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0)  # seconds
_REASONS = {
    errno.ENOSPC: text("the disk is full"),
    errno.EROFS: text("the disk is read-only"),
    errno.ENAMETOOLONG: text("the name is too long"),
    errno.EINVAL: text("the name has a character that is not allowed, or the drive does not answer"),
    errno.EIO: text("the drive does not answer"),
}


class SavedElsewhere(UserError):
    """A save was given up, as it would have undone what another program has just saved."""


def stamp_of(path: Path) -> Stamp:
    try:
        found = path.stat()
    except OSError:
        return NO_FILE
    return found.st_mtime_ns, found.st_size


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        _refuse_folder(path)
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise UserError(text("There is no file {path}.", path=path)) from None
    except PermissionError:
        raise UserError(
            text(
                "{name} is locked by another program, or you may not read it. Close it there and try again.",
                name=path.name,
            )
        ) from None
    except OSError as error:
        raise UserError(
            text("{name} cannot be opened: {reason}.", name=path.name, reason=_reason(error))
        ) from None


@contextmanager
def saving(path: Path, seen: Stamp | None = None) -> Iterator[BinaryIO]:
    """A temporary file, which takes the place of `path` only when it is whole.

    With `seen`, it takes the place of no other state of that file.
    """
    check_destination(path)
    _sweep(path.parent)
    temporary = path.with_name(_TEMPORARY.format(secrets.token_hex(4)))
    with _refusals_explained(path):
        try:
            with temporary.open("xb") as file:
                with suppress(OSError):  # some shares have no locks
                    _hold(file)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(temporary, path, seen)
        finally:
            _discard(temporary)


def _replace(temporary: Path, path: Path, seen: Stamp | None) -> None:
    """Rename, with patience: on Windows, a virus scanner holds a new file for a moment."""
    for pause in _PAUSES:
        with suppress(PermissionError, FileExistsError):
            return _replace_at_once(temporary, path, seen)
        time.sleep(pause)
    return _replace_at_once(temporary, path, seen)


def _replace_at_once(temporary: Path, path: Path, seen: Stamp | None) -> None:
    if seen is None:
        temporary.replace(path)
        return
    # Only one program can make this file, so no other comes between the look and the renaming.
    turn = path.with_name(_TEMPORARY.format(f"{zlib.crc32(os.fsencode(path.name.lower())):08x}"))
    turn.touch(exist_ok=False)
    try:
        if stamp_of(path) not in (seen, NO_FILE):
            raise SavedElsewhere(
                text(
                    "{name} was not saved, as another window or program has saved it meanwhile. "
                    "Try again, or save under another name.",
                    name=path.name,
                )
            )
        temporary.replace(path)
    finally:
        _discard(turn)


def _discard(temporary: Path) -> None:
    with suppress(PermissionError):  # still held: a later save sweeps it
        temporary.unlink(missing_ok=True)


def _hold(file: BinaryIO) -> None:
    """Mark an open file as in use; OSError if it is so already. Windows deletes no open file anyway."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def _refusals_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (PermissionError, FileExistsError):
        raise SystemRefusal(
            text(
                "{name} cannot be saved: it is open in another program, or the folder is read-only. "
                "Close it or choose another place, then try again.",
                name=path.name,
            )
        ) from None
    except OSError as error:
        raise SystemRefusal(
            text("{name} cannot be saved: {reason}.", name=path.name, reason=_reason(error))
        ) from None


def check_destination(path: Path, sources: Iterable[Path] = ()) -> None:
    """Refuse a place that cannot be saved to, or that holds one of the files being read."""
    with _refusals_explained(path):
        _refuse_folder(path)
        if not path.parent.is_dir():
            raise UserError(text("There is no folder {folder}.", folder=path.parent))
        if path.exists() and any(source.exists() and _is_same_file(path, source) for source in sources):
            raise UserError(
                text("{name} is one of the files being read. Save under another name.", name=path.name)
            )


def _is_same_file(one: Path, other: Path) -> bool:
    """On a drive without file numbers, such as some shares, `samefile` holds for any two files."""
    return one.samefile(other) if one.stat().st_ino else one.resolve() == other.resolve()


def _reason(error: OSError) -> Text | str:
    """The cause in both languages if it is a common one, else in the system's own words."""
    return _REASONS.get(error.errno or 0) or error.strerror or str(error)


def _sweep(folder: Path) -> None:
    """Delete what killed saves have left."""
    with suppress(OSError):
        for left in folder.glob(_TEMPORARY.format("[0-9a-f]" * 8)):
            with suppress(OSError):
                if abs(time.time() - left.stat().st_mtime) > _ABANDONED_SECONDS:
                    with left.open("r+b") as file:
                        _hold(file)
                    left.unlink()


def _refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise UserError(text("{path} is a folder. Choose a file.", path=path))
