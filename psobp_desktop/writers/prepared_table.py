"""Saving the table as a model is made from it, with the part that each row plays."""

from pathlib import Path
from threading import Event

import numpy as np

from psobp_desktop.core.files import saving
from psobp_desktop.core.language import _
from psobp_desktop.core.names import name_key
from psobp_desktop.core.results import PART_COLUMN, Result
from psobp_desktop.core.table import Column, ColumnSpec, Kind
from psobp_desktop.features.splitting.split import Part
from psobp_desktop.study.study import Study
from psobp_desktop.views.data.shown_rows import shown_parts
from psobp_desktop.writers.csv_table import write_csv
from psobp_desktop.writers.excel.book import Book
from psobp_desktop.writers.excel.long_table import LongTable
from psobp_desktop.writers.formats import check_suffix

TABLE_SUFFIXES = (".xlsx", ".csv")
PART_WORDS = tuple(part.name.lower().replace("_", " ") for part in Part)  # in either language, for scripts


def check_table_name(path: Path) -> None:
    check_suffix(path, TABLE_SUFFIXES)


def prepared_columns(study: Study) -> list[Column]:
    """The table with its corrections, then the lagged and averaged inputs, then each row's part."""
    selection = study.recipe.select(study.as_read)
    derived = (column for column in selection.inputs if column.name not in study.table.names)
    columns, name = [*study.table.columns, *derived], PART_COLUMN
    while any(name_key(name) == name_key(column.name) for column in columns):
        name += "_new"
    parts = np.array(PART_WORDS, dtype=object)[shown_parts(selection)]
    return [*columns, Column(ColumnSpec(name=name, kind=Kind.TEXT), parts)]


def save_prepared_table(study: Study, path: Path, stop: Event | None = None) -> None:
    check_table_name(path)
    columns = prepared_columns(study)
    with saving(path) as file:
        if path.suffix.lower() == ".csv":
            write_csv(columns, file, stop)
        else:
            title = _("Prepared table")
            LongTable(Book(title, Result.TABLE), title, columns, {}).save(file, stop)
