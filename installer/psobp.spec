# The PyInstaller recipe for Windows and Linux. It leaves the folder dist/psobp-desktop and, on Windows,
# the portable exe.
import sys
from pathlib import Path

sys.path[:0] = [SPECPATH, str(Path(SPECPATH).parent)]

import contents
import notices

from psobp_desktop import APP_NAME, __version__

ON_WINDOWS = sys.platform == "win32"
work = Path(workpath)

# Written once, since a newer script would start the analysis again.
entry = work / "psobp.py"
if not entry.exists():
    entry.write_text("import psobp_desktop.__main__\n")

libraries = Analysis(
    [str(entry)],
    hiddenimports=contents.imported_libraries(),
    excludes=contents.EXCLUDED_MODULES,
    hookspath=[str(Path(SPECPATH, "hooks"))],
)
modules = PYZ(libraries.pure + contents.own_modules())
files = contents.without_unused(libraries.binaries + libraries.datas + contents.resources())
files += notices.licence_files(libraries.pure, libraries.binaries, work / "licences")


def program(name, *packed, console):
    looks = {}
    if ON_WINDOWS:
        looks = {"icon": str(work / "app.ico"), "version": windows.version_information(name)}
    return EXE(
        modules,
        libraries.scripts,
        *packed,
        name=name,
        console=console,
        exclude_binaries=not packed,
        contents_directory="psobp-files",
        upx=False,  # it draws antivirus alarms
        **looks,
    )


programs = []
if ON_WINDOWS:
    import windows

    windows.write_icon(work / "app.ico")
    windows.write_side_picture(work / "side.bmp")
    program(f"psobp-desktop-{__version__}-portable", files, console=False)
    programs.append(program(APP_NAME, console=False))
programs.append(program("psobp", console=True))
bundle = COLLECT(*programs, files, name="psobp-desktop", upx=False)
if ON_WINDOWS:
    windows.write_installer_facts(Path(bundle.name), work / "bundle.nsh")
