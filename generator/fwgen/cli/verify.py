"""`fwgen verify`."""

from collections.abc import Callable
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, TypeVar

import click

from fwgen.cli.options import json_option, scheme_to_study, takes_scheme
from fwgen.cli.output import fail, print_progress, print_report, print_table, print_warnings
from fwgen.errors import InputError, Problem
from fwgen.params.load import Request

if TYPE_CHECKING:
    from fwgen.lab.audit.report import Audit
    from fwgen.lab.verify import Run, Verification

_Command = Callable[..., None]
_Report = TypeVar("_Report", "Audit", "Verification")
_FAILURES_SHOWN = 3  # of each run; the JSON has them all


def _repeatable(name: str, metavar: str, meaning: str) -> Callable[[_Command], _Command]:
    return click.option(f"--{name}", f"{name}s", metavar=metavar, multiple=True, help=meaning)


@click.command()
@takes_scheme
@click.option(
    "--bundle",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Test the files in this generated folder as they stand, in place of a scheme.",
)
@click.option("--constant-time", is_flag=True, help="Check the object code for leaks instead.")
@click.option("--timing", is_flag=True, help="Test measured times for leaks instead, or as well.")
@_repeatable("check", "NAME", "Only memcheck, taint, traces, divisions or blocks; repeatable.")
@_repeatable("compiler", "PROGRAM", "In place of gcc, clang-14 and clang-22; repeatable.")
@_repeatable("opt", "NAME", "Only O0, O1, O2, O3, Os, scalar or lto; repeatable.")
@_repeatable("form", "NAME", "Only c, assembly or intrinsics; repeatable.")
@_repeatable("core", "NAME", "Of blocks: only this core, such as armv6-m or rv32i; repeatable.")
@click.option(
    "--seconds", type=float, metavar="S", help="Of timing, for each function. Default: 1."
)
@json_option
def verify(
    request: Request,
    bundle: Path | None,
    constant_time: bool,
    timing: bool,
    checks: tuple[str, ...],
    compilers: tuple[str, ...],
    opts: tuple[str, ...],
    forms: tuple[str, ...],
    cores: tuple[str, ...],
    seconds: float | None,
    as_json: bool,
) -> None:
    """Generate, build and test a scheme against the reference, on this machine.

    It needs C and C++ compilers, CMake, GoogleTest and OpenSSL. The first run compiles the tests,
    and keeps them in the user's cache folder, or in FWGEN_CACHE.

    --constant-time needs GCC or Clang, Valgrind and the extra fwgen[audit]; for other
    processors, also QEMU and a cross compiler. The options from --check to --core narrow it.
    """
    if bundle:
        from fwgen.lab.vendored import scheme_in

        scheme = scheme_in(bundle, request)
    else:
        scheme = scheme_to_study(request)
    if checks and not constant_time:
        raise InputError(Problem("--check", "it narrows --constant-time", "Add that option."))
    if constant_time or timing:
        from fwgen.lab.audit.selection import DEFAULT_CHECKS, select

        chosen = (*((checks or DEFAULT_CHECKS) * constant_time), *["timing"] * timing)
        selection = select(chosen, compilers, opts, forms, seconds, cores)

        from fwgen.cli.audit import print_audit
        from fwgen.lab.audit.run import audit_scheme  # which imports only where select passes

        audit = audit_scheme(scheme, selection, vendored=bundle, progress=print_progress)
        _conclude(audit, print_audit, as_json)
    elif compilers or opts or forms or cores or seconds is not None:
        fact = "--compiler, --opt, --form, --core and --seconds are for the checks of constant time"
        raise InputError(Problem("verify", fact, "Add --constant-time or --timing."))
    else:
        from fwgen.lab.verify import verify_scheme

        _conclude(verify_scheme(scheme, vendored=bundle, progress=print_progress), _print, as_json)


def _conclude(report: _Report, print_text: Callable[[_Report], None], as_json: bool) -> None:
    print_warnings(report.warnings)
    print_report(report, print_text, as_json)
    if not report.passed:
        fail()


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
