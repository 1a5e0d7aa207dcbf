"""No cell of an unused column reaches a model file, a report or an export."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from psobp_desktop.cli import main
from psobp_desktop.core.progress import finish
from psobp_desktop.features.rows.edits import Correction, ManualEdits
from psobp_desktop.reading import read_table
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.runs.training import train
from tests.tables import kiln


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    assert main(command.split()) == 0


def every_byte(name):
    if not zipfile.is_zipfile(name):
        return Path(name).read_bytes()
    with zipfile.ZipFile(name) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def assert_no_secret(*more):
    run("report m.psobp --out r.xlsx")
    for name in ("e.py", "e.onnx", "e.xlsx"):
        run(f"export m.psobp --out {name}")
    for name in ("m.psobp", "r.xlsx", "e.py", "e.onnx", "e.xlsx", *more):
        content = every_byte(name).replace(b"\0", b"").lower()
        assert b"secret" not in content, (name, content[content.find(b"secret") - 200 :][:300])


def test_cells_in_notices_constants_titles_and_footers():
    frame = pd.DataFrame(kiln(60)).astype(object)
    frame["customer"] = ["Secret steel", "Secret steel", "secret steel", "Secret SeCo", "Secret SECo"] * 12
    frame["buyer"] = "Secret works"
    frame["price"] = ["secret deal", *range(200, 20_000, 337)]
    frame.loc[3, "feed"] = "Bad"
    rows = frame.to_csv(index=False)
    Path("a.csv").write_text(f"For Secret Ltd\n\n{rows}\nNote: checked by Secret\n")
    frame.assign(extra=frame["price"]).assign(heat=frame["heat"] + 1).to_csv("b.csv", index=False)
    run("train a.csv --append b.csv --target strength --ignore customer price --method linear --out m.psobp")
    run("check m.psobp b.csv --out h.xlsx")
    assert_no_secret("h.xlsx")
    assert any("Bad" in notice.en for notice in load_run(Path("m.psobp")).data.notices)


def test_cells_corrected_by_hand():
    pd.DataFrame(kiln(60)).to_csv("a.csv", index=False)
    run("train a.csv --target strength --ignore fuel --method linear --out m.psobp")
    used = Correction(1, "feed", "1.25")
    edits = ManualEdits(corrections=(Correction(0, "fuel", "secret"), used))
    recipe = replace(load_run(Path("m.psobp")).recipe, edits=edits)
    save_run(finish(train(read_table(Path("a.csv")), recipe)), Path("m.psobp"))
    assert_no_secret()
    assert load_run(Path("m.psobp")).recipe.edits.corrections == (used,)


def test_unused_tags_of_a_pivoted_table():
    frame = pd.DataFrame(kiln(60)).drop(columns="fuel")
    frame = frame.assign(secret_a=np.arange(60) % 7, time=pd.date_range("2024", periods=60))
    frame.melt("time", var_name="tag").to_csv("a.csv", index=False)
    run("train a.csv --target strength --ignore secret_a --method linear --out m.psobp")
    assert_no_secret()


def test_a_column_that_only_a_formula_reads_is_in_use():
    frame = pd.DataFrame(kiln(60)).drop(columns="fuel").assign(time=pd.date_range("2024", periods=60))
    frame.melt("time", var_name="tag").to_csv("a.csv", index=False)
    run("train a.csv --target strength --formula rate=heat*feed --inputs rate --method linear --out m.psobp")
    recipe = load_run(Path("m.psobp")).recipe
    assert {"heat", "feed"} <= set(recipe.roles)
    edits = ManualEdits(corrections=(Correction(1, "feed", "1.25"),))
    save_run(finish(train(read_table(Path("a.csv")), replace(recipe, edits=edits))), Path("m.psobp"))
    assert load_run(Path("m.psobp")).recipe.edits == edits
