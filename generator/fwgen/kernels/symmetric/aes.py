"""AES-256: its key schedule, and the encryption of consecutive counters."""

from dataclasses import dataclass

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.machine import Machine
from fwgen.ir.span import Span
from fwgen.ir.values import KernelError
from fwgen.kernels.lanes import WORD, swap_bytes
from fwgen.kernels.symmetric import aes_sliced
from fwgen.kernels.symmetric.aes_sliced import ROUNDS
from fwgen.kernels.symmetric.copying import copy
from fwgen.kernels.vectors import lane_numbers

BLOCK, KEY_SIZE = 16, 32
ROUND_KEYS_SIZE = BLOCK * (ROUNDS + 1)
_IN_FLIGHT = 8  # two units, each with a latency of four cycles


def is_sliced(target: Machine) -> bool:
    return not target.has("aes_round", BLOCK)


def batch_sizes(target: Machine) -> list[int]:
    """The bytes that one call can make, most first."""
    if is_sliced(target):
        return [aes_sliced.BATCH]
    width = target.vector_size if target.has("aes_round") else BLOCK
    return [width * _IN_FLIGHT >> halvings for halvings in range(_IN_FLIGHT.bit_length())]


def _steps(target: Machine) -> list[str]:
    """The operation that takes each round key."""
    if target.has("aes_keyed_round"):
        return [*["aes_keyed_round"] * (ROUNDS - 1), "aes_keyed_last_round", "xor"]
    return ["xor", *["aes_round"] * (ROUNDS - 1), "aes_last_round"]


def expand_key(k: Builder, round_keys: Span, key: Span) -> None:
    if key.size != KEY_SIZE:
        raise KernelError(f"a key of {key.size} bytes")
    body = _expand_in_words if is_sliced(k.target) else _expand_in_vectors
    contract = "Set round_keys to the 15 round keys of AES-256, as the bytes that FIPS 197 gives."
    k.subroutine("aes_expand_key", contract, body, round_keys=Out(round_keys, shared=True), key=key)


def _expand_in_vectors(k: Builder, round_keys: Span, key: Span) -> None:
    k.note("With four equal columns, a last round is SubWord and then the round constant.")
    keys = [key.load(at, BLOCK).named("round_key") for at in (0, BLOCK)]
    last_column = k.constant("last_column", [12, 13, 14, 15] * 4)
    last_column_turned = k.constant("last_column_turned", [13, 14, 15, 12] * 4)
    second_column_up = k.constant("second_column_up", [128] * 8 + [4, 5, 6, 7] * 2)
    for i in range(2, ROUNDS + 1):
        column = keys[-1].apply("shuffle_bytes", last_column if i % 2 else last_column_turned)
        pairs = (keys[-2] ^ keys[-2] << 32).named("pairs")
        sums = (pairs ^ pairs.apply("shuffle_bytes", second_column_up)).named("running_sums")
        if i % 2 == 0:
            sums ^= k.splat(1 << i // 2 - 1, BLOCK, 32)
        keys.append(column.apply("aes_last_round", sums.view(64)).named("round_key"))
    for i, round_key in enumerate(keys):
        round_keys.store(BLOCK * i, round_key)


def _expand_in_words(k: Builder, round_keys: Span, key: Span) -> None:
    copy(round_keys, key)
    constant = k.variable("round_constant", 1, secret=False)
    with k.loop("at", ROUND_KEYS_SIZE - KEY_SIZE, BLOCK) as at:
        keys = round_keys.part(at, 3 * BLOCK)
        column = k.variable("column", aes_sliced.sub_word(k, keys.load_word(KEY_SIZE - 4, 4)))
        with k.when(at & BLOCK, "==", 0):
            old, added = column.get(), constant.get()
            column.set((old >> 8 | old << 24) ^ added)
            constant.set(added << 1)
        running = column.get()
        for offset in range(0, BLOCK, 4):
            running = (running ^ keys.load_word(offset, 4)).named("column")
            keys.store_word(KEY_SIZE + offset, running, 4)


@dataclass(frozen=True)
class CounterMode:
    """`keys` are sliced if the target needs that. `counter` is the next block's number."""

    keys: Span
    counter: Span
    big_endian: bool = False

    def fill(self, k: Builder, out: Span) -> None:
        done = 0
        for size in batch_sizes(k.target):
            count, rest = (out.size - done) // size, out.part(done)
            if count > 2:
                with k.loop("at", count * size, size) as at:
                    self._batch(k, rest.part(at, size))
            else:
                for i in range(count):
                    self._batch(k, rest.part(i * size, size))
            done += count * size
        if done < out.size:
            raise KernelError(f"{out.size} bytes are not whole batches of AES blocks")

    def _batch(self, k: Builder, out: Span) -> None:
        order = "big" if self.big_endian else "little"
        k.subroutine(
            f"aes_ctr_{order}_{out.size}",
            f"Set out to AES-256 of the next {out.size // BLOCK} values of counter, each as a "
            f"{order}-endian block, and advance it.",
            self._in_words if is_sliced(k.target) else self._in_vectors,
            out=Out(out, shared=True),
            keys=self.keys,
            counter=Out(self.counter),
        )

    def _in_words(self, k: Builder, out: Span, keys: Span, counter: Span) -> None:
        blocks, first = k.scratch("blocks", out.size), counter.load_word(0).named("first")
        for at in range(0, out.size, BLOCK):
            number, zero = first + at // BLOCK, k.number(0)
            low, high = (zero, swap_bytes(number)) if self.big_endian else (number, zero)
            blocks.store_word(at, low)
            blocks.store_word(at + WORD, high)
        counter.store_word(0, first + out.size // BLOCK)
        aes_sliced.encrypt(k, out, keys, blocks)

    def _in_vectors(self, k: Builder, out: Span, keys: Span, counter: Span) -> None:
        width = batch_sizes(k.target)[-1]
        lanes = width // BLOCK

        def round_key(i: int) -> Expr:
            at = BLOCK * i
            key = keys.load(at, BLOCK) if lanes == 1 else keys.broadcast(at, width, 128)
            return key.named("round_key")

        first = counter.broadcast(0, width) & lane_numbers(k, "low_words", [2**64 - 1] * lanes, 128)
        first = first.named("first")
        counter.store_word(0, counter.load_word(0) + out.size // BLOCK)
        blocks = [
            first + lane_numbers(k, "block_numbers", range(start, start + lanes), 128)
            for start in range(0, out.size // BLOCK, lanes)
        ]
        if self.big_endian:
            blocks = [swap_bytes(block, 128) for block in blocks]
        k.note("Each round goes through all the blocks, so that none waits for its last result.")
        with k.pinned():
            for i, step in enumerate(_steps(k.target)):
                key = round_key(i)
                blocks = [block.apply(step, key).named("block") for block in blocks]
            for i, block in enumerate(blocks):
                out.store(width * i, block)
