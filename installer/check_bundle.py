"""Refuse a bundle that holds a DLL of Wine's or a GPL-only module, or that needs a library that it lacks.

Under Wine a missing DLL goes unnoticed if Wine has one of that name, so imports are checked against a list.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

GPL_ONLY = re.compile(
    r"Qt6?(Charts|Coap|DataVisualization|Graphs|Grpc|HttpServer|Lottie|Bodymovin|Mqtt|NetworkAuth|QmlCompiler"
    r"|Quick3D|QuickTimeline|VirtualKeyboard|WaylandCompositor|Designer)|PyQt\d\b(?!.*\.py)|readline|gdbm",
    re.IGNORECASE,
)
PART_OF_WINDOWS = re.compile(
    r"(api-ms-win-.*|advapi32|authz|bcrypt|bcryptprimitives|comctl32|comdlg32|crypt32|d2d1|d3d9|d3d11|d3d12"
    r"|dbghelp|dwmapi|dwrite|dxgi|gdi32|imagehlp|imm32|iphlpapi|kernel32|mpr|msvcrt|netapi32|ntdll|ole32"
    r"|oleaut32|opengl32|propsys|rpcrt4|setupapi|shcore|shell32|shlwapi|uiautomationcore|user32|userenv|uxtheme"
    r"|version|winmm|ws2_32|wtsapi32)\.dll|winspool\.drv"
)


def faults(bundle: Path) -> Iterator[str]:
    files = [path for path in bundle.rglob("*") if path.is_file()]
    bundled = {path.name.lower() for path in files}
    for path in files:
        name = path.relative_to(bundle)
        if GPL_ONLY.search(path.name):
            yield f"{name} is under the GPL only."
        with path.open("rb") as file:
            start = file.read(128)
        if start.startswith(b"MZ") and re.search(rb"Wine (builtin|placeholder) DLL", start):
            yield f"{name} is Wine's own."
        elif start.startswith((b"MZ", b"\x7fELF")):
            needed = _windows_needs(path) if start.startswith(b"MZ") else _linux_needs(path)
            yield from (f"{name} needs {lacking}." for lacking in sorted(needed - bundled))


def _windows_needs(path: Path) -> set[str]:
    import pefile

    with pefile.PE(path, fast_load=True) as binary:
        binary.parse_data_directories(
            [pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]], import_dllnames_only=True
        )
        names = {entry.dll.decode().lower() for entry in getattr(binary, "DIRECTORY_ENTRY_IMPORT", [])}
    return {name for name in names if not PART_OF_WINDOWS.fullmatch(name)}


def _linux_needs(path: Path) -> set[str]:
    listing = subprocess.run(["ldd", path], capture_output=True, text=True).stdout
    return {name.lower() for name in re.findall(r"(\S+) => not found", listing)}


if __name__ == "__main__":
    if found := list(faults(Path(sys.argv[1]))):
        sys.exit("\n".join(found))
    print("The bundle has no DLL of Wine's, no GPL-only module and no missing import.")
