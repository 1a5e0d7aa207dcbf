import numpy as np
import pandas as pd
from PySide6.QtWidgets import QLabel

from psobp_desktop.features.columns.roles import Role
from tests.study.test_formula_columns import simulated
from tests.tables import write_csv
from tests.ui.test_preparing import view


def said(banner):
    return " ".join(label.text() for label in banner.findChildren(QLabel)) if banner.isVisible() else ""


def test_a_formula_is_previewed_added_changed_undone_and_trained_on(user, tmp_path):
    columns = {name.replace("air", "air flow"): values for name, values in simulated().items()}
    columns["air flow"][1] = 0
    user.drop(path := write_csv(tmp_path / "kiln.csv", columns))
    editor, data, rows = view(user, "formulas"), user.workspace.data, pd.read_csv(path)
    user.type(editor.name, "r")
    user.type(editor.formula, "fuel/")
    assert "At the end of the formula" in said(editor.preview)
    editor.columns.activated.emit(editor.columns.findText("air flow"))
    user.wait()
    assert editor.formula.text() == "fuel/[air flow]"
    assert f"{rows.fuel[0] / rows['air flow'][0]:.6g}" in said(editor.preview)
    assert "become gaps: 1" in said(editor.preview)
    user.click(editor.add_button)
    assert data.recipe.roles["r"] is Role.INPUT and user.tab.columns.cells.columns[-1].name == "r"
    user.press("Edit", editor)
    user.type(editor.formula, "2*fuel")
    user.press("Change column", editor)
    np.testing.assert_allclose(data.table["r"].values, 2 * rows.fuel)
    user.press("Remove", editor)
    assert "r" not in data.table.names
    for _ in range(2):
        user.click(user.tab.undo_button)
    user.train()
    assert user.workspace.runs.current.run.model.features.names == ["fuel", "air flow", "speed", "r"]
