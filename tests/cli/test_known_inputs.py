import numpy as np

from psobp_desktop.study.files.model_file import load_run
from tests.tables import write_csv


def test_suspects_keep_the_verdict_from_green_until_all_are_known(psobp, tmp_path):
    a, b, c = np.random.default_rng(0).uniform(1, 9, (3, 150)).round(3)
    data, model = (
        write_csv(tmp_path / "t.csv", {"a": a, "b": b, "c": c, "y": (a + b).round(1)}),
        tmp_path / "m.psobp",
    )
    for option, expected in (("", "caution"), ("--known a", "caution"), ("--known A b", "good")):
        assert (
            psobp(f"train {data} --target y --method linear --out {model} --json {option}").json["verdict"]
            == expected
        )
        assert load_run(model).data.leaks[0].inputs == ("a", "b")
    assert load_run(model).recipe.known == ("a", "b")
