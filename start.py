"""Set up PSO-BP Desktop in .venv beside this file, then run it.

python start.py [FILE]         open the window (or give any `psobp` command)
python start.py test [ARGS]    run the tests; ARGS go to pytest
python start.py check          check the style, the types and the layers
"""

# An old Python must get as far as the message about its version.
from __future__ import annotations

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "psobp-set-up"
PYTHON_VERSIONS = ((3, 11), (3, 12), (3, 13))

CHECKS = (
    ("-m", "ruff", "check"),
    ("-m", "ruff", "format", "--check"),
    ("-m", "mypy"),
    (PYTHON.with_name("lint-imports"),),
)

# What Qt needs of a Linux system, and the Debian package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
}


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] not in PYTHON_VERSIONS or sys.maxsize < 2**32:
        sys.exit(
            f"PSO-BP Desktop needs 64-bit Python 3.11, 3.12 or 3.13; this is {sys.version}.\n"
            "Install one of those, and run start.py with it."
        )
    if sys.platform == "linux":
        install_system_packages(missing_system_packages())
    install_project()
    if arguments[:1] == ["test"]:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    if arguments == ["check"]:
        return check()
    return subprocess.call([PYTHON, "-m", "psobp_desktop", *arguments])


def check() -> int:
    commands = [[PYTHON, *words] if words[0] == "-m" else words for words in CHECKS]
    failed = [command for command in commands if subprocess.call(command, cwd=ROOT)]
    return 1 if failed else 0


def missing_system_packages() -> list[str]:
    missing = [package for library, package in QT_LIBRARIES.items() if not can_load(library)]
    if not PYTHON.exists() and find_spec("ensurepip") is None:  # Debian ships it apart from Python
        missing.append(f"python3.{sys.version_info.minor}-venv")
    return missing


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(packages: list[str]) -> None:
    """A failure is no reason to give up: a desktop without X11 needs only some of them."""
    if not packages:
        return
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if all(map(shutil.which, [*as_root, "apt-get"])):
        say("Installing system packages: " + " ".join(packages))
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
        subprocess.call([*apt, "update"], stdout=sys.stderr)
        install = [*apt, "install", "-y", "--no-install-recommends", *packages]
        if subprocess.call(install, stdout=sys.stderr) == 0:
            return
    say("If the app does not start, install these packages or their equivalents: " + " ".join(packages))


def install_project() -> None:
    wanted = fingerprint()
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == wanted:
        return
    say("Installing into .venv. The first time, this takes a few minutes.")
    STAMP.unlink(missing_ok=True)
    # An environment made by another Python holds packages that this one cannot load.
    stale = PYTHON.exists() and version_of(PYTHON) != version_of(Path(sys.executable))
    set_up(sys.executable, "-m", "venv", *(["--clear"] if stale else []), VENV)
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    set_up(*pip, "--requirement", "requirements.txt")
    set_up(*pip, "--no-deps", "--no-build-isolation", "--editable", ".")
    STAMP.write_text(wanted)


def fingerprint() -> str:
    """Of all that the set-up depends on, with the folder, since an environment does not survive a move."""
    sources = [(ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")]
    return hashlib.sha256(repr([ROOT, sys.version_info[:2], sources]).encode()).hexdigest()


def version_of(python: Path) -> bytes:
    command = [str(python), "-c", "import sys; print(sys.version_info[:2])"]
    return subprocess.run(command, capture_output=True).stdout


def set_up(*command: str | Path) -> None:
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The set-up failed; see above. Check the network and the disk space, then run it again.")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
