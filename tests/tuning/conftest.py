import shlex

import pytest
from click.testing import CliRunner

from fwgen.cli.main import main


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FWGEN_CACHE", str(tmp_path / ".cache"))


@pytest.fixture
def command():
    def run(arguments, status=0):
        result = CliRunner().invoke(main, shlex.split(arguments), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
