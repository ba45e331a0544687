"""Builds drivers/main.c around a bundle's manifest, and runs cases through it."""

from objects.builds import DRIVERS, Build
from objects.cases import cases
from objects.tools import run

_RESULTS = {None: "NOTHING", "uint32": "NUMBER", "size": "COUNT", "status": "STATUS"}


def _passed(argument, value):
    if argument.is_generator:
        one = f"{{{value}.generator.fill, {value}.generator.state}}"
        return f"(fw_rng[]){{{', '.join([one] * argument.shares)}}}"
    return f"{value}.{'number' if argument.is_number else 'buffer'}"


def _described(argument):
    kind = {"masks": "MASK_RNG", "coins": "RNG"}.get(argument.name, argument.type.upper())
    flags = f"{argument.written:d}, {argument.secret:d}"
    share_size = argument.size // argument.shares if argument.shares > 1 else 0
    return f"{{{kind}, {argument.size}, {flags}, {share_size}}}"


def calls_source(bundle):
    """The C that defines what drivers/calls.h declares."""
    prefix = bundle.prefix
    lines = [f'#include "{prefix}.h"', '#include "calls.h"']
    rows = []
    for function in bundle.functions:
        passed = ", ".join(
            _passed(argument, f"values[{i}]") for i, argument in enumerate(function.arguments)
        )
        call = f"{function.name}({passed})"
        body = f"return (uint32_t){call};" if function.result else f"{call}; return 0;"
        name = function.short_name
        lines.append(f"static uint32_t call_{name}(const value *values) {{ {body} }}")
        described = ", ".join(map(_described, function.arguments))
        rows.append(
            f'{{"{name}", call_{name}, {_RESULTS[function.result]}, '
            f"{len(function.arguments)}, {{{described}}}}},"
        )
    lines += ["const function functions[] = {", *rows, "};"]
    lines.append(f"const char *current_target(void) {{ return {prefix}_target(); }}")
    lines.append(f"int use_target(const char *name) {{ return {prefix}_use_target(name); }}")
    return "\n".join(lines) + "\n"


def driver_sources(workshop, bundle, observer=("plain.c",)):
    calls = workshop.source("calls.c", calls_source(bundle))
    return [calls, *(DRIVERS / name for name in ("main.c", "stream.c", *observer))]


def build_driver(workshop, bundle, build, observer=("plain.c",), link_flags=()):
    """`observer` is the sources that define observe(), which makes each call."""
    plain = Build(build.compiler, build.flags)
    sources = driver_sources(workshop, bundle, observer)
    objects = [workshop.compile(bundle, source, plain) for source in sources]
    return workshop.link(objects + workshop.objects(bundle, build), build, *link_flags)


def answers(command, bundle, target, *, calls=None, forced=True, **options):
    """A line of results for each case. The run must end on `target`, forced or not."""
    calls = calls or cases(bundle)
    stdin = b"".join(
        bytes([bundle.functions.index(case.function)])
        + b"".join(len(value).to_bytes(4, "little") + value for value in case.values)
        for case in calls
    )
    *lines, used = run(*command, *[target] * forced, stdin=stdin, **options).splitlines()
    assert used == target, f"ran on {used}"
    assert len(lines) == len(calls)
    return lines


def expected(workshop, bundle, calls=None):
    """The answers of the portable target on this machine."""
    return answers([build_driver(workshop, bundle, Build())], bundle, "portable", calls=calls)
