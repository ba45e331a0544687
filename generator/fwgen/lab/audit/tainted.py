"""Runs assembled code on any processor, knowing of each value only whether it is secret.

Public integers are computed, so every address and branch is the real one. Vector instructions
only pass secrecy on. Whatever is not modelled is an error. An architecture adds its instructions.

A marker stands where the contract reveals a value. The caller makes that value up.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, KeysView, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

# A value is an integer, or one of these. UNKNOWN is public, but was not computed.
UNKNOWN, SECRET = -1, -2
FILL_ADDRESS = 1 << 61  # of every generator's function
RETURN_ADDRESS = 1 << 62
WORD = 2**64 - 1

Branch = tuple[int, int]  # a conditional jump, and one of its successors
Reader = Callable[[], int]
Step = Callable[[], int]  # carries out one instruction, and gives the next one's address

_Instruction_co = TypeVar("_Instruction_co", covariant=True)

_STACK_BYTES = 1024
_MAX_STEPS = 1 << 30
_MAX_DETOUR_STEPS = 1 << 20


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


def known(value: int, use: str) -> int:
    if value < 0:
        raise TaintError(f"a secret {use}" if value == SECRET else f"an unknown {use}")
    return value


class TaintMachine(ABC, Generic[_Instruction_co]):
    """Runs one object's code. Addresses count from its start.

    `places` are those of every instruction that is not padding.
    """

    result_register: str

    def __init__(
        self,
        instructions: Mapping[int, _Instruction_co],
        places: set[int],
        register_names: Sequence[str],
    ) -> None:
        self.instructions, self.places = instructions, places
        self._register_names = register_names
        self._steps: dict[int, Step] = {}
        self._branches: set[Branch] = set()
        self._regions: dict[int, Region] = {}
        self._registers = [UNKNOWN] * len(register_names)
        self._compared = (UNKNOWN, UNKNOWN)  # the two values that the flags compare
        self._revealed: Iterator[int] | None = None
        self._fails_at: Callable[[int], bool] = lambda _: False
        self._detour: Branch | None = None
        self._last_call = 0  # where the last direct call returns to

    @abstractmethod
    def _successors(self, address: int) -> Iterable[int]:
        """Where this instruction may lead, but for a return."""

    @abstractmethod
    def _enter(self, stack: int, values: Sequence[int]) -> None:
        """Sets the stack pointer, and passes the arguments and RETURN_ADDRESS."""

    @abstractmethod
    def _step_at(self, address: int) -> Step: ...

    @property
    def executed(self) -> KeysView[int]:
        """In the order of first execution."""
        return self._steps.keys()

    def untaken_branches(self) -> set[Branch]:
        """Each conditional jump that was reached, with a successor that was not."""
        return {branch for branch in self._branches if branch[1] not in self.executed}

    def reachable_from(self, entries: Iterable[int]) -> set[int]:
        """Every instruction that some path from an entry could lead to."""
        found, waiting = set(), list(entries)
        while waiting:
            address = waiting.pop()
            if address in self.instructions and address not in found:
                found.add(address)
                waiting += self._successors(address)
        return found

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
        self._revealed, self._fails_at, self._detour = revealed, fails_at, detour
        self._regions.clear()
        self._registers[:] = [UNKNOWN] * len(self._registers)
        self._compared = (UNKNOWN, UNKNOWN)
        stack = self._map(Region("the stack", [UNKNOWN] * _STACK_BYTES, writable=True))
        values = [self._map(a) if isinstance(a, Region) else a for a in arguments]
        self._enter(stack + _STACK_BYTES, values)
        prepared = self._steps.get
        try:
            for _ in range(_MAX_DETOUR_STEPS if detour else _MAX_STEPS):
                address = (prepared(address) or self._prepare(address))()
                if address == RETURN_ADDRESS:
                    return
        except TaintError as error:
            place = f"{self.instructions.get(address)} at {address:#x}"
            raise type(error)(f"{error}: {place}") from None
        raise AstrayError("a call that does not end")

    def secrets_left(self) -> set[str]:
        """The registers that hold a secret, and the stack if it does."""
        named = zip(self._register_names, self._registers, strict=True)
        left = {name for name, value in named if value == SECRET}
        return left | {"stack"} if SECRET in self._regions[1].cells else left

    def _prepare(self, address: int) -> Step:
        if address not in self.instructions:
            raise TaintError("a jump to no instruction")
        step = self._steps[address] = self._step_at(address)
        return step

    def _map(self, region: Region) -> int:
        if region.points_to:
            region.cells[:8] = self._map(region.points_to).to_bytes(8, "little")
        number = len(self._regions) + 1
        self._regions[number] = region
        return number << 32

    def _locate(self, address: int, size: int) -> tuple[Region, int]:
        region, at = self._regions.get(address >> 32), address & 0xFFFFFFFF
        if region is None or at + size > len(region.cells):
            known(address, "address")
            raise AstrayError("an access outside every buffer")
        return region, at

    def _load(self, address: int, size: int) -> int:
        region, at = self._locate(address, size)
        cells = region.cells[at : at + size]
        if SECRET in cells:
            return SECRET
        return UNKNOWN if UNKNOWN in cells else int.from_bytes(cells, "little")

    def _store(self, address: int, size: int, value: int) -> None:
        region, at = self._locate(address, size)
        if not region.writable:
            raise TaintError(f"a write to {region.name}")
        known = value >= 0
        region.cells[at : at + size] = (
            value.to_bytes(8, "little")[:size] if known else [value] * size
        )

    def _branch(
        self,
        here: int,
        taken: int,
        following: int,
        holds: Callable[[int, int], bool],
        tested: Callable[[], tuple[int, int]] | None = None,
    ) -> Step:
        """On the flags, unless `tested` gives two other values to compare."""
        self._branches |= {(here, taken), (here, following)}

        def jump() -> int:
            compared = tested() if tested else self._compared
            known(min(compared), "branch")
            if self._detour and self._detour[0] == here:
                (_, successor), self._detour = self._detour, None
                return successor
            return taken if holds(*compared) else following

        return jump

    def _fill(self, callee: int, out: int, size: int, lost: Iterable[int]) -> int:
        """A generator's status. It may leave a secret in the flags and the `lost` registers."""
        if known(callee, "callee") != FILL_ADDRESS:
            raise TaintError("a call to something other than the generator")
        self._store(out, known(size, "request"), SECRET)
        for register in lost:
            self._registers[register] = SECRET
        self._compared = (SECRET, SECRET)
        return int(self._fails_at(self._last_call))

    def _declassify(self, register: int) -> None:
        if self._revealed is None:
            raise TaintError("a marker in a function whose contract reveals nothing")
        if self._registers[register] < 0:
            self._registers[register] = next(self._revealed)
