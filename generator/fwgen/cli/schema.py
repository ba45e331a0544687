"""`fwgen schema`."""

import click

from fwgen.cli.output import print_json
from fwgen.params.schema import file_schema


@click.command()
def schema() -> None:
    """Print a JSON Schema of the parameter file, for editors.

    \b
      fwgen schema > fwgen.schema.json

    Then start a parameter file with the line `#:schema ./fwgen.schema.json`.
    """
    print_json(file_schema())
