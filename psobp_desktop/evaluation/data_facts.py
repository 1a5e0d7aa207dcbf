"""What a run records of its table: a fingerprint, the rows of each part, and what was noticed in them."""

import hashlib

from psobp_desktop.core.table import Kind, Table
from psobp_desktop.evaluation.evidence import DataFacts
from psobp_desktop.evaluation.leakage import find_leaks, leak_notices
from psobp_desktop.evaluation.privacy import shareable_notices, shareable_recipe, used_columns
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.evaluation.screening import screen
from psobp_desktop.features.selection.selection import Selection


def data_facts(table: Table, recipe: Recipe, selection: Selection) -> DataFacts:
    digest = hashlib.sha256()
    for column in selection.inputs + selection.targets:
        numeric = column.kind is Kind.NUMBER
        digest.update(column.values.tobytes() if numeric else repr(column.values.tolist()).encode())
    leaks = () if selection.series else find_leaks(selection)  # a forecast reads only the past and the known
    notices = (
        *table.notices,
        *shareable_recipe(recipe).edits.described(),
        *recipe.steps.described(),
        *selection.notices,
        *leak_notices(leaks, recipe),
        *screen(selection),
    )
    return DataFacts(
        source=table.source,
        fingerprint=digest.hexdigest()[:16],
        split=selection.split,
        part_rows=selection.part_rows,
        notices=shareable_notices(notices, used_columns(recipe)),
        leaks=leaks,
    )
