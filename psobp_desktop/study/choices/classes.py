"""Settling whether a target of a few whole numbers means classes."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from psobp_desktop.core.names import label_of
from psobp_desktop.core.table import Column, Kind, Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.classes import is_category, may_be_codes
from psobp_desktop.features.columns.roles import Role, named
from psobp_desktop.study.study import Study


def possible_classes(table: Table, recipe: Recipe) -> tuple[str, list[int]] | None:
    """The only target's name and values, if the user has yet to say whether they are classes."""
    targets, steps = named(recipe.roles, Role.TARGET), recipe.steps
    if len(targets) != 1 or steps.soft_sensor or steps.forecast:
        return None
    [name] = targets
    if any(own.name == name for own in steps.formulas) or is_category(table, name):
        return None
    return (name, codes) if (codes := may_be_codes(table, name)) else None


def with_pasted_kind(study: Study, name: str, kind: Kind) -> Study:
    """The study of pasted cells with a number column's kind settled. A file is read again instead."""
    table, column = study.as_read, study.as_read[name]
    if kind is not Kind.NUMBER:
        labels = [None if np.isnan(value) else label_of(value) for value in study.table[name].values.tolist()]
        column = Column(structs.replace(column.spec, kind=kind), np.array(labels, dtype=object))
    table = replace(
        table,
        columns=[column if own.name == name else own for own in table.columns],
        options=structs.replace(table.options, kinds=table.options.kinds | {name: kind}),
    )
    edits = study.recipe.edits
    if kind is not Kind.NUMBER:  # the labels hold its corrections already
        edits = structs.replace(edits, corrections=tuple(c for c in edits.corrections if c.column != name))
    return study.with_table(table, None, structs.replace(study.recipe, edits=edits))
