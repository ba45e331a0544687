"""Time the trials of `fwgen dfr` beside liboqs's decapsulations, in one process.

Needs what scripts/build-liboqs does.
"""

import argparse
import ctypes
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from building import ROOT, TARGETS, output_of, print_machine, require_tools, run_command
from options import LEVELS, count

from fwgen.lab.dfr.program import make_program
from fwgen.lab.dfr.subject import load_subject
from fwgen.lab.library import build_library
from fwgen.params.load import Request

TRIALS_A_ROUND, DECAPSULATIONS_A_ROUND = 64, 4
LARGEST_KEY_BYTES = 1 << 15
NOTES = """\
Trial:    sampling a key and an error, the syndrome, decoding and judging; each has new inputs
liboqs:   its release build, on the path that it chooses here
Times:    microseconds of this thread, the median of {rounds} interleaved rounds
"""

Round = Callable[[int], int]  # takes its number, and gives the operations that it did


class TrialJob(ctypes.Structure):
    """As in trial.h."""

    _fields_ = (
        ("seed", ctypes.c_uint64),
        ("weight", ctypes.c_uint32),
        ("line", ctypes.c_uint32 * 2),
        ("decoder", ctypes.c_void_p),
    )


def decapsulations(liboqs: ctypes.CDLL, level: str) -> Round:
    keypair, encaps, decaps = (
        liboqs[f"OQS_KEM_bike_l{level}_{name}"] for name in ("keypair", "encaps", "decaps")
    )
    pk, sk, ct, sent, received = (ctypes.create_string_buffer(LARGEST_KEY_BYTES) for _ in range(5))
    if (
        keypair(pk, sk)
        or encaps(ct, sent, pk)
        or decaps(received, ct, sk)
        or sent.raw != received.raw
    ):
        raise SystemExit("liboqs's key exchange failed")

    def run(_number: int) -> int:
        for _ in range(DECAPSULATIONS_A_ROUND):
            decaps(received, ct, sk)
        return DECAPSULATIONS_A_ROUND

    return run


def trials_by_target(level: str, targets: list[str], folder: Path) -> dict[str, Round]:
    subject = load_subject(Request(f"bike-l{level}", {"targets": targets}), None, "a benchmark")
    library = ctypes.CDLL(str(build_library(make_program(subject).files, folder)))
    job, records = TrialJob(0, subject.report.t), (ctypes.c_uint32 * TRIALS_A_ROUND)()

    def on(target: bytes) -> Round:
        def run(number: int) -> int:
            library.dfr_use_target(target)
            first = ctypes.c_uint64(number * TRIALS_A_ROUND)
            library.trial_run(records, ctypes.byref(job), first, TRIALS_A_ROUND)
            if any(record & 3 for record in records):
                raise SystemExit("a trial failed to decode")
            return TRIALS_A_ROUND

        return run

    return {
        name: on(name.encode()) for name in targets if not library.dfr_use_target(name.encode())
    }


def median_microseconds(contenders: dict[str, Round], rounds: int) -> dict[str, float]:
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    order = random.Random(1)
    for number in range(rounds):
        for name in order.sample(list(contenders), len(contenders)):
            start = time.thread_time()
            done = contenders[name](number)
            samples[name].append(1e6 * (time.thread_time() - start) / done)
    return {name: median(times) for name, times in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/dfr", description=__doc__)
    parser.add_argument("--level", nargs="+", choices=LEVELS, default=["1"], help="default: 1")
    parser.add_argument("--target", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--rounds", type=count, default=101, help="default: %(default)s")
    arguments = parser.parse_args()
    require_tools("cargo", "ninja")
    liboqs = ctypes.CDLL(output_of(ROOT / "scripts" / "build-liboqs").strip())
    liboqs.OQS_init()
    print_machine()
    print(NOTES.format(rounds=arguments.rounds))
    print("set      target          trial  trials/s  liboqs decaps  ratio")
    for level in arguments.level:
        with tempfile.TemporaryDirectory() as folder:
            ours = trials_by_target(level, arguments.target, Path(folder))
            contenders = {**ours, "liboqs": decapsulations(liboqs, level)}
            times = median_microseconds(contenders, arguments.rounds)
        theirs = times.pop("liboqs")
        for target, each in times.items():
            row = f"bike-l{level}  {target:13} {each:7.1f} {1e6 / each:9.0f} {theirs:14.1f}"
            print(f"{row} {theirs / each:5.1f}x", flush=True)


if __name__ == "__main__":
    run_command(main)
