"""Put random parameter sets through `fwgen verify`, one at a time.

Each set's parameter file and result are kept in the folder. The same command again skips the sets
that have passed, so it resumes a sweep, or tries the failures after a mend.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

import tomlkit

from fwgen.errors import InputError
from fwgen.params.load import Request, load_scheme
from fwgen.plan import make_plan
from sweep.sets import candidate, kind_of

CHECKOUT = Path(__file__).parents[2]
MOST_ATTEMPTS = 50


@dataclass(frozen=True)
class Result:
    parameters: str
    commit: str
    cpu_seconds: float
    faults: list[str]
    runs: list[str]  # those that passed


def write_valid_set(seed: int, number: int, file: Path) -> None:
    """A planner that crashes on a set is left for `fwgen verify` to show."""
    for attempt in itertools.count():
        file.write_text(tomlkit.dumps(candidate(seed, number, attempt)))
        try:
            make_plan(load_scheme(Request(str(file))))
        except InputError:
            if attempt < MOST_ATTEMPTS:
                continue
        except Exception:  # noqa: BLE001
            pass
        return


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _output_of(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def verify(file: Path) -> Result:
    commit = _output_of("git", "-C", CHECKOUT, "describe", "--always", "--dirty").stdout.strip()
    start = _cpu_seconds()
    done = _output_of(sys.executable, "-m", "fwgen", "verify", "--json", "--scheme", file)
    faults, runs = findings(done)
    return Result(file.read_text(), commit, round(_cpu_seconds() - start, 1), faults, runs)


def findings(done: subprocess.CompletedProcess[str]) -> tuple[list[str], list[str]]:
    """The faults, and the runs that passed."""
    try:
        report = json.loads(done.stdout)
    except ValueError:
        return [f"status {done.returncode}: {done.stderr[-2000:].strip()}"], []
    faults, passed = [], []
    for run in report["runs"]:
        name = f"{run['target']} as {run['form']}" + " (emulated)" * run["emulated"]
        faults += (f"{name}: {each['test']}: {each['message']}" for each in run["failures"])
        if run["outcome"] == "passed":
            passed.append(name)
    if not faults and (done.returncode or not passed):
        faults.append(f"status {done.returncode}, after {len(passed)} runs that passed")
    return faults, passed


def earlier_pass(file: Path) -> Result | None:
    try:
        result = Result(**json.loads(file.with_suffix(".json").read_text()))
    except (OSError, ValueError, TypeError):  # absent, or cut short by a kill
        return None
    return result if result.parameters == file.read_text() and not result.faults else None


def print_summary(results: dict[int, Result]) -> None:
    def counts(names: list[str]) -> str:
        return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common())

    failed = [str(number) for number, result in results.items() if result.faults]
    seconds = sum(result.cpu_seconds for result in results.values())
    print(f"\nSets:    {counts([kind_of(number) for number in results])}")
    print(f"Runs:    {counts([run for result in results.values() for run in result.runs])}")
    print(f"Commits: {counts([result.commit for result in results.values()])}")
    print(f"{len(results) - len(failed)} of {len(results)} passed, in {seconds:.0f} CPU seconds")
    if failed:
        print(f"FAILED: {' '.join(failed)}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/sweep", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="default: 1")
    parser.add_argument("--count", type=int, default=300, help="default: 300")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="just these sets")
    parser.add_argument("--folder", type=Path, help="default: build/sweep")
    arguments = parser.parse_args()
    folder = arguments.folder or CHECKOUT / "build" / "sweep"
    numbers = arguments.only or range(arguments.count)
    if not numbers or min(numbers) < 0:
        parser.error("give a count above 0, or the numbers of sets, which start at 0")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make {folder}: {error.strerror}")

    results = {}
    for number in numbers:
        file = folder / f"seed{arguments.seed}-set{number}.toml"
        write_valid_set(arguments.seed, number, file)
        if not (result := earlier_pass(file)):
            result = verify(file)
            file.with_suffix(".json").write_text(json.dumps(asdict(result), indent=2))
            outcome = f"FAILED: fwgen verify --scheme {file}" if result.faults else "passed"
            print(f"{number:4} {kind_of(number):10} {result.cpu_seconds:5.1f} s  {outcome}")
            print(*(f"     {fault}\n" for fault in result.faults[:2]), sep="", end="", flush=True)
        results[number] = result
    print_summary(results)
    return int(any(result.faults for result in results.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        print("\nInterrupted. The same command resumes the sweep.", file=sys.stderr)
        sys.exit(130)
