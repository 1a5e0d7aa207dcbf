"""The steps of the self-test. They follow the app's own tables of formats, so a new format is tested too."""

import multiprocessing
import os
import pkgutil
import re
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from types import CodeType
from typing import get_args

import numpy as np
from PySide6.QtGui import QFont, QImage, QRawFont

import psobp_desktop
from psobp_desktop.codegen import EXPORT_FORMATS, save_export
from psobp_desktop.core.language import Language, _
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.learners.settings import Settings
from psobp_desktop.reading import SUFFIXES, read_table
from psobp_desktop.self_test import jobs
from psobp_desktop.self_test.bench import Bench, expect
from psobp_desktop.self_test.checks import Writer, check_pages, is_painted, predict, write
from psobp_desktop.self_test.table import COLUMNS, sample_path
from psobp_desktop.study.files.model_file import SUFFIX, save_run
from psobp_desktop.study.files.study_file import STUDY_SUFFIX
from psobp_desktop.study.samples import SAMPLES, sequel_path
from psobp_desktop.ui.about import AboutDialog
from psobp_desktop.ui.manual import FOLDER as MANUAL_FOLDER
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.ui.workspace import Page
from psobp_desktop.views.figures import figure_of
from psobp_desktop.views.run.charts import regression_charts
from psobp_desktop.views.run.flow_chart import flow_chart
from psobp_desktop.writers.paged.figure import FIGURE_KINDS, save_figure
from psobp_desktop.writers.paged.font import shipped_font
from psobp_desktop.writers.predictions import PREDICTION_SUFFIXES, save_predictions
from psobp_desktop.writers.reports import PAGED_SUFFIXES, REPORT_SUFFIXES, save_report
from psobp_desktop.writers.templates import save_entry_workbook, save_training_template

Step = Callable[[Bench], object]


def steps() -> Iterator[tuple[str, Step]]:
    yield _("Load every module"), _load_modules
    yield _("Chinese font"), _check_font
    yield _("Third-party licences"), _show_licences
    yield _("Manual"), _check_shipped_files
    for suffix in SUFFIXES:
        yield _("Read {format}", format=suffix), partial(_read, suffix)
    yield _("Train"), _train
    yield _("Draw the curves"), _draw
    yield _("Save, reopen and predict"), _save_and_reopen
    yield _("Save and reopen a study"), _save_and_reopen_study
    for suffix in PREDICTION_SUFFIXES:
        yield f"{_('Predictions')} {suffix}", partial(_write_predictions, suffix)
    for title, suffixes, writer in _documents():
        for suffix in suffixes:
            yield f"{title} {suffix}", partial(write, title + suffix, writer)
    for suffix, kind in FIGURE_KINDS.items():
        yield str(kind), partial(_save_figure, suffix)
    yield _("Auto"), partial(_train, settings=Settings(effort="quick"))
    yield _("Set points"), jobs.find_set_points
    yield _("Next trials"), jobs.suggest_trials
    yield _("Monitor"), jobs.monitor
    yield _("Health check"), jobs.check_health
    yield _("Classes"), jobs.classify
    yield _("Soft sensor"), jobs.sense
    yield _("Forecast"), jobs.forecast
    yield _("Joins, formulas and a simple model"), jobs.join_and_compute
    yield _("Compare"), jobs.compare
    yield _("Start a worker process"), _start_a_worker


def _documents() -> Iterator[tuple[str, tuple[str, ...], Writer]]:
    yield _("Model report"), REPORT_SUFFIXES, save_report
    yield _("Export the model"), tuple(EXPORT_FORMATS), save_export
    yield _("Entry workbook"), (".xlsx",), lambda run, path: save_entry_workbook(run.model, path)
    yield _("Training data"), (".xlsx",), lambda _run, path: save_training_template(path)


def _load_modules(_bench: Bench) -> None:
    for module in pkgutil.walk_packages(psobp_desktop.__path__, "psobp_desktop."):
        if not module.name.endswith("__main__"):
            loaded = import_module(module.name)
            for name in _imported_parts(loaded.__loader__.get_code(module.name)):  # type: ignore[union-attr]
                import_module(name)


def _imported_parts(code: CodeType) -> Iterator[str]:
    """The parts of libraries that some code imports, also inside functions. No other name has a dot."""
    yield from (name for name in code.co_names if "." in name)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _imported_parts(inner)


def _check_shipped_files(_bench: Bench) -> None:
    """Look for the manual, its pictures and the samples, in both languages."""
    for language in get_args(Language):
        words = (MANUAL_FOLDER / f"{language}.md").read_text(encoding="utf-8")
        for name in re.findall(r"!\[.*?\]\((.+?)\)", words):
            expect(not QImage(str(MANUAL_FOLDER / Path(name).name)).isNull(), f"{name} cannot be shown.")
        for path in (sequel_path(language), *(sample.path_in(language) for sample in SAMPLES)):
            expect(path.is_file(), f"{path.name} is missing.")


def _check_font(_bench: Bench) -> None:
    font = QRawFont.fromFont(QFont(shipped_font()))
    expect(font.familyName() == shipped_font(), "The shipped font is not used.")
    expect(all(font.glyphIndexesForString("粒子群预测")), "The shipped font lacks Chinese.")


def _show_licences(bench: Bench) -> None:
    dialog = AboutDialog(bench.window)
    for row in range(dialog.titles.count()):
        dialog.titles.setCurrentRow(row)
        expect(dialog.licence.toPlainText(), f"{dialog.titles.item(row).text()} has no licence text.")


def _read(suffix: str, bench: Bench) -> None:
    bench.workspace.open(sample_path(suffix))
    bench.settle()
    table = bench.workspace.data.table
    found = [column.values.tolist() for column in table.columns] if table else None
    expect(found == list(COLUMNS.values()), f"The values were read as {found}.")
    if table and suffix != ".mat":  # MATLAB's variables cannot have Chinese names
        expect(table.names == list(COLUMNS), f"The names were read as {table.names}.")


def _train(bench: Bench, settings: Settings | None = None) -> None:
    bench.workspace.open(SAMPLES[0].path)
    bench.settle()
    bench.workspace.data.set_settings(settings or Settings(method="pso-bp"))
    bench.workspace.train()
    bench.settle()
    prediction = predict(bench)
    measured = prediction.table[bench.run.model.target_specs[0].name].values
    error = np.sqrt(np.nanmean((prediction.predicted[:, 0] - measured) ** 2))
    expect(error < np.nanstd(measured) / 2, f"The model's RMSE is {error}.")


def _start_a_worker(_bench: Bench) -> None:
    """Start a worker process as Compare does. A bundle starts itself again for it."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        expect(pool.apply_async(os.getpid).get(60) != os.getpid(), "No other process answered.")


def _draw(bench: Bench) -> None:
    for page in Page:
        bench.window.pages.setCurrentIndex(page)
        bench.settle()
        views = [view for view in bench.window.findChildren(ChartView) if view.isVisible()]
        if page in (Page.MODEL, Page.RESULTS):
            expect(views and all(map(is_painted, views)), f"A chart of the {page.name} page is blank.")


def _save_and_reopen(bench: Bench) -> None:
    trained, before = bench.run, predict(bench).predicted
    bench.workspace.open(bench.save("模型" + SUFFIX, partial(save_run, trained)))
    bench.settle()
    expect(bench.run is not trained, "The model was not reopened.")
    expect(np.array_equal(predict(bench).predicted, before, equal_nan=True), "It predicts other values.")


def _save_and_reopen_study(bench: Bench) -> None:
    workspace, path, predicted = (
        bench.workspace,
        bench.folder / f"项目{STUDY_SUFFIX}",
        predict(bench).predicted,
    )
    workspace.data.set_edits(ManualEdits(excluded=((3, 9),)))
    workspace.runs.describe(workspace.runs.all[0], "一号炉", "")
    saved = workspace.study.now
    for act in (partial(workspace.save_study, path), partial(workspace.open, path), workspace.data.refresh):
        act()
        bench.settle()
    study = workspace.study.now
    expect(workspace.study.path == path and bench.run is not saved.runs[0].run, "The study was not reopened.")
    expect(study.recipe == saved.recipe and study.run_names == saved.run_names, "The study has changed.")
    expect(np.array_equal(predict(bench).predicted, predicted, equal_nan=True), "It predicts other values.")


def _write_predictions(suffix: str, bench: Bench) -> None:
    prediction = predict(bench)
    path = bench.save("预测" + suffix, partial(save_predictions, bench.run, prediction))
    if suffix in PAGED_SUFFIXES:
        check_pages(path)
        return
    written = read_table(path)[bench.run.model.target_specs[0].name + "_predicted"].values
    expect(np.allclose(written, prediction.predicted[:, 0], equal_nan=True), "The file holds other values.")


def _save_figure(suffix: str, bench: Bench) -> None:
    figure = figure_of([*regression_charts(bench.run, 0)[:1], flow_chart(bench.run)])
    content = bench.save("插图" + suffix, partial(save_figure, figure)).read_bytes()
    expect(
        {".png": b"IDAT", ".svg": b"<text", ".pdf": b"/FontFile2"}[suffix] in content, "The figure is empty."
    )
