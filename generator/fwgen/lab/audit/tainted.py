"""What the taint analysis asks of an architecture: a machine that knows which values are secret."""

from collections.abc import Callable, Iterable, Iterator, KeysView, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

# A value is an integer, or one of these. UNKNOWN is public, but was not computed.
UNKNOWN, SECRET = -1, -2
FILL_ADDRESS = 1 << 61  # of every generator's function

Branch = tuple[int, int]  # a conditional jump, and one of its successors


class TaintError(Exception):
    """The code may leak, or does something that the analysis cannot follow."""


class AstrayError(TaintError):
    """The code leaves its buffers, or does not end."""


@dataclass
class Region:
    """`cells` has a value for each byte. The first eight may be the address of another region."""

    name: str
    cells: list[int]
    writable: bool
    points_to: "Region | None" = None


def generators(count: int) -> Region:
    """An array of fw_rng. Their bytes are secret."""
    one = [*FILL_ADDRESS.to_bytes(8, "little"), *bytes(8)]
    return Region("the generators", one * count, writable=False)


class TaintMachine(Protocol):
    """Runs one object's code. Addresses count from its start."""

    result_register: str
    places: set[int]  # of every instruction that is not padding

    @property
    def instructions(self) -> Mapping[int, object]: ...

    @property
    def executed(self) -> KeysView[int]:
        """In the order of first execution."""

    def untaken_branches(self) -> set[Branch]:
        """Each conditional jump that was reached, with a successor that was not."""

    def reachable_from(self, entries: Iterable[int]) -> set[int]:
        """Every instruction that some path from an entry could lead to."""

    def call(
        self,
        address: int,
        arguments: Sequence[Region | int],
        revealed: Iterator[int] | None,
        fails_at: Callable[[int], bool],
        detour: Branch | None,
    ) -> None:
        """An argument is a value, or a Region to point to.

        `revealed` gives the value at each marker; without it there must be none. `fails_at` is
        told where a generator is called from, and says whether it fails. A `detour` is one of the
        untaken branches, and is taken once whatever the flags say.
        """

    def secrets_left(self) -> set[str]:
        """The registers that hold a secret, and the stack if it does."""
