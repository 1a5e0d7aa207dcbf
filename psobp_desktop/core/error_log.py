"""The local log of unexpected errors. It is never sent anywhere."""

import platform
from contextlib import closing, suppress
from pathlib import Path

from psobp_desktop import __version__
from psobp_desktop.core.profile import app_folder

MOST_BYTES = 500_000
OLDER_FILES = 2


def log_path() -> Path:
    return app_folder() / "errors.txt"  # every PC can open a .txt


def log_error(error: BaseException) -> None:
    import logging.handlers

    # Opened for each entry: on Windows, a log held open by one window could not be rotated by another.
    handler = logging.handlers.RotatingFileHandler(
        log_path(),
        maxBytes=MOST_BYTES,
        backupCount=OLDER_FILES,
        encoding="utf-8",
        delay=True,
        errors="replace",
    )
    handler.setFormatter(logging.Formatter("\n%(asctime)s %(message)s"))
    heading = f"version {__version__} on {platform.platform()}"
    with suppress(OSError), closing(handler):  # a full disk must not hide the error itself
        handler.handle(
            logging.makeLogRecord({"msg": heading, "exc_info": (type(error), error, error.__traceback__)})
        )


def summary(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:160]
