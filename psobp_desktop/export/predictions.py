"""Saving predictions: the file's own columns, then ours."""

from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import BinaryIO

import msgspec
import numpy as np
from openpyxl.formatting.rule import FormulaRule
from openpyxl.utils import get_column_letter

from psobp_desktop.dataset.roles import find_column
from psobp_desktop.export.charts import BLUE, ORANGE, SKY, Chart, Series, Style, labelled
from psobp_desktop.export.csv_table import write_csv
from psobp_desktop.export.document import Block, Document, Paragraph, Section
from psobp_desktop.export.excel.cells import AMBER, Book, decimal_format, solid
from psobp_desktop.export.excel.long_table import LongTable
from psobp_desktop.export.excel.pages import add_document
from psobp_desktop.export.formats import writer_for
from psobp_desktop.export.model_report import accuracy_blocks, identity_grid, shown_decimals
from psobp_desktop.files import saving
from psobp_desktop.language import _
from psobp_desktop.modelling.prediction import OK, Prediction
from psobp_desktop.modelling.run import Run
from psobp_desktop.reading import Column, ColumnSpec, Kind, name_key

_ENDINGS = ("_predicted", "_low", "_high")


def save_predictions(run: Run, prediction: Prediction, path: Path, stop: Event | None = None) -> None:
    write = writer_for(path, _WRITERS)
    with saving(path) as file:
        write(run, prediction, file, stop)


def prediction_columns(run: Run, prediction: Prediction) -> list[Column]:
    results = (prediction.predicted, prediction.low, prediction.high)
    ours = [
        Column(ColumnSpec(name=spec.name + ending, kind=Kind.NUMBER), values[:, target])
        for target, spec in enumerate(run.model.target_specs)
        for ending, values in zip(_ENDINGS, results, strict=True)
    ]
    statuses = np.array([str(status) for status in prediction.statuses], dtype=object)
    ours.append(Column(ColumnSpec(name="status", kind=Kind.TEXT), statuses[prediction.status_of_row]))
    return [*_out_of_the_way(prediction.table.columns, ours), *ours]


def _out_of_the_way(columns: list[Column], ours: list[Column]) -> list[Column]:
    """Scripts rely on our names, so in a clash it is the file's column that gets another."""
    reserved = {name_key(column.name) for column in ours}
    taken = reserved | {name_key(column.name) for column in columns}
    renamed = []
    for column in columns:
        name = column.name
        if name_key(name) in reserved:
            while name_key(name) in taken:
                name += "_original"
            taken.add(name_key(name))
        renamed.append(replace(column, spec=msgspec.structs.replace(column.spec, name=name)))
    return renamed


def _write_csv(run: Run, prediction: Prediction, file: BinaryIO, stop: Event | None) -> None:
    write_csv(prediction_columns(run, prediction), file, stop)


def _write_workbook(run: Run, prediction: Prediction, file: BinaryIO, stop: Event | None) -> None:
    book, columns = Book(), prediction_columns(run, prediction)
    formats = {
        spec.name + ending: "0.00%" if spec.percent else decimal_format(shown_decimals(run, target))
        for target, spec in enumerate(run.model.target_specs)
        for ending in _ENDINGS
    }
    table = LongTable(book, _("Predictions"), columns, formats)
    if prediction.flagged.any():
        status = get_column_letter(len(columns))
        tint = FormulaRule(formula=[f'${status}2<>"{OK.en}"'], fill=solid(AMBER))
        table.sheet.conditional_formatting.add(f"A2:{table.last_cell}", tint)
        table.sheet.column_dimensions[status].width = 50
    add_document(book, _about(run, prediction))
    table.save(file, stop)


def _about(run: Run, prediction: Prediction) -> Document:
    blocks: list[Block] = [
        Paragraph(str(prediction.summary)),
        Paragraph(_("_low and _high bound the 90% interval. It may not hold for flagged (tinted) rows.")),
        identity_grid(run),
    ]
    for target in range(len(run.scores)):
        blocks += accuracy_blocks(run, target)
        if np.isfinite(prediction.predicted[:, target]).any():
            blocks.append(_trend_chart(run, prediction, target))
    return Document(_("The model behind these predictions"), [Section(_("Model"), blocks)])


def _trend_chart(run: Run, prediction: Prediction, target: int) -> Chart:
    table, spec = prediction.table, run.model.target_specs[target]
    clock = next((c for c in table.columns if c.kind is Kind.TIME and not c.gaps.all()), None)
    if clock is None:
        rows = np.arange(len(table))
        x, x_label = rows + 1.0, _("Data row")
    else:
        rows = np.argsort(clock.values, kind="stable")[: np.count_nonzero(~clock.gaps)]
        x, x_label = clock.values[rows], clock.name
    series = [
        Series(_("90% interval"), x, prediction.low[rows, target], Style.LINE, SKY),
        Series("", x, prediction.high[rows, target], Style.LINE, SKY),
        Series(_("Predicted"), x, prediction.predicted[rows, target], Style.LINE, BLUE),
    ]
    measured = find_column(table, spec.name)
    if measured is not None and measured.kind is Kind.NUMBER and not measured.gaps.all():
        series.append(Series(_("Measured"), x, measured.values[rows], Style.DOTS, ORANGE))
    return Chart(_("Predictions of {target}", target=spec.name), x_label, labelled(spec), series)


_WRITERS = {".xlsx": _write_workbook, ".csv": _write_csv}

PREDICTION_SUFFIXES = tuple(_WRITERS)
