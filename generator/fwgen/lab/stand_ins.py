"""Makes a bundle link by itself, without changing the code that is to be tested."""

import json
import re
from collections.abc import Mapping

from fwgen.output.ownership import MANIFEST, digest
from fwgen.output.render import render_bundle
from fwgen.params.load import Request, load_scheme
from fwgen.plan import make_plan

_HASHES = ("sha3_256", "sha3_384", "sha3_512", "shake256")
_PREFIX = "fwgen_stand_in"


def with_stand_ins(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The wrappers that need randombytes go, and a second bundle supplies the host's SHA-3."""
    manifest = json.loads(files[MANIFEST])
    prefix = manifest["prefix"]
    kept = {path: text for path, text in files.items() if path != f"src/{prefix}_nist.c"}
    if f"src/{prefix}_host_sha3.c" in files:
        hashes, stack = _hashes(prefix)
        kept |= hashes
        for function in manifest["functions"]:  # the header says that the host's stack adds to it
            function["stack_bytes"] += stack
            function["stack_bytes_in_c"] += stack
    manifest["files"] = {path: digest(text) for path, text in kept.items() if path != MANIFEST}
    return kept | {MANIFEST: json.dumps(manifest).encode()}


def _hashes(prefix: str) -> tuple[dict[str, bytes], int]:
    """Sources that define them under the names that the header gives, and their most stack."""
    keys = {"name": "hashes", "prefix": _PREFIX, "targets": ["portable"], "only": _HASHES}
    parts = [name.replace("_", "-") for name in _HASHES]
    files = render_bundle(make_plan(load_scheme(Request(None, keys | {"symmetric": parts}))))
    functions = json.loads(files[MANIFEST])["functions"]
    lines = [f'#include "{prefix}.h"', f'#include "{_PREFIX}.h"']
    for function in functions:
        name, macro = function["name"], f"FW_{function['kernel'].upper()}"
        passed = ", ".join(argument["name"] for argument in function["arguments"])
        signature = function["signature"].replace(name, macro)
        lines += [f"#ifdef {macro}", f"{signature} {{ {name}({passed}); }}", "#endif"]
    sources = {
        f"src/{found[1]}": text
        for path, text in files.items()
        if (found := re.fullmatch(r"(?:src|include)/(.+)", path))
    }
    sources[f"src/{_PREFIX}_calls.c"] = "\n".join([*lines, ""]).encode()
    return sources, max(function["stack_bytes_in_c"] for function in functions)
