"""Times calls side by side, and says on what."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import median
from typing import TypeVar

import click

from fwgen.lab.bench.figures import typical_times
from fwgen.lab.host import this_machine
from fwgen.lab.timer import Entrant, counts_ticks, race

Key = TypeVar("Key")


def print_conditions(cflags: str, rounds: int) -> None:
    machine = this_machine()
    click.echo(f"CPU:      {machine.cpu}\nCompiler: {machine.compiler}, with {cflags}")
    click.echo(f"Times:    of a public function, wiping included, over {rounds} interleaved rounds")
    if not counts_ticks():
        click.echo("Ticks:    are nanoseconds on this processor")


def _ticks_by_round(entrants: Sequence[Entrant], rounds: int) -> list[list[float]]:
    """For each entrant. Without a time-stamp counter they are nanoseconds."""
    done = race(entrants, 0, rounds)
    return [[time * (done.ticks_per_nanosecond or 1) for time in own] for own in done.nanoseconds]


def median_ticks(entrants: Mapping[Key, Entrant], rounds: int) -> dict[Key, float]:
    return dict(
        zip(entrants, map(median, _ticks_by_round([*entrants.values()], rounds)), strict=True)
    )


def steady_ticks(entrants: Mapping[Key, Entrant], rounds: int) -> dict[Key, float]:
    """Medians, after each time is divided by the machine's pace in its round."""
    ticks = typical_times([_ticks_by_round([*entrants.values()], rounds)])
    return dict(zip(entrants, ticks, strict=True))


def require_functions(label: str, offered: Collection[str], names: Iterable[str]) -> None:
    if absent := [name for name in names if name not in offered]:
        raise click.UsageError(f"{label} has no {absent[0]}. It has {', '.join(offered)}.")
