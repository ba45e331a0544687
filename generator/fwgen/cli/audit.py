"""The text report of `fwgen verify --constant-time`."""

from collections.abc import Iterator, Sequence
from textwrap import fill, indent

import click

from fwgen.cli.output import print_table
from fwgen.lab.audit.report import Audit, CheckReport

_FINDINGS_SHOWN = 3  # of each row; the JSON has them all


def print_audit(audit: Audit) -> None:
    rows = [(run.check, run.target, run.form, _result(run, audit)) for run in audit.runs]
    print_table([("check", "target", "form", "result"), *rows])
    for run in audit.runs:
        findings = [(build, finding) for build in run.builds for finding in build.findings]
        for build, finding in findings[:_FINDINGS_SHOWN]:
            click.echo(
                f"\n{run.check} on {run.target} as {run.form}, {build.compiler} {build.opt}:"
            )
            click.echo(indent(finding, "  "))
    gaps = [f"{gap.target} as {gap.form}: {_named(gap.functions, audit)}" for gap in audit.gaps]
    _section("Builds not made", list(_unmade(audit)))
    _section("Left out", list(_left_out(audit)))
    _section("No check of branches and addresses passed", gaps)
    _section("Not checked", audit.not_checked)
    click.echo(f"\n{audit.name} {_verdict(audit)}")


def _verdict(audit: Audit) -> str:
    if not audit.passed:
        return "FAILED"
    return "shows no leak in all that ran" if audit.functions else "has no secret to leak"


def _result(run: CheckReport, audit: Audit) -> str:
    if run.outcome == "not-run":
        return f"not run: {run.reason}"
    count = sum(build.outcome == run.outcome for build in run.builds)
    of_all = f" of {len(run.builds)}" * (count < len(run.builds))
    builds = f"{count}{of_all} build{'s' * (len(run.builds) > 1)}"
    sizes = [timing.t for build in run.builds for timing in build.timings]
    largest = f"; largest |t| {max(sizes):.1f}" if sizes else ""
    if run.outcome == "failed":
        return f"FAILED in {builds}{largest}"
    return f"passed {len(run.covered)} of {len(audit.functions)} functions in {builds}{largest}"


def _unmade(audit: Audit) -> Iterator[str]:
    opts: dict[tuple[str, str], dict[str, None]] = {}
    for build in (build for run in audit.runs if not run.reason for build in run.builds):
        if build.reason:
            opts.setdefault((build.compiler, build.reason), {})[build.opt] = None
    for (compiler, reason), own in opts.items():
        yield f"{compiler} at {', '.join(own)}: {reason}"


def _left_out(audit: Audit) -> Iterator[str]:
    places: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}
    for run in audit.runs:
        for omission in run.omitted:
            key = run.check, omission.reason, omission.functions
            places.setdefault(key, []).append(f"{run.target} as {run.form}")
    for (check, reason, functions), own in places.items():
        everywhere = len(own) == sum(run.check == check for run in audit.runs)
        where = "" if everywhere else f" on {', '.join(own)}"
        yield f"{check}{where}: {_named(functions, audit)} ({reason})"


def _named(functions: Sequence[str], audit: Audit) -> str:
    return "every function" if len(functions) == len(audit.functions) else ", ".join(functions)


def _section(title: str, lines: Sequence[str]) -> None:
    if lines:
        click.echo(f"\n{title}:")
    for line in lines:
        click.echo(
            fill(line, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)
        )
