import ctypes
import random
import time
from collections.abc import Callable, Iterator
from statistics import median

import click

import fwgen
from bench import options, peer
from bench.builds import generate
from bench.tables import Table
from bench.timing import print_conditions
from fwgen.lab.bench.inputs import Inputs
from fwgen.lab.dfr.program import make_program
from fwgen.lab.dfr.subject import load_subject
from fwgen.lab.library import build_library, load_shared
from fwgen.lab.tools import work_folder

_TRIALS_A_ROUND, _DECAPSULATIONS_A_ROUND = 64, 4

Round = Callable[[int], int]  # takes its number, and gives the operations that it did


class _TrialJob(ctypes.Structure):
    """As in trial.h."""

    _fields_ = (
        ("seed", ctypes.c_uint64),
        ("weight", ctypes.c_uint32),
        ("line", ctypes.c_uint32 * 2),
        ("decoder", ctypes.c_void_p),
    )


@click.command()
@options.several("--scheme", ["bike-l1"], "Presets of BIKE.")
@options.targets
@options.rounds(101)
def dfr(schemes: list[str], targets: list[str], rounds: int) -> Iterator[Table]:
    """Time the trials of `fwgen dfr` beside decapsulations on liboqs's best path.

    A trial samples a new key and error, makes the syndrome, decodes it and judges the result.
    Needs x86-64 Linux, and what `bike` does there.
    """
    peer.require()
    print_conditions("-O2", rounds)
    rows = []
    for scheme in schemes:
        contenders = {"liboqs": _decapsulations(scheme), **_trials(scheme, targets)}
        times = _median_microseconds(contenders, rounds)
        theirs = times.pop("liboqs")
        for target, each in times.items():
            figures = f"{each:.1f}", f"{1e6 / each:,.0f}", f"{theirs:.1f}", f"{theirs / each:.1f}"
            rows.append([f"`{target}`", f"`{scheme}`", *figures])
    heading = ["Target", "Scheme", "Trial", "Trials a second", "liboqs's decapsulation", "Ratio"]
    yield Table("Microseconds of this thread", heading, rows, "dfr")


def _decapsulations(scheme: str) -> Round:
    library = peer.library_like(generate(scheme, [options.PORTABLE]).manifest)
    if not library or "decaps" not in library.functions:
        raise click.UsageError(f"liboqs has no {scheme}. Name one of BIKE's three levels.")
    inputs = Inputs(library)
    call = inputs.call("decaps")
    peer.confirmed(call, peer.path_against(options.targets_here()[0]))
    if call.run()["ss"] != inputs.call("encaps").run()["ss"]:
        raise click.ClickException("liboqs's key exchange failed")

    def run(_number: int) -> int:
        for _ in range(_DECAPSULATIONS_A_ROUND):
            call.function.native(*call.words)
        return _DECAPSULATIONS_A_ROUND

    return run


def _trials(scheme: str, targets: list[str]) -> dict[str, Round]:
    subject = load_subject(fwgen.scheme(scheme, targets=targets), None, "a benchmark")
    with work_folder() as folder:
        library = load_shared(build_library(make_program(subject).files, folder))
    job, records = _TrialJob(0, subject.report.t), (ctypes.c_uint32 * _TRIALS_A_ROUND)()

    def on(target: str) -> Round:
        def run(number: int) -> int:
            refused = library.dfr_use_target(target.encode())
            first = ctypes.c_uint64(number * _TRIALS_A_ROUND)
            library.trial_run(records, ctypes.byref(job), first, _TRIALS_A_ROUND)
            if refused or any(record & 3 for record in records):
                raise click.ClickException(f"a trial on {target} failed")
            return _TRIALS_A_ROUND

        return run

    return {target: on(target) for target in targets}


def _median_microseconds(contenders: dict[str, Round], rounds: int) -> dict[str, float]:
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    order = random.Random(1)
    for number in range(rounds):
        for name in order.sample(list(contenders), len(contenders)):
            start = time.thread_time()
            done = contenders[name](number)
            samples[name].append(1e6 * (time.thread_time() - start) / done)
    return {name: median(times) for name, times in samples.items()}
