import os
import subprocess
import sys
from pathlib import Path

import docx
import numpy as np
import pytest
from msgspec.structs import replace

from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.files.preferences import Letterhead, Preferences
from tests.tables import kiln, trained, write_csv


@pytest.fixture(autouse=True)
def files(tmp_path):
    write_csv(tmp_path / "kiln.csv", kiln())
    save_run(trained(kiln(), method="linear"), tmp_path / "m.psobp")


def test_options_stand_in_for_the_remembered_letterhead_without_changing_it(psobp, qapp):
    remembered = Preferences(letterhead=Letterhead(plant="North", author="Li"))
    remembered.save()
    assert psobp("report m.psobp --out r.docx --title Kiln --author Wang").status == 0
    title, byline = (paragraph.text for paragraph in docx.Document("r.docx").paragraphs[:2])
    assert title == "Kiln" and "Model report: strength\nPlant: North  ·  Author: Wang" in byline
    assert Preferences.load() == remembered


def test_broken_limits_are_a_result_and_bad_limits_an_error(psobp):
    broken = psobp("predict m.psobp kiln.csv --out p.csv --limit strength=:-1000")
    assert broken.status == 0 and f"Rows outside: {len(kiln()['heat'])}." in broken.err
    assert psobp("predict m.psobp kiln.csv --out p.csv --limit strength<=-1000").err == broken.err
    refused = psobp("predict m.psobp kiln.csv --out p.pdf --limit heat=1:2")
    assert refused.status == 2 and "heat is not a target" in refused.err


def test_only_pages_load_qt_and_they_need_no_display(tmp_path):
    script = """
import sys
from psobp_desktop.cli import main
for name in ("p.csv", "p.xlsx", "p.pdf"):
    print(main(["predict", "m.psobp", "kiln.csv", "--out", name]), "PySide6" in sys.modules)
"""
    unseen = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=unseen, capture_output=True)
    assert (done.returncode, done.stdout.split()) == (0, b"0 False 0 False 0 True".split())


def test_statistics_come_from_the_study_or_are_said_to_be_missing(psobp, qapp):
    def report(options):
        done = psobp(f"report n.psobp --out r.docx --sections statistics,correlations {options}")
        return done, done.status == 0 and docx.Document("r.docx")

    psobp("train kiln.csv --target strength --method linear --out n.psobp --save-study n.psobp-study")
    done, word = report("")
    assert "need --study" in done.err
    assert sum("This section is missing" in paragraph.text for paragraph in word.paragraphs) == 2
    _done, word = report("--study n.psobp-study")
    cells = ([cell.text for cell in row.cells] for table in word.tables for row in table.rows)
    [heat] = (row for row in cells if row[0] == "heat" and len(row) == 8)
    assert float(heat[3]) == pytest.approx(np.mean(kiln()["heat"]), rel=1e-3)
    write_csv(Path("other.csv"), kiln(seed=5))
    psobp("train other.csv --target strength --method linear --out o.psobp --save-study o.psobp-study")
    assert "does not hold the table" in report("--study o.psobp-study")[0].err
    refused = psobp("report m.psobp --out r.pdf --sections wieghts")
    assert refused.status == 2 and "weights" in refused.err


def test_a_models_own_title_heads_its_reports_and_no_others(psobp, qapp):
    save_run(replace(load_run(Path("m.psobp")), report_title="Kiln 2"), Path("titled.psobp"))
    for command, title in {
        "predict titled.psobp kiln.csv --out p.docx": "Kiln 2",
        "report titled.psobp --out r.docx": "Kiln 2",
        "report m.psobp --out r.docx": "Model report: strength",
    }.items():
        psobp(command)
        assert docx.Document(command.split()[-1]).paragraphs[0].text == title
