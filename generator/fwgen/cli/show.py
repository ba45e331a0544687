"""`fwgen show`."""

import textwrap
from dataclasses import asdict

import click

from fwgen.cli.options import json_option, takes_scheme
from fwgen.cli.output import print_json, print_table, print_warnings
from fwgen.params import export
from fwgen.params.load import Request, load_scheme

_WIDTH = 100


@click.command()
@takes_scheme
@json_option
@click.option("--toml", "as_toml", is_flag=True, help="Print a file that pins every choice.")
def show(request: Request, as_json: bool, as_toml: bool) -> None:
    """Print the plan and the reason for each choice."""
    if as_json and as_toml:
        raise click.UsageError("Give either --json or --toml, not both.")
    scheme = load_scheme(request, rename_changed_preset=True)
    print_warnings(scheme.warnings)

    from fwgen.plan import make_plan
    from fwgen.plan.samplers.explain import comparison_table

    plan = make_plan(scheme)
    print_warnings(plan.warnings)
    parameters = export.as_json(scheme)
    if as_toml:
        choices = plan.ring_choices, plan.sampler_choices, plan.decoder_choices
        click.echo(export.as_toml(scheme, *choices), nl=False)
    elif as_json:
        print_json(
            {
                "parameters": parameters,
                "command": scheme.command,
                "choices": [asdict(choice) for choice in plan.choices],
                "plan": plan.as_json(),
            }
        )
    else:
        summary = parameters | {
            "samplers": [sampler.name for sampler in scheme.samplers],
            "decoder": scheme.decoder and scheme.decoder.algorithm,
            "command": scheme.command,
        }
        print_table((key, value) for key, value in summary.items() if value)
        for choice in plan.choices:
            click.echo(f"\n{choice.topic}: {choice.value}")
            click.echo(textwrap.indent(textwrap.fill(choice.reason, _WIDTH - 2), "  "))
        for report in plan.sampler_reports:
            click.echo(f"\nsampler {report.plan.name}: every method (* is the one in use)")
            print_table(comparison_table(report))
