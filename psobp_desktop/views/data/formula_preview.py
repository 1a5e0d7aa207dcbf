"""What a formula would give, in a line that is shown while it is typed."""

import numpy as np

from psobp_desktop.core.language import Text, joined_sentences, listing, text
from psobp_desktop.core.table import Table
from psobp_desktop.features.formulas import Formula

_FIRST_VALUES = 4


def formula_preview(formula: Formula, table: Table) -> tuple[Text, bool]:
    """Its first values and range, and whether it fails on some rows."""
    column = formula.column([table[name] for name in formula.reads])
    values, sentences = column.values[~column.gaps], []
    if len(values):
        first = listing(map(_shown, values[:_FIRST_VALUES]))
        low, high = _shown(values.min()), _shown(values.max())
        sentences.append(
            text("First values: {first}. From {low} to {high}.", first=first, low=low, high=high)
        )
    if column.unreadable or not len(values):
        sentences.append(
            text(
                "Rows that give no number, as by dividing by 0, become gaps: {count:,}.",
                count=len(column.unreadable) or len(table),
            )
        )
    return joined_sentences(sentences), bool(column.unreadable) or not len(values)


def _shown(value: np.floating) -> str:
    return f"{value:.6g}"
