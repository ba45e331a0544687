"""From a layer's decoder keys to a Decoder."""

from dataclasses import replace

from fwgen.params.decoder import DEFAULT_RULE, Decoder
from fwgen.params.decoder_keys import DECODER_KEYS
from fwgen.params.layers import Layer, decoder_kind, value_of

_GRAY_GAP = 3


def decoder_table(layer: Layer) -> Layer:
    """The decoder's entries, by the table's own keys."""
    return {
        path.removeprefix("decoder."): entry
        for path, entry in layer.items()
        if path.startswith("decoder.")
    }


def default_decoder(d: int, algorithm: str = "bgf", rule: str | None = None) -> Decoder:
    """The defaults that need no planner are written out, so that equal decoders compare equal."""
    decoder = Decoder(algorithm, rule or DEFAULT_RULE[algorithm])
    majority = (d + 1) // 2
    if decoder.threshold == "affine":
        decoder = replace(decoder, threshold_floor=majority)
    if algorithm == "bgf":
        decoder = replace(decoder, gray_gap=_GRAY_GAP, masked_threshold=majority + 1)
    return decoder


def build_decoder(layer: Layer) -> Decoder | None:
    if not all(value_of(layer, key) for key in "rdt"):
        return None
    kind = decoder_kind(layer)
    given = {
        key: entry.value
        for key, entry in decoder_table(layer).items()
        if key in DECODER_KEYS and entry.value is not None
    }
    return replace(default_decoder(layer["d"].value, kind["algorithm"], kind["threshold"]), **given)
