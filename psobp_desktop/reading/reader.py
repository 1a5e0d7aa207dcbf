"""The ways in: a file, the clipboard, a typed grid."""

from collections.abc import Sequence
from io import StringIO
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from psobp_desktop.files import opened
from psobp_desktop.reading.names import label_of, name_key
from psobp_desktop.reading.table import Column, ColumnSpec, Kind, ReadOptions, Table

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv", ".tsv", ".txt", ".dat", ".mat")


def read_table(
    path: Path,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    known: Sequence[ColumnSpec] = (),
    stop: Event | None = None,
) -> Table:
    import pandas as pd

    with opened(path) as file:
        workbook = path.suffix.lower() in SUFFIXES[:5]
        frame = pd.read_excel(file, options.sheet or 0, engine="calamine") if workbook else pd.read_csv(file)
    return Table(_columns(frame, known), path.name)


def read_clipboard(text: str, known: Sequence[ColumnSpec] = ()) -> Table:
    import pandas as pd

    return Table(_columns(pd.read_csv(StringIO(text), sep="\t"), known))


def read_cells(names: Sequence[str], rows: Sequence[Sequence[str]], known: Sequence[ColumnSpec]) -> Table:
    import pandas as pd

    return Table(_columns(pd.DataFrame(list(rows), columns=list(names)).replace("", None), known))


def _columns(frame: Any, known: Sequence[ColumnSpec]) -> list[Column]:
    import pandas as pd

    specs, columns = {name_key(spec.name): spec for spec in known}, []
    for name, cells in frame.items():
        numbers = pd.to_numeric(cells, errors="coerce")
        times = pd.to_datetime(cells.astype(str), errors="coerce", format="ISO8601")
        kind = Kind.CATEGORY if cells.nunique() < len(cells) / 2 else Kind.TEXT
        if numbers.notna().any() and cells.dtype.kind != "M":
            kind = Kind.NUMBER
        elif times.notna().any():
            kind = Kind.TIME
        spec = specs.get(name_key(str(name)), ColumnSpec(name=str(name), kind=kind))
        if spec.kind is Kind.NUMBER:
            values = numbers.to_numpy(float)
        elif spec.kind is Kind.TIME:
            values = times.to_numpy("datetime64[ms]")
        else:
            values = np.array([None if pd.isna(cell) else label_of(cell) for cell in cells], object)
        columns.append(Column(spec, values))
    return columns
