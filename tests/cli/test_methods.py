from tests.tables import kiln, write_csv

TRAIN = "train kiln.csv --target strength --out kiln.psobp --epochs 2"


def test_notes_the_diagnosis_and_ignored_settings_go_to_standard_error(psobp, tmp_path):
    write_csv(tmp_path / "kiln.csv", kiln(60))
    printed = psobp(f"{TRAIN} --method bp --hidden 90,70 --set de_f=0.7 --json")
    assert printed.json["bp"]["epochs"] == 2
    for words in ("Scaled conjugate gradient was used", "Raise the epochs", "ignored: de_f."):
        assert words in printed.err


def test_a_network_past_the_limit_is_refused(psobp, tmp_path):
    write_csv(tmp_path / "kiln.csv", kiln(60))
    printed = psobp(f"{TRAIN} --method ga-bp --hidden 1000,1000")
    assert printed.status == 2 and "100,000 is the limit" in printed.err
