import json
from dataclasses import dataclass

import pytest

from psobp_desktop.cli import main


@dataclass
class Printed:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def psobp(capsys, tmp_path, monkeypatch):
    """Runs a command line in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    def call(line):
        status = main(line.split())
        return Printed(status, *capsys.readouterr())

    return call
