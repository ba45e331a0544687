"""From a preset or file, flags and --set to one Scheme, or to every fault at once."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fwgen.errors import InputError, Problem
from fwgen.params import layers, names
from fwgen.params.consistency import contradictions
from fwgen.params.export import canonical_command
from fwgen.params.keys import RING_KEYS
from fwgen.params.layers import MAX_PROBLEMS, Entry, Layer, answers, value_of
from fwgen.params.presets import find_preset, preset_layer, preset_names
from fwgen.params.scheme import HOST_TARGETS, RingChoices, Scheme
from fwgen.params.settings import echo, suggest


@dataclass(frozen=True)
class Request:
    """What the user asked for, unvalidated. Later fields win."""

    scheme: str | None = None  # a preset's name or a file's path
    flags: Mapping[str, object] = field(default_factory=dict)  # by the file's top-level keys
    assignments: Sequence[str] = ()  # KEY=VALUE


def load_scheme(request: Request, *, rename_changed_preset: bool = False) -> Scheme:
    """Validate a request, or raise InputError.

    A preset with other answers is refused until it is given a name. With `rename_changed_preset`,
    which suits commands that write nothing, it is named after its values.
    """
    problems: list[Problem] = []
    layer = _combine(request, problems)
    if "r" not in layer and not problems:  # after another fault, it is most likely an echo
        problems.append(_missing_r(request))
    problems += contradictions(layer)
    refused = {key for key, entry in layer.items() if entry.value is None}
    if "r" in layer and refused.isdisjoint({"name", *answers(layer)}):
        _settle_name(layer, problems, rename_changed_preset)
    _check_default_prefix(layer, problems)
    if len(problems) > MAX_PROBLEMS:
        fact = "there are more errors from here on"
        problems[MAX_PROBLEMS:] = [Problem(problems[MAX_PROBLEMS].place, fact, "Mend these first.")]
    if problems:
        raise InputError(*problems)

    scheme = _build(layer)
    namesake = None
    if preset := find_preset(scheme.name):
        namesake = _build(preset_layer(preset) | {"name": layer["name"]})
    return replace(scheme, command=canonical_command(scheme, namesake))


def _combine(request: Request, problems: list[Problem]) -> Layer:
    layer = {} if request.scheme is None else _scheme_layer(request.scheme, problems)
    layer |= layers.flag_layer(request.flags, problems)
    layer |= layers.assignment_layer(request.assignments, problems)
    base = layer.pop("base", None)
    if base is None or base.value is None:
        return layer
    if preset := find_preset(base.value):
        return layers.on_top_of_preset(preset_layer(preset), layer)
    fact = f'there is no preset "{echo(base.value)}" to use as base'
    problems.append(Problem(base.place, fact, suggest(base.value, preset_names(), "presets")))
    return layer


def _scheme_layer(scheme: str, problems: list[Problem]) -> Layer:
    # A preset wins over a file, so that a recorded command means the same in every folder.
    if preset := find_preset(scheme):
        return {"base": Entry(preset, "--scheme"), "name": Entry(preset, "--scheme")}
    if not os.path.lexists(scheme):
        remedy = suggest(scheme, preset_names(), "presets")
        if os.path.lexists(f"{scheme}.toml"):
            remedy = f"Did you mean the file {scheme}.toml?"
        problems.append(Problem("--scheme", f"there is no preset or file {scheme!r}", remedy))
        return {}
    path = Path(scheme)
    layer = layers.file_layer(path, scheme, problems)
    if name := names.name_from_stem(path.stem):
        layer.setdefault("name", Entry(name, scheme))
    return layer


def _missing_r(request: Request) -> Problem:
    fact = "r is not given, so there is nothing to generate"
    if request.scheme is None:
        remedy = "Give --scheme with a file or a preset (see `fwgen list`), or --r with a size."
        return Problem("command line", fact, remedy)
    remedy = "Add a line such as r = 12323, or name a preset with base (see `fwgen list`)."
    return Problem(f"{request.scheme}:1", fact, remedy)


def _settle_name(layer: Layer, problems: list[Problem], rename_changed_preset: bool) -> None:
    given = answers(layer)
    from_values = Entry(
        names.name_from_values(layer["r"].value, given["d"], given["t"]), layer["r"].place
    )
    name = layer.setdefault("name", from_values)
    if (preset := find_preset(name.value)) is None:
        return
    expected = answers(preset_layer(preset))
    changed = [key for key in given if given[key] != expected[key]]
    if not changed:
        layer["name"] = Entry(preset, name.place)
    elif rename_changed_preset:
        layer["name"] = from_values
    else:
        wanted = ", ".join(f"{key} = {expected[key]}" for key in changed)
        problems.append(
            Problem(
                layer.get(changed[0], name).place,
                f"this scheme cannot be called {preset}: that preset has {wanted}",
                f"Give it a name of its own, such as --name {from_values.value}.",
            )
        )


def _check_default_prefix(layer: Layer, problems: list[Problem]) -> None:
    if "prefix" in layer or not (name := value_of(layer, "name")):
        return
    prefix = names.default_prefix(name)
    if reason := names.why_reserved(prefix):
        fact = f'the name "{name}" gives the prefix {prefix}, which {reason}'
        problems.append(Problem(layer["name"].place, fact, "Give another --name, or a --prefix."))


def _build(layer: Layer) -> Scheme:
    name = layer["name"].value
    targets = value_of(layer, "targets") or HOST_TARGETS
    return Scheme(
        name=name,
        prefix=value_of(layer, "prefix") or names.default_prefix(name),
        r=layer["r"].value,
        d=value_of(layer, "d"),
        t=value_of(layer, "t"),
        spdx=value_of(layer, "spdx"),
        unroll=value_of(layer, "unroll") or "auto",
        targets=targets,
        ring={
            target: RingChoices(
                **{key: value_of(layer, f"ring.{target}.{key}") for key in RING_KEYS}
            )
            for target in targets
        },
        origins={key: entry.place for key, entry in layer.items() if entry.value is not None},
    )
