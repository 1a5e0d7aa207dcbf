"""Results go to standard output; notices go to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from psobp_desktop.core.language import _
from psobp_desktop.core.verdict import Verdict
from psobp_desktop.views.document import Cell, Grid, cell_text, text_width


def print_json(value: object) -> None:
    """Print in ASCII, with escapes: PowerShell decodes a program's output in the local code page."""
    print(json.dumps(json.loads(msgspec.json.encode(value)), indent=2))


def notify(notices: Iterable[object]) -> None:
    for notice in notices:
        print(notice, file=sys.stderr)


def notify_saved(*paths: Path) -> None:
    notify(_("Saved {name}.", name=path) for path in paths)


def print_verdict(verdict: Verdict, *above: str) -> None:
    print(*above, verdict.headline, *verdict.details, sep="\n")


def print_grid(grid: Grid) -> None:
    lines: list[Sequence[Cell]] = [grid.header, *grid.rows]
    rows = [[" ".join(cell_text(cell).split()) for cell in line] for line in lines if line]
    widths = [max(map(text_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - text_width(cell)) for cell, width in zip(row, widths, strict=True)]
        print(row[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True)), sep="  ")
