"""Any `Document` as pages with real text and vector charts: in a PDF, on a printer or as pictures."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile
from threading import Event
from typing import BinaryIO

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QImage, QPagedPaintDevice, QPageSize, QPainter, QPdfWriter

from psobp_desktop.core.errors import UserError, check_stop
from psobp_desktop.core.language import _, text
from psobp_desktop.views.colours import WHITE
from psobp_desktop.views.document import Document
from psobp_desktop.writers.paged import paper
from psobp_desktop.writers.paged.bands import Band, Typesetter
from psobp_desktop.writers.paged.lettering import RIGHT, Lettering, qt_colour
from psobp_desktop.writers.xml_text import printable

_ROOM = paper.PAGE_HEIGHT - paper.MARGIN - paper.BOTTOM_MARGIN


class PagedDocument:
    """A document broken into A4 pages. Paint them in the thread that made them."""

    def __init__(self, document: Document, stop: Event | None = None) -> None:
        self._lettering, self._stop = Lettering(), stop
        typesetter = Typesetter(self._lettering)
        bands = list(typesetter.title(document))
        for piece in paper.pieces_of(document, self._lettering):
            check_stop(stop)
            bands += typesetter.bands(piece)
        self._pages, self._footer = _paginated(bands), paper.footer_words(document, self._lettering)

    def __len__(self) -> int:
        return len(self._pages)

    def paint_on(self, device: QPagedPaintDevice, numbers: Iterable[int] | None = None) -> None:
        """Paint the pages with these numbers, from 1, or all; each as large as the device's paper allows."""
        with QPainter(device) as painter:
            if not painter.isActive():
                raise UserError(text("The printer did not take the report."))
            scale = min(device.width() / paper.PAGE_WIDTH, device.height() / paper.PAGE_HEIGHT)
            painter.scale(scale, scale)
            for done, number in enumerate(range(1, len(self) + 1) if numbers is None else numbers):
                if done:
                    device.newPage()
                self._paint(painter, number)

    def picture(self, number: int, width: int) -> QImage:
        """A page, from 1, that many pixels wide."""
        scale = width / paper.PAGE_WIDTH
        image = QImage(width, round(paper.PAGE_HEIGHT * scale), QImage.Format.Format_RGB32)
        image.fill(qt_colour(WHITE))
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(scale, scale)
            self._paint(painter, number)
        return image

    def _paint(self, painter: QPainter, number: int) -> None:
        y = paper.PAGE_HEIGHT - paper.BOTTOM_MARGIN / 2 - 4
        count = _("Page {page} of {pages}", page=number, pages=len(self))
        painter.save()
        _paint_bands(painter, self._pages[number - 1], self._stop)
        painter.restore()
        self._lettering.draw(painter, self._footer, paper.FOOTER, paper.MARGIN, y)
        self._lettering.draw(painter, count, paper.FOOTER, paper.MARGIN + paper.WIDTH, y, RIGHT)


def write_pdf(document: Document, file: BinaryIO, stop: Event | None = None) -> None:
    pages, buffer = PagedDocument(document, stop), QBuffer()
    writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4), document.result.label)
    writer.setTitle(printable(document.title))
    pages.paint_on(writer)
    file.write(buffer.data().data())


def pdf_writer(buffer: QBuffer, size: QPageSize, creator: str) -> QPdfWriter:
    """A PDF device without margins, whose unit is the point."""
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(72)
    writer.setCreator(creator)
    return writer


def _paint_bands(painter: QPainter, page: list[Band], stop: Event | None) -> None:
    painter.translate(paper.MARGIN, paper.MARGIN)
    for band in page:
        check_stop(stop)
        if band.paint:
            band.paint(painter)
        painter.translate(0, band.height)


def _paginated(bands: list[Band]) -> list[list[Band]]:
    pages: list[list[Band]] = [[]]
    for group in _groups(bands):
        if (group and group[0].starts_page) or _height(pages[-1]) + _height(group) > _ROOM:
            if not (group := list(dropwhile(lambda band: band.paint is None, group))):
                continue
            pages.append([group[0].header] if group[0].header else [])
        pages[-1] += group
    return pages


def _groups(bands: list[Band]) -> Iterator[list[Band]]:
    """Runs of bands that share a page, as far as a page can hold them."""
    group: list[Band] = []
    for band in bands:
        parts = group and (band.starts_page or not group[-1].with_next)
        if parts or _height([*group, band]) > 0.9 * _ROOM:
            yield group
            group = []
        group.append(band)
    yield group


def _height(bands: list[Band]) -> float:
    return sum(band.height for band in bands)
