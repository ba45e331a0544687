"""The key `forms`, and which files a bundle gets. tests/integration builds them."""

import json
import re

import pytest

from fwgen.errors import InputError
from fwgen.lab.audit.matrix import codes
from fwgen.lab.verify.coverage import planned_runs
from fwgen.output.render import render_bundle
from fwgen.params.load import Request, load_scheme
from fwgen.plan import make_plan

RING = {"r": 7, "only": ["poly_add"], "targets": ["avx2"], "prefix": "p"}
OF_FORM = {
    "assembly": "src/p_ring_avx2_asm.S",
    "intrinsics": "src/p_ring_avx2.c",
    "peachpy": "peachpy/p_assemble.py",
}


def scheme_of(forms, **flags):
    return load_scheme(Request(None, flags or RING, [f"forms={forms}"] * (forms is not None)))


def files_of(forms, **flags):
    return render_bundle(make_plan(scheme_of(forms, **flags)))


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (None, "assembly intrinsics peachpy"),
        ("assembly", "assembly"),
        ("intrinsics", "intrinsics"),
        ("Intrinsics, assembly", "assembly intrinsics"),
        ("peachpy", "assembly peachpy"),
        ("peachpy,intrinsics", "assembly intrinsics peachpy"),
    ],
)
def test_just_those_forms_are_written_and_recorded(given, written):
    files = files_of(given)
    manifest = json.loads(files["manifest.json"])
    assert [form for form, path in OF_FORM.items() if path in files] == written.split()
    assert manifest["forms"] == written.split()
    recorded = re.search(r"forms=(\S+)", manifest["command"])
    assert files_of(recorded and recorded[1]) == files


@pytest.mark.parametrize(
    ("given", "message"), [("", 'targets = \\["portable"\\]'), ("assembler", "mean assembly")]
)
def test_a_bad_list_is_refused_with_a_remedy(given, message):
    with pytest.raises(InputError, match=message):
        scheme_of(given)


def test_the_header_is_the_same_for_every_choice():
    headers = (files_of(forms)["include/p.h"] for forms in (None, "assembly", "intrinsics"))
    assert len({header.partition(b"*/")[2] for header in headers}) == 1


def test_a_target_with_one_form_keeps_it():
    masked = {"L": 9, "W": 2, "masking_order": 1, "only": ["select_masked"], "prefix": "p"}
    for forms in ("assembly", "intrinsics"):
        files = files_of(forms, targets=["cortex-m4"], **masked)
        assert {"src/p_masked_cortex_m4_asm.S", "src/p_masked_portable.c"} <= files.keys()


@pytest.mark.parametrize("flags", [RING, RING | {"targets": ["portable"]}])
@pytest.mark.parametrize("forms", ["assembly", "intrinsics"])
def test_a_header_is_there_exactly_if_it_is_included(forms, flags):
    files = {k: v for k, v in files_of(forms, **flags).items() if not k.startswith("test/")}
    included = set(re.findall(r'#include "(.+)"', b"".join(files.values()).decode()))
    assert included == {path.partition("/")[2] for path in files if path.endswith((".h", ".inc"))}


@pytest.mark.parametrize("form", ["assembly", "intrinsics"])
def test_only_those_forms_are_verified_and_audited(form):
    scheme, wanted = scheme_of(form), [("portable", "c"), ("avx2", form)]
    runs = planned_runs(scheme, dict.fromkeys(scheme.targets, "runs"), lambda: True)
    assert [(run.target, run.form) for run in runs] == [("dispatch", "c"), *wanted]
    assert list(codes(scheme)) == wanted
