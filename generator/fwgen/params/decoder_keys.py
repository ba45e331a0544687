"""The keys of the table [decoder], and how each one's value is read."""

from functools import partial

from fwgen.params import values
from fwgen.params.decoder import ALGORITHMS, RULES
from fwgen.params.settings import RefusedError, echo, match, suggest

MAX_COUNTER = 255
MAX_ITERATIONS = 100
MAX_FAKE_INDICES = 1024
GROUPINGS = (1, 2, 4, 8, 16)

_read_threshold = partial(values.whole_number, low=1, high=MAX_COUNTER)
_read_margin = partial(values.whole_number, low=0, high=MAX_COUNTER)


@values.shaped(enum=list(ALGORITHMS))
def _read_algorithm(key: str, value: object) -> str:
    if isinstance(value, str) and match(value, ["black-gray-flip"]):
        return "bgf"
    return values.one_of(key, value, choices=ALGORITHMS)


@values.shaped(enum=list(RULES))
def _read_rule(key: str, value: object) -> str:
    if isinstance(value, int | list) or (isinstance(value, str) and value[:1].isdigit()):
        raise RefusedError(
            f"{key} names a rule, and is not a number",
            f'Write {key} = "fixed", and give the number as threshold_value.',
        )
    return values.one_of(key, value, choices=RULES)


@values.shaped(
    anyOf=[
        values.whole_numbers(1, MAX_COUNTER),
        {"type": "array", "items": values.whole_numbers(1, MAX_COUNTER), "minItems": 1},
    ]
)
def _read_thresholds(key: str, value: object) -> tuple[int, ...]:
    thresholds = [_read_threshold(key, member) for member in values.members(value)]
    if not 1 <= len(thresholds) <= MAX_ITERATIONS:
        raise RefusedError(
            f"{key} has {len(thresholds)} values",
            f"Give one threshold, or one for each of up to {MAX_ITERATIONS} iterations.",
        )
    return tuple(thresholds)


DECODER_KEYS: dict[str, values.Reader] = {
    "algorithm": _read_algorithm,
    "threshold": _read_rule,
    "iterations": partial(values.whole_number, low=1, high=MAX_ITERATIONS),
    "threshold_base": partial(values.exact_decimal, high=MAX_COUNTER),
    "threshold_slope": partial(values.exact_decimal, high=1),
    "threshold_floor": _read_threshold,
    "threshold_value": _read_thresholds,
    "delta": _read_margin,
    "gray_gap": _read_margin,
    "masked_threshold": _read_threshold,
    "reduced_weight": _read_margin,
    "vartime": values.boolean,
    "fake_indices": partial(values.whole_number, low=0, high=MAX_FAKE_INDICES),
    "grouping": values.or_auto(partial(values.listed_number, choices=GROUPINGS)),
}
# A key on the left means something only while the key on the right has that value.
NEEDS: dict[str, tuple[str, object]] = {
    "threshold_base": ("threshold", "affine"),
    "threshold_slope": ("threshold", "affine"),
    "threshold_floor": ("threshold", "affine"),
    "threshold_value": ("threshold", "fixed"),
    "delta": ("threshold", "max-delta"),
    "gray_gap": ("algorithm", "bgf"),
    "masked_threshold": ("algorithm", "bgf"),
    "fake_indices": ("vartime", True),
}

_SYNONYMS = {
    "alpha": "reduced_weight",
    "tau": "gray_gap",
    "grey_gap": "gray_gap",
    "rule": "threshold",
    "passes": "iterations",
    "rounds": "iterations",
    "slope": "threshold_slope",
    "floor": "threshold_floor",
}


def find_decoder_key(path: list[str], value: object) -> tuple[str, values.Reader]:
    """As `find_key`, below [decoder]. The header has a key too, so that an empty table is seen."""
    if not path:
        if value == {}:
            return "decoder.header", lambda _key, _value: True
        raise RefusedError(
            "decoder is a table",
            'Write [decoder] on a line of its own, with keys such as algorithm = "bgf" below. '
            "With --set, write decoder.KEY=VALUE.",
        )
    if (key := match(path[0], DECODER_KEYS)) is None:
        synonym = match(path[0], _SYNONYMS)
        raise RefusedError(
            f'[decoder] has no key "{echo(path[0])}"',
            f"Did you mean {_SYNONYMS[synonym]}?"
            if synonym
            else suggest(path[0], DECODER_KEYS, "keys"),
        )
    if len(path) > 1 or value == {}:
        raise RefusedError(f"decoder.{key} is not a table", f"Write {key} = ... under [decoder].")
    return f"decoder.{key}", lambda _key, given: DECODER_KEYS[key](key, given)
