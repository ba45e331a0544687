"""Write a scheme back out: as a command, as a parameter file and as JSON."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from fwgen.params.keys import FORMAT, RING_KEYS
from fwgen.params.names import default_prefix, name_from_values
from fwgen.params.scheme import RingChoices, Scheme


def canonical_command(scheme: Scheme, preset: Scheme | None) -> str:
    """The command that gives this scheme, starting from the preset of its name if there is one."""
    if preset:
        start, words = preset, ["--scheme", preset.name]
    else:
        start = Scheme(scheme.name, default_prefix(scheme.name), scheme.r)
        words = ["--r", str(scheme.r)]
        if scheme.d:
            words += ["--w", str(2 * scheme.d)]
        if scheme.t:
            words += ["--t", str(scheme.t)]
        if scheme.name != name_from_values(scheme.r, scheme.d, scheme.t):
            words += ["--name", scheme.name]
    for key in ("prefix", "spdx", "unroll"):
        if getattr(scheme, key) != getattr(start, key):
            words += [f"--{key}", getattr(scheme, key)]
    if scheme.targets != start.targets:
        # portable, which comes first, is implied by any other.
        for target in scheme.targets[1:] or scheme.targets:
            words += ["--target", target]
    for assignment in _ring_assignments(scheme, start):
        words += ["--set", assignment]
    return shlex.join(["fwgen", *words])


def _ring_assignments(scheme: Scheme, start: Scheme) -> Iterator[str]:
    for key in RING_KEYS:
        wanted = {target: _spelling(scheme, target, key) for target in scheme.targets}
        changed = [target for target in wanted if wanted[target] != _spelling(start, target, key)]
        if changed and len(set(wanted.values())) == 1:
            yield f"ring.{key}={wanted[changed[0]]}"
        else:
            yield from (f"ring.{target}.{key}={wanted[target]}" for target in changed)


def _spelling(scheme: Scheme, target: str, key: str) -> str:
    value = getattr(scheme.ring.get(target, RingChoices()), key)
    return "auto" if value is None else str(value)


def as_json(scheme: Scheme) -> dict[str, object]:
    return {
        "name": scheme.name,
        "prefix": scheme.prefix,
        "r": scheme.r,
        "w": scheme.d and 2 * scheme.d,
        "d": scheme.d,
        "t": scheme.t,
        "spdx": scheme.spdx,
        "unroll": scheme.unroll,
        "targets": list(scheme.targets),
    }


def as_toml(scheme: Scheme, ring_choices: Mapping[str, RingChoices]) -> str:
    """A parameter file that leaves nothing to a default or to the planner."""
    top = {"format": FORMAT, **as_json(scheme), "d": None}  # w says it already
    tables = [
        f"[ring.{target}]\n{_assignments(asdict(ring_choices[target]))}"
        for target in scheme.targets
    ]
    return "\n".join([_assignments(top), *tables])


def _assignments(table: Mapping[str, object]) -> str:
    # Validated values are numbers, plain ASCII and lists of it, which JSON spells as TOML does.
    return "".join(
        f"{key} = {json.dumps(value)}\n" for key, value in table.items() if value is not None
    )
