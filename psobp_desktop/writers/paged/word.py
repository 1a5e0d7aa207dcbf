"""Any `Document` as a Word file, with named styles, real tables and charts as pictures."""

import re
from datetime import UTC, datetime
from io import BytesIO
from threading import Event
from typing import Any, BinaryIO

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor

from psobp_desktop import APP_NAME
from psobp_desktop.core.errors import check_stop
from psobp_desktop.core.language import _
from psobp_desktop.core.verdict import Tone
from psobp_desktop.views.colours import NAVY, TONE_FILLS
from psobp_desktop.views.document import Document, Heading, Paragraph
from psobp_desktop.writers.logo_size import logo_size
from psobp_desktop.writers.paged import paper
from psobp_desktop.writers.paged.chart import chart_picture
from psobp_desktop.writers.paged.lettering import Face, Lettering
from psobp_desktop.writers.paged.paper import ChartRow, LeadIn, Piece, SectionTitle
from psobp_desktop.writers.paged.tables import TYPE_SIZE, FittedGrid
from psobp_desktop.writers.paged.word_xml import (
    CELL_STYLE,
    add_picture,
    border,
    element,
    shading,
    table_place,
    table_xml,
    with_tables,
)
from psobp_desktop.writers.xml_text import printable

_FONTS = 'w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial" w:eastAsia="Microsoft YaHei"'
_WORD_2013 = 'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"'


def write_word(document: Document, file: BinaryIO, stop: Event | None = None) -> None:
    lettering, word = Lettering(), docx.Document()
    _describe(word, document)
    _define_styles(word)
    _set_page(word.sections[0], paper.footer_words(document, lettering))
    if document.logo:
        paragraph = word.add_paragraph()
        paragraph.paragraph_format.line_spacing = 1.0
        add_picture(paragraph, document.logo, *logo_size(document.logo))
    _add_words(word, document.title, "Title")
    _add_words(word, document.byline, "Subtitle")
    tables = []
    for piece in paper.pieces_of(document, lettering):
        check_stop(stop)
        _add_piece(word, piece, lettering)
        if isinstance(piece, FittedGrid):
            tables.append(table_xml(piece))
    content = BytesIO()  # python-docx leaves its archive open where a write fails
    word.save(content)
    file.write(with_tables(content, tables))


def _add_piece(word: Any, piece: Piece, lettering: Lettering) -> None:
    match piece:
        case SectionTitle(words, on_new_page):
            _add_words(word, words, "Heading 1").paragraph_format.page_break_before = on_new_page or None
        case Heading(words):
            _add_words(word, words, "Heading 2")
        case LeadIn(words):
            _add_words(word, words, "Lead-in")
        case Paragraph(words, tone):
            _add_words(word, words, f"Verdict {tone}" if tone else "Normal")
        case FittedGrid():
            # Word would join two tables that have no paragraph between them.
            word.add_paragraph(style="Space")._p.addprevious(table_place())
        case ChartRow(charts):
            paragraph, width = word.add_paragraph(style="Chart"), piece.each_width - 1
            for chart in charts:
                picture = chart_picture(chart, lettering, width, piece.height)
                add_picture(paragraph, picture, width, piece.height, chart.title)


def _add_words(word: Any, words: str, style: str) -> Any:
    return word.add_paragraph("\n".join(map(printable, words.split("\n"))), style)


def _describe(word: Any, document: Document) -> None:
    facts = word.core_properties
    facts.title, facts.author, facts.comments = printable(document.title)[:255], APP_NAME, ""
    facts.category = document.result.label
    facts.created = facts.modified = datetime.now(UTC)
    modes = word.settings.element.find(qn("w:compat"))
    modes[:] = [element("compatSetting", _WORD_2013)]  # or Word opens it in compatibility mode
    word.styles.element.find(".//" + qn("w:lang")).set(qn("w:eastAsia"), "zh-CN")


def _define_styles(word: Any) -> None:
    _style(word, "Normal", paper.BODY, 0, 2)
    _style(word, "Lead-in", paper.BODY, 0, 3).keep_with_next = True
    _style(word, "Title", paper.TITLE, 0, 2)
    _style(word, "Subtitle", paper.BYLINE, 0, 6, border("bottom", NAVY, 1.25, 4))
    _style(word, "Heading 1", paper.SECTION, 14, 5, border("bottom", NAVY, 0.75, 1)).keep_with_next = True
    _style(word, "Heading 2", paper.HEADING, 7, 3).keep_with_next = True
    _style(word, CELL_STYLE, Face(TYPE_SIZE), 1.5, 1.5)
    _style(word, "Space", Face(4), 0, 0)
    _style(word, "Footer", paper.FOOTER, 0, 0).tab_stops.add_tab_stop(Pt(paper.WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    chart = _style(word, "Chart", paper.BODY, 0, 0)
    chart.alignment, chart.line_spacing = WD_ALIGN_PARAGRAPH.CENTER, 1.0
    for tone in Tone:
        fill = TONE_FILLS[tone]
        edges = "".join(border(side, fill, 0.5, 4) for side in ("top", "left", "bottom", "right"))
        verdict = _style(word, f"Verdict {tone}", paper.VERDICTS[tone], 3, 5, edges, fill)
        verdict.left_indent = verdict.right_indent = Pt(5)
        verdict.keep_with_next = True


def _style(
    word: Any, name: str, face: Face, before: float, after: float, borders: str = "", fill: str = ""
) -> Any:
    """Define a named style afresh, and return its paragraph format."""
    styles = word.styles
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    style.element._remove_rPr()
    style.element.get_or_add_rPr().append(element("rFonts", _FONTS))
    style.font.size, style.font.bold = Pt(face.size), face.bold
    style.font.color.rgb = RGBColor.from_string(face.colour)
    properties = style.element.get_or_add_pPr()
    levels = properties.findall(qn("w:outlineLvl"))
    drawn = [element("pBdr", content=borders)] if borders else []
    properties[:] = drawn + ([element("shd", shading(fill))] if fill else []) + levels
    form = style.paragraph_format
    form.space_before, form.space_after, form.line_spacing = Pt(before), Pt(after), Pt(face.leading)
    return form


def _set_page(section: Any, title: str) -> None:
    section.page_width, section.page_height = Pt(paper.PAGE_WIDTH), Pt(paper.PAGE_HEIGHT)
    section.left_margin = section.right_margin = section.top_margin = Pt(paper.MARGIN)
    section.bottom_margin, section.footer_distance = Pt(paper.BOTTOM_MARGIN), Pt(paper.BOTTOM_MARGIN / 2)
    footer = section.footer.paragraphs[0]
    footer.add_run(title + "\t")
    for part in re.split("(NUMPAGES|PAGE)", _("Page {page} of {pages}", page="PAGE", pages="NUMPAGES")):
        if part in ("PAGE", "NUMPAGES"):
            footer._p.append(element("fldSimple", f'w:instr="{part}"', "<w:r><w:t>1</w:t></w:r>"))
        else:
            footer.add_run(part)
