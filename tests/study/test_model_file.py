import json
import zipfile
from functools import reduce
from operator import getitem
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from psobp_desktop.cli import main
from psobp_desktop.core.error_log import log_path
from psobp_desktop.core.errors import UserError
from psobp_desktop.study.files.codecs import Many
from psobp_desktop.study.files.model_file import load_run, save_run
from tests.tables import kiln, trained


def content(run):
    return msgspec.json.encode(run, enc_hook=lambda array: [str(array.dtype), array.shape, array.tobytes()])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "kiln.psobp"
    save_run(trained({"day": np.datetime64("2024-01-01") + np.arange(60)} | kiln(60)), path)
    return path


@settings(max_examples=12)
@given(
    name=st.text(min_size=1, max_size=8),
    scale=st.sampled_from([1e-12, 1, 1e12]),
    method=st.sampled_from(["pso-bp", "bp", "linear"]),
    test_share=st.sampled_from([0, 0.2]),
)
def test_a_run_comes_back_whole(saved, name, scale, method, test_share):
    columns = kiln(30)
    columns["y" + name] = columns.pop("strength") * scale
    run = trained(columns, method=method, test_share=test_share, epochs=3)
    save_run(run, saved.with_name("again.psobp"))
    assert content(load_run(saved.with_name("again.psobp"))) == content(run)


@settings(max_examples=150)
@given(place=st.floats(0, 1, exclude_max=True), byte=st.integers(0, 255), cut=st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(saved, place, byte, cut):
    data = bytearray(saved.read_bytes())
    position = int(place * len(data))
    data[position : None if cut else position + 1] = [byte]
    saved.with_name("damaged.psobp").write_bytes(data)
    try:
        assert content(load_run(saved.with_name("damaged.psobp"))) == content(load_run(saved))
    except UserError as error:
        assert "damaged.psobp is damaged" in str(error)


def rewritten(saved, path, change):
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "w") as copy:
        stored = json.loads(source.read("model.json"))
        change(stored)
        for name in source.namelist():
            copy.writestr(name, json.dumps(stored) if name == "model.json" else source.read(name))
    return path


def test_a_newer_format_asks_for_an_update(saved, tmp_path):
    with pytest.raises(UserError, match="newer version"):
        load_run(rewritten(saved, tmp_path / "new.psobp", lambda stored: stored.update(format_version=99)))


RELEASED = Path(__file__).parent / "files" / "format-1-comparison.psobp"


def at(stored, place):
    return reduce(getitem, (int(key) if key.isdigit() else key for key in place.split()), stored["run"])


@pytest.mark.parametrize(
    ("place", "addition"),
    [
        ("model", {"transform": "log"}),
        ("model heads 0", {"transform": "log"}),
        ("model features inputs 0 spec", {"scale": 2}),
        ("model members 0", {"type": "forest"}),
    ],
)
def test_an_unknown_part_of_what_predicts_asks_for_an_update(saved, tmp_path, place, addition):
    with pytest.raises(UserError, match="newer version"):
        load_run(rewritten(saved, tmp_path / "new.psobp", lambda stored: at(stored, place).update(addition)))


@pytest.mark.parametrize("place", ["model", "model preparation", "model preparation targets 0"])
def test_a_migration_hides_no_unknown_part(tmp_path, place):
    path = rewritten(RELEASED, tmp_path / "m.psobp", lambda stored: at(stored, place).update(transform="log"))
    with pytest.raises(UserError, match="newer version"):
        load_run(path)


def test_a_later_releases_new_value_is_no_damage(saved, tmp_path):
    def change(stored):
        stored["app_version"] = "99.0.0"
        at(stored, "model members 0 network")["activation"] = "gelu"

    with pytest.raises(UserError, match="newer version"):
        load_run(rewritten(saved, tmp_path / "new.psobp", change))


def test_unknown_evidence_is_passed_over(saved, tmp_path):
    def change(stored):
        for place in ("", "scores 0", "bp", "recipe settings"):
            at(stored, place)["novelty"] = [1, 2]

    assert content(load_run(rewritten(saved, tmp_path / "new.psobp", change))) == content(load_run(saved))


def test_a_bug_in_the_loader_is_logged_and_not_called_damage(saved, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Many, "read", lambda *_arguments: {}["a slip"])
    assert main(["report", str(saved), "--out", str(tmp_path / "r.xlsx")]) == 1
    assert "damaged" not in capsys.readouterr().err
    assert "KeyError: 'a slip'" in log_path().read_text(encoding="utf-8")


def places_in(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places_in(value[key])


@settings(max_examples=150)
@given(
    released=st.booleans(),
    place=st.integers(0, 10**6),
    value=st.sampled_from([None, 0, -1, 10**12, 0.5, "", "arrays/0.npy", [], [[]], {}, True, "absent"]),
)
def test_any_edited_value_gives_a_model_or_a_message(saved, released, place, value):
    def change(stored):
        places = list(places_in(stored))
        holder, key = places[place % len(places)]
        holder[key] = value
        if value == "absent":
            del holder[key]

    path = rewritten(RELEASED if released else saved, saved.with_name("edited.psobp"), change)
    try:
        assert load_run(path).model.heads
    except UserError as error:
        assert "edited.psobp" in str(error)


def test_notices_are_stored_as_codes_and_an_unknown_one_does_no_harm(saved, tmp_path):
    def change(stored):
        stored["run"]["notes"] = [
            {"code": "runs_backwards", "values": {"name": {"column": "day"}}},
            {"code": "from_the_future", "values": {}},
        ]

    run = load_run(rewritten(saved, tmp_path / "noted.psobp", change))
    assert (run.notes[0].en, run.notes[0].columns) == (
        "day runs backwards: the newest row comes first.",
        {"day"},
    )
    assert "newer release" in run.notes[1].en
    save_run(run, tmp_path / "again.psobp")
    with zipfile.ZipFile(tmp_path / "again.psobp") as archive:
        assert b"newest row" not in archive.read("model.json")
    assert [note.code for note in load_run(tmp_path / "again.psobp").notes] == [
        "runs_backwards",
        "from_the_future",
    ]
