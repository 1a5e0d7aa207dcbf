import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from psobp_desktop.core.profile import app_folder
from psobp_desktop.core.ranges import Range
from psobp_desktop.study.files.preferences import Letterhead, Preferences


def store(fields):
    (app_folder() / "preferences.json").write_text(json.dumps(fields))


def stored():
    return json.loads((app_folder() / "preferences.json").read_bytes())


def test_two_windows_keep_each_others_changes(tmp_path):
    store({"limits": {"old": [1, 2], "kept": [3, None]}})
    one, other = Preferences.load(), Preferences.load()
    one.language, one.letterhead = "zh", replace(one.letterhead, plant="North")
    one.limits = {"kept": Range(3, None), "a": Range(0, 1)}
    one.remember(tmp_path / "a.csv")
    other.letterhead, other.limits["b"] = replace(other.letterhead, author="Li"), Range(None, 5)
    other.remember(tmp_path / "b.csv")
    other.remember(tmp_path / "b.psobp-study", study=True)
    one.geometry = b"\x01\xff"
    one.save()
    both = Preferences.load()
    assert (both.language, both.geometry) == ("zh", b"\x01\xff")
    assert both.letterhead == Letterhead(plant="North", author="Li")
    assert both.limits == {"kept": Range(3, None), "a": Range(0, 1), "b": Range(None, 5)}
    assert [Path(name).name for name in both.recent_files] == ["b.csv", "a.csv"]
    assert [Path(name).name for name in both.recent_studies] == ["b.psobp-study"]
    one.remember(tmp_path / "a.csv")
    assert [Path(name).name for name in Preferences.load().recent_files] == ["a.csv", "b.csv"]


@pytest.mark.parametrize(
    "odd", [{"language": "fr"}, {"geometry": 7}, {"recent_files": {"a": 1}}, {"formats": []}, {"later": [1]}]
)
def test_one_odd_field_costs_no_other(odd):
    store(
        {"folder": "D:/", "limits": {"a": [1, 2], "b": "x"}, "letterhead": {"plant": "N", "title": 1}} | odd
    )
    loaded = Preferences.load()
    assert loaded == Preferences(folder="D:/", limits={"a": Range(1, 2)}, letterhead=Letterhead(plant="N"))
    loaded.folder = "E:/"
    loaded.save()
    assert stored().items() >= (odd | {"folder": "E:/"}).items()


def test_the_released_preferences_open_whole():
    shutil.copytree(Path(__file__).parent / "files" / "profile-1", app_folder(), dirs_exist_ok=True)
    assert Preferences.load() == Preferences(language="zh")
    store(
        stored()
        | {"geometry": "AdnQyw==", "recent_files": ["D:\\窑.xlsx"], "formats": {".xlsx .pdf": ".pdf"}}
        | {
            "limits": {"强度 (MPa)": [40.0, None]},
            "letterhead": {"title": "验收", "plant": "", "author": "李"},
        }
    )
    assert Preferences.load() == Preferences(
        language="zh",
        geometry=b"\x01\xd9\xd0\xcb",
        recent_files=["D:\\窑.xlsx"],
        formats={".xlsx .pdf": ".pdf"},
        limits={"强度 (MPa)": Range(40)},
        letterhead=Letterhead(title="验收", author="李"),
    )
