"""Cut WenQuanYi Micro Hei (Debian's fonts-wqy-microhei) down to GB2312, European letters and symbols."""

import sys
import unicodedata
from pathlib import Path

from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont

TARGET = Path(__file__).parents[1] / "resources/fonts/chinese.ttf"
FAMILY = "Micro Hei Subset"  # its own name, so that it never hides the whole font where that is installed


def main(source: str) -> None:
    pairs = (bytes([high, low]) for high in range(0xA1, 0xF8) for low in range(0xA1, 0xFF))
    gb2312 = {ord(character) for pair in pairs for character in pair.decode("gb2312", "ignore")}
    font = TTFont(source, fontNumber=0, recalcTimestamp=False)
    subsetter = Subsetter(Options(name_IDs=["*"]))
    subsetter.populate(unicodes=gb2312 | set(range(0x20, 0x500)) | set(range(0x2000, 0x2700)))
    subsetter.subset(font)
    _lower_the_ellipsis(font)
    _narrow_the_quotes(font)
    _fill_blank_signs(font)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6, 16):
            record.string = FAMILY.replace(" ", "") if record.nameID == 6 else FAMILY
    font.save(TARGET)


def _lower_the_ellipsis(font: TTFont) -> None:
    """The font's own is the wide, raised Chinese one, which looks wrong in English."""
    period, ellipsis = (font.getBestCmap()[ord(character)] for character in ".…")
    width, bearing = font["hmtx"][period]
    pen = TTGlyphPen(font.getGlyphSet())
    for place in range(3):
        pen.addComponent(period, (1, 0, 0, 1, place * width, 0))
    font["glyf"][ellipsis], font["hmtx"][ellipsis] = pen.glyph(), (3 * width, bearing)


def _narrow_the_quotes(font: TTFont) -> None:
    """The font's own are as wide as a Chinese character, which tears English words apart."""
    names, glyphs, room = font.getBestCmap(), font["glyf"], font["head"].unitsPerEm // 16
    for name in {names[code] for code in (0x2018, 0x2019, 0x201C, 0x201D)}:
        glyph = glyphs[name]
        glyph.coordinates.translate((room - glyph.xMin, 0))
        font["hmtx"][name] = glyph.xMax - glyph.xMin + 2 * room, room


def _fill_blank_signs(font: TTFont) -> None:
    """Draw the signs that have no outline, such as ℃, from the characters that they stand for.

    Those that stay blank are dropped, so that another font draws them.
    """
    names, glyphs = dict(font.getBestCmap()), font["glyf"]

    def is_drawn(code: int) -> bool:
        return code in names and len(glyphs[names[code]].getCoordinates(glyphs)[0]) > 0

    for code, name in names.items():
        parts = [ord(part) for part in unicodedata.normalize("NFKC", chr(code))]
        if not is_drawn(code) and all(map(is_drawn, parts)):
            pen, width = TTGlyphPen(font.getGlyphSet()), 0
            for part in parts:
                pen.addComponent(names[part], (1, 0, 0, 1, width, 0))
                width += font["hmtx"][names[part]][0]
            glyphs[name], font["hmtx"][name] = pen.glyph(), (width, font["hmtx"][names[parts[0]]][1])
        elif not is_drawn(code) and unicodedata.category(chr(code))[0] not in "ZC":  # spaces and controls
            for table in font["cmap"].tables:
                table.cmap.pop(code, None)


if __name__ == "__main__":
    main(sys.argv[1])
