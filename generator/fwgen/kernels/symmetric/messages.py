"""Hashes of long messages whose lengths are known at generation time, two at once if that helps."""

from dataclasses import dataclass
from functools import partial

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.ir.values import UNBOUNDED
from fwgen.kernels.bits import clear
from fwgen.kernels.lanes import WORD
from fwgen.kernels.symmetric import keccak
from fwgen.kernels.symmetric.sponge import LAST_BIT, Sponge

_WAYS = 2


@dataclass
class Message:
    """Write `content`, and then ask for the digest. `absorbed` is in bytes."""

    sponge: Sponge
    blocks: Span
    content: Span
    state: Span
    absorbed: int = 0

    @classmethod
    def new(cls, k: Builder, sponge: Sponge, name: str, size: int) -> "Message":
        blocks = k.scratch(name, round_up(size + 1, sponge.rate))
        clear(blocks.part(size // WORD * WORD))
        blocks.store_word(blocks.size - WORD, k.number(LAST_BIT))
        alone = size < blocks.size - 1
        blocks.store_word(size, k.number(sponge.end_mark | (0 if alone else 0x80)), 1)
        state = k.scratch("sponge", keccak.state_size(1))
        clear(state)
        return cls(sponge, blocks, blocks.part(0, size), state)

    def digest(self) -> Span:
        k, rest = self.state.builder, self.blocks.part(self.absorbed)
        k.subroutine(
            f"absorb_{self.sponge.rate}",
            f"Absorb size bytes into state, in blocks of {self.sponge.rate}.",
            partial(_absorb, self.sponge.rate),
            state=Out(self.state),
            blocks=rest.part(0, UNBOUNDED),
            size=k.number(rest.size),
        )
        return self.state.part(0, self.sponge.digest_size)


def _absorb(rate: int, k: Builder, state: Span, blocks: Span, size: Expr) -> None:
    with k.loop("block_at", size, rate) as block_at:
        block = blocks.part(block_at, rate)
        for at in range(0, rate, WORD):
            state.store_word(at, state.load_word(at) ^ block.load_word(at))
        keccak.permute(k, state)


def begin_together(first: Message, second: Message, ready: int) -> None:
    """Absorb what can be absorbed side by side, when both have `ready` bytes written."""
    k, rate = first.state.builder, first.sponge.rate
    size = ready // rate * rate
    if not size or not k.target.has("shuffle_bytes"):
        return
    k.subroutine(
        f"absorb_two_{rate}_{size}",
        f"Start two sponges on {size} bytes each, in the two halves of the same vectors.",
        partial(_absorb_two, rate),
        first_state=Out(first.state),
        second_state=Out(second.state),
        first=first.blocks.part(0, size),
        second=second.blocks.part(0, size),
    )
    first.absorbed = second.absorbed = size


def _absorb_two(
    rate: int, k: Builder, *, first_state: Span, second_state: Span, first: Span, second: Span
) -> None:
    width = WORD * _WAYS
    state = k.scratch("sponges", keccak.state_size(_WAYS))
    for at in range(0, state.size, width):
        state.store(at, k.zero(width))
    with k.loop("block_at", first.size, rate) as block_at:
        one, other = (message.part(block_at, rate) for message in (first, second))
        for at in range(0, rate, WORD):
            words = one.broadcast(at, width).apply("unpack_low", other.broadcast(at, width))
            state.store(_WAYS * at, state.load(_WAYS * at, width) ^ words)
        keccak.permute(k, state)
    with k.loop("at", WORD * keccak.LANES, WORD) as lane_at:
        lane = state.part(lane_at, width, _WAYS)
        first_state.store_word(lane_at, lane.load_word(0))
        second_state.store_word(lane_at, lane.load_word(WORD))
