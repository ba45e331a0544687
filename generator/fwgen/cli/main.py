"""The `fwgen` command: its subcommands, its default one and its exit statuses."""

import click

from fwgen import __version__
from fwgen.cli.generate import generate
from fwgen.cli.leakage import leakage
from fwgen.cli.output import ExitStatus
from fwgen.cli.presets import presets
from fwgen.cli.show import show
from fwgen.errors import InputError

_HELP_OPTIONS = ("-h", "--help")


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0].startswith("-") and args[0] not in (*_HELP_OPTIONS, "--version"):
            args = ["generate", *args]
        return super().parse_args(ctx, args)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = [option.get_help_record(ctx) for option in generate.params]
        with formatter.section("Options of generate"):
            formatter.write_dl([record for record in records if record])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(error, err=True)
            ctx.exit(ExitStatus.BAD_INPUT)
        except KeyboardInterrupt:  # click would exit with 1, which means that a check failed
            click.echo("Interrupted", err=True)
            ctx.exit(ExitStatus.INTERRUPTED)


@click.group(
    "fwgen",
    cls=_Commands,
    commands=[generate, leakage, presets, show],
    context_settings={"help_option_names": _HELP_OPTIONS, "max_content_width": 100},
)
@click.version_option(__version__, message="fwgen %(version)s")
def main() -> None:
    """Generate constant-time C and assembly for post-quantum cryptography.

    Without a command, fwgen generates:

    \b
      fwgen --scheme bike-l1
      fwgen --r 11779 --target avx2 -o my-ring
      fwgen --L 761 --W 286
    """
