"""Saving predictions: the file's own columns, then ours."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import BinaryIO

import msgspec
import numpy as np
from xlsxwriter.utility import xl_col_to_name

from psobp_desktop.core.files import saving
from psobp_desktop.core.language import _
from psobp_desktop.core.names import name_key
from psobp_desktop.core.results import COLUMN_ENDINGS
from psobp_desktop.core.status import OK
from psobp_desktop.core.table import Column, ColumnSpec, Kind, taken
from psobp_desktop.core.verdict import Tone
from psobp_desktop.evaluation.privacy import used_columns
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.limits import DOUBTFUL, FAIL, result_words
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.study.files.preferences import Letterhead, Preferences
from psobp_desktop.study.letterhead import letterhead_of
from psobp_desktop.study.runs.run import Run
from psobp_desktop.views.colours import TONE_FILLS
from psobp_desktop.views.document import Document
from psobp_desktop.views.predictions.report import prediction_report
from psobp_desktop.writers.csv_table import write_csv
from psobp_desktop.writers.excel.book import Book, decimal_format
from psobp_desktop.writers.excel.document import add_document
from psobp_desktop.writers.excel.long_table import LongTable
from psobp_desktop.writers.formats import check_suffix
from psobp_desktop.writers.own_columns import Typed, own_cells, own_texts
from psobp_desktop.writers.reports import PAGED_SUFFIXES, headed, save_document

PREDICTION_SUFFIXES = (".xlsx", ".csv", *PAGED_SUFFIXES)

_PROBABILITY = "_pass_probability"


def save_predictions(
    run: Run,
    prediction: Prediction,
    path: Path,
    stop: Event | None = None,
    letterhead: Letterhead | None = None,
    sections: Collection[str] = (),
) -> None:
    """Save predictions. A CSV holds the rows; PDF and Word hold the report; a workbook holds both."""
    check_predictions_name(path)
    if path.suffix.lower() == ".csv":
        with saving(path) as file:
            write_csv(prediction_columns(run, prediction, own_texts(prediction.table)), file, stop)
        return
    paged = path.suffix.lower() in PAGED_SUFFIXES
    report = prediction_report(run, prediction, sections if paged else ())
    letterhead = letterhead or letterhead_of(run, Preferences.load())
    if paged:
        save_document(report, path, stop, letterhead)
        return
    with saving(path) as file:
        _write_workbook(run, prediction, headed(report, letterhead), file, stop)


def check_predictions_name(path: Path) -> None:
    check_suffix(path, PREDICTION_SUFFIXES)


def typed_own_columns(run: Run, prediction: Prediction, has_formats: bool) -> list[Typed]:
    return own_cells(prediction.table, used_columns(run.recipe), has_formats)


def prediction_columns(run: Run, prediction: Prediction, own: list[Column]) -> list[Column]:
    """The user's `own` columns, then the results."""
    results = (prediction.predicted, prediction.low, prediction.high)
    ours = [
        Column(ColumnSpec(name=spec.name + ending, kind=Kind.NUMBER), values[:, target])
        for target, spec in enumerate(head.target.spec for head in run.model.heads)
        for ending, values in zip(COLUMN_ENDINGS, results, strict=True)
    ]
    ours += class_columns(head, prediction) if (head := run.model.class_head) else []
    statuses = np.array([OK.en, *map(str, prediction.statuses[1:])], dtype=object)  # scripts look for it
    ours.append(Column(ColumnSpec(name="status", kind=Kind.TEXT), statuses[prediction.status_of_row]))
    ours += spec_columns(prediction)
    return [*_without_clashes(own, ours), *ours]


def class_columns(head: ClassHead, prediction: Prediction) -> list[Column]:
    """The predicted label, and each class's probability."""
    assert prediction.classes is not None
    spec, labels = head.classes.spec, np.array(head.labels, dtype=object)
    values = taken(labels.astype(float) if spec.kind is Kind.NUMBER else labels, prediction.classes)
    return [
        Column(ColumnSpec(name=spec.name + COLUMN_ENDINGS[0], kind=spec.kind), values),
        *(
            Column(ColumnSpec(name=name, kind=Kind.NUMBER), own)
            for name, own in zip(head.probability_names, prediction.predicted.T, strict=True)
        ),
    ]


def spec_columns(prediction: Prediction) -> list[Column]:
    """The result and the pass probability of each target with limits; for several, the overall result too."""

    def result(name: str, standing: np.ndarray) -> Column:
        return Column(ColumnSpec(name=name, kind=Kind.TEXT), result_words(standing))

    columns = []
    for name, found in prediction.conformity.items():
        probability = Column(ColumnSpec(name=name + _PROBABILITY, kind=Kind.NUMBER), found.probability)
        columns += [result(f"{name}_spec", found.standing), probability]
    return [*columns, result("spec", prediction.standing)] if len(prediction.conformity) > 1 else columns


def _without_clashes(columns: list[Column], ours: list[Column]) -> list[Column]:
    """The file's columns, renamed where they clash with ours, whose names scripts rely on."""
    reserved = {name_key(column.name) for column in ours}
    used = reserved | {name_key(column.name) for column in columns}
    renamed = []
    for column in columns:
        name = column.name
        if name_key(name) in reserved:
            while name_key(name) in used:
                name += "_original"
            used.add(name_key(name))
        renamed.append(replace(column, spec=msgspec.structs.replace(column.spec, name=name)))
    return renamed


def _write_workbook(
    run: Run, prediction: Prediction, report: Document, file: BinaryIO, stop: Event | None
) -> None:
    book, own = Book(report.title, report.result), typed_own_columns(run, prediction, has_formats=True)
    columns = prediction_columns(run, prediction, [typed.column for typed in own])
    formats = {column.name: typed.number_format for column, typed in zip(columns, own, strict=False)}
    formats |= {
        spec.name + ending: "0.00%" if spec.percent else decimal_format(head.decimals)
        for head, spec in zip(run.model.heads, run.model.target_specs, strict=False)
        for ending in COLUMN_ENDINGS
    }
    formats |= dict.fromkeys(run.model.output_names if run.classes else (), "0.000")
    formats |= {name + _PROBABILITY: "0.0%" for name in prediction.conformity}
    table = LongTable(book, _("Predictions"), columns, formats)
    if len(future := np.flatnonzero(prediction.asked)) and future[0]:  # the sheet opens on the forecast
        table.sheet.freeze_panes(1, 0, top_row=int(future[0]) + 1)
    names = [column.name for column in columns]
    if prediction.conformity and len(prediction.table):
        overall = xl_col_to_name(len(names) - (1 if len(prediction.conformity) > 1 else 2))
        for word, tone in ((FAIL, Tone.POOR), (DOUBTFUL, Tone.CAUTION)):
            book.tint(table.sheet, f"A2:{table.last_cell}", f'${overall}2="{word}"', TONE_FILLS[tone])
    if prediction.flagged.any():
        status = names.index("status")
        book.tint(table.sheet, f"A2:{table.last_cell}", f'${xl_col_to_name(status)}2<>"{OK.en}"')
        table.sheet.set_column(status, status, 50)
    add_document(book, report, stop)
    table.save(file, stop)
