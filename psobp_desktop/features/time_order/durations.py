"""Lengths of time as users type them."""

import re
import unicodedata

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.times import DAY
from psobp_desktop.reading.units import seconds_in

_LONGEST = 10_000 * DAY


def parse_duration(typed: str) -> float:
    """Seconds, from "30", "30 min", "2 h" or the like."""
    entry = unicodedata.normalize("NFKC", typed).strip().lower() or "0"
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)\s*(\D*)", entry)
    unit = match and seconds_in("min" if match[2] in ("", "m") else match[2])
    if not (match and unit) or float(match[1]) * unit > _LONGEST:
        raise UserError(
            text("“{time}” is not a length of time. Write it like 90 s, 30 min or 2 h.", time=typed)
        )
    return float(match[1]) * unit
