import dataclasses
import json
import shutil
import zipfile

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text
from psobp_desktop.core.progress import finish
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table
from psobp_desktop.evaluation.comparison.running import compare
from psobp_desktop.evaluation.recipe import Recipe
from psobp_desktop.features.columns.roles import Role
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.learners.settings import Settings, changed
from psobp_desktop.model.limits import Limit
from psobp_desktop.reading.assembly.sources import Sources
from psobp_desktop.study.choices.options import trained_study
from psobp_desktop.study.files.study_file import load_study, save_study
from psobp_desktop.study.refresh.refreshing import refreshed
from psobp_desktop.study.study import CONSTRAINTS, COST, Study
from tests.tables import QUICK, kiln, write_csv


def plain(value):
    """Everything that a value holds, in a form that == can judge."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, repr(value.tolist())
    if isinstance(value, Text):
        return value.en, value.zh
    if isinstance(value, msgspec.Struct):
        return type(value), plain(msgspec.structs.astuple(value))
    if dataclasses.is_dataclass(value):
        return type(value), [plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, dict):
        return [(key, plain(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return type(value), [plain(item) for item in value]
    return value


def saved_and_loaded(study, folder):
    save_study(study, folder / "s.psobp-study")
    return load_study(folder / "s.psobp-study")


CELLS = {
    Kind.NUMBER: (st.floats(), float),
    Kind.TIME: (st.none() | st.datetimes(), "M8[ms]"),
    Kind.CATEGORY: (st.sampled_from([None, "", "nan", "None", "1", "甲", "=A1"]), object),
    Kind.TEXT: (st.none() | st.text(st.characters(codec="utf-8", exclude_characters="\0")), object),
}


@st.composite
def studies(draw):
    count, columns = draw(st.integers(1, 12)), []
    rows = st.integers(0, count - 1)
    for name in draw(st.lists(st.text(min_size=1), min_size=1, max_size=5, unique=True)):
        kind = draw(st.sampled_from(Kind))
        cells, dtype = CELLS[kind]
        values = np.array(draw(st.lists(cells, min_size=count, max_size=count)), dtype)
        spec = ColumnSpec(name=name, kind=kind, unit=draw(st.text(max_size=3)))
        columns.append(Column(spec, values, draw(st.dictionaries(rows, st.text())), draw(st.integers(0, 2))))
    recipe = Recipe(
        roles={column.name: draw(st.sampled_from(Role)) for column in draw(st.permutations(columns))},
        edits=ManualEdits().excluding(np.array(draw(st.lists(rows)), int), count),
    )
    study = Study().with_table(Table(columns), None, recipe).with_title(draw(st.text()))
    return study.with_specifications(goals=draw(st.dictionaries(st.text(), st.text(), max_size=2)))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(studies())
def test_any_table_comes_back_as_it_was(tmp_path, study):
    assert plain(saved_and_loaded(study, tmp_path)) == plain(study)


def test_an_empty_study_comes_back_empty(tmp_path):
    assert plain(saved_and_loaded(Study(), tmp_path)) == plain(Study())


@pytest.fixture
def worked(tmp_path):
    """A study with a little of everything, in a folder with its sources."""
    (data := tmp_path / "plant" / "data").mkdir(parents=True)
    days = [f"{day:02}/{month:02}/2024" for day, month in np.random.default_rng(0).integers(1, 13, (100, 2))]
    first = write_csv(data / "一月.csv", {"date": days} | kiln(100))
    more = write_csv(data / "more.csv", kiln(20, 1))
    study = Study.read(Sources.of(first, more), changed(Settings(method="bp"), QUICK))
    edits = study.recipe.edits.excluding(np.arange(5, 9), 120).correcting(
        study.table["heat"], range(2), "950"
    )
    study = study.with_edits(edits).with_steps(rules=(Rule("feed", ">", 0.05),))
    study = trained_study(study.with_plan(methods=(), repeats=2).with_title("窑炉"), on_all_rows=True)
    study = study.with_comparison(finish(compare(study.table, study.recipe, study.plan, cores=1)))
    study = study.with_run_changed(1, name="First", note="Kept", path=tmp_path / "m.psobp")
    study = study.with_specifications(steps={"heat": "5"}, formulas={COST: "2*heat", CONSTRAINTS: "feed<1"})
    return study.with_specifications(present={"heat": "900"}, limits={"strength": Limit(Range(40.0, None))})


def test_a_study_comes_back_whole_without_its_sources(worked, tmp_path):
    shutil.rmtree(tmp_path / "plant")
    loaded = saved_and_loaded(worked, tmp_path)
    assert worked.as_read.questions and plain(loaded) == plain(worked)
    assert loaded.runs[0].run.points.measured is loaded.runs[1].run.points.measured


def test_a_study_finds_sources_that_moved_with_it_and_those_that_stayed(worked, tmp_path):
    save_study(worked, tmp_path / "plant" / "s.psobp-study")
    (tmp_path / "alone").mkdir()
    alone = shutil.copy(tmp_path / "plant" / "s.psobp-study", tmp_path / "alone" / "s.psobp-study")
    assert load_study(alone).sources == worked.sources
    copy = shutil.copytree(tmp_path / "plant", tmp_path / "copy")
    write_csv(copy / "data" / "more.csv", kiln(30, 1))
    assert len(refreshed(load_study(copy / "s.psobp-study")).study.table) == 130


def test_a_source_is_never_overwritten(worked):
    with pytest.raises(UserError, match="one of the files being read"):
        save_study(worked, worked.sources.main)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda document: document.update(format_version=99), "newer version"),
        (lambda document: document["study"].update(formulas=[]), "newer version"),
        (lambda document: document["study"]["as_read"]["columns"].pop(), "damaged"),
        (lambda document: document["study"]["as_read"]["columns"][3]["values"].update(labels=[]), "damaged"),
        (lambda document: document["study"]["as_read"]["columns"][1]["spec"].update(kind="time"), "damaged"),
        (lambda document: document["study"]["recipe"]["edits"]["corrections"][0].update(row=500), "damaged"),
        (lambda document: document["study"]["runs"][0].update(predecessor=2), "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(worked, tmp_path, change, words):
    save_study(worked, tmp_path / "s.psobp-study")
    with zipfile.ZipFile(tmp_path / "s.psobp-study") as whole, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        document = json.loads(whole.read("study.json"))
        change(document)
        for name in whole.namelist():
            bad.writestr(name, json.dumps(document) if name == "study.json" else whole.read(name))
    with pytest.raises(UserError, match=words):
        load_study(tmp_path / "bad")
