import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from psobp_desktop.core.files import NO_FILE
from psobp_desktop.core.profile import app_folder
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.study.files import spare
from psobp_desktop.study.files.study_file import load_study, save_study
from psobp_desktop.study.study import Study
from psobp_desktop.ui.state import recovery
from tests.tables import kiln, trained

RELEASED_MODEL = Path(__file__).parents[1] / "study" / "files" / "format-1-pso-bp.psobp"
CRASH = """
import os
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.study.choices.options import trained_study
from psobp_desktop.study.samples import SAMPLES
from psobp_desktop.study.study import Sources, Settings, Study
from psobp_desktop.core.table import ReadOptions
from psobp_desktop.ui.state.spare_folder import SpareFolder
study = Study.read(Sources.of(SAMPLES[0].path_in("en")), Settings(method="linear"))
SpareFolder().write(trained_study(study.with_edits(ManualEdits(excluded=((2, 9),))), False), None)
os._exit(9)
"""


def copies():
    return [*app_folder().glob("unsaved/*/*/work.zip"), *app_folder().glob("unsaved/*/*.psobp")]


def settle(user):
    """Wait for the write that follows the pause after the last one."""
    for _ in range(2):
        user.wait()
        user.qtbot.wait(10)
    user.wait()


def exclude(user, count):
    user.workspace.data.set_edits(ManualEdits(excluded=((0, count),)))
    settle(user)


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(recovery, "PAUSE_MS", 0)


@pytest.fixture(scope="module")
def crashed_profile(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("crashed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PSOBP_HOME", str(folder))
        assert subprocess.run([sys.executable, "-c", CRASH], cwd=pytestconfig.rootpath).returncode == 9
    return folder


@pytest.fixture
def after_crash(start, crashed_profile):
    shutil.copytree(crashed_profile, app_folder(), dirs_exist_ok=True)
    return start()


def crash(user):
    """Leave the window's folder as a killed process would: there, and without a living lock."""
    settle(user)
    [folder] = (path for path in app_folder().glob("unsaved/*") if path.is_dir())
    shutil.copytree(folder, folder.with_name("killed"))


def test_the_whole_study_comes_back_after_a_crash_until_it_is_saved(after_crash, start, tmp_path):
    assert "coating-en.xlsx" in after_crash.window.offer.words.text()
    assert not start().window.offer.isVisible()
    after_crash.press("Restore")
    settle(after_crash)
    assert after_crash.workspace.data.recipe.edits.excluded == ((2, 9),)
    assert after_crash.tab.run_list.count() == 1 and after_crash.tab.refit_button.isVisible()
    assert after_crash.window.windowTitle().startswith("coating-en.xlsx* ")
    assert len(copies()) == 1 and not after_crash.window.offer.isVisible()
    after_crash.menu("Save study", tmp_path / "s.psobp-study")
    settle(after_crash)
    assert copies() == []


def test_a_recovered_study_knows_its_file(user, start, kiln_file, tmp_path):
    user.drop(kiln_file)
    user.menu("Save study", path := tmp_path / "s.psobp-study")
    exclude(user, 5)
    crash(user)
    (later := start()).press("Restore")
    assert later.window.windowTitle().startswith("s.psobp-study* ")
    later.menu("Save study")
    assert load_study(path).recipe.edits.excluded == ((0, 5),)


def test_a_recovered_study_does_not_undo_what_was_saved_since_the_crash(user, start, kiln_file, tmp_path):
    user.drop(kiln_file)
    user.menu("Save study", path := tmp_path / "s.psobp-study")
    exclude(user, 5)
    crash(user)
    save_study(load_study(path).with_title("From the nightly command"), path)
    (later := start()).press("Restore")
    later.will_answer("Cancel")
    later.menu("Save study")
    assert "another window" in later.questions[0] and load_study(path).title == "From the nightly command"


def test_a_copy_that_is_cut_short_never_passes_for_another_files(tmp_path, monkeypatch):
    spare.write_spare(Study().with_title("first"), tmp_path / "first.psobp-study", NO_FILE, tmp_path / "copy")
    monkeypatch.setattr(spare, "saving", lambda _path: sys.exit())
    with pytest.raises(SystemExit):
        spare.write_spare(Study().with_title("second"), tmp_path / "second", NO_FILE, tmp_path / "copy")
    [found] = spare.spares_in(tmp_path)
    assert (found.load().title, found.study_path) == ("second", None)


def test_a_copy_that_failed_is_written_once_there_is_room(user, kiln_file):
    user.workspace.recovery._retry.setInterval(20)
    (obstacle := app_folder() / "unsaved").write_text("in the way")
    user.drop(kiln_file)
    exclude(user, 3)
    assert user.window.offer.isVisible()
    obstacle.unlink()
    user.qtbot.waitUntil(lambda: bool(copies()) and not user.window.offer.isVisible())


def test_an_operators_unsaved_model_comes_back_beside_an_open_table(user, start, kiln_file):
    user.workspace.runs.add_successor(run := trained(kiln(), method="linear"))
    crash(user)
    (later := start()).drop(kiln_file)
    later.press("Restore")
    [kept] = later.workspace.runs.unsaved
    assert kept.run.scores == run.scores and len(later.workspace.data.table) == 200


def test_the_spare_models_of_the_released_version_are_offered(start):
    (folder := app_folder() / "unsaved" / "0123456789abcdef").mkdir(parents=True)
    for name in ("a", "b"):
        shutil.copy(RELEASED_MODEL, folder / f"{name}.psobp")
    (user := start()).press("Restore")
    settle(user)
    assert len(user.workspace.runs.unsaved) == 2 and [copy.name for copy in copies()] == ["work.zip"]


def test_an_offer_stands_until_it_is_answered(after_crash, start):
    assert after_crash.window.close()
    (last := start()).press("Discard")
    assert last.window.close() and list(app_folder().glob("unsaved/*")) == []


def test_a_damaged_copy_is_explained(after_crash):
    copies()[0].write_bytes(b"?")
    after_crash.press("Restore")
    assert "damaged" in after_crash.window.problem.words.text() and after_crash.window.offer.isVisible()


def test_a_living_window_keeps_its_copy_until_it_closes(user, start, kiln_file):
    user.drop(kiln_file)
    settle(user)
    assert copies() == []
    exclude(user, 5)
    other = start()
    assert not other.window.offer.isVisible() and other.window.close() and len(copies()) == 1
    user.will_answer("Close without saving")
    assert user.window.close() and list(app_folder().glob("unsaved/*")) == []


def test_the_table_is_written_once(user, kiln_file):
    user.drop(kiln_file)
    stamps = []
    for count in (3, 4):
        exclude(user, count)
        [work], [table] = copies(), app_folder().glob("unsaved/*/*/table-*")
        stamps.append((work.read_bytes(), table.stat().st_mtime_ns))
    assert stamps[0][0] != stamps[1][0] and stamps[0][1] == stamps[1][1]


def test_a_copy_that_cannot_be_written_is_reported_once(user, kiln_file):
    (app_folder() / "unsaved").write_text("in the way")
    user.drop(kiln_file)
    exclude(user, 3)
    assert "No spare copy can be written" in user.window.offer.words.text()
    user.press("OK")
    exclude(user, 4)
    assert not user.window.offer.isVisible() and not user.window.problem.isVisible()
