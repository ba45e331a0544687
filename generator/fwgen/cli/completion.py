"""`fwgen completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS), case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a script that makes a shell complete fwgen's words.

    Put the line for your shell in its start-up file:

    \b
      eval "$(fwgen completion bash)"    # ~/.bashrc
      eval "$(fwgen completion zsh)"     # ~/.zshrc, after compinit
      fwgen completion fish | source     # ~/.config/fish/config.fish
    """
    root = context.find_root().command
    click.echo(_SHELLS[shell](root, {}, "fwgen", "_FWGEN_COMPLETE").source())
