"""The small made-up table that ships in every format that the app reads."""

from pathlib import Path

from psobp_desktop import RESOURCES

COLUMNS = {
    "入口温度": [812.5, 820.25, 805.75, 831.5, 826.25, 799.5],
    "炉膛压力": [1.5, 1.25, 1.75, 2.25, 1.125, 2.5],
    "产品强度": [41.5, 43.25, 40.75, 45.5, 44.25, 39.5],
}


def sample_path(suffix: str) -> Path:
    return RESOURCES / "formats" / f"table{suffix}"
