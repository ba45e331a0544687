"""Model the masked samplers' cycles on a Cortex-M4, beside Tables 8 and 9 of Krausz et al.

The generated assembly runs under Unicorn. An instruction costs what lab/cortex_m4/thumb.py says,
with no wait states, each 32-bit mask 40 cycles, and the coins nothing. Exits with 1 if a goal is
missed. Needs Debian's build-essential, gcc-arm-none-eabi, libnewlib-arm-none-eabi and python3-venv.
"""

import argparse
import csv
import json
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from fnmatch import fnmatch
from pathlib import Path

from fwgen.errors import InputError
from fwgen.lab.cortex_m4.emulator import Argument, Emulator, Noise
from fwgen.lab.leakage.subjects import Subject, build, plan_for, subjects_of
from fwgen.params.sampler import Sampler
from fwgen.plan.samplers.analysis import Analysis

MASK_WORD_CYCLES = 40
OUTPUTS = {
    "sort": "bits",
    "fisher-yates": "indices",
    "rejection": "indices",
    "bounded-rejection": "indices",
    "repeated-and": "bits",
    "comparison": "bits",
    "conversion": "indices",
    "pool-halving": "bits",
}
AVERAGED = ("rejection", "repeated-and", "pool-halving")
WITHIN_A_THIRD = ("fisher-yates", "comparison", "conversion")
GATES = ("masked_and_word", "masked_and_not_word")

Row = dict[str, str]


@dataclass(frozen=True)
class Cell:
    order: int
    set: str
    length: int
    weight: int
    method: str
    cycles: int
    ands: int
    mask_words: int
    paper_cycles: int | None
    profile: dict[str, int]

    @property
    def ratio(self) -> float | None:
        return self.paper_cycles and self.cycles / self.paper_cycles

    @property
    def misses_goal(self) -> bool:
        return (self.ratio or 0) > (1 / 3 if self.method in WITHIN_A_THIRD else 1)

    def beside_paper(self) -> str:
        ours = f"{self.cycles / 1000:,.0f}"
        if not self.paper_cycles:
            return ours
        return f"{ours} / {self.paper_cycles // 1000:,} = {self.ratio:.2f}" + "!" * self.misses_goal


@dataclass(frozen=True)
class Cost:
    """`counts` has the ANDs and the mask words, and `profile` the cycles by function."""

    counts: Counter[str]
    profile: Counter[str]
    coin_bytes: int


def paper_rows() -> list[Row]:
    lines = Path(__file__).with_name("paper.csv").read_text().splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/masked-cycles",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--set", nargs="+", default=["*"], help="such as sntrup761 or 'bike-*'")
    parser.add_argument("--method", nargs="+", choices=OUTPUTS, default=list(OUTPUTS))
    parser.add_argument("--order", nargs="+", type=int, choices=(1, 2), default=[1, 2])
    parser.add_argument("--runs", type=int, default=30, help="for a mean; default: %(default)s")
    parser.add_argument("--profile", action="store_true", help="also print cycles by function")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    sets = dict.fromkeys(row["set"] for row in paper_rows())
    for pattern in arguments.set:
        if not any(fnmatch(name, pattern) for name in sets):
            parser.error(f"no set matches {pattern}; the sets are {', '.join(sets)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def has_cell(row: Row, method: str) -> bool:
    """The paper lacks pool halving, and at order 2 the other string methods too."""
    is_on_strings = method in ("repeated-and", "comparison", "pool-halving")
    return bool(row["rejection" if is_on_strings else method])


def sampler_for(row: Row, method: str) -> Sampler:
    length, weight = int(row["L"]), int(row["W"])
    return Sampler(
        method.replace("-", "_"),
        length,
        min(weight, length - weight),  # as the paper does, with no conversion back
        output=OUTPUTS[method],
        method="fisher-yates" if method == "conversion" else method,
        bound=int(row["bound"]) if method == "bounded-rejection" else None,
    )


def cost_of(emulator: Emulator, subject: Subject, seed: int) -> Cost:
    out, given, _ = subject.kernel.arguments
    source: Argument
    if given.is_generator:
        source = [Noise(seed << 8 | share) for share in range(given.shares)]
    else:
        indices = b"".join(n.to_bytes(4, "little") for n in range(subject.sampler.weight))
        source = indices.ljust(given.size, b"\0")
    if status := emulator.call(subject.symbol, bytes(out.size), source, Noise(seed)):
        sys.exit(f"{subject.symbol} returned {status}")
    *coins, mask_bytes = emulator.served
    ands = sum(count for name, count in emulator.calls.items() if name.endswith(GATES))
    counts, profile = Counter(ands=ands, mask_words=mask_bytes // 4), emulator.profile
    profile["the masks' generator"] = MASK_WORD_CYCLES * counts["mask_words"]
    return Cost(counts, profile, coins[0] if coins else 0)


def weighted_costs(
    emulator: Emulator, subject: Subject, analysis: Analysis, method: str, runs: int
) -> list[tuple[float, Cost]]:
    """Runs whose weighted sum is the expected cost."""
    if method in AVERAGED:
        return [(1 / runs, cost_of(emulator, subject, seed)) for seed in range(runs)]
    first = cost_of(emulator, subject, 0)
    if method != "comparison":
        return [(1, first)]
    # The cost is linear in the attempts, so two runs of different lengths give it at their mean.
    others = (cost_of(emulator, subject, seed) for seed in range(1, 1 << 16))
    second = next(each for each in others if abs(each.coin_bytes / first.coin_bytes - 1) > 0.4)
    share = (float(analysis.stream_bytes) - first.coin_bytes) / (
        second.coin_bytes - first.coin_bytes
    )
    return [(1 - share, first), (share, second)]


def weighted_sum(terms: list[tuple[float, Counter[str]]]) -> dict[str, int]:
    keys = dict.fromkeys(key for _, counts in terms for key in counts)
    return {key: round(sum(weight * counts[key] for weight, counts in terms)) for key in keys}


def measure(row: Row, methods: list[str], runs: int) -> Iterator[Cell]:
    order = int(row["order"])
    plan = plan_for((sampler_for(row, method) for method in methods), order)
    by_name = {subject.kernel.name: subject for subject in subjects_of(plan)}
    subjects = [
        by_name[
            f"{s.name}_indices_to_bits_masked" if m == "conversion" else f"sample_{s.name}_masked"
        ]
        for m, s in zip(methods, plan.samplers, strict=True)
    ]
    emulator = Emulator(build(plan, subjects))
    for method, subject, report in zip(methods, subjects, plan.sampler_reports, strict=True):
        costs = weighted_costs(emulator, subject, report.chosen, method, runs)
        profile = weighted_sum([(weight, cost.profile) for weight, cost in costs])
        counts = weighted_sum([(weight, cost.counts) for weight, cost in costs])
        yield Cell(
            order,
            row["set"],
            int(row["L"]),
            int(row["W"]),
            method,
            cycles=sum(profile.values()),
            ands=counts["ands"],
            mask_words=counts["mask_words"],
            paper_cycles=1000 * int(row[method]) if row.get(method) else None,
            profile=profile,
        )


def print_table(title: str, texts: list[tuple[Cell, str]]) -> None:
    methods = [method for method in OUTPUTS if any(cell.method == method for cell, _ in texts)]
    rows: dict[str, dict[str, str]] = {}
    for cell, text in texts:
        rows.setdefault(f"{cell.set} | {cell.length} | {cell.weight}", {})[cell.method] = text
    print(f"{title}\n\n| Set | L | W | {' | '.join(methods)} |")
    print("|---" * (len(methods) + 3) + "|")
    for start, row in rows.items():
        print(f"| {start} | {' | '.join(row.get(method, '') for method in methods)} |")
    print()


def print_report(cells: list[Cell], with_profile: bool) -> None:
    orders = sorted({cell.order for cell in cells})
    for order in orders:
        title = f"Order {order}, in thousands of cycles: ours, modelled / the paper's, measured"
        print_table(title, [(c, c.beside_paper()) for c in cells if c.order == order])
    print_table("Masked ANDs", [(c, f"{c.ands:,}") for c in cells if c.order == orders[0]])
    for cell in cells if with_profile else ():
        print(f"{cell.set}, {cell.method}, order {cell.order}")
        for name, cycles in Counter(cell.profile).most_common():
            print(f"{cycles:>14,} {cycles / cell.cycles:>4.0%}  {name}")
        print()
    for method in OUTPUTS:
        if compared := [cell for cell in cells if cell.method == method and cell.ratio]:
            ratios, missed = [c.ratio or 0 for c in compared], sum(c.misses_goal for c in compared)
            goal = "a third" if method in WITHIN_A_THIRD else "no more"
            verdict = f"MISSED in {missed} of {len(compared)}" if missed else "met"
            span = f"{min(ratios):.2f} to {max(ratios):.2f}"
            print(f"{method}: {span} of the paper's cycles; the goal, {goal}, is {verdict}")


def main() -> int:
    arguments, cells = parse_arguments(), list[Cell]()
    for row in paper_rows():
        methods = [m for m in OUTPUTS if m in arguments.method and has_cell(row, m)]
        is_wanted = any(fnmatch(row["set"], pattern) for pattern in arguments.set)
        if methods and is_wanted and int(row["order"]) in arguments.order:
            print(f"{row['set']} at order {row['order']}", file=sys.stderr)
            cells += measure(row, methods, arguments.runs)
    if not cells:
        print("The paper's tables have none of these methods for these sets.", file=sys.stderr)
        return 2
    if arguments.json:
        print(json.dumps([asdict(cell) for cell in cells], indent=2))
    else:
        print_report(cells, arguments.profile)
    return int(any(cell.misses_goal for cell in cells))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
