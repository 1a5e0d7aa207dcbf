"""What several steps of the self-test do: predict, write a file, and look at the result."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import docx
import numpy as np
from PySide6.QtGui import QColor, QImage

from psobp_desktop.model.prediction import Prediction
from psobp_desktop.self_test.bench import Bench, Failure, expect
from psobp_desktop.study.runs.run import Run
from psobp_desktop.study.samples import SAMPLES
from psobp_desktop.ui.widgets.chart_view import ChartView
from psobp_desktop.views.charts import Style
from psobp_desktop.writers.reports import PAGED_SUFFIXES

Writer = Callable[[Run, Path], object]


def is_painted(view: ChartView) -> bool:
    """Whether the plot holds pixels in the colour of one of its curves. Axes and grid are grey."""
    image = view.plot.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].astype(int)
    coloured = pixels[np.ptp(pixels, axis=1) > 50]
    curves = (QColor(series.colour) for series in view.chart.series if series.style is not Style.MARK)
    return any(
        (abs(coloured - (colour.red(), colour.green(), colour.blue())).max(axis=1) < 90).sum() > 20
        for colour in curves
    )


def predict(bench: Bench, path: Path | None = None) -> Prediction:
    predictions = bench.workspace.predictions
    predictions.predict_file(path or SAMPLES[0].path)
    bench.settle()
    if predictions.from_file is None:
        raise Failure(str(predictions.file_problem))
    return predictions.from_file


def write(name: str, writer: Writer, bench: Bench) -> None:
    path = bench.save(name, partial(writer, bench.run))
    if path.suffix in PAGED_SUFFIXES:
        check_pages(path)


def check_pages(path: Path) -> None:
    if path.suffix == ".pdf":
        expect(b"/FontFile2" in path.read_bytes(), f"{path.name} holds no font.")
    else:
        word = docx.Document(str(path))
        expect(word.tables and len(word.inline_shapes), f"{path.name} lacks its tables or charts.")
