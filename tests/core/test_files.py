import errno
import os
from pathlib import Path

import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import check_destination, opened, saving
from psobp_desktop.core.profile import app_folder
from psobp_desktop.study.files.preferences import Preferences


def refuse(*_arguments, **_options):
    raise PermissionError(13, "Permission denied")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "model.psobp"
    path.write_bytes(b"old")
    with pytest.raises(UserError, match="disk is full"), saving(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("model.psobp", b"old")]


def test_a_locked_file_is_named_on_saving(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "replace", refuse)
    with (
        pytest.raises(UserError, match=r"book\.xlsx.*open in another program"),
        saving(tmp_path / "book.xlsx"),
    ):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_locked_file_is_named_on_opening(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(UserError, match=r"book\.xlsx is locked"), opened(tmp_path / "book.xlsx"):
        pass


def test_a_source_is_known_under_another_spelling(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "data.csv").write_text("x")
    with pytest.raises(UserError, match="being read"):
        check_destination(tmp_path / "sub" / ".." / "data.csv", [tmp_path / "data.csv"])


def test_preferences_come_back_and_survive_damage(tmp_path):
    Preferences(language="zh").remember(tmp_path / "数据.xlsx")
    assert (Preferences.load().language, Preferences.load().last_folder) == ("zh", str(tmp_path))
    (app_folder() / "preferences.json").write_text("{")
    assert Preferences.load() == Preferences()


def test_a_full_disk_is_named_in_both_languages(tmp_path):
    with pytest.raises(UserError) as refusal, saving(tmp_path / "book.xlsx"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert "the disk is full" in refusal.value.message.en and "磁盘已满" in refusal.value.message.zh


def test_a_name_that_is_too_long_is_explained(tmp_path):
    path = tmp_path / ("x" * 300 + ".xlsx")
    with pytest.raises(UserError, match="cannot be saved"), saving(path):
        pass
    with pytest.raises(UserError, match="cannot be opened"), opened(path):
        pass


def test_a_save_outwaits_a_virus_scanner(tmp_path, monkeypatch):
    refusals, replace = [PermissionError] * 2, Path.replace

    def scanned(temporary, path):
        if refusals:
            raise refusals.pop()
        return replace(temporary, path)

    monkeypatch.setattr(Path, "replace", scanned)
    with saving(tmp_path / "m.psobp") as file:
        file.write(b"whole")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"whole"]


def test_files_are_told_apart_on_a_drive_without_file_numbers(tmp_path, monkeypatch):
    (source := tmp_path / "data.csv").touch()
    (result := tmp_path / "out.csv").touch()
    stat = Path.stat
    monkeypatch.setattr(
        Path, "stat", lambda path, **how: os.stat_result((stat(path, **how)[0], 0, *stat(path, **how)[2:]))
    )
    assert source.samefile(result)
    check_destination(result, [source])
    with pytest.raises(UserError, match="being read"):
        check_destination(tmp_path / "." / "data.csv", [source])
