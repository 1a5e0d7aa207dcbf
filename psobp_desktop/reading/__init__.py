"""A user's file -> a typed table, plus notices on what was assumed."""

from psobp_desktop.reading.names import label_key, label_of, name_key
from psobp_desktop.reading.reader import SUFFIXES, read_cells, read_clipboard, read_table
from psobp_desktop.reading.table import Column, ColumnSpec, Kind, Question, ReadOptions, Table

__all__ = [
    "SUFFIXES",
    "Column",
    "ColumnSpec",
    "Kind",
    "Question",
    "ReadOptions",
    "Table",
    "label_key",
    "label_of",
    "name_key",
    "read_cells",
    "read_clipboard",
    "read_table",
]
