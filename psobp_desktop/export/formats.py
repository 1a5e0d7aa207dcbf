"""Choosing a writer by the ending of the file's name."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from psobp_desktop.errors import UserError
from psobp_desktop.language import listing, text

Writer = TypeVar("Writer")


def writer_for(path: Path, writers: Mapping[str, Writer]) -> Writer:
    if path.suffix.lower() not in writers:
        raise UserError(
            text(
                "{name} cannot be saved in that format. End the name with one of: {suffixes}.",
                name=path.name,
                suffixes=listing(writers),
            )
        )
    return writers[path.suffix.lower()]
