"""Which files in an output folder are fwgen's: those that still match its manifest."""

import hashlib
import json
import re
import stat
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from fwgen import __version__

MANIFEST = "manifest.json"
_FORMAT = 1
_LONGEST_FLAT = 240  # enough for an argument of a function

# Relative, with no "..", no hidden folder such as .git, and nothing special on Windows.
_PLAIN_PATH = re.compile(r"(\w[\w.+-]*/)*\.?\w[\w.+-]*", re.ASCII)


def digest(content: bytes) -> str:
    """Of a text with fwgen's line ends: Git may check it out with CRLF, and that is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def file_digest(path: Path) -> str:
    return digest(path.read_bytes())


def with_manifest(texts: Mapping[str, str], description: Mapping[str, object]) -> dict[str, bytes]:
    """The files in order, and last a manifest with the description and their digests."""
    files = {path: texts[path].encode() for path in sorted(texts)}
    manifest = {
        "format": _FORMAT,
        "generator": f"fwgen {__version__}",
        **description,
        "files": {path: digest(content) for path, content in files.items()},
    }
    return files | {MANIFEST: f"{_laid_out(manifest)}\n".encode()}


def _laid_out(value: object, indent: str = "") -> str:
    """JSON with a line for each member, but for lists and objects that are short."""
    flat, inner = json.dumps(value, default=bytes.hex), indent + "  "
    if len(flat) <= _LONGEST_FLAT or not isinstance(value, dict | list | tuple):
        return flat
    if isinstance(value, dict):
        members = [f"{json.dumps(str(key))}: {_laid_out(x, inner)}" for key, x in value.items()]
    else:
        members = [_laid_out(each, inner) for each in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(members) + f"\n{indent}{flat[-1]}"


def is_plain_path(path: object) -> bool:
    return isinstance(path, str) and _PLAIN_PATH.fullmatch(path) is not None


def find_obstacle(folder: Path, path: str) -> Path | None:
    """The first thing on the way to `path` that is not a plain folder or, last, a plain file.

    A symbolic link is always one: following it could lead out of the folder.
    """
    place = folder
    parts = PurePosixPath(path).parts
    for depth, part in enumerate(parts, start=1):
        place /= part
        try:
            mode = place.lstat().st_mode
        except FileNotFoundError:
            return None
        if not (stat.S_ISREG(mode) if depth == len(parts) else stat.S_ISDIR(mode)):
            return place
    return None


def recorded_manifest(folder: Path) -> dict[str, Any]:
    """That of the files last written here.

    Empty if it is absent, damaged or another program's: then nothing here is fwgen's.
    """
    if find_obstacle(folder, MANIFEST) or not (folder / MANIFEST).exists():
        return {}
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (ValueError, RecursionError):
        return {}
    match manifest:
        case {"format": version, "generator": str(generator), "files": dict(files)} if (
            version == _FORMAT and generator.startswith("fwgen ") and all(map(is_plain_path, files))
        ):
            return dict(manifest)
    return {}


def recorded_digests(folder: Path) -> dict[str, str]:
    """The digests of those files, with their manifest's own."""
    if not (manifest := recorded_manifest(folder)):
        return {}
    return {**manifest["files"], MANIFEST: file_digest(folder / MANIFEST)}
