"""--decoder, with the example and with decoders that go wrong."""

from pathlib import Path

import pytest

from dfr.helpers import SMALL, dfr, refusal, report
from fwgen.lab.dfr import runner

pytestmark = pytest.mark.usefixtures("_shared_builds")

EXAMPLE = Path(__file__).parents[2] / "examples" / "decoder" / "cautious.c"
HEADING = (
    "uint32_t user_decode(my_poly e[2], const my_poly *s, const uint32_t *h0, const uint32_t *h1)"
)
# One build serves every fault, since the environment chooses it.
FAULTY = f"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include "my.h"
{HEADING} {{
    const char *fault = getenv("FAULT");
    printf("h0 begins %d\\n", (int)h0[0]);
    if (fault && h0[0] == 60) {{
        if (*fault == 'c') raise(SIGSEGV);
        if (*fault == 'e') exit(0);
        for (volatile int forever = 1; forever;) {{}}
    }}
    my_decode(e, s, h0, h1);
    return 9;
}}
"""


@pytest.fixture
def faulty(tmp_path):
    (file := tmp_path / "faulty one.c").write_text(FAULTY)
    return *SMALL, "--prefix", "my", "--decoder", file


def test_the_example_decodes():
    sizes = "--r", 587, "--w", 30, "--t", 10, "--target", "portable"
    [point] = report(*sizes, "--decoder", EXAMPLE, "--trials", 300)["points"]
    assert point["failures"] < 10
    assert len(point["iterations"]) > 1


def test_a_decoder_meets_the_same_trials_and_may_print(faulty):
    [ours], [theirs] = (report(*each, "--trials", 2000)["points"] for each in (SMALL, faulty))
    for key in ("failures", "wrong_errors", "failing_trials"):
        assert theirs[key] == ours[key]
    assert list(theirs["iterations"]) == ["9"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [("crash", "crashed (segmentation"), ("exit", "exited"), ("loop", "did not return within 1 s")],
)
def test_a_fault_names_its_trial(faulty, fault, words, monkeypatch):
    monkeypatch.setattr(runner, "SECONDS_A_TRIAL", 1)
    monkeypatch.setenv("FAULT", fault)
    message = refusal(*faulty, "--workers", 1)
    assert f"faulty_one.c: user_decode {words}" in message
    assert "h0 begins 60" in message
    if fault != "loop":
        trial = message.split("--replay ")[1].split()[0]
        shown = report(*faulty, "--replay", trial)
        assert (shown["outcome"], shown["h0"][0]) == ("aborted", 60)
        assert words in dfr(*faulty, "--replay", trial).stdout


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (f"\n{HEADING} {{ return my_absent(); }}", "mine.c:2:"),
        pytest.param("int user_decode(void) { return 0; }", "conflicting", marks=pytest.mark.long),
        pytest.param("int decode(void) { return 0; }", "undefined", marks=pytest.mark.long),
    ],
)
def test_the_compilers_message_is_shown(source, words, tmp_path):
    (file := tmp_path / "mine.c").write_text(source)
    message = refusal(*SMALL, "--prefix", "my", "--decoder", file)
    assert message.startswith("mine.c: it does not build")
    assert words in message
