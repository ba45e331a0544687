from collections.abc import Iterator
from pathlib import Path

import click

from bench import options, peer
from bench.builds import generate
from bench.comparison import Comparison, details
from bench.tables import KEM_OPERATIONS, Table, in_thousands, pivot
from bench.timing import print_conditions
from fwgen.lab.bench.inputs import Inputs
from fwgen.lab.calls import Call
from fwgen.lab.host import this_machine


@click.command()
@options.schemes("bike-l1", "bike-l3", "bike-l5")
@options.several("--function", KEM_OPERATIONS, "To time; decode is another.")
@options.targets
@options.rounds(101)
@options.runs
@options.cflags
@options.plot
def bike(
    schemes: list[str],
    functions: list[str],
    targets: list[str],
    rounds: int,
    runs: int,
    cflags: str,
    plot: Path | None,
) -> Iterator[Table]:
    """Time BIKE beside liboqs's.

    On x86-64 Linux it needs cargo, and Debian's cmake and libclang-14-dev. Elsewhere only ours
    is timed.
    """
    print_conditions(cflags, rounds)
    comparison = Comparison(functions, targets, rounds, _checked_call, peer.path_against)
    times = comparison.times([generate(scheme, targets) for scheme in schemes], cflags, runs)
    yield details(times)

    titles = {name: KEM_OPERATIONS.get(name, name) for name in functions}
    cells = (
        (each.row, titles[each.function], in_thousands(each.ratio, each.ours)) for each in times
    )
    title = "liboqs's time over ours, and in brackets thousands of ticks"
    yield pivot(title, ["Target", "Scheme"], cells, "bike")

    cpu, compared = this_machine().cpu, [each for each in times if each.ratio]
    best = (
        ((f"`{each.bundle}`",), titles[each.function], f"{each.ratio:.1f}")
        for each in compared
        if each.target == targets[0]
    )
    yield pivot("The best target", [f"`{targets[0]}`, {cpu}"], best, "headline")
    if plot and (drawn := [each for each in compared if each.target != options.PORTABLE]):
        from bench.charts import draw_ratios

        panels = {each.function: titles[each.function] for each in drawn}
        draw_ratios(drawn, panels, f"liboqs's time over fwgen's, on {cpu}", plot)


def _checked_call(inputs: Inputs, name: str) -> Call:
    """Equal outputs would not show that every side failed alike."""
    outputs = inputs.call(name).run()
    if name.startswith("decaps") and outputs["ss"] != inputs.call("encaps").run()["ss"]:
        raise click.ClickException(f"{name} does not give the secret that was encapsulated")
    if name == "decode" and outputs["result"]:
        raise click.ClickException("decode leaves a syndrome")
    return inputs.call(name)
