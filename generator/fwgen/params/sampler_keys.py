"""The keys of a table [samplers.NAME], and how each one's value is read."""

import re
from functools import partial

from fwgen.params import values
from fwgen.params.sampler import FORMS, METHODS, OUTPUTS, PRFS, STANDARDS
from fwgen.params.settings import RefusedError, echo, fold, match, suggest

MAX_LENGTH = 1 << 19
MAX_Q = (1 << 16) - 1
MAX_SAMPLERS = 64
MAX_FAILURE_BITS = 512
MAX_BOUND = (1 << 31) - 1
MAX_COMPARE_BITS = 24
MAX_WIDENED_RANGE = 1 << 24
MAX_CANDIDATE_BITS = 16
MAX_SAMPLER_NAME_LENGTH = 32
TOP_LEVEL_SAMPLER = "vector"

SAMPLER_KEYS: dict[str, values.Reader] = {
    "L": partial(values.whole_number, low=1, high=MAX_LENGTH),
    "W": partial(values.whole_number, low=1, high=MAX_LENGTH),
    "q": partial(values.whole_number, low=2, high=MAX_Q),
    "output": partial(values.one_of, choices=OUTPUTS),
    "method": partial(values.one_of, choices=("auto", *METHODS)),
    "standard": partial(values.one_of, choices=STANDARDS),
    "secret_seed": values.boolean,
    "plus": partial(values.whole_number, low=0, high=MAX_LENGTH),
    "prf": partial(values.one_of, choices=PRFS),
    "failure_bits": partial(values.whole_number, low=1, high=MAX_FAILURE_BITS),
    "bound": partial(values.whole_number, low=1, high=MAX_BOUND),
    "compare_bits": partial(values.whole_number, low=1, high=MAX_COMPARE_BITS),
    "compare_threshold": partial(values.whole_number, low=1, high=(1 << MAX_COMPARE_BITS) - 1),
    "widen": partial(values.whole_number, low=1, high=MAX_WIDENED_RANGE),
    "form": partial(values.one_of, choices=FORMS),
    "candidate_bits": partial(values.whole_number, low=1, high=MAX_CANDIDATE_BITS),
    "reduce": values.boolean,
}
# These mean something for one method only, so they do not outlive it.
TUNING_KEYS = (
    *("bound", "compare_bits", "compare_threshold"),
    *("widen", "form", "candidate_bits", "reduce"),
)

_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
SAMPLER_NAME = values.words(_NAME, MAX_SAMPLER_NAME_LENGTH)
_SYNONYMS = {"length": "L", "n": "L", "weight": "W", "ell": "compare_bits", "modulus": "q"}


def find_sampler_key(path: list[str], value: object) -> tuple[str, values.Reader] | None:
    """As `find_key`, below [samplers]. A header has a key too, so that an empty table is seen."""
    if not path and value == {}:
        return None
    if len(path) <= 1 and value != {}:
        raise RefusedError(
            "each sampler is a table with a name",
            "Write [samplers.NAME] on a line of its own, with its keys below. "
            "With --set, write samplers.NAME.KEY=VALUE.",
        )
    table = f"samplers.{_read_name(path[0])}"
    if len(path) == 1:
        return table, lambda _key, _value: True
    if (key := match(path[1], SAMPLER_KEYS)) is None:
        synonym = match(path[1], _SYNONYMS)
        raise RefusedError(
            f'[{table}] has no key "{echo(path[1])}"',
            f"Did you mean {_SYNONYMS[synonym]}?"
            if synonym
            else suggest(path[1], SAMPLER_KEYS, "keys"),
        )
    if len(path) > 2 or value == {}:
        raise RefusedError(f"{table}.{key} is not a table", f"Write {key} = ... under [{table}].")
    return f"{table}.{key}", lambda _key, given: SAMPLER_KEYS[key](key, given)


def _read_name(word: str) -> str:
    name = fold(word).replace("-", "_")
    if len(name) > MAX_SAMPLER_NAME_LENGTH or not word.isascii() or not _NAME.fullmatch(name):
        raise RefusedError(
            f'"{echo(word)}" cannot name a sampler',
            f"Use up to {MAX_SAMPLER_NAME_LENGTH} ASCII letters and digits, the first a letter, "
            "with single _ between them, such as short_key.",
        )
    return name
