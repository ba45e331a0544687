"""Cycles of AArch64 code by llvm-mca's models of pipelines. These are not times.

Each straight run is modelled alone, as if it were repeated. So every load hits the cache, no branch
is mispredicted, no load waits for a store, and calls and returns are free.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from fwgen.lab.audit.blocks import Block
from fwgen.lab.tools import output_of

INSTRUCTION_SIZE = 4
_PASSES = 40  # filling the pipeline then adds little
_LINE = re.compile(r"^ *([0-9a-f]+):\t(.*?)\s*(?://.*)?$", re.MULTILINE)
_DESTINATION = re.compile(r"[0-9a-f]+ <.*>")
_BRANCH = re.compile(r"(b|bl|br|blr|ret|[ct]bn?z)\b")
_FREE = re.compile(r"(bl|blr|ret|bti|paciasp|autiasp)\b")

Run = tuple[str, ...]


def disassembled(program: Path) -> dict[int, str]:
    """By address, as llvm-mca reads them."""
    command = "aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", program
    text = output_of(*command, remedy="Debian has it in binutils-aarch64-linux-gnu.")
    return {int(at, 16): _DESTINATION.sub(".", line) for at, line in _LINE.findall(text)}


def straight_runs(code: Mapping[int, str], blocks: Iterable[Block]) -> Counter[Run]:
    """How often each ran. QEMU's own blocks overlap, and end wherever a page does."""
    times = Counter[int]()
    for block in blocks:
        for i in range(block.instructions):
            times[block.start + INSTRUCTION_SIZE * i] += block.runs
    runs, run = Counter[Run](), list[str]()
    for at, count in sorted(times.items()):
        run += [code[at]] * (not _FREE.match(code[at]))
        if run and (_BRANCH.match(code[at]) or times[at + INSTRUCTION_SIZE] != count):
            runs[tuple(run)] += count
            run = []
    return runs


@dataclass(frozen=True)
class Model:
    llvm_mca: str
    core: str

    def cycles(self, routines: Sequence[Counter[Run]]) -> list[float]:
        distinct = [*dict.fromkeys(run for runs in routines for run in runs)]
        each = dict(zip(distinct, self._per_pass(distinct) if distinct else [], strict=True))
        return [sum(each[run] * count for run, count in runs.items()) for runs in routines]

    def _per_pass(self, runs: Sequence[Run]) -> list[float]:
        lines = (line for run in runs for line in ("# LLVM-MCA-BEGIN", *run, "# LLVM-MCA-END"))
        with TemporaryDirectory() as folder:
            (source := Path(folder, "runs.s")).write_text("".join(f"{line}\n" for line in lines))
            report = output_of(
                *(self.llvm_mca, "-mtriple=aarch64", f"-mcpu={self.core}", "-mattr=+aes,+sha3"),
                *(f"-iterations={_PASSES}", "-instruction-info=0", "-resource-pressure=0"),
                *("-json", source),
                remedy=f"Name a core that `{self.llvm_mca} -mtriple=aarch64 -mcpu=help` lists.",
            )
        regions = json.loads(report)["CodeRegions"]
        return [region["SummaryView"]["TotalCycles"] / _PASSES for region in regions]
