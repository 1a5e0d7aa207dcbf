"""A study or a released model with any one value or array changed is refused, or can be put to work."""

import io
import json
import os
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.progress import finish
from psobp_desktop.evaluation.comparison.running import compare
from psobp_desktop.evaluation.verdict import model_verdict
from psobp_desktop.model.prediction import predict
from psobp_desktop.reading import read_table
from psobp_desktop.study.choices.options import RecipeChoices, chosen_study, trained_study, with_chosen_limits
from psobp_desktop.study.choices.sources import SourceChoices
from psobp_desktop.study.files.model_file import load_run, save_run
from psobp_desktop.study.files.study_file import load_study, save_study
from tests.study.monitoring.plant import readings, save
from tests.study.test_model_file import places_in
from tests.tables import QUICK

EDITS = int(os.environ.get("PSOBP_EDITS", "40"))  # of each file; raise it for a longer search
RELEASED = sorted((Path(__file__).parents[1] / "study" / "files").glob("format-*.psobp"))
VALUES = [None, 0, -1, 3, 10**12, 0.5, -1e300, "", "heat", "\0", "arrays/0.npy", [], [[]], {}, True]
ARRAY_EDITS = [
    lambda array: array[:0],
    lambda array: array[1:],
    lambda array: array[..., None],
    lambda array: np.full(array.shape, np.nan),
    lambda array: np.full(array.shape, 10**6),
    lambda array: np.full(array.shape, "x"),
]
CHOICES = {
    "prepared": {"formulas": [("ratio", "heat/feed")], "lags": {"heat": "0,1"}, "keep": ["feed>1.2"]},
    "soft sensor": {"soft_sensor": True, "dynamics": {"heat": "2min,3min", "feed": "0min,0min"}},
    "forecast": {"forecast": "3"},
    "classes": {"targets": ["grade"], "ignore": ["strength"]},
}


def edited_copies(path, folder, count):
    """The same copy again and again, each time with another single change, and what that was."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    [name], rng = (name for name in parts if name.endswith(".json")), random.Random(path.name)
    for _ in range(count):
        document, changed = json.loads(parts[name]), {}
        holder, key = rng.choice(list(places_in(document)))
        if str(before := holder[key]) in parts:
            array = np.atleast_1d(np.load(io.BytesIO(parts[before])))
            np.save(content := io.BytesIO(), after := rng.choice(ARRAY_EDITS)(array))
            changed[before] = content.getvalue()
        elif rng.random() < 0.15:
            del holder[key]
            after = "absent"
        else:
            after = holder[key] = rng.choice(VALUES)
        with zipfile.ZipFile(copy := folder / f"edited{path.suffix}", "w") as archive:
            for member, part in (parts | changed | {name: json.dumps(document)}).items():
                archive.writestr(member, part)
        yield copy, f"{key}: {before!s:.40} became {after!s:.20}"


def assert_refused_or_usable(path, folder, count, use):
    use(path)
    outcomes = set()
    for copy, change in edited_copies(path, folder, count):
        try:
            with np.errstate(all="ignore"):
                use(copy)
            outcomes.add("used")
        except UserError:
            outcomes.add("refused")
        except Exception as error:
            error.add_note(change)
            raise
    assert "refused" in outcomes


@pytest.mark.parametrize("kind", CHOICES)
def test_a_study(tmp_path, kind):
    frame = readings(150)
    if kind == "classes":
        frame["grade"] = np.where(frame.strength > 94, "hard", "soft")
    method = "bp" if kind in ("prepared", "classes") else "linear"
    choices = RecipeChoices(
        **{"targets": ["strength"], "settings": QUICK | {"method": method}} | CHOICES[kind]
    )
    study, _notices = chosen_study(save(frame, tmp_path / "kiln.csv"), SourceChoices(), choices)
    if kind == "prepared":
        study = with_chosen_limits(study, {"strength": ["80:105"]}).with_plan(methods=(), repeats=2)
        study = study.with_comparison(finish(compare(study.as_read, study.recipe, study.plan, cores=1)))
    save_study(study := trained_study(study), path := tmp_path / f"{kind}.psobp-study")

    def use(file):
        opened = load_study(file)
        for kept in opened.runs:
            assert opened.run_names[kept.number] and model_verdict(kept.run).headline
            predict(kept.run.model, study.as_read)
        save_study(opened, tmp_path / "again.psobp-study")

    assert_refused_or_usable(path, tmp_path, EDITS, use)


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_released_model(tmp_path, path):
    rows = path.with_name(f"{path.stem}-rows.csv") if "lags" in path.stem else path.with_suffix(".csv")
    table = read_table(rows)

    def use(file):
        run = load_run(file)
        assert model_verdict(run).headline
        predict(run.model, table)
        save_run(run, tmp_path / "again.psobp")

    assert_refused_or_usable(path, tmp_path, EDITS // 4, use)
