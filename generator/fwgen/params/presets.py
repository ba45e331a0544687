"""The parameter files that ship with fwgen."""

from dataclasses import dataclass

from fwgen import resources
from fwgen.errors import InputError, Problem
from fwgen.params.layers import Layer, file_layer, on_top_of_preset, ring_values, value_of
from fwgen.params.sampler_tables import sampler_tables
from fwgen.params.settings import match


@dataclass(frozen=True)
class Preset:
    name: str
    description: str
    r: int | None
    d: int | None
    t: int | None
    kem: str | None
    samplers: tuple[str, ...]


def preset_names() -> list[str]:
    return sorted(path.stem for path in resources.PRESETS.glob("*.toml"))


def find_preset(name: str) -> str | None:
    return match(name, preset_names())


def preset_layer(name: str) -> Layer:
    problems: list[Problem] = []
    layer = file_layer(resources.PRESETS / f"{name}.toml", f"params/{name}.toml", problems)
    if problems:
        raise InputError(*problems)
    base = layer.pop("base", None)
    return on_top_of_preset(preset_layer(base.value), layer) if base else layer


def list_presets() -> list[Preset]:
    layers = {name: preset_layer(name) for name in preset_names()}
    return [
        Preset(
            name,
            value_of(layer, "description") or "",
            **ring_values(layer),
            kem=value_of(layer, "kem"),
            samplers=tuple(sampler_tables(layer)),
        )
        for name, layer in layers.items()
    ]
