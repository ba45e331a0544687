"""`fwgen list`."""

import click

from fwgen.cli.options import json_option
from fwgen.cli.output import print_json, print_table
from fwgen.params.presets import list_presets


@click.command("list")
@json_option
def presets(as_json: bool) -> None:
    """List the presets."""
    rows = [
        {
            "name": preset.name,
            "r": preset.r,
            "w": preset.d and 2 * preset.d,
            "d": preset.d,
            "t": preset.t,
            "kem": preset.kem,
            "samplers": list(preset.samplers),
            "aliases": list(preset.aliases),
            "description": preset.description,
        }
        for preset in list_presets()
    ]
    if as_json:
        print_json(rows)
    else:
        print_table([rows[0].keys(), *(row.values() for row in rows)])
