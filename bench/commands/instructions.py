import re
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from bench import options
from bench.builds import BUILD, ROOT, generate
from bench.tables import Table, pivot, whole
from fwgen.lab.audit.blocks import follow, routines_of
from fwgen.lab.audit.builds import Build, Workshop
from fwgen.lab.audit.cases import Case, cases_of
from fwgen.lab.audit.cores import CORES
from fwgen.lab.audit.driver import build_driver
from fwgen.lab.audit.exchange import genuine_exchange
from fwgen.lab.audit.manifest import Bundle
from fwgen.lab.audit.programs import ToolError

_CORE = CORES["aarch64"]
_TARGETS = ("neon-sha3", "neon", "portable")
_OBSERVER = [ROOT / "bench" / "native" / "marked_calls.c"]


@click.command()
@options.schemes("hqc-1-2025", "bike-l1")
@options.among("--target", _TARGETS)
@options.several("--function", ("keypair", "encaps", "decaps"), "Without the prefix.")
@click.option(
    "--routines",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Also list the N routines that take the most in each call.",
)
@options.cflags
def instructions(
    schemes: list[str], targets: list[str], functions: list[str], routines: int, cflags: str
) -> Iterator[Table]:
    """Count the AArch64 instructions of one call, under QEMU. These are not times.

    A count includes the dispatch, the wipes, and the C library's memset. The compiler is GCC.
    """
    for tool, package in {
        _CORE.family.gcc: _CORE.family.package,
        "qemu-aarch64": "qemu-user",
    }.items():
        if not shutil.which(tool):
            raise click.ClickException(f"{tool} is not on PATH; Debian has it in {package}")
    (folder := BUILD / "aarch64").mkdir(parents=True, exist_ok=True)
    workshop, cells = Workshop(folder), []
    for scheme in schemes:
        generated = generate(scheme, targets, {"only": functions})
        bundle = Bundle(generated.folder)
        try:
            build = Build(_CORE.family.gcc, cflags)
            program = build_driver(workshop, bundle, build, _OBSERVER, ["-static"])
            counts = {each: _counts(workshop, bundle, program, each, functions) for each in targets}
        except ToolError as error:
            raise click.ClickException(str(error)) from None
        for target, by_function in counts.items():
            for name, counted in by_function.items():
                cells.append(((generated.label, target), name, f"{counted.total():,}"))
                rows = [[routine, *whole(n)] for routine, n in counted.most_common(routines)]
                yield Table(f"{generated.label}, {target}: {name}", ["Routine", "Count"], rows)
    yield pivot("Instructions", ["Scheme", "Target"], cells)


def _counts(
    workshop: Workshop, bundle: Bundle, program: Path, target: str, functions: list[str]
) -> dict[str, Counter[str]]:
    """By function, and then by routine."""

    def answer(case: Case) -> str:
        return follow(workshop, bundle, _CORE, program, [case], target=target)[0].answer

    exchange, counts = genuine_exchange(bundle, answer), {}
    for function in (each for each in bundle.functions if each.short_name in functions):
        # The first time, the dispatcher also asks what the processor has.
        calls = [case.with_values(exchange) for case in cases_of(bundle, function, brief=True)] * 2
        blocks = follow(workshop, bundle, _CORE, program, calls, target=target)[-1].blocks
        counted = counts[function.short_name] = Counter[str]()
        for block, symbol in zip(blocks, routines_of(workshop, program, blocks), strict=True):
            counted[re.sub(r".*?_do_", "", symbol)] += block.instructions * block.runs
    return counts
