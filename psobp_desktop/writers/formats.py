"""The kinds of file that the app writes, known by the ending of their names."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeVar

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import listing, text

Writer = TypeVar("Writer")


def writer_for(path: Path, writers: Mapping[str, Writer]) -> Writer:
    """The writer for a name's ending."""
    check_suffix(path, writers)
    return writers[path.suffix.lower()]


def check_suffix(path: Path, suffixes: Collection[str]) -> None:
    """Refuse a name with any other ending, and list the choices."""
    if path.suffix.lower() not in suffixes:
        raise UserError(
            text(
                "{name} cannot be saved in that format. End the name with one of: {suffixes}.",
                name=path.name,
                suffixes=listing(suffixes, most=len(suffixes)),
            )
        )
