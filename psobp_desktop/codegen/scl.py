"""The function block as an external source for Siemens' TIA Portal."""

from codecs import BOM_UTF8

from psobp_desktop.codegen.program import Program
from psobp_desktop.codegen.structured_text import Spelling, footprint, source

__all__ = ["footprint", "render"]

_SIEMENS = Spelling(
    block='"{}"',
    attributes="{ S7_Optimized_Access := 'TRUE' }\nVERSION : 0.1\n",
    begin="BEGIN\n",
    power="val ** aux",
)


def render(program: Program) -> bytes:
    """The source, with a byte-order mark so that its comments are not read in the PC's code page."""
    return BOM_UTF8 + source(program, _SIEMENS).replace(b"\n", b"\r\n")
