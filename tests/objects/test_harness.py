"""The checks do not pass in silence when they cannot check."""

import pytest
from toolchain import require

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import answers, build_driver
from fwgen.lab.audit.manifest import read_argument
from fwgen.lab.audit.programs import ToolError
from objects.marks import on_bundles


def test_an_unknown_type_of_argument_is_refused():
    with pytest.raises(NotImplementedError, match="'float'"):
        read_argument({"name": "share", "type": "float"})


@on_bundles("portable-only")
def test_a_run_on_another_target_is_refused(workshop, bundle):
    with pytest.raises(ToolError, match="ran on portable"):
        answers([build_driver(workshop, bundle, Build())], bundle, "avx2", forced=False)


@pytest.mark.parametrize(
    ("setting", "outcome"), [("", pytest.skip.Exception), ("1", pytest.fail.Exception)]
)
def test_a_missing_tool_names_its_package(monkeypatch, setting, outcome):
    monkeypatch.setenv("FWGEN_REQUIRE_TOOLS", setting)
    with pytest.raises(outcome, match="Debian's some-package"):
        require("no-such-program", "some-package")


def test_a_checker_hears_of_a_declassification_in_shared_routines(workshop, tmp_path):
    (tmp_path / "common.inc").write_text("int status = declassify(STATUS);\n")
    (tmp_path / "target.c").write_text('#define declassify (int)\n#include "common.inc"\n')
    (tmp_path / "checker.h").write_text("#define STATUS 0\n")
    with pytest.raises(ToolError, match="STATUS"):
        workshop.compile(None, tmp_path / "target.c", Build())
    workshop.compile(None, tmp_path / "target.c", Build(declassifier=tmp_path / "checker.h"))
