"""manifest.json: what a bundle is, what it promises, and the digest of each of its files."""

import json
from dataclasses import asdict
from hashlib import sha256

from fwgen import __version__
from fwgen.bundle.api import PublicFunction
from fwgen.plan import Plan
from fwgen.plan.decoder.model import AffineThreshold, DecoderPlan, FixedThreshold, LargestCounter

_FORMAT = 1
_RULES = {AffineThreshold: "affine", FixedThreshold: "fixed", LargestCounter: "largest"}


def _decoder(decoder: DecoderPlan) -> dict[str, object]:
    rule = decoder.threshold
    return asdict(decoder) | {"threshold": {"rule": _RULES[type(rule)], **asdict(rule)}}


def manifest(plan: Plan, functions: list[PublicFunction], files: dict[str, bytes]) -> bytes:
    scheme = plan.scheme
    numbers = {"r": scheme.r, "w": scheme.d and 2 * scheme.d, "d": scheme.d, "t": scheme.t}
    content = {
        "format": _FORMAT,
        "generator": f"fwgen {__version__}",
        "command": scheme.command,
        "name": scheme.name,
        "prefix": scheme.prefix,
        "spdx": scheme.spdx,
        "parameters": {key: value for key, value in numbers.items() if value},
        "targets": list(scheme.targets),
        "samplers": [asdict(sampler) for sampler in plan.samplers],
        "symmetric": list(scheme.symmetric),
        "decoder": plan.decoder and _decoder(plan.decoder),
        "kem": plan.kem
        and {"name": "bike", "revision": plan.kem.revision, "published": plan.kem.published},
        "plan": plan.as_json(),
        "functions": [
            {
                "name": function.name,
                "kernel": function.kernel,
                "signature": function.signature,
                "summary": function.source.summary,
                "arguments": [asdict(argument) for argument in function.source.arguments],
                "returns": function.returns,
                "result": function.source.result,
                "contract": {label.lower(): text for label, text in function.contract.items()},
                "declassified": function.declassified,
                "scratch_bytes": function.workspace,
                "stack_bytes": function.stack,
            }
            for function in functions
        ],
        "files": {path: sha256(files[path]).hexdigest() for path in sorted(files)},
    }
    return (json.dumps(content, indent=2, default=bytes.hex) + "\n").encode()
