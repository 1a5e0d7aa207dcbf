import io
import json
import zipfile
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from scipy.io import savemat

from psobp_desktop.core.errors import UserError
from psobp_desktop.reading import read_table
from psobp_desktop.study.files.model_file import load_run, save_run
from tests.tables import kiln, trained


@pytest.mark.parametrize(("place", "value"), [(176, 0), (176, 14), (176, 200), (145, 0x08)])
def test_a_damaged_tag_in_a_matlab_file_is_refused(tmp_path, place, value):
    """The bytes are the first matrix's type of values, and its flag for complex numbers."""
    path = tmp_path / "d.mat"
    savemat(path, {"x": np.arange(30.0).reshape(10, 3), "y": np.arange(10.0)})
    assert len(read_table(path)) == 10
    content = bytearray(path.read_bytes())
    content[place] = value
    path.write_bytes(content)
    with pytest.raises(UserError, match="damaged"):
        read_table(path)


@pytest.fixture(scope="module")
def model_parts(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.psobp"
    save_run(trained(kiln()), path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("place", "change"),
    [
        ("model features inputs 0 spec kind", "category"),
        ("model heads 0 target spread", 0),
        ("bp best_step", 10**9),
        ("scores 0 linear test", None),
        ("model domain centre", lambda array: array.astype("M8[ms]")),
        ("model domain kept", lambda array: array[:, None]),
        ("swarm curves", lambda array: array[:, :1]),
        ("points parts", lambda array: array + 9),
        ("typical_inputs", lambda array: array[:0]),
        ("importance varied", lambda array: array + 9),
    ],
)
def test_a_well_formed_model_with_a_wrong_value_is_refused(model_parts, tmp_path, place, change):
    parts, content = dict(model_parts), json.loads(model_parts["model.json"])
    *way, last = (int(key) if key.isdigit() else key for key in place.split())
    holder = reduce(getitem, way, content["run"])
    if callable(change):
        np.save(array := io.BytesIO(), change(np.load(io.BytesIO(parts[holder[last]]))))
        parts[holder[last]] = array.getvalue()
    else:
        holder[last] = change
    with zipfile.ZipFile(tmp_path / "m.psobp", "w") as archive:
        for name, part in (parts | {"model.json": json.dumps(content)}).items():
            archive.writestr(name, part)
    with pytest.raises(UserError, match="damaged"):
        load_run(tmp_path / "m.psobp")
