import numpy as np
import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.features.columns.roles import Role, named, suggest_roles
from psobp_desktop.features.selection.notices import ignored_notices
from tests.tables import kiln, table_of


def test_the_last_number_is_the_target_and_useless_columns_are_named():
    extra = {
        "n": np.arange(200),
        "plant": np.ones(200),
        "coil id": np.repeat([f"C{i}" for i in range(20)], 10),
        "when": np.datetime64("2024-01-01") + np.arange(200),
    }
    table = table_of(kiln() | extra)
    roles = suggest_roles(table)
    assert named(roles, Role.TARGET) == ["strength"]
    assert named(roles, Role.INPUT) == ["heat", "feed", "fuel"]
    assert named(roles, Role.TIME) == ["when"]
    assert [str(notice) for notice in ignored_notices(table, roles)] == [
        "Ignored (an ID or row number): n.",
        "Ignored (constant): plant.",
        "Ignored (a batch ID): coil id.",
    ]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("NO", np.random.default_rng(0).integers(0, 90, 200)),
        ("temperature", np.arange(200) * 5),
        ("grade", np.repeat(["A", "B", "C", "D"], 50)),
    ],
)
def test_real_inputs_that_resemble_ids_stay(name, values):
    assert suggest_roles(table_of({name: values} | kiln()))[name] is Role.INPUT


def test_the_target_is_no_wavelength_of_a_spectrum():
    values = np.random.default_rng(0).normal(size=(31, 10))
    table = table_of({"octane": values[0]} | {f"nm {900 + n}": values[n] for n in range(1, 31)})
    assert named(suggest_roles(table), Role.TARGET) == ["octane"]


def test_a_counter_is_the_input_of_a_curve():
    roles = suggest_roles(table_of({"x": np.arange(30), "y": np.sin(np.arange(30))}))
    assert roles == {"x": Role.INPUT, "y": Role.TARGET}


def test_names_match_loosely_and_a_missing_one_is_named():
    table = table_of(kiln())
    assert named(suggest_roles(table, ["Feed ", "HEAT"], ["fuel"]), Role.TARGET) == ["feed", "heat"]
    with pytest.raises(UserError, match=r"Missing columns: speed\. The table has: heat"):
        suggest_roles(table, ["speed"])
    with pytest.raises(UserError, match="both an input and a target"):
        suggest_roles(table, ["heat"], ["heat"])
