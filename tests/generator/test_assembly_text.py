"""What a reviewer finds in the assembly: a name for each place, and a contract on each routine."""

import re
from pathlib import Path

import pytest

from fwgen.output.render import render_bundle
from fwgen.params.load import Request, load_scheme
from fwgen.plan import make_plan

SMALL_BIKE = Path(__file__).parents[1] / "objects" / "schemes" / "kem.toml"
ROUTINE = re.compile(r"(?s)(/\*(?:(?!/\*).)*?\*/\n)?ROUTINE\((\w+)\)\n(.*?)END\(\2\)")


@pytest.fixture(scope="module")
def files():
    flags = {"targets": ["avx2", "avx2-vpclmul"], "only": ["encaps"]}
    written = render_bundle(make_plan(load_scheme(Request(str(SMALL_BIKE), flags))))
    assembly = (path for path in written if path.endswith(("_asm.S", "_asm.inc")))
    return {path: written[path].decode() for path in assembly}


def routines(text):
    return {name: (contract, body) for contract, name, body in ROUTINE.findall(text)}


def faults(text):
    named = set(re.findall(r"\.set (\w+),", text))
    for name, (contract, body) in routines(text).items():
        if not re.search(r"(Writes|Reads|Takes) rdi=\w+", contract):
            yield f"{name} has no contract"
        if not set(re.findall(r"\[(?:rbx|r15)\+?(\w*)", body)) <= named:
            yield f"{name} has a bare offset"
        if re.search(rf"\tj\w+ (?!L\({name}__[a-z]\w*\))", body):
            yield f"{name} has a label with no name"
        if re.search(r"\tcall F\(\w+\)\n", body):
            yield f"{name} does not say what it passes"


def test_every_routine_can_be_read(files):
    text = "".join(files.values())
    assert len(ROUTINE.findall(text)) == text.count("\nROUTINE(") > 10
    assert not [*faults(text)]


@pytest.mark.parametrize(
    ("pattern", "replacement", "fault"),
    [
        (r"Writes rdi", "rdi", "no contract"),
        (r"rbx\+spill", "rbx+64", "bare offset"),
        (r"jb L\(\w+\)", "jb 1b", "no name"),
        (r"(call \S+) /\*.*", r"\1", "what it passes"),
    ],
)
def test_a_planted_fault_is_caught(files, pattern, replacement, fault):
    text = re.sub(pattern, replacement, "".join(files.values()))
    assert any(fault in each for each in faults(text))


def test_a_contract_and_a_call_name_their_buffers(files):
    found = routines("".join(files.values()))
    assert "Writes rdi=out[128]. Reads rsi=a[128], rdx=b[128]." in found["poly_add"][0]
    assert "Writes rdi=state[208]. Reads rsi=blocks[]. Takes rdx=size." in found["absorb_104"][0]
    assert "Takes rcx=rng. Gives rax." in found["encaps"][0]
    assert "call F(poly_add) /* c0, c0, e */" in found["encapsulate"][1]


def test_no_routine_is_written_twice(files):
    written = [each for text in files.values() for each in routines(text).items()]
    assert len(set(written)) == len(written)
    assert [name for name, _ in written].count("keccak_f") == 1
