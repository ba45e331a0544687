"""Runs a bundle's C on an emulated core. Every secret must give the same blocks and addresses."""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from fwgen.lab.audit.builds import DRIVERS, Build, Workshop
from fwgen.lab.audit.cases import Case, cases_of
from fwgen.lab.audit.cores import BARE, Core, core_of, emulator_of
from fwgen.lab.audit.driver import answers, build_bare_driver, never_successful
from fwgen.lab.audit.exchange import genuine_exchange
from fwgen.lab.audit.manifest import Bundle
from fwgen.lab.audit.report import Result

# In the first round the answers are right. Only its keys and ciphertexts are genuine.
_SECRETS = ("random", "another", "zeros", "ones")
_PLACES_SHOWN = 3
_COUNT, _BLOCK = struct.Struct("<Q"), struct.Struct("<5Q")


class Block(NamedTuple):
    """As in drivers/blocks_plugin.c."""

    start: int
    instructions: int
    runs: int
    successors: int
    addresses: int


@dataclass(frozen=True)
class Followed:
    """One call: the driver's line of results, and the blocks that ran, in order of first use."""

    answer: str
    blocks: list[Block]


def check_target_blocks(workshop: Workshop, bundle: Bundle, build: Build, target: str) -> Result:
    return check_blocks(workshop, bundle, build, core_of(target), target)


def check_blocks(
    workshop: Workshop, bundle: Bundle, build: Build, core: Core, target: str = "portable"
) -> Result:
    """`build` is from cores.cross_build."""
    first, *others = (_round(bundle, secrets) for secrets in _SECRETS)
    if not first:
        return Result()
    # A program's first call also asks what the processor has, and so cannot be compared.
    skipped = int(target != "portable")
    first, *others = (each[:skipped] + each for each in (first, *others))
    program = build_for_core(workshop, bundle, build, len(first), target)
    run = partial(follow, workshop, bundle, core, program, target=target)

    def answer(case: Case) -> str:
        return run([case])[0].answer

    exchange = genuine_exchange(bundle, answer)
    first = [case.with_values(exchange) for case in first]
    calls = run([*chain(first, *others)])
    findings: dict[str, str] = {}
    for at, case in enumerate(first[skipped:], skipped):
        name = case.function.short_name
        if fault := _fault(workshop, program, [call.blocks for call in calls[at :: len(first)]]):
            findings.setdefault(name, f"{name} {fault}")
    lines = [call.answer for call in calls[: len(first)]]
    return Result([*findings.values()], never_successful(first, lines))


def _round(bundle: Bundle, secrets: str) -> list[Case]:
    return [case for f in bundle.subjects for case in cases_of(bundle, f, secrets, brief=True)]


def build_for_core(
    workshop: Workshop, bundle: Bundle, build: Build, calls_in_round: int, target: str = "portable"
) -> Path:
    """It is all C, since assembly cannot replay what it reveals."""
    observer = replace(build, switches=(f"-DCALLS_IN_ROUND={calls_in_round}",))
    replay = workshop.compile(None, BARE / "replay.c", observer)
    flags = build.flags if build.is_all_c else f"{build.flags} -DFW_NO_ASM"
    kernels = replace(build, flags=flags, declassifier=DRIVERS / "replay.h")
    return build_bare_driver(workshop, bundle, kernels, target, replay)


def follow(
    workshop: Workshop,
    bundle: Bundle,
    core: Core,
    program: Path,
    calls: Sequence[Case],
    *,
    target: str = "portable",
) -> list[Followed]:
    """A bare program reads no arguments, and must choose the target by itself."""
    command = [*emulator_of(workshop, core), program]
    with TemporaryDirectory(dir=workshop.folder) as name:
        folder, processes = Path(name), workshop.processes
        lines = answers(command, bundle, target, calls=calls, cwd=folder, processes=processes)
        summaries = _summaries((folder / "blocks").read_bytes())
    return [Followed(*pair) for pair in zip(lines, summaries, strict=True)]


def _summaries(data: bytes) -> Iterator[list[Block]]:
    end = 0
    while end < len(data):
        start = end + _COUNT.size
        end = start + _BLOCK.size * _COUNT.unpack_from(data, end)[0]
        yield list(map(Block._make, _BLOCK.iter_unpack(data[start:end])))


def _fault(workshop: Workshop, program: Path, calls: list[list[Block]]) -> str | None:
    """The calls differ only in their secrets."""
    first, *others = calls
    pairs = [
        (block, twins[block.start])
        for other in others
        if other != first and (twins := {block.start: block for block in other})
        for block in first
        if block.start in twins
    ]
    if forks := [(a, b) for a, b in pairs if a.successors != b.successors]:
        # A block that ran more often may only lie beyond the branch.
        causes = [a for a, b in forks if a.runs == b.runs] or [a for a, _ in forks]
        return f"takes a path that depends on its secrets, in {_places(workshop, program, causes)}"
    if users := [a for a, b in pairs if a != b]:
        places = _places(workshop, program, users)
        return f"uses an address that depends on its secrets, in {places}"
    return None


def _places(workshop: Workshop, program: Path, blocks: list[Block]) -> str:
    return ", ".join([*dict.fromkeys(routines_of(workshop, program, blocks))][:_PLACES_SHOWN])


def routines_of(workshop: Workshop, program: Path, blocks: list[Block]) -> list[str]:
    """The host's nm reads any ELF file. Arm's marks of code and data are no functions."""
    rows = map(str.split, workshop.run("nm", "--defined-only", program).splitlines())
    starts = sorted(
        (int(row[0], 16) & ~1, row[2])
        for row in rows
        if row[1] in "tT" and len(row) > 2 and not row[2].startswith(("$", ".L"))
    )
    return [starts[bisect_right(starts, b.start, key=lambda s: s[0]) - 1][1] for b in blocks]
