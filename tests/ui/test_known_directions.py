from PySide6.QtWidgets import QMenu

from psobp_desktop.features.columns.directions import Direction
from psobp_desktop.features.columns.roles import Role, named


def choose_direction(user, row, choice):
    """Pick an entry of the role menu's submenu, and give the one that was ticked."""
    columns = user.tab.columns
    user.click_cell(columns, row, 1)
    entries = columns.role_menu.findChildren(QMenu)[-1].actions()
    (ticked,) = (entry.text() for entry in entries if entry.isChecked())
    next(entry for entry in entries if entry.text().startswith(choice)).trigger()
    columns.role_menu.close()
    return ticked


def test_an_input_is_marked_from_its_role_and_the_verdict_says_so(user, kiln_file):
    user.drop(kiln_file)
    data, cells = user.workspace.data, user.tab.columns.cells
    (target,) = named(data.recipe.roles, Role.TARGET)
    assert choose_direction(user, 1, "Lowers") == "Not known"
    assert choose_direction(user, 1, "Raises") == f"Lowers {target}"
    assert data.recipe.directions == (Direction("feed", target, 1),)
    assert cells.cell(1, 1) == "Input ↑"
    data.undo()
    assert cells.cell(1, 1) == "Input ↓"
    assert "never rises with more feed" in user.train().verdict.words.text()
