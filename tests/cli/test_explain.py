import pytest

from tests.tables import kiln, write_csv


@pytest.fixture(autouse=True)
def model(psobp, tmp_path):
    write_csv(tmp_path / "old.csv", kiln())
    assert psobp("train old.csv --target strength --method bp --epochs 60 --out m.psobp").status == 0


def test_new_rows_are_ranked(psobp, tmp_path):
    write_csv(tmp_path / "new.csv", dict(reversed(kiln(150, seed=1).items())))
    figures = psobp("explain m.psobp new.csv --json").json
    shares = figures["importance"]["strength"]
    assert list(shares) == ["feed", "heat", "fuel"] and sum(shares.values()) == pytest.approx(1)
    assert all(figures["low"]["strength"][n] < shares[n] < figures["high"]["strength"][n] for n in shares)
    assert (figures["rows"], figures["training_table"]) == (150, False)


def test_the_training_table_is_recognised(psobp):
    printed = psobp("explain m.psobp old.csv")
    assert "trained on this table" in printed.err and printed.out.splitlines()[2].startswith("feed")


def test_a_file_without_enough_measured_values_is_refused(psobp, tmp_path):
    write_csv(tmp_path / "few.csv", kiln(4))
    write_csv(tmp_path / "none.csv", {name: values for name, values in kiln().items() if name != "strength"})
    for name in ("few", "none"):
        printed = psobp(f"explain m.psobp {name}.csv")
        assert printed.status == 2 and "strength" in printed.err
