import gc
import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import pytest

from psobp_desktop.cli import main, train
from psobp_desktop.core import error_log
from psobp_desktop.core.errors import SystemRefusal
from psobp_desktop.core.files import saving
from psobp_desktop.study.files.model_file import save_run
from psobp_desktop.study.files.study_file import load_study, save_study
from tests.study.monitoring.plant import kiln_run, monitor_of, readings, save
from tests.tables import kiln, trained, write_csv

KILLED = """
import os, pathlib, sys
from psobp_desktop.core.files import saving
with saving(pathlib.Path(sys.argv[1])) as file:
    file.write(bytes(100_000))
    os._exit(9)
"""


@contextmanager
def full_disk():
    """No file can grow beyond a few lines."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_killed_save_leaves_the_old_file_and_its_litter_is_swept_up_later(tmp_path):
    path = tmp_path / "m.psobp"
    path.write_bytes(b"old")
    subprocess.run([sys.executable, "-c", KILLED, path])
    [litter] = set(tmp_path.iterdir()) - {path}
    assert path.read_bytes() == b"old"
    with saving(path):
        assert litter.exists()  # it might belong to a save in another window
    (own := tmp_path / "~psobp-notes.tmp").touch()
    for old in (litter, own):
        os.utime(old, (0, 0))
    with saving(path):
        assert own.exists() and not litter.exists()


def test_a_slow_save_is_not_taken_for_litter(tmp_path):
    with saving(tmp_path / "slow") as file:
        os.utime(file.name, (0, 0))
        with saving(tmp_path / "quick"):
            pass
        file.write(b"whole")
    assert (tmp_path / "slow").read_bytes() == b"whole"


@pytest.fixture
def inputs(tmp_path):
    save_run(trained(kiln(40), method="linear"), tmp_path / "m.psobp")
    return {tmp_path / "m.psobp", write_csv(tmp_path / "d.csv", kiln(40))}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "line",
    [
        "report m.psobp --out o.xlsx",
        "predict m.psobp d.csv --out o.xlsx",
        "report m.psobp --out o.docx",
        "export m.psobp --out o.scl",
        "train d.csv --target strength --method linear --out o.psobp",
    ],
)
def test_a_full_disk_is_explained_and_the_old_file_stays(themed, psobp, inputs, tmp_path, line):
    (path := tmp_path / line.split()[-1]).write_bytes(b"old")
    with full_disk():
        printed = psobp(f"{line} --overwrite")
    gc.collect()  # an archive left open would complain here
    assert printed.status == 2 and "cannot be saved" in printed.err
    assert path.read_bytes() == b"old" and set(tmp_path.iterdir()) == {path, *inputs}


def test_a_workbook_needs_no_temporary_folder(psobp, inputs, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert psobp("report m.psobp --out o.xlsx").status == 0


def test_a_full_disk_is_the_logs_fault_and_its_rows_wait_for_room(tmp_path):
    (folder := tmp_path / "exports").mkdir()
    monitor, frame = monitor_of(folder), readings(60)
    save(frame[:30], folder / "1.csv")
    monitor.poll()
    save(frame[30:], folder / "2.csv")
    with full_disk(), pytest.raises(SystemRefusal, match="disk is full") as refusal:
        monitor.poll()
    assert "磁盘已满" in refusal.value.message.zh
    assert monitor.poll().new == 30 and list(monitor.logged().table["heat"].values) == list(frame.heat)


@pytest.fixture
def full_file():
    if not Path("/dev/full").exists():
        pytest.skip("there is no device that is always full")
    return Path("/dev/full")


def test_printing_to_a_full_disk_is_explained(inputs, tmp_path, full_file, capsys):
    with full_file.open("w") as output, redirect_stdout(output):
        assert main(["limits", str(tmp_path / "m.psobp")]) == 2
    assert "disk is full" in capsys.readouterr().err


def test_an_error_is_not_hidden_by_a_log_that_cannot_be_written(full_file, monkeypatch):
    monkeypatch.setattr(error_log, "log_path", lambda: full_file)
    assert error_log.log_error(ValueError("the first")) is None


def test_watching_outlasts_a_full_output_and_follows_another_watcher(psobp, tmp_path, full_file, monkeypatch):
    frame, ends = readings(9), [9]
    save_run(kiln_run(), tmp_path / "m.psobp")
    other = monitor_of(source := save(frame[:4], tmp_path / "kiln.csv"))

    def log_new_rows_first(_seconds):
        if not ends:
            raise KeyboardInterrupt
        save(frame[: ends.pop()], source)
        other.poll()

    monkeypatch.setattr(time, "sleep", log_new_rows_first)
    unbuffered = full_file.open("wb", buffering=0)
    with io.TextIOWrapper(unbuffered, write_through=True) as output, redirect_stdout(output):
        assert psobp("watch m.psobp kiln.csv --log log.sqlite --out out.csv").status == 130
    assert len(Path("out.csv").read_bytes().splitlines()) == 1 + 9


def test_a_command_does_not_undo_what_a_window_saved_while_it_trained(psobp, inputs, tmp_path, monkeypatch):
    path, keep = tmp_path / "s.psobp-study", "--out m.psobp --save-study s.psobp-study"
    assert psobp(f"train d.csv --target strength --method linear {keep}").status == 0

    def save_meanwhile(*_arguments):
        save_study(load_study(path).with_title("From the window"), path)

    monkeypatch.setattr(train, "save_run", save_meanwhile)
    printed = psobp(f"train s.psobp-study {keep}")
    assert printed.status == 2 and "another window or program" in printed.err
    assert load_study(path).title == "From the window" and not list(tmp_path.glob("~*"))
