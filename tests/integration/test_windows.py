"""Under Wine, every function answers as it does on Linux, and the stack can be walked."""

import pytest
from objects.cpu import TARGETS, require_target
from objects.marks import each_form, each_x86_target, on_bundles
from objects.systems import assert_agrees_under_wine, binary_input, under_wine
from objects.tools import MINGW

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import build_driver
from fwgen.lab.audit.programs import ToolError
from integration.exchange import PROGRAM, toy_kem


@each_form
@on_bundles("mixed", long=["small", "kem", "hqc", "symmetric"])
def test_every_function_agrees(workshop, bundle, form):
    build = Build(MINGW, "-O1").in_form(form)
    program = build_driver(workshop, bundle, build, link_flags=[binary_input(workshop)])
    assert_agrees_under_wine(workshop, bundle, program, TARGETS)


def walk(workshop, bundle, target):
    build = Build(MINGW, "-O0")
    driver = workshop.compile(bundle, PROGRAM.with_name("windows_unwind.c"), build)
    return under_wine(workshop.link([driver, *workshop.objects(bundle, build)], build), target)


@each_x86_target
def test_the_stack_is_walked_from_a_generator(workshop, target):
    require_target(target)
    assert walk(workshop, toy_kem(workshop), target) == "arrived"


def test_wrong_unwind_data_is_caught(workshop, tmp_path):
    require_target("avx2")
    bundle = toy_kem(workshop).edited(tmp_path, "_x86.inc", "stackalloc 168", "stackalloc 136")
    with pytest.raises((AssertionError, ToolError), match=r"lost|wine64"):
        assert walk(workshop, bundle, "avx2") == "arrived"
