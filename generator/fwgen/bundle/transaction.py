"""Replace some files of a folder together, or not at all.

The folder itself stays in place, since it may be someone's working directory or hold a build.
New content is first written in full to a work folder inside it. Then every outgoing file is
renamed away before any incoming one is renamed in, so that two versions are never mixed. A journal
lets this run, or the next one after a kill, undo the renames.
"""

import json
import os
import re
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from fwgen.bundle.ownership import digest, file_digest, find_obstacle, is_bundle_path
from fwgen.errors import InputError, Problem

WORK_FOLDER = ".fwgen-work"
_JOURNAL = "journal"
_WORK_FILE = re.compile(r"(new|old)-\d+|journal|journal-draft")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make other runs wait. The lock is on the folder itself, so a kill leaves nothing behind."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with suppress(OSError):  # some network file systems cannot lock a folder
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def replace_files(folder: Path, outgoing: Sequence[str], incoming: Mapping[str, bytes]) -> None:
    """Remove and add files, each in the order given. The caller holds the lock."""
    work = folder / WORK_FOLDER
    work.mkdir()
    try:
        for number, content in enumerate(incoming.values()):
            _write_durably(work / f"new-{number}", content)
        digests = {path: digest(content) for path, content in incoming.items()}
        journal = json.dumps({"outgoing": outgoing, "incoming": digests})
        _write_durably(work / "journal-draft", journal.encode())
    except BaseException:
        recover(folder)
        raise
    with _signals_postponed():
        try:
            (work / "journal-draft").rename(work / _JOURNAL)
            for number, path in enumerate(outgoing):
                (folder / path).rename(work / f"old-{number}")
            for number, path in enumerate(incoming):
                _move(work / f"new-{number}", folder / path)
            (work / _JOURNAL).unlink()  # from here on, the change stands
            _remove_emptied_folders(folder, outgoing)
        finally:
            recover(folder)


def recover(folder: Path) -> None:
    """Undo a replacement that did not finish, if there is one, and clear the work folder."""
    work = folder / WORK_FOLDER
    if not os.path.lexists(work):
        return
    if work.is_symlink() or not work.is_dir():
        raise _foreign_work_folder(work)
    for file in work.iterdir():
        if not _WORK_FILE.fullmatch(file.name) or find_obstacle(work, file.name):
            raise _foreign_work_folder(work)
    if (work / _JOURNAL).exists():
        _undo(folder, work)
        (work / _JOURNAL).unlink()
    for file in list(work.iterdir()):
        file.unlink()
    work.rmdir()


def _undo(folder: Path, work: Path) -> None:
    """Every step is a rename back, so an undo that is killed can be run again."""
    outgoing, incoming = _read_journal(work)
    for number, (path, expected) in enumerate(incoming.items()):
        staged, placed = work / f"new-{number}", folder / path
        was_placed = not staged.exists() and not find_obstacle(folder, path) and placed.exists()
        if was_placed and file_digest(placed) == expected:
            placed.rename(staged)
    _remove_emptied_folders(folder, incoming)
    for number, path in reversed(list(enumerate(outgoing))):
        saved = work / f"old-{number}"
        # Whatever stands in its place now was put there by someone else.
        if saved.exists() and not find_obstacle(folder, path) and not (folder / path).exists():
            _move(saved, folder / path)


def _read_journal(work: Path) -> tuple[list[str], dict[str, str]]:
    with suppress(ValueError, RecursionError):
        match json.loads((work / _JOURNAL).read_bytes()):
            case {"outgoing": list(outgoing), "incoming": dict(incoming)} if all(
                map(is_bundle_path, [*outgoing, *incoming])
            ):
                return outgoing, incoming
    raise _foreign_work_folder(work)


def _foreign_work_folder(work: Path) -> InputError:
    fact = "fwgen needs this name for its work folder, and did not write what is there"
    return InputError(Problem(str(work), fact, "Move it away, or choose another folder with -o."))


def _write_durably(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # some file systems report a full disk only now


def _move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.rename(destination)


def _remove_emptied_folders(folder: Path, paths: Iterable[str]) -> None:
    for path in paths:
        if find_obstacle(folder, path):
            continue
        for parent in PurePosixPath(path).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()


@contextmanager
def _signals_postponed() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    stops = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, stops)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
