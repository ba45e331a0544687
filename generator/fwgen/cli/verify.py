"""`fwgen verify`."""

from dataclasses import asdict
from textwrap import indent
from typing import TYPE_CHECKING

import click

from fwgen.cli.options import json_option, takes_scheme
from fwgen.cli.output import ExitStatus, print_json, print_progress, print_table, print_warnings
from fwgen.params.load import Request, load_scheme

if TYPE_CHECKING:
    from fwgen.lab.verify import Run, Verification

_FAILURES_SHOWN = 3  # of each run; the JSON has them all


@click.command()
@takes_scheme
@json_option
def verify(request: Request, as_json: bool) -> None:
    """Generate, build and test a scheme against the reference, on this machine.

    It needs C and C++ compilers, CMake, GoogleTest and OpenSSL. The first run compiles the tests,
    and keeps them in the user's cache folder, or in FWGEN_CACHE.
    """
    scheme = load_scheme(request, rename_changed_preset=True)
    print_warnings(scheme.warnings)

    from fwgen.lab.verify import verify_scheme

    report = verify_scheme(scheme, progress=print_progress)
    print_warnings(report.warnings)
    if as_json:
        print_json(asdict(report))
    else:
        _print(report)
    if not report.passed:
        raise click.exceptions.Exit(ExitStatus.CHECK_FAILED)


def _print(report: "Verification") -> None:
    rows = [(run.target, run.form, _result(run)) for run in report.runs]
    print_table([("target", "form", "result"), *rows])
    for run in report.runs:
        for failure in run.failures[:_FAILURES_SHOWN]:
            click.echo(f"\n{run.target} as {run.form}: {failure.test}")
            click.echo(indent(failure.message, "  "))
    click.echo("\nNot checked:")
    for subject in report.not_checked:
        click.echo(f"  {subject}")
    verdict = "agrees with the reference in all that ran" if report.passed else "FAILED"
    click.echo(f"\n{report.name} {verdict}")


def _result(run: "Run") -> str:
    if run.outcome == "not-run":
        return f"not run: {run.reason}"
    how = "emulated with SIMDe" if run.emulated else "natively"
    if run.outcome == "failed":
        return f"FAILED {len(run.failures)} of {len(run.failures) + run.tests_passed} tests {how}"
    return f"passed {run.tests_passed} tests {how}"
