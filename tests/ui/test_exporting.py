import runpy


def test_a_model_is_exported_from_results(user, kiln_file, tmp_path):
    user.drop(kiln_file)
    results = user.train()
    user.click(results.export_button, tmp_path / "kiln.py")
    answer = runpy.run_path(str(tmp_path / "kiln.py"))["predict"]({"heat": 900, "feed": 1, "fuel": "gas"})
    assert answer["status"] == "ok" and 41 < answer["strength"] < 45
