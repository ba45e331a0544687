"""From a layer's decoder keys to a Decoder."""

from dataclasses import replace

from fwgen.params.decoder import Decoder
from fwgen.params.decoder_defaults import default_decoder
from fwgen.params.decoder_keys import DECODER_KEYS
from fwgen.params.layers import Layer, decoder_kind, value_of


def decoder_table(layer: Layer) -> Layer:
    """The decoder's entries, by the table's own keys."""
    return {
        path.removeprefix("decoder."): entry
        for path, entry in layer.items()
        if path.startswith("decoder.")
    }


def build_decoder(layer: Layer) -> Decoder | None:
    """Defaults are written out, so that equal decoders compare equal."""
    r, d, t = (value_of(layer, key) for key in "rdt")
    if not (r and d and t):
        return None
    kind = decoder_kind(layer)
    given = {
        key: entry.value
        for key, entry in decoder_table(layer).items()
        if key in DECODER_KEYS and entry.value is not None
    }
    choices = kind["algorithm"], kind["threshold"], given.get("reduced_weight", 0)
    return replace(default_decoder(r, d, t, *choices), **given)
