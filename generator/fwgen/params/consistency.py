"""Rules that join several keys."""

from collections.abc import Iterator

from fwgen.errors import Problem
from fwgen.params.layers import Layer, value_of
from fwgen.params.scheme import VERILOG


def contradictions(layer: Layer, *, may_be_incomplete: bool) -> Iterator[Problem]:
    r, d, t = (value_of(layer, key) for key in "rdt")
    for key in ("d", "t"):
        if value_of(layer, key) and "r" not in layer and not may_be_incomplete:
            yield Problem(
                layer[key].place,
                f"{'the row weight' if key == 'd' else 't'} needs r, which is not given",
                "Give r too. A sampler's weight is W, in capitals, and goes with L.",
            )
    tuning = next((entry for key, entry in layer.items() if key.startswith("ring.")), None)
    if tuning and "r" not in layer and not may_be_incomplete:
        yield Problem(tuning.place, "[ring] needs r, which is not given", "Give r, or remove it.")
    if (
        "hardware.width" in layer
        and not may_be_incomplete
        and VERILOG not in (value_of(layer, "targets") or ())
    ):
        fact = f"[hardware] is for the target {VERILOG}, which is not selected"
        yield Problem(layer["hardware.width"].place, fact, f"Add --target {VERILOG}, or remove it.")
    if r and d and d > r:
        yield Problem(
            layer["d"].place,
            f"a block of r = {r} bits cannot have weight d = {d} (w = {2 * d})",
            f"Lower d to at most {r}, or raise r ({layer['r'].place}).",
        )
    if r and t and t > 2 * r:
        yield Problem(
            layer["t"].place,
            f"an error of 2r = {2 * r} bits cannot have weight t = {t}",
            f"Lower t to at most {2 * r}, or raise r ({layer['r'].place}).",
        )
