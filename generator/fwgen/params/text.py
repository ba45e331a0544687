"""Turn a file's bytes into text, however an editor saved them."""

import json
import re
from pathlib import Path

from fwgen.params.settings import RefusedError

MAX_FILE_BYTES = 1 << 20

# Web pages and word processors leave these behind, and nobody can see them.
_INVISIBLE = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
_DOS_END_OF_FILE = "\x1a"


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise RefusedError(
            f"the file cannot be read: {error.strerror}",
            "Give --scheme a parameter file that you can read, or a preset from `fwgen list`.",
        ) from error
    if len(data) > MAX_FILE_BYTES:
        raise RefusedError(
            "the file is larger than 1 MB", "Check that --scheme names a parameter file."
        )
    text = _decode(data)
    if "\0" in text:
        raise RefusedError("the file is not text", "Save the parameters as plain text, in TOML.")
    return re.sub(r"\r{1,2}\n|\r", "\n", text).translate(_INVISIBLE).rstrip(_DOS_END_OF_FILE)


def _decode(data: bytes) -> str:
    # JSON has the same puzzle: UTF-8, -16 or -32, with or without a byte-order mark.
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        # Keys and values are ASCII, so the wrong 8-bit code page can only garble a comment.
        return data.removeprefix(b"\xef\xbb\xbf").decode("latin-1")
