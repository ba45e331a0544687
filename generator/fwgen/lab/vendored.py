"""A generated folder that is to be tested as it stands, edits and all.

Its manifest is what the tests hold the code to, and could excuse any fault. So that must still be
what the recorded command gives.
"""

import json
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fwgen import __version__
from fwgen.errors import InputError, Problem
from fwgen.output.ownership import MANIFEST, digest, recorded_manifest
from fwgen.params.layers import flag_of
from fwgen.params.load import Request, load_scheme
from fwgen.params.presets import find_preset
from fwgen.params.scheme import SCHEME_KEYS, Scheme
from fwgen.params.settings import printable

Files = Mapping[str, bytes]

_LIBRARY = ("include/", "src/")
_SOURCES = (".c", ".h", ".S", ".inc")
_NAMES_SHOWN = 5


def scheme_in(folder: Path, request: Request) -> Scheme:
    """`request` is whatever else the user said of a scheme, which must be nothing."""
    if request.scheme is not None or request.flags or request.assignments:
        fact = "a bundle's manifest names its scheme, so nothing else may"
        raise InputError(Problem("--bundle", fact, "Give either the folder or a scheme."))
    manifest = _manifest_in(folder)
    try:
        return load_scheme(_request_of(str(manifest.get("command"))))
    except (InputError, ValueError):
        raise _not_reproduced(folder, "command") from None


def as_it_stands(folder: Path, generated: Files) -> tuple[dict[str, bytes], list[str]]:
    """The library in the folder, and how it differs from `generated`."""
    held, manifest = _manifest_in(folder), json.loads(generated[MANIFEST])
    for key in manifest:
        if key not in ("generator", "files") and held.get(key) != manifest[key]:
            raise _not_reproduced(folder, key)
    files = _library_in(folder)
    expected = {path: text for path, text in generated.items() if path.startswith(_LIBRARY)}
    if missing := [path for path in expected if path not in files]:
        remedy = "Restore it, or generate the bundle with just the targets and forms that you keep."
        raise InputError(Problem(str(folder / missing[0]), "this file is missing", remedy))
    return files | {MANIFEST: generated[MANIFEST]}, list(_differences(folder, files, expected))


def _manifest_in(folder: Path) -> dict[str, Any]:
    try:
        manifest = recorded_manifest(folder) if folder.is_dir() else {}
    except OSError as error:
        raise _unreadable(error) from None
    if "functions" not in manifest:
        fact = (
            "it is an export, and not a bundle" if manifest else f"it has no {MANIFEST} of fwgen's"
        )
        raise InputError(Problem(str(folder), fact, "Name a folder that `fwgen generate` wrote."))
    return manifest


def _request_of(command: str) -> Request:
    """Raises ValueError unless it is such as fwgen records. That never names a file."""
    keys = {flag_of(key): key for key in (*SCHEME_KEYS, "w", "L", "W")}
    words = iter(shlex.split(command)[1:])
    preset, targets, assignments = None, [], []
    flags: dict[str, object] = {}
    for word in words:
        value = "true" if keys.get(word) == "allow_failures" else next(words, "")
        if word == "--scheme" and find_preset(value):
            preset = value
        elif word == "--set":
            assignments.append(value)
        elif word == "--target":
            targets.append(value)
        elif word in keys:
            flags[keys[word]] = value
        else:
            raise ValueError(word)
    return Request(preset, flags | ({"targets": targets} if targets else {}), assignments)


def _library_in(folder: Path) -> dict[str, bytes]:
    """With any source that was added, since `cc src/*.c` would take that too."""
    try:
        found = (path for part in _LIBRARY for path in sorted((folder / part).rglob("*")))
        sources = (path for path in found if path.suffix in _SOURCES and path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sources}
    except OSError as error:
        raise _unreadable(error) from None


def _differences(folder: Path, files: Files, expected: Files) -> Iterator[str]:
    added = [path for path in files if path not in expected]
    edited = [path for path, text in expected.items() if digest(text) != digest(files[path])]
    for paths, how in ((edited, "not as fwgen writes them"), (added, "not from fwgen")):
        if paths:
            more = len(paths) - _NAMES_SHOWN
            names = ", ".join(paths[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)
            yield printable(f"{folder}: tested as they stand, though {how}: {names}")


def _not_reproduced(folder: Path, key: str) -> InputError:
    return InputError(
        Problem(
            str(folder / MANIFEST),
            f'its "{key}" is not what fwgen {__version__} writes: it was edited, or another fwgen '
            "wrote it",
            "Use the fwgen that wrote it, or generate it again. `make check` needs neither.",
        )
    )


def _unreadable(error: OSError) -> InputError:
    fact = f"it cannot be read: {error.strerror}"
    return InputError(Problem(str(error.filename), fact, "Check the permissions."))
