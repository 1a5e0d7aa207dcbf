"""Bytes to text."""

import re

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.findings import finding
from psobp_desktop.core.language import text
from psobp_desktop.reading.file_formats.sheet import not_a_table
from psobp_desktop.reading.job import Job
from psobp_desktop.reading.limits import MAX_BYTES

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
_PADDING = b"\0\x1a"  # loggers fill their files up with these


def to_utf8(data: bytes, job: Job) -> bytes:
    """A text file's bytes as UTF-8, from the chosen encoding or the one that chardet finds."""
    import chardet

    encoding = job.options.encoding
    if encoding is None:
        found = chardet.detect(
            data.rstrip(_PADDING), max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, compat_names=False
        )
        # The encoding is remembered for later files, which need not keep to ASCII.
        encoding = job.detected["encoding"] = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
    if encoding is None:
        raise not_a_table()
    try:
        content = data.decode(encoding, errors="replace").removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise UserError(text("There is no encoding called {name}.", name=encoding)) from None
    if "\ufffd" in content:
        job.note(finding("invalid_characters", name=encoding))
    elif not encoding.startswith("utf-8"):
        job.note(finding("encoding", name=encoding))
    return _checked(content.encode(errors="replace"))


def _checked(data: bytes) -> bytes:
    data = data.rstrip(_PADDING)
    start = data[:4096]
    if len(re.findall(rb"[\0-\x08\x0e-\x19]", start)) > len(start) / 50:
        raise not_a_table()
    return data
