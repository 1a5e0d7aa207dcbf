import pytest

from installer.check_bundle import PART_OF_WINDOWS, faults


@pytest.mark.parametrize(
    "name",
    [
        "Qt6Charts.dll",
        "libQt6VirtualKeyboard.so.6",
        "qtvirtualkeyboardplugin.dll",
        "libreadline.so.8",
        "QtGraphs.pyd",
    ],
)
def test_gpl_only_modules_are_found(tmp_path, name):
    for file in (name, "Qt6Core.dll", "QtSvg.pyd"):
        (tmp_path / file).touch()
    assert list(faults(tmp_path)) == [f"{name} is under the GPL only."]


def test_a_dll_of_wine_is_found(tmp_path):
    (tmp_path / "msvcp140.dll").write_bytes(b"MZ".ljust(64, b"\0") + b"Wine builtin DLL")
    assert list(faults(tmp_path)) == ["msvcp140.dll is Wine's own."]


def test_the_compiler_runtime_is_not_taken_for_part_of_windows():
    names = ["kernel32.dll", "vcruntime140.dll", "msvcp140.dll", "api-ms-win-crt-math-l1-1-0.dll"]
    assert list(filter(PART_OF_WINDOWS.fullmatch, names)) == [names[0], names[3]]
