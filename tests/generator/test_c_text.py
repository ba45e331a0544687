"""The C kernels read as a person's would. test_backends.py checks what they compute."""

import re

import pytest

from fwgen.backends import Unit
from fwgen.backends.c_lines import wrapped_code
from fwgen.compiler.modules import compile_modules
from fwgen.ir.builder import ModuleBuilder
from fwgen.ir.layout import Tables
from fwgen.ir.semantics import TERNARY_COLUMNS
from fwgen.kernels.vectors import repeat_word
from fwgen.kernels.words import is_below, is_zero, mask_of_bit, shift_by_secret
from fwgen.output.render import render_bundle
from fwgen.params.load import Request, load_scheme
from fwgen.passes import optimize
from fwgen.plan import make_plan
from fwgen.targets import target_named


def compiled_c(kernel, name):
    """The file with kernel(k, out, a)."""
    target = target_named(name)
    builder = ModuleBuilder(target)
    with builder.function("main", "A test.", exported=True) as k:
        kernel(k, k.buffer("out", 256, writable=True), k.buffer("a", 256))
    module = optimize(builder.finish(), target)
    (compiled,), _ = compile_modules([Unit(module, target, Tables([module]), "p", "test")])
    return compiled.forms["c"]


def printed(kernel, name="portable"):
    body = re.search(r"(?s)\(void\)tables;\n(.*?)\n\}", compiled_c(kernel, name))[1]
    return [line.strip() for line in body.splitlines() if line]


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (is_zero, "is_zero(load64(a))"),
        (lambda x: is_below(x, 12323), "is_below(load64(a), 12323)"),
        (lambda x: mask_of_bit(x) & 12323, "mask_of(load64(a) & 1) & 12323"),
        (lambda x: x & 0x0F0F0F0F0F0F0F0F, "load64(a) & 0x0f0f0f0f0f0f0f0f"),
        (
            lambda x: shift_by_secret(x.builder.number(1), x & 63, left=True),
            "shl_by_secret(1, load64(a) & 0x3f)",
        ),
    ],
)
def test_an_idiom_on_words(function, text):
    lines = printed(lambda _, out, a: out.store_word(0, function(a.load_word(0))))
    assert lines == [f"store64(out, {text});"]


@pytest.mark.parametrize("target", ["portable", "avx2"])
def test_a_shift_across_words(target):
    def kernel(k, out, a):
        size = k.target.vector_size
        out.store(0, a.load(0, size) >> 5 | a.load(8, size) << 59)

    assert printed(kernel, target) == ["vstore(out, vshr_pair(vload(a), vload(a + 8), 5));"]


def test_a_word_is_repeated_without_a_buffer():
    lines = printed(lambda _, out, a: out.store(0, repeat_word(a.load_word(0) ^ 1)))
    assert lines == ["vstore(out, vrepeat64(load64(a) ^ 1));"]


@pytest.mark.parametrize(("step", "is_fill"), [(16, True), (32, False)])
def test_a_loop_is_a_fill_only_if_it_leaves_no_gap(step, is_fill):
    def kernel(k, out, _):
        with k.loop("at", 150, step) as at:
            out.part(8).store(at, k.zero(16))
        out.store_word(168, k.number(0))

    assert (printed(kernel) == ["set_bytes(out + 8, 0, 168);"]) == is_fill


def test_one_pass_is_no_loop_and_a_known_variable_is_a_number():
    def kernel(k, out, a):
        start = k.variable("start", 24, secret=False)
        with k.loop("i", 8, 8) as i:
            out.store_word(i, a.load_word(start.get()))
            start.set(start.get() + 8)

    assert printed(kernel) == ["store64(out, load64(a + 24));"]


def test_a_loop_of_no_pass_is_left_out():
    def kernel(k, out, a):
        with k.loop("i", 0) as i:
            out.store_word(i, a.load_word(8))
        out.store_word(0, a.load_word(0))

    assert printed(kernel) == ["store64(out, load64(a));"]


def test_an_offset_is_from_the_smallest_named_part_that_holds_it():
    def kernel(_, out, a):
        sigma = a.part(100).named("rest").part(50, 16).named("sigma")
        out.store_word(0, sigma.load_word(8))
        out.store_word(8, a.load_word(160))

    assert printed(kernel) == [
        "enum { rest_at = 100 }; /* 156 bytes of a */",
        "enum { sigma_at = 150 }; /* 16 bytes of a */",
        "store64(out, load64(a + sigma_at + 8));",
        "store64(out + 8, load64(a + rest_at + 60));",
    ]


def test_a_long_line_breaks_between_arguments():
    first, second = "a" * 40, "b" * 40 + " & " + "c" * 40
    assert [*wrapped_code(f"f({first}, {second});", "")] == [f"f({first},", f"  {second});"]


def test_each_function_of_a_ring_has_a_contract_and_no_prefix():
    flags = {"r": 257, "targets": ["avx2", "avx2-vpclmul"], "forms": ["intrinsics"]}
    files = render_bundle(make_plan(load_scheme(Request(None, flags))))
    for ending in ("_portable.c", "_common_c.inc"):
        (text,) = (text.decode() for path, text in files.items() if path.endswith(ending))
        functions = re.findall(r"(?ms)^([^\n]*)\n\w[^\n;]*\([^;{]*\{\n(.*?)^\}", text)
        assert len(functions) == text.count("\n}\n") > 4
        for above, body in functions:
            assert above.endswith("*/")
            assert "fw_r257" not in body
            assert max(map(len, body.splitlines())) <= 100


def test_the_comment_on_a_ternary_macro_is_its_formula():
    def kernel(k, out, a):
        terms = [a.load(64 * i, 64) for i in range(3)]
        for table in range(256):
            out.store(0, terms[0].apply("ternary", *terms[1:], table))
            k.note("No pass merges stores across a note.")

    comments = re.findall(r"#define vlogic_(..)\(.*/\* (.*) \*/", compiled_c(kernel, "avx512"))
    assert len(comments) > 200
    for table, formula in comments:
        value = eval(formula, dict(zip("abc", TERNARY_COLUMNS, strict=True)))
        assert value % 256 == int(table, 16)
