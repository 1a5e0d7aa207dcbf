"""What python-docx has no call for, and tables and pictures, of which it adds many too slowly."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from docx.image.image import Image
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.shape import CT_Inline
from docx.parts.image import ImagePart
from docx.shared import Pt
from lxml import etree

from psobp_desktop.views.colours import RULE
from psobp_desktop.writers.paged.lettering import Face
from psobp_desktop.writers.paged.tables import PADDING, SIGNING_HEIGHT, FittedGrid, PrintedRow
from psobp_desktop.writers.xml_text import printable

CELL_STYLE = "Cell"
_TABLE_PLACE = "table"


def element(name: str, attributes: str = "", content: str = "") -> Any:
    return parse_xml(f"<w:{name} {nsdecls('w')} {attributes}>{content}</w:{name}>")


def shading(fill: str) -> str:
    return f'w:val="clear" w:color="auto" w:fill="{fill}"'


def border(side: str, colour: str, points: float, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{round(points * 8)}" w:space="{space}" w:color="{colour}"/>'


def add_picture(paragraph: Any, content: bytes, width: float, height: float, description: str = "") -> None:
    """Add a picture, of a size in points. python-docx's own call goes through all earlier ones each time."""
    image, number = Image.from_blob(content), len(paragraph.part.rels) + 1
    part = ImagePart.from_image(image, PackURI(f"/word/media/image{number}.{image.ext}"))
    relation = paragraph.part.relate_to(part, RELATIONSHIP_TYPE.IMAGE)
    inline = CT_Inline.new_pic_inline(number, relation, image.filename, Pt(width), Pt(height))
    inline.docPr.set("descr", printable(description))
    inline.attrib.update({"distL": "0", "distR": "0"})  # LibreOffice would add gaps
    paragraph.add_run()._r.add_drawing(inline)


def table_place() -> Any:
    """What stands for a table until `with_tables`. As elements, long tables would take gigabytes."""
    return etree.Comment(_TABLE_PLACE)


def with_tables(word_file: BytesIO, tables: Iterable[bytes]) -> bytes:
    """A Word file with each `table_place` filled by the next `table_xml`."""
    filled = BytesIO()
    with ZipFile(word_file) as source, ZipFile(filled, "w", ZIP_DEFLATED) as archive:
        for name in source.namelist():
            content = source.read(name)
            if name == "word/document.xml":
                first, *others = content.split(etree.tostring(table_place()))
                with archive.open(name, "w") as body:
                    body.write(first)
                    for table, rest in zip(tables, others, strict=True):
                        body.write(table + rest)
            else:
                archive.writestr(name, content)
    return filled.getvalue()


def table_xml(table: FittedGrid) -> bytes:
    margins = "".join(f"<w:{side} {_width(PADDING)}/>" for side in ("left", "right"))
    columns = "".join(f'<w:gridCol w:w="{round(20 * width)}"/>' for width in table.widths)
    rows = [_row(table, table.header, "<w:tblHeader/>", True)] if table.header else []
    tall = f'<w:trHeight w:val="{20 * SIGNING_HEIGHT}"/>' if table.to_sign else ""
    rows += [_row(table, row, tall, number < table.kept_rows) for number, row in enumerate(table.rows, 1)]
    return (
        f"<w:tbl><w:tblPr><w:tblW {_width(sum(table.widths))}/>"
        f"<w:tblBorders>{border('bottom', RULE, 0.5)}{border('insideH', RULE, 0.5)}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
    ).encode()


def _width(points: float) -> str:
    return f'w:w="{round(20 * points)}" w:type="dxa"'


def _row(table: FittedGrid, row: PrintedRow, properties: str, with_next: bool) -> str:
    fill = f"<w:shd {shading(row.fill)}/>" if row.fill else ""
    style = f'<w:pStyle w:val="{CELL_STYLE}"/>' + "<w:keepNext/>" * with_next
    cells = "".join(
        f'<w:tc><w:tcPr><w:tcW {_width(width)}/>{fill}<w:vAlign w:val="center"/></w:tcPr>'
        f'<w:p><w:pPr>{style}<w:jc w:val="{"right" if right else "left"}"/></w:pPr>'
        f"{_run(words, face)}</w:p></w:tc>"
        for words, face, width, right in zip(
            row.cells, row.faces, table.widths, table.to_the_right, strict=True
        )
    )
    return f"<w:tr><w:trPr><w:cantSplit/>{properties}</w:trPr>{cells}</w:tr>"


def _run(words: str, face: Face) -> str:
    lines = (f'<w:t xml:space="preserve">{escape(printable(line))}</w:t>' for line in words.split("\n"))
    look = "<w:b/>" * face.bold + f'<w:color w:val="{face.colour}"/><w:sz w:val="{2 * face.size}"/>'
    return f"<w:r><w:rPr>{look}</w:rPr>{'<w:br/>'.join(lines)}</w:r>"
