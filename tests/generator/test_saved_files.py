"""Files as people save them, through the command. test_params.py has the reader's single rules."""

import csv
import math
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from fwgen.cli.main import main
from fwgen.errors import InputError
from fwgen.params.load import Request, load_scheme

CLEAN = """\
# Paramètres d'été
r = 523
w = 14
t = 8
kem = "bike"
masking_order = 1
targets = ["avx2-vpclmul", "cortex-m4"]

[ring.avx2-vpclmul]
karatsuba_depth = 1

[decoder]
threshold_base = 3.5
threshold_slope = 0.015
vartime = true

[samplers.short_key]
L = 61
W = 20
output = "packed-ternary"
secret_seed = false
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(content, file="my.toml"):
    Path(file).write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def load(content):
    return load_scheme(Request(save(content)))


def fwgen(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False, color=True)
    assert result.exit_code == status, result.output
    return result


def refusal(content, file="my.toml"):
    result = fwgen("--scheme", save(content, file), status=2)
    assert result.stdout == ""
    assert list(Path().iterdir()) == [Path(file)]
    return result.stderr


HABITS = {
    "capitals": lambda text: text.upper().replace("\nW", "\nw", 1),
    "title case": lambda text: text.replace("true", "True").replace("kem", "Kem"),
    "- for _": lambda text: text.replace("_", "-"),
    "_ for -": lambda text: text.replace("-", "_"),
    "whole floats": lambda text: re.sub(r"(?m)(= \d+)$", r"\1.0", text),
    "quotes": lambda text: re.sub(r"(?mi)= ([\d.]+|true|false)$", r'= "\1"', text),
    "single quotes": lambda text: text.replace('"', "'"),
    "comments": lambda text: text.replace("\n", '  # "é" [x\n'),
    "tabs": lambda text: text.replace(" = ", "\t=\t"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "no last newline": str.rstrip,
}
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from(list(HABITS)), unique=True),
    st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    st.sampled_from(ENCODINGS),
)
def test_any_mix_of_habits_reads_as_the_clean_file(habits, line_end, encoding):
    text = CLEAN
    for habit in habits:
        text = HABITS[habit](text)
    read, clean = load(text.replace("\n", line_end).encode(encoding)), load(CLEAN)
    assert (read, read.origins) == (clean, clean.origins)


def test_the_code_is_the_same_to_the_byte():
    clean = 'r = 67\ntargets = ["portable"]\nonly = ["poly_mul"]\n'
    fwgen("--scheme", save(clean))
    messy = "# été\r\nR = \"67.0\"\r\nTargets = ['PORTABLE']\r\nONLY = 'Poly-Mul'"
    for encoding in ("utf-16", "utf-8-sig", "latin-1"):
        fwgen("--scheme", save(messy.encode(encoding)), "--check")
    fwgen("--scheme", save(clean.replace("67", "71")), "--check", status=1)


def test_every_fault_comes_at_once_with_its_line_and_remedy():
    faults = {
        "```toml": "Markdown",
        "r = 12,323": "no separators",
        "w = 71": "d = 71",
        'targets = ["avx2"': "both brackets",
        'prefx = "a"': "Did you mean prefix?",
        "host_sha3 = yes": "true or false",
        "decoder.threshold_base = 13,53": "with a point",
        "t: 134": "key = value",
    }
    lines = refusal("\r\n".join(faults).encode("utf-16")).splitlines()
    places = [line.partition(": ")[0] for line in lines[::2]]
    assert places == [f"my.toml:{n + 1}" for n in range(len(faults))]
    for remedy, line in zip(faults.values(), lines[1::2], strict=True):
        assert remedy in line


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"# r = 5\r\n"])
def test_an_empty_file(content):
    assert refusal(content).startswith("my.toml:1: there is nothing to generate")


def samplers(count):
    return "".join(f"[samplers.s{n}]\nL = 9\nW = 2\n" for n in range(count))


@pytest.mark.parametrize(
    ("content", "most"),
    [
        ("r = {}".format, 2**18 - 1),
        ("L = {}\nW = 2".format, 2**19),
        ("r = 523\nd = {}".format, 255),
        ("[samplers.a]\nL = 9\nq = {}".format, 2**16 - 1),
        ("L = 9\nW = 2\nmasking_order = {}".format, 15),
        (samplers, 64),
        (lambda size: "r = 5\n".ljust(size, "#"), 2**20),
    ],
)
def test_each_limit_is_exact(content, most):
    assert load(content(most)).name == "my"
    assert refusal(content(most + 1)).startswith("my.toml")


def test_reading_stops_early_in_a_file_of_inline_tables():
    def line(n):
        return "samplers = {" + ", ".join(f"s{n}x{i} = {{}}" for i in range(100)) + "}\n"

    assert "my.toml:21: the file has too many keys" in refusal("".join(map(line, range(500))))


@pytest.mark.parametrize("stem", ["=1+1", "..", "a*b", "$(a)", "a\nb", "a\x1b[2Jb", "-o", "表"])
def test_a_files_name_becomes_no_code_path_or_escape(stem):
    file = f"./{stem}.toml"
    assert refusal("r = 1", file).replace("\n", "", 2).isprintable()
    scheme = load_scheme(Request(save("r = 5", file)))
    assert re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", scheme.name)
    assert scheme.prefix.isidentifier()


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", "\\t=a", "a,=b", "../a", "a*/"])
def test_a_samplers_name_cannot_be_a_formula(name):
    file = save(f'[samplers."{name}"]\nL = 9\nW = 2')
    result = fwgen("explore", "--scheme", file, "--csv", status=2)
    assert (result.stdout, "cannot name a sampler" in result.stderr) == ("", True)


def test_no_cell_of_a_csv_is_a_formula():
    file = save("[samplers.sum]\nL = 97\nW = 20", "=cmd.toml")
    for arguments in (("--scheme", file), ("--r", "500:530", "--w", "14", "--t", "8")):
        _, *rows = csv.reader(fwgen("explore", *arguments, "--csv").stdout.splitlines())
        assert rows
        for cell in (cell for row in rows for cell in row):
            assert re.fullmatch(r"([A-Za-z][\w-]*)?", cell) or math.isfinite(float(cell))


KEYS = [
    *("r", "w", "d", "t", "L", "W", "kem", "base", "name", "revision", "targets", "only", "api"),
    *("masking_order", "symmetric", "ring.toom", "ring.avx2.leaf", "hardware.width"),
    *(f"hqc.{key}" for key in ("w", "wr", "n1", "k", "copies")),
    *(f"decoder.{key}" for key in ("algorithm", "threshold", "threshold_value", "threshold_base")),
    *(f"decoder.{key}" for key in ("reduced_weight", "fake_indices", "vartime", "iterations")),
    *(f"samplers.key.{key}" for key in ("L", "W", "q", "method", "standard", "plus", "output")),
    *(f"samplers.short_key.{key}" for key in ("W", "q", "standard", "method", "widen", "bound")),
]
VALUES = [
    *("0", "1", "2", "3", "14", "255", "523", "-1", "2.5", "inf", "true", "[]", "[3, 4]", "{}"),
    *("[[1]]", "[{a = 1}]", "2025-08-22", "07:32:00", '""', '"\\u001b"'),
    *(f'"{word}"' for word in ("auto", "none", "bike", "hqc", "hqc-1", "bike-l1", "fixed", "sort")),
    *(f'"{word}"' for word in ("bitflip", "ntru-hps", "ml-dsa", "comparison", "verilog", "nist")),
]
STARTS = ["", 'base = "bike-l1"\n', 'base = "hqc-1"\n', "r = 523\nw = 14\nt = 8\n"]


def assert_a_scheme_or_an_error_in_words(content, assignments=()):
    try:
        said = [load_scheme(Request(save(content), {}, assignments)).command]
    except InputError as error:
        said = [text for each in error.problems for text in (each.place, each.fact, each.remedy)]
    assert said
    assert all(text and text.replace("\n", "").isprintable() for text in said)


pairs = st.lists(st.tuples(st.sampled_from(KEYS), st.sampled_from(VALUES)), max_size=4)


@settings(max_examples=300)
@given(st.sampled_from(STARTS), pairs, pairs)
def test_fuzz_with_real_keys(start, in_file, on_command_line):
    content = start + "".join(f"{key} = {value}\n" for key, value in in_file)
    assert_a_scheme_or_an_error_in_words(content, list(map("=".join, on_command_line)))


damage = st.tuples(st.integers(0, 2 * len(CLEAN)), st.integers(0, 12), st.binary(max_size=3))


@settings(max_examples=300)
@given(st.sampled_from(["utf-8", "utf-16"]), st.lists(damage, min_size=1, max_size=4))
def test_fuzz_with_a_damaged_file(encoding, edits):
    content = bytearray(CLEAN.encode(encoding))
    for place, removed, inserted in edits:
        at = place % len(content)
        content[at : at + removed] = inserted
    assert_a_scheme_or_an_error_in_words(bytes(content))
