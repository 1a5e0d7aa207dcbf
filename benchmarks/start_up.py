"""Time a warm start of the Linux bundle: xvfb-run -s "-screen 0 1366x768x24 -noreset" python THIS_FILE PSOBP

The window counts as usable when it has answered Ctrl+O with its file dialog. Needs xdotool.
"""

import os
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

STARTS = 7


def wait_for(title: str) -> str:
    """xdotool's own --sync looks only twice a second."""
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    for _attempt in range(2000):
        if found := subprocess.run(search, capture_output=True, text=True).stdout.split():
            return found[0]
        sleep(0.01)
    sys.exit(f"No window called {title} appeared.")


def start(program: str, profile: str) -> tuple[float, float]:
    began = perf_counter()
    with subprocess.Popen([program, "--lang", "en"], env=os.environ | {"PSOBP_HOME": profile}) as app:
        try:
            window = wait_for("^PSO-BP Desktop$")
            shown = perf_counter() - began
            subprocess.run(["xdotool", "windowfocus", window, "sleep", "0.05", "key", "ctrl+o"], check=True)
            wait_for("^Open data")
            return shown, perf_counter() - began
        finally:
            app.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        _cold, *warm = (start(sys.argv[1], folder) for _start in range(STARTS + 1))
    shown, usable = map(median, zip(*warm, strict=True))
    print(f"Median of {STARTS} warm starts: shown after {shown:.2f} s, usable after {usable:.2f} s")
