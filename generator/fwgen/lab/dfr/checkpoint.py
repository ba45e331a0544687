"""A file of the trials that are done. It is replaced whole, so it is right at every moment."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from fwgen.errors import InputError, Problem
from fwgen.lab.dfr.subject import Subject
from fwgen.lab.dfr.tally import Tally
from fwgen.lab.tools import require_writable, write_atomically

FORMAT = 1
_KIND = "fwgen dfr checkpoint"
_SAVE_SECONDS = 1
_LARGEST_FILE = 1 << 26
_OTHER_FILE = "Name another file. This one is left as it is."


class Checkpoint:
    """A tally for each r. Without a file they are only kept in memory."""

    def __init__(self, file: Path | None, subjects: Sequence[Subject], seed: int) -> None:
        self._file = file
        self._jobs = {subject.sizes[0]: _job(subject, seed) for subject in subjects}
        self._saved_at = time.monotonic()
        self.tallies: dict[int, Tally] = {}

    def record(self, r: int, tally: Tally) -> None:
        self.tallies[r] = tally
        if time.monotonic() > self._saved_at + _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        if self._file and self.tallies:
            points = [{"job": self._jobs[r], **asdict(t)} for r, t in sorted(self.tallies.items())]
            plain = json.loads(json.dumps(points))  # with the keys as text, as they will be read
            content = {"kind": _KIND, "format": FORMAT, "points": plain, "sha256": _digest(plain)}
            write_atomically(self._file, json.dumps(content, indent=1).encode() + b"\n")
        self._saved_at = time.monotonic()

    def load(self, file: Path, trials: int) -> None:
        for job, tally in _read(file):
            if (ours := self._jobs.get(job["r"])) is None:
                fact = f"it is another job's: it has trials for r = {job['r']}"
                raise InputError(Problem(str(file), fact, "Add that r, or name another file."))
            if changed := [key for key in job | ours if job.get(key) != ours.get(key)]:
                key = changed[0]
                fact = f"it is another job's: its {key} is {job.get(key)}, not {ours.get(key)}"
                raise InputError(Problem(str(file), fact, _OTHER_FILE))
            if tally.end > trials:
                fact = f"it already goes up to {tally.end} trials, and they cannot be taken out"
                remedy = f"Give --trials {tally.end} or more, or name another file."
                raise InputError(Problem(str(file), fact, remedy))
            self.tallies[job["r"]] = tally


@contextmanager
def open_checkpoint(
    file: Path | None, subjects: Sequence[Subject], seed: int, trials: int
) -> Iterator[Checkpoint]:
    checkpoint = Checkpoint(file, subjects, seed)
    if file is None:
        yield checkpoint
        return
    require_writable(file)
    with _locked(file):
        checkpoint.load(file, trials)
        try:
            yield checkpoint
        finally:
            checkpoint.save()


def _job(subject: Subject, seed: int) -> dict[str, object]:
    return {**dict(zip("rdt", subject.sizes, strict=True)), "seed": seed, **subject.decoder_keys}


def _digest(points: object) -> str:
    return sha256(json.dumps(points, sort_keys=True).encode()).hexdigest()


def _read(file: Path) -> list[tuple[dict[str, Any], Tally]]:
    def refusal(fact: str, remedy: str = _OTHER_FILE) -> InputError:
        return InputError(Problem(str(file), fact, remedy))

    try:
        with file.open("rb") as stream:
            text = stream.read(_LARGEST_FILE)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror}") from None
    if not text:
        return []
    try:
        content = json.loads(text)
        if content["kind"] == _KIND and content["format"] != FORMAT:
            fact = f"it has format {content['format']}, and this fwgen reads format {FORMAT}"
            raise refusal(fact, "Use the fwgen that wrote it, or name another file.")
        if content["kind"] == _KIND and content["sha256"] == _digest(content["points"]):
            return [_point(point) for point in content["points"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise refusal("it is not a checkpoint of fwgen dfr, or it is damaged")


def _point(point: dict[str, Any]) -> tuple[dict[str, Any], Tally]:
    return {**point["job"], "r": int(point["job"]["r"])}, Tally(
        tuple((int(start), int(stop)) for start, stop in point["done"]),
        int(point["stuck"]),
        int(point["wrong"]),
        {int(used): int(count) for used, count in point["iterations"].items()},
        tuple(map(int, point["failing"])),
    )


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    """Two runs would overwrite each other's trials. The system unlocks when a process dies."""
    import fcntl

    lock = Path(f"{os.path.realpath(file)}.lock")
    try:
        handle = lock.open("ab")
    except OSError as error:
        fact = f"cannot be written: {error.strerror}"
        raise InputError(Problem(str(lock), fact, "Name another checkpoint.")) from None
    with handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(handle.fileno()), lock.stat()):
                raise BlockingIOError  # its holder removed it meanwhile, and a third has come
        except (BlockingIOError, FileNotFoundError):
            remedy = "Wait for that run, or name another file."
            raise InputError(Problem(str(file), "another run is using it", remedy)) from None
        except OSError:
            pass  # a file system without locks
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()
