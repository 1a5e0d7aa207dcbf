"""How names and labels are compared."""

import unicodedata

import numpy as np


def name_key(name: str) -> str:
    """Names match whatever their case, spacing and character width."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def label_of(value: object) -> str:
    """A cell as a category label: 1.0 and "1" are the same label."""
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    return str(value).strip()
