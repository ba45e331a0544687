"""Runs the outside programs that the checks use."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict, Unpack

from fwgen.lab.processes import Processes


class ToolError(Exception):
    """A program failed. The text has its command too, and `report` only what it said."""

    def __init__(self, report: str, command: str = "", output: str = "") -> None:
        super().__init__(f"{command}\n{report}\n{output}".strip())
        self.report = report.strip()


class MissingToolError(Exception):
    """Its argument is the program's name."""


class Options(TypedDict, total=False):
    stdin: bytes
    cwd: Path | None
    env: Mapping[str, str]
    timeout: float
    processes: Processes | None  # which end the program if they are interrupted


def outputs_of(program: str | Path, *arguments: object, **options: Unpack[Options]) -> list[str]:
    """The standard output and error of a program that must succeed."""
    if not (path := shutil.which(program)):
        raise MissingToolError(str(program))
    command = [os.path.abspath(path), *map(str, arguments)]  # noqa: PTH100 (a link's name counts)
    processes, cwd = options.get("processes"), options.get("cwd")
    stdin = options.get("stdin", b"")
    if processes:
        done = processes.exchange(command, stdin, cwd)
    else:
        env, timeout = options.get("env"), options.get("timeout")
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            cwd=cwd,
            env=env,
            timeout=timeout,
            check=False,
        )
    output, errors = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
    if done.returncode:
        report = f"exit {done.returncode}\n{errors[:6000]}"
        raise ToolError(report, " ".join(command), output[-2000:])
    return [output, errors]


def run(program: str | Path, *arguments: object, **options: Unpack[Options]) -> str:
    return outputs_of(program, *arguments, **options)[0]
