"""Keeping the cells of unused columns, such as customers' names, out of models and reports."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from psobp_desktop.core.findings import ColumnName, Finding, Value, finding
from psobp_desktop.evaluation.recipe import Recipe

_LEFT_OUT = "…"


def used_columns(recipe: Recipe) -> set[str]:
    """The columns that a role or a rule names, and those that their formulas read."""
    return {*recipe.used_names, *recipe.used}


def shareable_recipe(recipe: Recipe) -> Recipe:
    """The recipe without what was typed into unused columns, and without a pivoted table's unused tags."""
    used = used_columns(recipe)
    corrections = tuple(own for own in recipe.edits.corrections if own.column in used)
    recipe = replace(recipe, edits=replace(recipe.edits, corrections=corrections))
    if not recipe.reading.pivot:
        return recipe
    kinds = {name: kind for name, kind in recipe.reading.kinds.items() if name in used}
    roles = {name: role for name, role in recipe.roles.items() if name in used}
    return replace(recipe, roles=roles, reading=replace(recipe.reading, kinds=kinds))


def shareable_notices(notices: Iterable[Finding], used: Collection[str]) -> tuple[Finding, ...]:
    """The notices without any cell of a column that is not `used`. Those that told of nothing else go."""
    notices = list(notices)
    # The names of a pivoted table's columns were cells.
    hide_names = any(notice.code == "pivoted" for notice in notices)

    def is_private(value: Value) -> bool:
        if isinstance(value, ColumnName):
            return hide_names and value.column not in used
        if not isinstance(value, Finding) or value.code == "pivoted":
            return False
        unused = bool(value.columns) and value.columns.isdisjoint(used)
        return unused and (hide_names or _quotes_cells(value))

    def cleaned(value: Value) -> Value:
        if is_private(value):
            return _LEFT_OUT
        if isinstance(value, list):
            return [cleaned(item) for item in value if not is_private(item)] or _LEFT_OUT
        return cleaned_finding(value) if isinstance(value, Finding) else value

    def cleaned_finding(found: Finding) -> Finding:
        if found.columns.issubset(used) or found.code == "pivoted":
            return found
        return finding(found.code, **{key: cleaned(value) for key, value in found.values.items()})

    return tuple(cleaned_finding(notice) for notice in notices if not is_private(notice))


def _quotes_cells(value: Value) -> bool:
    """Whether it holds any text that may be a cell's. A text under "name" is the name of a file or sheet."""
    if isinstance(value, Finding):
        return any(_quotes_cells(own) for key, own in value.values.items() if key != "name")
    return any(map(_quotes_cells, value)) if isinstance(value, list) else isinstance(value, str)
