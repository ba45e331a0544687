import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from bench import options
from bench.builds import BUILD, ROOT, generate
from bench.pipelines import Model, disassembled, straight_runs
from bench.tables import Table, pivot, whole
from fwgen.lab.audit.blocks import Block, follow, routines_of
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

Routines = dict[str, list[Block]]  # by symbol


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
@options.several("--core", None, "Model those routines' cycles on these, as in neoverse-v2.")
@click.option("--llvm-mca", default="llvm-mca-22", help="The program that has the cores' models.")
@options.cflags
def instructions(
    *,
    schemes: list[str],
    targets: list[str],
    functions: list[str],
    routines: int,
    cores: list[str],
    llvm_mca: str,
    cflags: str,
) -> Iterator[Table]:
    """Count the AArch64 instructions of one call, under QEMU. These are not times.

    A count includes the dispatch, the wipes, and the C library's memset. The compiler is GCC.
    A model assumes that the core has the target's instructions, and that nothing misses a cache.
    """
    if cores and not routines:
        raise click.UsageError("--core models the routines that are listed. Add --routines 8.")
    tools = {_CORE.family.gcc: _CORE.family.package, "qemu-aarch64": "qemu-user"}
    for tool, package in (tools | ({llvm_mca: "llvm-22"} if cores else {})).items():
        if not shutil.which(tool):
            raise click.ClickException(f"{tool} is not on PATH; Debian has it in {package}")
    (folder := BUILD / "aarch64").mkdir(parents=True, exist_ok=True)
    workshop, cells, models = Workshop(folder), [], [Model(llvm_mca, core) for core in cores]
    for scheme in schemes:
        generated = generate(scheme, targets, {"only": functions})
        bundle = Bundle(generated.folder)
        try:
            build = Build(_CORE.family.gcc, cflags)
            program = build_driver(workshop, bundle, build, _OBSERVER, ["-static"])
            runs = {each: _followed(workshop, bundle, program, each, functions) for each in targets}
        except ToolError as error:
            raise click.ClickException(str(error)) from None
        code = disassembled(program) if cores else {}
        for target, by_function in runs.items():
            for name, ran in by_function.items():
                total = sum(map(_count, ran.values()))
                cells.append(((generated.label, target), name, f"{total:,}"))
                hot = dict(sorted(ran.items(), key=lambda each: -_count(each[1]))[:routines])
                yield _listed(f"{generated.label}, {target}: {name}", hot, code, models)
    yield pivot("Instructions", ["Scheme", "Target"], cells)


def _count(blocks: list[Block]) -> int:
    return sum(block.instructions * block.runs for block in blocks)


def _listed(title: str, hot: Routines, code: dict[int, str], models: Sequence[Model]) -> Table:
    """The C library chooses its code by QEMU's processor, so no model is asked about it."""
    own = [symbol for symbol in hot if models and not symbol.startswith("_")]
    runs = [straight_runs(code, hot[symbol]) for symbol in own]
    cycles = [dict(zip(own, whole(*model.cycles(runs)), strict=True)) for model in models]
    rows = [
        [
            re.sub(r".*?_do_", "", symbol),
            *whole(min(blocks).runs, _count(blocks)),
            *(each.get(symbol, "") for each in cycles),
        ]
        for symbol, blocks in hot.items()
    ]
    heading = ["Routine", "Calls", "Instructions", *(f"Cycles, {each.core}" for each in models)]
    return Table(title, heading, rows)


def _followed(
    workshop: Workshop, bundle: Bundle, program: Path, target: str, functions: list[str]
) -> dict[str, Routines]:
    def answer(case: Case) -> str:
        return follow(workshop, bundle, _CORE, program, [case], target=target)[0].answer

    exchange, ran = genuine_exchange(bundle, answer), dict[str, Routines]()
    for function in (each for each in bundle.functions if each.short_name in functions):
        # The first time, the dispatcher also asks what the processor has.
        calls = [case.with_values(exchange) for case in cases_of(bundle, function, brief=True)] * 2
        blocks = follow(workshop, bundle, _CORE, program, calls, target=target)[-1].blocks
        routines = ran[function.short_name] = defaultdict(list)
        for block, symbol in zip(blocks, routines_of(workshop, program, blocks), strict=True):
            routines[symbol].append(block)
    return ran
