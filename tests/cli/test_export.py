import runpy

import pandas as pd
import pytest

from tests.tables import kiln, write_csv


def test_lagged_inputs_are_named_and_give_what_predict_gives(psobp, tmp_path):
    columns = kiln()
    write_csv(tmp_path / "kiln.csv", columns)
    assert psobp("train kiln.csv --target strength --method linear --lag heat=0,2 --out m.psobp").status == 0
    assert psobp("predict m.psobp kiln.csv --out p.csv").status == 0
    assert psobp("export m.psobp --out m.py").status == 0
    row = {name: values[9] for name, values in columns.items()} | {"heat[t-2]": columns["heat"][7]}
    answer, expected = runpy.run_path("m.py")["predict"](row), pd.read_csv("p.csv").iloc[9]
    assert answer.pop("strength") == answer["strength_predicted"]
    assert answer == pytest.approx(expected[list(answer)].to_dict())
    refused = psobp("export m.psobp --out m.java")
    assert refused.status == 2 and ".onnx" in refused.err
