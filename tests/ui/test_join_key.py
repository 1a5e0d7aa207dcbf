"""A join that finds no key asks for one."""

import numpy as np
from PySide6.QtWidgets import QComboBox

from psobp_desktop.core import language
from tests.tables import kiln, write_csv


def test_a_key_is_chosen_where_none_was_found(user, tmp_path, monkeypatch):
    monkeypatch.setattr(language, "_names_options", True)  # so that it is put back
    language.hide_option_hints()
    heats = np.arange(4001, 4061)
    user.drop(write_csv(tmp_path / "melt.csv", {"melt": heats, **kiln(60)}))
    lab = write_csv(tmp_path / "lab.csv", {"sample of": heats[::-1], "carbon": heats[::-1] / 8})
    tab = user.tab
    user.click(user.go(tab.views.count() - 1, tab.views).sources.join_button, lab)
    assert "no key was found" in tab.unjoined.words.text() and not user.window.problem.isVisible()
    assert tab.unjoined.words.text().endswith("such as the heat number.")
    user.choose(tab.unjoined.findChild(QComboBox), "melt")
    assert user.workspace.data.table["carbon"].values.tolist() == (heats / 8).tolist()
    assert not tab.unjoined.isVisible()


def test_a_problem_goes_once_the_user_asks_for_something_else(user, kiln_file, tmp_path):
    user.drop(kiln_file)
    user.drop(tmp_path / "gone.csv")
    assert user.window.problem.isVisible()
    user.workspace.data.reread(user.workspace.data.sources)
    user.wait()
    assert not user.window.problem.isVisible()
