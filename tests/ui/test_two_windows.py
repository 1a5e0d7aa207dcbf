"""Two windows on one study file, and the end of a window."""

from psobp_desktop.features.columns.roles import Role
from psobp_desktop.study.files.study_file import load_study


def test_a_study_that_another_window_has_saved_is_not_overwritten_unasked(user, start, kiln_file, tmp_path):
    user.drop(kiln_file)
    user.menu("Save study", path := tmp_path / "kiln.psobp-study")
    other = start()
    other.drop(path)
    for window, name in ((user, "feed"), (other, "heat")):
        window.workspace.data.set_role([name], Role.IGNORE)
    user.menu("Save study")
    assert not user.questions
    other.will_answer("Cancel", "Overwrite")
    other.menu("Save study")
    assert "another window" in other.questions[0] and load_study(path).recipe.roles["feed"] is Role.IGNORE
    other.menu("Save study")
    assert load_study(path).recipe.roles["heat"] is Role.IGNORE
    user.will_answer("Save a copy…")
    user.menu("Save study", copy := tmp_path / "mine.psobp-study")
    assert [load_study(own).recipe.roles["heat"] for own in (path, copy)] == [Role.IGNORE, Role.INPUT]


def test_no_spare_copy_is_begun_after_the_tasks_have_shut_down(user, kiln_file):
    user.drop(kiln_file)
    user.workspace.tasks.shut_down()
    user.workspace.data.set_role(["feed"], Role.IGNORE)
    assert user.workspace.tasks.idle
