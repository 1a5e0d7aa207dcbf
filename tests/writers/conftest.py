import numpy as np
import pytest

from psobp_desktop.core.progress import finish
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import suggest_roles
from psobp_desktop.learners.settings import Settings
from psobp_desktop.study.runs.training import train

ROWS = 120


def column(name, kind, values, unit=""):
    return Column(ColumnSpec(name=name, kind=kind, unit=unit), values)


@pytest.fixture(scope="session")
def table():
    """Dated, with two targets, a category, and names and labels that a spreadsheet would misread."""
    rng = np.random.default_rng(0)
    speed, offset = rng.uniform(60, 170, ROWS), rng.uniform(-5, -1, ROWS)
    grade = np.array(["=1+1", "007", "A,B", "镀锌"] * (ROWS // 4), dtype=object)
    times = np.datetime64("2024-05-01T08:00", "ms") + np.arange(ROWS) * np.timedelta64(90, "m")
    weight = 500 + speed * offset / 9 + rng.normal(size=ROWS)
    columns = [
        column("time", Kind.TIME, times),
        column("speed", Kind.NUMBER, speed, "m/min"),
        column("@offset", Kind.NUMBER, offset, "mm"),
        column("grade", Kind.CATEGORY, grade),
        column("=weight [a/b], 'c'", Kind.NUMBER, weight, "g/m²"),
        column("张力", Kind.NUMBER, np.sqrt(speed) + rng.normal(0, 0.1, ROWS)),
    ]
    return Table(columns, "line.csv")


@pytest.fixture(scope="session")
def trained():
    def make(table, targets=(), **settings):
        recipe = Recipe(
            roles=suggest_roles(table, targets), settings=Settings(**({"method": "pso-bp"} | settings))
        )
        return finish(train(table, recipe))

    return make


@pytest.fixture(scope="session")
def run(table, trained):
    return trained(table, table.names[-2:], hidden=(3,))
