import numpy as np
import pytest

from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.features.derivation import Derivation, Derived
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.rows.usable import left_out_notices, unusable_rows, usable_mask
from psobp_desktop.features.splitting.split import Part
from tests.tables import minutes, recipe_for, table_of, wandering


def numbers(name, *values):
    return Column(ColumnSpec(name=name, kind=Kind.NUMBER), np.array(values, dtype=float))


def test_a_row_is_left_out_once_and_for_its_first_reason():
    x, y = numbers("x", 0, 1, 1, None, 1, 1), numbers("y", None, None, 1, 1, None, 1)
    z = numbers("z", None, None, 1, 1, 1, 1)
    derived = Derived([x], lacks_history=np.arange(6) < 3)
    rules = [Rule("X", ">", 0), Rule("absent", ">", 0)]
    unusable = unusable_rows(Table([x, y, z]), Derivation(feeds=(), rules=tuple(rules)), derived, [y, z])
    assert np.flatnonzero(usable_mask(unusable)).tolist() == [4, 5]
    assert [notice.en.removeprefix("Rows left out because ") for notice in left_out_notices(unusable, 6)] == [
        "they fail X > 0: 1.",
        "they have no target: 1.",
        "they have too little history: 1.",
        "they have no input: 1.",
    ]


@pytest.mark.parametrize("length, level, left_out", [(40, None, 39), (9, None, 0), (40, 0, 0)])
def test_rows_that_a_historian_only_repeats_are_left_out(length, level, left_out):
    columns = {name: 50 + wandering(300, seed) for seed, name in enumerate("aby")}
    for values in columns.values():
        values[100 : 100 + length] = values[100] if level is None else level
    table = table_of({"time": minutes(range(300))} | columns)
    selection = recipe_for(table, ["y"]).select(table)
    assert selection.rows(Part.TRAINING, Part.VALIDATION, Part.TEST).tolist() == [
        row for row in range(300) if not 100 < row <= 100 + left_out
    ]
