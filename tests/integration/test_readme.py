"""The README's commands work. Those that build and measure are only parsed."""

import re
import shlex

import click
import pytest
from click.testing import CliRunner

from fwgen.cli.main import main
from integration.conftest import ROOT

_COMMAND = re.compile(
    r"(?:`|^(?:\$ )?)(?:scripts/)?fwgen ((?:list|[a-z]* ?--)[^`#\n]*)", re.MULTILINE
)


def commands_of(page):
    return [text.strip() for text in _COMMAND.findall(page)]


def follow(command, *, in_full):
    arguments = shlex.split(command)
    if arguments[0].startswith("-") or arguments[0] == "generate":
        arguments += [] if in_full else ["--list-files"]
    elif arguments[0] not in ("list", "show"):
        subcommand = main.get_command(click.Context(main), arguments[0])
        subcommand.make_context(arguments[0], arguments[1:])
        return
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, f"fwgen {command}\n{result.output}"


@pytest.mark.parametrize("in_full", [False, pytest.param(True, marks=pytest.mark.long)])
def test_the_commands_work(in_full, tmp_path, monkeypatch):
    commands = commands_of((ROOT / "README.md").read_text())
    assert "--scheme bike-l1" in commands
    monkeypatch.chdir(tmp_path)
    for command in commands:
        follow(command, in_full=in_full)


@pytest.mark.parametrize("page", ["`fwgen --r 1`", "$ fwgen verify --radius 5  # a remark"])
def test_a_wrong_command_fails(page):
    (command,) = commands_of(page)
    with pytest.raises((AssertionError, click.UsageError)):
        follow(command, in_full=False)
