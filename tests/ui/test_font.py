"""The bundled font, which letters reports, and the window where the system has no Chinese font."""

import unicodedata
from pathlib import Path

from PySide6.QtGui import QRawFont

FONT = Path(__file__).parents[2] / "resources/fonts/chinese.ttf"


def test_the_signs_of_units_have_outlines(qapp):
    font = QRawFont(str(FONT), 20)
    for sign in "℃℉\N{ANGSTROM SIGN}‰Ω±×²³ⅤⅩ":
        [glyph] = font.glyphIndexesForString(sign)
        assert glyph and not font.pathForGlyph(glyph).isEmpty(), sign


def test_the_font_claims_no_sign_that_it_leaves_blank(qapp):
    font = QRawFont(str(FONT), 20)
    signs = (chr(code) for code in range(0x21, 0x2700) if unicodedata.category(chr(code))[0] not in "ZC")
    glyphs = {sign: font.glyphIndexesForString(sign)[0] for sign in signs}
    assert [sign for sign, glyph in glyphs.items() if glyph and font.pathForGlyph(glyph).isEmpty()] == []
