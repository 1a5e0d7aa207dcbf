import pandas as pd
import pytest

from psobp_desktop.cli import main
from psobp_desktop.study.files.model_file import load_run
from tests.tables import kiln, write_csv


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_prepared_table_replaces_only_its_own_kind_and_its_parts_are_no_input(tmp_path, suffix):
    source, model = write_csv(tmp_path / "kiln.csv", kiln()), tmp_path / "kiln.psobp"
    prepared, own = tmp_path / f"prepared{suffix}", write_csv(tmp_path / "own.csv", kiln())
    target = pd.read_csv(source).columns[-1]

    def train(file, table):
        options = ["--target", target, "--method", "linear", "--out", model, "--save-table", table]
        return main([str(word) for word in ("train", file, *options)])

    assert [train(source, prepared), train(source, prepared)] == [0, 0]
    saved = pd.read_csv(prepared) if suffix == ".csv" else pd.read_excel(prepared, engine="openpyxl")
    assert (saved.used_for == "test").sum() == load_run(model).data.part_rows[2] > 0
    assert train(source, own) != 0 and own.read_bytes() == source.read_bytes()
    assert train(prepared, tmp_path / "again.csv") == 0
    assert "used_for" not in [spec.name for spec in load_run(model).model.input_specs]
