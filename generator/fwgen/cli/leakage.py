"""`fwgen leakage`."""

import fnmatch
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fwgen.cli.options import json_option, takes_scheme
from fwgen.cli.output import ExitStatus, print_json, print_table, print_warnings
from fwgen.errors import InputError, Problem
from fwgen.lab.tools import require_tools
from fwgen.params.load import Request, load_scheme
from fwgen.params.sampler import Sampler
from fwgen.params.scheme import Scheme
from fwgen.params.settings import match, suggest

if TYPE_CHECKING:  # these need NumPy, which is optional
    from fwgen.lab.experiment import Finding
    from fwgen.lab.subjects import Subject

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_LEAKS_SHOWN = 5
_CAVEAT = "This is a simulation: it cannot show that a chip does not leak."


@click.command()
@takes_scheme
@click.option(
    "--traces",
    type=click.IntRange(min=200),
    default=20_000,
    metavar="N",
    help="Traces in a run, half in each class. Default: 20000.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Default: 0.")
@click.option("--sampler", "names", metavar="NAME", multiple=True, help="Only this; repeatable.")
@click.option(
    "--function",
    "patterns",
    metavar="PATTERN",
    multiple=True,
    help="Only the functions that match, such as 'sample_*_masked'; repeatable.",
)
@click.option("--pairs", is_flag=True, help="Also test pairs of points within each gadget call.")
@click.option("--full-size", is_flag=True, help="Do not scale the samplers down.")
@click.option(
    "--control",
    type=click.Choice(["zero-masks", "no-clearing"]),
    help="Break the masking in this way, to see the test fail.",
)
@click.option("--plot", metavar="FILE", help=f"Draw |t| into a {', '.join(_PLOT_SUFFIXES)} file.")
@json_option
def leakage(
    request: Request,
    traces: int,
    seed: int,
    names: tuple[str, ...],
    patterns: tuple[str, ...],
    pairs: bool,
    full_size: bool,
    control: str | None,
    plot: str | None,
    as_json: bool,
) -> None:
    """Test masked Cortex-M4 code on simulated power traces."""
    scheme = load_scheme(request, rename_changed_preset=True)
    print_warnings(scheme.warnings)
    order, traces = scheme.masking_order, traces // 2 * 2
    if not order:
        raise InputError(Problem("--order", "the scheme is not masked", "Give --order 1 or above."))
    if plot is not None:
        _check_plot(Path(plot))
    require_tools("numpy", *["matplotlib"] * bool(plot))

    from fwgen.lab.assessment import THRESHOLD
    from fwgen.lab.experiment import Settings, examine
    from fwgen.lab.subjects import build, plan_for, subjects_of

    samplers, notes = _samplers(scheme, names, full_size)
    plan = plan_for(samplers, order)
    subjects = _matching(subjects_of(plan), patterns)
    title = f"{scheme.name} at order {order} on an emulated Cortex-M4, {traces} traces a run"
    title += f", with the control {control}" * bool(control)
    click.echo("\n".join((title, *notes)), err=as_json)

    program = build(plan, subjects, clearing=control != "no-clearing")
    settings = Settings(traces, seed, pairs, zero_masks=control == "zero-masks")
    findings = [
        examine(subject, program, settings, partial(_with_bar, subject.kernel.name))
        for subject in subjects
    ]
    failed = sum(not finding.passes for finding in findings)
    if as_json:
        print_json(
            {
                "name": scheme.name,
                "order": order,
                "traces": traces,
                "seed": seed,
                "pairs": pairs,
                "control": control,
                "threshold": THRESHOLD,
                "samplers": [asdict(sampler) for sampler in samplers],
                "functions": [_as_json(finding) for finding in findings],
                "passes": not failed,
            }
        )
    else:
        _report(findings)
        gaps = list(_gaps(findings, pairs))
        click.echo("\n".join(("", *gaps)))
        if failed:
            click.echo(f"FAIL: {failed} of {len(findings)} functions.")
        else:
            verdict = "PASS, but for the gaps above" if gaps else "PASS"
            click.echo(f"{verdict}: no point has |t| above {THRESHOLD} in two runs. {_CAVEAT}")
    if plot:
        _draw(findings, title, Path(plot))
    if failed:
        raise click.exceptions.Exit(ExitStatus.CHECK_FAILED)


def _check_plot(file: Path) -> None:
    if file.suffix.lower() not in _PLOT_SUFFIXES:
        remedy = f"End its name with one of {', '.join(_PLOT_SUFFIXES)}."
        raise InputError(Problem("--plot", f"the format of {str(file)!r} is not known", remedy))
    if not file.parent.is_dir():
        raise InputError(Problem("--plot", f"there is no folder {file.parent}", "Create it first."))


def _samplers(
    scheme: Scheme, names: Sequence[str], full_size: bool
) -> tuple[list[Sampler], list[str]]:
    """The samplers to build, and a line that says what became of each."""
    from fwgen.lab.scaling import scaled_down
    from fwgen.plan import make_plan

    plans = {plan.name: plan for plan in make_plan(scheme).masked}
    for name in names:
        if not match(name, plans):
            fact = f"there is no masked sampler {name!r}"
            raise InputError(Problem("--sampler", fact, suggest(name, plans, "samplers")))
    wanted = {match(name, plans) for name in names} or set(plans)
    distinct: dict[Sampler, Sampler] = {}
    notes = []
    for sampler in (each for each in scheme.samplers if each.name in wanted):
        plan = plans[sampler.name]
        used = sampler if full_size else scaled_down(sampler, plan)
        first = distinct.setdefault(replace(used, name=""), used)
        note = f"{sampler.name}: {plan.method} to {plan.output}"
        note += f", L = {used.length}, W = {used.weight}"
        if (used.length, used.weight) != (sampler.length, sampler.weight):
            note += f", scaled down from L = {sampler.length}, W = {sampler.weight}"
        notes.append(note + f"; tested as {first.name}" * (first is not used))
    return list(distinct.values()), notes


def _matching(subjects: "list[Subject]", patterns: Sequence[str]) -> "list[Subject]":
    names = [subject.kernel.name for subject in subjects]
    for pattern in patterns:
        if not fnmatch.filter(names, pattern):
            remedy = f"The functions are {', '.join(names)}."
            raise InputError(Problem("--function", f"nothing matches {pattern!r}", remedy))
    wanted = {name for pattern in patterns or "*" for name in fnmatch.filter(names, pattern)}
    return [subject for subject in subjects if subject.kernel.name in wanted]


def _with_bar(name: str, batches: Sequence[int], run: int) -> Iterator[int]:
    with click.progressbar(batches, label=f"{name}, run {run}", file=sys.stderr) as bar:
        yield from bar


def _as_json(finding: "Finding") -> dict[str, object]:
    report = {"name": finding.function, "passes": finding.passes, "fault": finding.fault}
    if (found := finding.assessment) is None:
        return {**report}
    return {
        **report,
        "points": {model: len(t) for model, t in found.t.items()},
        "greatest_t": found.peaks,
        "ends_at_opening": finding.ends_at_opening,
        "suspects": found.suspects,
        "gadget_calls": found.gadget_calls,
        "paired_calls": found.paired_calls,
        "leaks": [asdict(leak) for leak in found.leaks],
    }


def _report(findings: "list[Finding]") -> None:
    rows: list[dict[str, object]] = []
    for finding in findings:
        if found := finding.assessment:
            row = {"function": finding.function, "points": found.points, **found.peaks}
            if "pairs" in found.t:
                row["calls paired"] = f"{found.paired_calls} of {found.gadget_calls}"
            rows.append(row | {"suspects": found.suspects, "leaks": len(found.leaks)})
    if rows:
        click.echo("\nThe greatest |t| of the first run, in each model:")
        print_table([rows[0], *(row.values() for row in rows)])
    for finding in (each for each in findings if not each.passes):
        click.echo(f"\n{finding.function}: {finding.fault or 'the worst leaks'}")
        for leak in finding.assessment.leaks[:_LEAKS_SHOWN] if finding.assessment else ():
            click.echo(f"  {leak.model}, t = {leak.t[0]} and then {leak.t[1]}")
            for instruction in leak.instructions:
                click.echo(f"    {instruction}")


def _gaps(findings: "list[Finding]", pairs: bool) -> Iterator[str]:
    for finding in findings:
        if finding.ends_at_opening:
            yield f"{finding.function} was traced only until it first opens a value."
        if pairs and finding.assessment and not finding.assessment.paired_calls:
            yield f"{finding.function} calls no gadget, so no pair of its points was tested."


def _draw(findings: "list[Finding]", title: str, file: Path) -> None:
    from fwgen.lab.plot import draw

    if assessed := {each.function: each.assessment for each in findings if each.assessment}:
        try:
            draw(assessed, title, file)
        except OSError as error:
            fact = f"{file} cannot be written: {error.strerror}"
            raise InputError(Problem("--plot", fact, "Name another file.")) from None
