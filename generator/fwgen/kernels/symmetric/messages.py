"""A KEM's hashes and streams, of lengths known at generation time, two at once where that helps."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import ClassVar

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.ir.values import UNBOUNDED
from fwgen.kernels.bits import clear
from fwgen.kernels.lanes import WORD
from fwgen.kernels.symmetric import keccak
from fwgen.kernels.symmetric.keccak_pair import StatePair
from fwgen.kernels.symmetric.keccak_steps import SIDE
from fwgen.kernels.symmetric.sponge import LAST_BIT, Sponge


@dataclass
class Job:
    """A sponge with one permutation to do for each of `blocks`, of which `done` bytes are done."""

    verb: ClassVar[str]
    sponge: Sponge
    blocks: Span
    state: Span
    done: int

    @property
    def left(self) -> int:
        return self.blocks.size - self.done

    def advance(self, size: int) -> Span:
        self.done += size
        return self.blocks.part(self.done - size, size)

    def next_blocks(self, size: int) -> Span | Out:
        """As an argument, for a subroutine that does them."""
        blocks = self.advance(size)
        return Out(blocks) if self.verb == "squeeze" else blocks


@dataclass
class Absorbing(Job):
    """Write `content`, and then ask for the digest."""

    verb = "absorb"
    content: Span

    @classmethod
    def new(cls, k: Builder, sponge: Sponge, name: str, size: int) -> "Absorbing":
        k.note(f"Start {sponge.name} of {name}: pad its {size} bytes, and clear the sponge.")
        blocks = k.scratch(name, round_up(size + 1, sponge.rate))
        clear(blocks.part(size // WORD * WORD))
        blocks.store_word(blocks.size - WORD, k.number(LAST_BIT))
        alone = size < blocks.size - 1
        blocks.store_word(size, k.number(sponge.end_mark | (0 if alone else 0x80)), 1)
        state = k.scratch(f"{name}_sponge", keccak.state_size(1))
        clear(state)
        return cls(sponge, blocks, state, 0, blocks.part(0, size))

    def digest(self) -> Span:
        k = self.state.builder
        if size := self.left:
            k.note(f"Finish {self.sponge.name} of {self.blocks.memory.buffer.name}.")
            k.subroutine(
                f"absorb_{self.sponge.rate}",
                f"Absorb size bytes into state, in blocks of {self.sponge.rate}.",
                partial(_absorb, self.sponge.rate),
                state=Out(self.state),
                blocks=self.advance(size).part(0, UNBOUNDED),
                size=k.number(size),
            )
        return self.state.part(0, self.sponge.digest_size)


@dataclass
class Squeezing(Job):
    """At least `size` bytes of SHAKE of a short seed, and then `slack` that mean nothing."""

    verb = "squeeze"
    buffer: Span

    @classmethod
    def new(cls, sponge: Sponge, name: str, seed: Span, size: int, slack: int) -> "Squeezing":
        k, size = seed.builder, round_up(size, sponge.rate)
        k.note(f"Start {sponge.name} of {seed.memory.place}, for {size} bytes of {name}.")
        buffer = k.scratch(name, size + slack)
        clear(buffer.part(size))
        state = sponge.start(k, seed, f"{name}_sponge")
        return cls(sponge, buffer.part(0, size), state, 0, buffer)

    def output(self) -> Span:
        if self.left:
            self.state.builder.note(f"Squeeze {self.left} bytes of {self.buffer.memory.place}.")
            self.sponge.squeeze(self.state.builder, self.state, self.advance(self.left))
        return self.buffer


def _absorb(rate: int, k: Builder, state: Span, blocks: Span, size: Expr) -> None:
    with k.loop("block_at", size, rate) as block_at:
        block = blocks.part(block_at, rate)
        for at in range(0, rate, WORD):
            state.store_word(at, state.load_word(at) ^ block.load_word(at))
        keccak.permute(k, state)


def advance_together(first: Job, second: Job, ready: int) -> None:
    """Do side by side what can be, of two jobs of one rate. Messages have `ready` bytes written."""
    k, rate = first.state.builder, first.sponge.rate
    size = min(first.left, second.left, ready // rate * rate)
    if not size or not k.target.has("shuffle_bytes"):
        return
    k.subroutine(
        f"{first.verb}_and_{second.verb}_{rate}_{size}",
        f"Let one sponge {first.verb} {size} bytes while another {second.verb}s as many, in the "
        "two halves of the same vectors.",
        partial(_two_sponges, rate),
        first_state=Out(first.state),
        second_state=Out(second.state),
        first=first.next_blocks(size),
        second=second.next_blocks(size),
    )


def _two_sponges(
    rate: int, k: Builder, *, first_state: Span, second_state: Span, first: Span, second: Span
) -> None:
    """Blocks that can be written are squeezed, and the others absorbed."""
    states = StatePair.new(k)

    def column(state: Span, x: Expr) -> Span:
        return state.part(x, state.size - WORD * SIDE, WORD)

    def lane(which: int, x: Expr | int, y: int) -> Expr:
        return next(states.words(which, x, y)).load_word(0)

    lanes = [*product(enumerate([first_state, second_state]), range(SIDE))]
    with k.loop("x", SIDE) as x:
        for (which, state), y in lanes:
            for word in states.words(which, x, y):
                word.store_word(0, column(state, x).load_word(WORD * SIDE * y))
    with k.loop("block_at", first.size, rate) as block_at:
        blocks = [each.part(block_at, rate) for each in (first, second)]
        inputs = [None if block.memory.buffer.writable else block for block in blocks]
        states.add(inputs)
        states.permute()
        for which, block in enumerate(blocks):
            for n in () if inputs[which] else range(rate // WORD):
                block.store_word(WORD * n, lane(which, n % SIDE, n // SIDE))
    with k.loop("x", SIDE) as x:
        for (which, state), y in lanes:
            column(state, x).store_word(WORD * SIDE * y, lane(which, x, y))
