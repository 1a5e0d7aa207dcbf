"""PDF is read back with Poppler, and Word with python-docx."""

import shutil
import subprocess
from threading import Event

import docx
import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtGui import QImage

from psobp_desktop.core.errors import Stopped
from psobp_desktop.core.language import set_language
from psobp_desktop.evaluation.verdict import verdict
from psobp_desktop.study.files.preferences import Letterhead, Preferences
from psobp_desktop.views.charts import BLUE, Chart, Series, Style, outline
from psobp_desktop.views.document import Document, Figure, Grid, Heading, Paragraph, Section
from psobp_desktop.views.model_report.report import model_report
from psobp_desktop.writers.paged.chart import chart_picture
from psobp_desktop.writers.paged.lettering import Lettering
from psobp_desktop.writers.reports import PAGED_SUFFIXES, save_document, save_report

pytestmark = pytest.mark.usefixtures("qapp")
both_formats = pytest.mark.parametrize("suffix", PAGED_SUFFIXES)


def poppler(*command):
    if not shutil.which(command[0]):
        pytest.skip("Poppler is absent")
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def words_in(path):
    """Without spaces, since lines may break anywhere."""
    if path.suffix == ".pdf":
        return squeezed(poppler("pdftotext", "-raw", path, "-"))
    return squeezed("".join(docx.Document(path).element.xpath("//w:t/text()")))


def squeezed(words):
    return "".join(str(words).split())


def saved(path, *blocks):
    save_document(Document("Title", [Section("First", list(blocks))]), path)
    return path


@both_formats
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_model_report_holds_its_verdicts_and_letterhead_as_text(run, tmp_path, suffix, language):
    set_language(language)
    Preferences(letterhead=Letterhead(title="<b>验收</b> &amp;", plant="二号线\x01", author="=A1")).save()
    save_report(run, tmp_path / f"r{suffix}")
    words = words_in(tmp_path / f"r{suffix}")
    expected = ["<b>验收</b> &amp;", "二号线", "=A1", "=weight [a/b], 'c'"]
    for wanted in [*expected, verdict(run, 0).headline, verdict(run, 1).headline]:
        assert squeezed(wanted) in words


def test_pdf_pages_are_a4_and_numbered_and_repeat_the_header(tmp_path):
    path = saved(tmp_path / "r.pdf", Grid(["Coil", "Weight"], [[f"c{n}.", n] for n in range(150)]))
    pages = poppler("pdftotext", "-raw", path, "-").split("\f")[:-1]
    assert len(pages) == 4 and "(A4)" in poppler("pdfinfo", path)
    assert all("Coil Weight" in page and f"Page {n} of 4" in page for n, page in enumerate(pages, 1))
    assert all("".join(pages).count(f"c{n}.") == 1 for n in range(150))
    assert "MicroHei" in poppler("pdffonts", path)


def test_word_pages_are_a4_and_numbered_and_repeat_the_header(tmp_path):
    word = docx.Document(saved(tmp_path / "r.docx", Heading("Coils"), Grid(["Coil"], [["a"], ["b"]])))
    (section,) = word.sections
    assert (round(section.page_width.mm), round(section.page_height.mm)) == (210, 297)
    assert section.footer._element.xpath("//w:fldSimple/@w:instr") == ["PAGE", "NUMPAGES"]
    assert word.element.xpath("//w:tr[w:trPr/w:tblHeader]//w:t/text()") == ["Coil"]
    assert [p.text for p in word.paragraphs if p.style.name == "Heading 2"] == ["Coils"]


@both_formats
def test_a_wide_table_and_endless_text_lose_nothing(tmp_path, suffix):
    figures = [Figure(1000 + n + 0.123456, 6) for n in range(40)]
    grid = Grid(["Name", *(f"H{n}" for n in range(40))], [["label", *figures]])
    words = words_in(saved(tmp_path / f"r{suffix}", grid, Paragraph("镀" * 4000), Grid(["a"], [["b"]])))
    assert all(str(figure) in words for figure in figures)
    assert words.count("镀") == 4000 and words.count("label") > 1


@both_formats
def test_a_cut_table_says_so(tmp_path, suffix):
    words = words_in(saved(tmp_path / f"r{suffix}", Grid(["Coil"], [[f"c{n}."] for n in range(450)])))
    assert "first400of450rows" in words and "c399." in words and "c400." not in words


@both_formats
def test_stop_leaves_the_old_file(run, tmp_path, suffix):
    path, stop = tmp_path / f"r{suffix}", Event()
    path.write_text("old")
    stop.set()
    with pytest.raises(Stopped):
        save_report(run, path, stop)
    assert [found.read_text() for found in tmp_path.iterdir()] == ["old"]


def blue_pixels(chart):
    image = QImage.fromData(chart_picture(chart, Lettering(), 240, 168))
    image.convertTo(QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
    return (pixels[..., :3] == (0x00, 0x72, 0xB2)).all(axis=2)


@pytest.mark.parametrize("style", Style)
def test_every_style_is_drawn(style):
    series = Series("", np.array([1.0, 2, 3]), np.array([1.0, 3, 2]), style, BLUE)
    assert blue_pixels(Chart("t", "x", "y", [series])).sum() > 100


def test_bars_are_in_proportion():
    series = Series("", np.array([1.0, 2]), np.array([10.0, 40]), Style.BARS, BLUE)
    low, high = sorted(set(blue_pixels(Chart("t", "x", "y", [series])).sum(axis=0)) - {0})
    assert high / low == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize("y", [[], [np.nan, np.nan], [0.0, -1], [np.inf, np.nan]])
@pytest.mark.parametrize("x", [np.arange(2.0), np.array(["2024-05-01", "NaT"], "datetime64[ms]")])
def test_a_chart_with_nothing_to_show_stays_blank(x, y):
    series = Series("", x[: len(y)], np.array(y), Style.LINE, BLUE)
    assert not blue_pixels(Chart("t", "x", "y", [series], log_y=True)).any()


def test_a_long_line_keeps_its_spikes():
    y = np.random.default_rng(0).normal(size=100_000)
    y[[123, 77_777]] = 50, -50
    kept = outline(np.linspace(0, 400, len(y)), y, 1100)
    assert {123, 77_777} <= set(kept) and len(kept) < 1100


def test_a_thinned_line_keeps_its_gaps_and_its_sparse_stretches():
    x = np.append(np.arange(20) * 1e5, 2e6 + np.arange(50_000))
    y = np.random.default_rng(0).normal(size=len(x))
    y[20_000:21_000] = np.nan
    kept = outline(x, y, 1000)
    assert set(range(20)) <= set(kept) and np.isnan(y[kept]).any() and 400 < len(kept) <= 1000


def test_the_report_says_where_the_interval_came_from(run):
    folded = replace(run, points=replace(run.points, out_of_fold=run.points.predicted))
    plain, auto, refitted = (repr(model_report(r)) for r in (run, folded, replace(run, refitted=True)))
    assert "errors on validation rows" in plain and "errors on validation rows" not in auto
    assert "out-of-fold errors" in auto
    assert "take part in no choice" in plain and "take part in no choice" not in refitted
    assert "refitted on all rows" in refitted
