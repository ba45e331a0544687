"""Names for the places in a routine of assembly, from its counters and its phases."""

import re
from collections.abc import Container
from itertools import chain, count

from fwgen.ir.program import Region

_PLAIN_COUNTERS = ("", "i", "at", "x", "y")
_SMALL_WORDS = re.compile(r"an?|the|each|every|all|its|their|for|of|in|to|by|and|exactly")
_WORDS_OF_A_PHASE = 2


class Labels:
    """Tell it of each note and each region in their order. No two routines get the same name."""

    def __init__(self, routine: str) -> None:
        self._routine, self._phase = routine, ""
        self._taken: set[str] = set()

    def note(self, text: str) -> None:
        words = re.findall(r"\b[a-z]+\b", re.split(r"[,:;.]", text.lower())[0])
        telling = [word for word in words if not _SMALL_WORDS.fullmatch(word)]
        self._phase = "_".join(telling[:_WORDS_OF_A_PHASE])

    def around(self, region: Region) -> tuple[str, str]:
        """For the start of its body, and for what follows it."""
        subject = "" if region.subject in _PLAIN_COUNTERS else region.subject.removesuffix("_at")
        if subject:
            name = f"{'each' if region.kind == 'for' else region.kind}_{subject}"
        else:
            name = (self._phase or "loop") if region.repeats else "if"
        name = unused(name, self._taken)
        self._taken.add(name)
        return f"{self._routine}__{name}", f"{self._routine}__{name}__end"


def unused(wish: str, taken: Container[str]) -> str:
    numbered = (f"{wish}_{number}" for number in count(2))
    return next(name for name in chain([wish], numbered) if name not in taken)
