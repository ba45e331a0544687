"""A JSON Schema of the parameter file, made from the tables that the reader itself uses.

It has each key's clean spelling and its range. Rules that join keys are the reader's alone.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

from fwgen.params import values
from fwgen.params.decoder_keys import DECODER_KEYS
from fwgen.params.keys import PLAIN_TABLES, RING_KEYS, TOP_KEYS
from fwgen.params.meanings import MEANINGS
from fwgen.params.presets import preset_names_and_aliases
from fwgen.params.sampler_keys import MAX_SAMPLERS, SAMPLER_KEYS, SAMPLER_NAME
from fwgen.params.scheme import HOST_TARGETS

Schema = dict[str, Any]

DRAFT = "http://json-schema.org/draft-07/schema#"  # the newest that TOML editors all read


def file_schema() -> Schema:
    top = _table("", TOP_KEYS | {key: SAMPLER_KEYS[key] for key in ("L", "W")})
    top["properties"]["base"]["enum"] = preset_names_and_aliases()
    ring = _table("ring", RING_KEYS)
    ring["properties"] |= {
        target: _table("ring", RING_KEYS) | {"description": f"As [ring], for {target} alone."}
        for target in HOST_TARGETS
    }
    top["properties"] |= {
        "ring": ring,
        "decoder": _table("decoder", DECODER_KEYS),
        "samplers": {
            "description": "Each table [samplers.NAME] is one sampler.",
            "type": "object",
            "maxProperties": MAX_SAMPLERS,
            "propertyNames": SAMPLER_NAME,
            "additionalProperties": _table("samplers", SAMPLER_KEYS),
        },
        **{name: _table(name, keys) for name, keys in PLAIN_TABLES.items()},
    }
    return {"$schema": DRAFT, "title": "fwgen parameter file", **top}


def _table(name: str, keys: Mapping[str, values.Reader]) -> Schema:
    meanings = MEANINGS[name]
    return {
        "description": meanings[""],
        "type": "object",
        "properties": {
            key: {"description": meanings[key], **_shape(read)} for key, read in keys.items()
        },
        "additionalProperties": False,
    }


def _shape(read: values.Reader) -> Schema:
    if not isinstance(read, partial):
        return values.SHAPES[read]
    given = read.keywords
    match read.func:
        case values.whole_number:
            return values.whole_numbers(given["low"], given["high"])
        case values.one_of | values.listed_number:
            return {"enum": list(given["choices"])}
        case values.exact_decimal:
            in_quotes = {"type": "string", "pattern": r"^[0-9]+(\.[0-9]+)?$"}  # as `show` writes it
            return {
                "anyOf": [{"type": "number", "minimum": 0, "maximum": given["high"]}, in_quotes]
            }
        case values.auto_or:
            return {"anyOf": [{"enum": ["auto"]}, _shape(given["reader"])]}
    raise TypeError(f"{read.func.__name__} has no shape in the schema")
