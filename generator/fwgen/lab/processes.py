"""Runs programs side by side, so that none outlives an interruption."""

import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from fwgen.errors import InputError, Problem
from fwgen.lab.tools import usable_cores

# These would make GoogleTest leave tests out, and still succeed.
_IGNORED_VARIABLES = ("GTEST_", "TESTBRIDGE_")
_GRACE_SECONDS = 2


class Processes:
    """Programs run in `folder`, and keep their temporary files there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pool = ThreadPoolExecutor(usable_cores())
        kept = {k: v for k, v in os.environ.items() if not k.startswith(_IGNORED_VARIABLES)}
        self._environment = kept | {"TMPDIR": str(folder)}
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                _kill_group(process)
        self.pool.shutdown(cancel_futures=True)

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        """The result's stdout has the errors too."""
        done = self.exchange(command, errors=subprocess.STDOUT)
        output = done.stdout.decode(errors="replace")
        return subprocess.CompletedProcess(command, done.returncode, output)

    def exchange(
        self,
        command: Sequence[str | Path],
        stdin: bytes = b"",
        cwd: Path | None = None,
        errors: int = subprocess.PIPE,
    ) -> subprocess.CompletedProcess[bytes]:
        with self._lock:
            if self._closed:
                raise CancelledError
            process = self._start(command, cwd, errors)
            self._running.add(process)
        try:
            outputs = process.communicate(stdin)
        except KeyboardInterrupt:
            _kill_group(process)
            with suppress(subprocess.TimeoutExpired):  # until its children have gone too
                process.communicate(timeout=_GRACE_SECONDS)
            raise
        finally:
            with self._lock:
                self._running.remove(process)
        return subprocess.CompletedProcess(command, process.returncode, *outputs)

    def _start(
        self, command: Sequence[str | Path], cwd: Path | None, errors: int
    ) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                command,
                cwd=cwd or self.folder,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                process_group=0,
            )
        except OSError as error:
            remedy = "Its folder must allow programs to run. TMPDIR and FWGEN_CACHE name others."
            raise InputError(Problem(str(command[0]), f"cannot run: {error}", remedy)) from None


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        # Ninja gives each of its jobs a group of its own, and ends them only if it is asked to.
        for signal_number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal_number)
                process.wait(_GRACE_SECONDS)
                return


def last_lines(output: str, count: int = 20) -> str:
    return "\n".join(output.strip().splitlines()[-count:])
