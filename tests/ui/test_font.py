"""The bundled font, which letters reports, and the window where the system has no Chinese font."""

from pathlib import Path

from PySide6.QtGui import QRawFont


def test_the_signs_of_units_have_outlines(qapp):
    font = QRawFont(str(Path(__file__).parents[2] / "resources/fonts/chinese.ttf"), 20)
    for sign in "℃℉\N{ANGSTROM SIGN}‰Ω±×²³ⅤⅩ":
        [glyph] = font.glyphIndexesForString(sign)
        assert glyph and not font.pathForGlyph(glyph).isEmpty(), sign
