import math

import numpy as np
import pytest
from msgspec.structs import replace

from psobp_desktop.views.comparison.charts import box
from psobp_desktop.views.document import Grid
from psobp_desktop.views.run.network_tables import (
    layer_grid,
    member_titles,
    scaling_grid,
    weights_section,
)
from tests.tables import kiln, table_of, trained


def by_hand(model, row):
    """From the tables' printed digits alone."""
    scaling = {
        name: (float(str(centre)), float(str(spread))) for name, _, centre, spread in scaling_grid(model).rows
    }
    outputs = []
    for member in model.members:
        values = {name: (row[name] - scaling[name][0]) / scaling[name][1] for name in ("heat", "feed")}
        values |= {f"fuel = {fuel}": fuel == row["fuel"] for fuel in ("gas", "coal", "oil")}
        for grid in map(layer_grid, model.describe_member(member).layers):
            values["Threshold"] = 1
            sums = {
                unit: sum(float(str(line[column])) * values[line[0]] for line in grid.rows)
                for column, unit in enumerate(grid.header[1:], 1)
            }
            values = {unit: math.tanh(total) for unit, total in sums.items()}
        outputs.append(sums["strength"])
    return np.mean(outputs) * scaling["strength"][1] + scaling["strength"][0]


def test_a_prediction_can_be_worked_from_the_tables():
    columns = kiln()
    deep, line = (trained(columns, method=method, hidden="4,3").model for method in ("bp", "linear"))
    mixed = replace(deep, members=tuple(replace(member, share=0.5) for member in deep.members + line.members))
    assert member_titles(mixed) == ["1. Network 5-4-3-1 × 0.5000", "2. Linear fit × 0.5000"]
    inputs = table_of(columns).columns[:3]
    for model in (deep, line, mixed):
        worked = [by_hand(model, {name: values[row] for name, values in columns.items()}) for row in range(5)]
        assert worked == pytest.approx(model.predict_rows(inputs, np.arange(5)).predicted[:, 0], abs=1e-3)


def test_the_appendix_holds_every_weight_of_a_wide_layer():
    model = trained(kiln(), method="bp", hidden=23, epochs=1).model
    _scaling, *grids = (block for block in weights_section(model).blocks if isinstance(block, Grid))
    printed = [cell.value for grid in grids for row in grid.rows for cell in row[1:]]
    assert sorted(printed) == sorted(model.members[0].weights)


def test_a_box_stands_on_the_quartiles():
    outline, _dots = box(np.array([1.0, 2, 3, 4, 100]), 1, "#000000")
    assert set(outline.x[outline.y != 1]) == {2, 3, 4} and set(outline.x) == {1, 2, 3, 4, 100}
